"""Decisions a second beside an empty endpoint, the whole cycle, and changes under load."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import command, data_folder, posts_in
from benchmarks.load import empty_server, load, served_site, warm_load
from tests.servers import Server, soon


def seconds_to_take_effect(server, change, seen):
    """From the change's commit to the first of a run of calls that all show it."""
    change()
    started = time.perf_counter()
    return soon(
        lambda: (
            (since := time.perf_counter() - started) and all(seen() for _ in range(12)) and since
        )
    )


def live_changes(server):
    site, post = server.site, {"id": "new", "text": "I want to buy a glass harmonica."}
    ad = {
        "id": "new",
        "title": "Glass harmonicas",
        "url": "https://shop.example/",
        "campaign": "top",
    }
    site.import_("campaigns", [{"id": "top", "pricing": "cpm", "price": 50}])

    def shown():
        return "new" in server.ids("new", count=3)

    def is_read():
        return not server.call("POST", "/v1/decisions", {"page": {"id": "new"}}).json["note"]

    changes = {
        "a new post": (lambda: site.import_("posts", [post], read_for=0), is_read),
        "a new ad": (lambda: site.import_("ads", [ad]), shown),
        "a pause": (lambda: site.change("ads", "new", {"status": "paused"}), lambda: not shown()),
    }
    for name, (change, seen) in changes.items():
        print(f"  {name} takes effect in {seconds_to_take_effect(server, change, seen):.2f} s")


def import_under_load(server, posts, folder):
    rng, file = np.random.default_rng(1), folder / "clicks.csv"
    drawn = {
        name: rng.integers(0, size, 5_000_000) for name, size in (("user", 10**5), ("ad", 10**4))
    }
    pl.DataFrame(drawn).write_csv(file)
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(command, "import", "clicks", file, "--site", server.site.folder)
        rounds = []
        while not importing.done():
            rounds.append(load(server, posts, follow="click", seconds=5))
        importing.result()
    failed, worst = sum(each.failed for each in rounds), max(each.p99 for each in rounds)
    print(f"  5,000,000 rows imported under click load: {failed} failed, worst p99 {worst:.0f} ms")


def main():
    data = data_folder(__doc__)
    posts = posts_in(data, "intention")
    with tempfile.TemporaryDirectory() as scratch:
        files = {"828 ads": "pages/ads.csv", "138,907 ads": "inventory/ads-138907.csv.gz"}
        sites = {name: served_site(Path(scratch, name), data, file) for name, file in files.items()}
        with empty_server() as server:
            print(f"empty endpoint  {(empty := warm_load(server, posts))}")
        for name, site in sites.items():
            with Server(site) as server:
                found = warm_load(server, posts)
                rate, p99 = found.rate / empty.rate, found.p99 / empty.p99
                print(f"{name:<16}{found}: {rate:.2f} of its rate, {p99:.1f}x its p99")
                cycle = load(server, posts, follow="view")
                [total] = site.report(())
                print(f"  with a view     {cycle}: {total.views / 10:,.0f} views written a second")
                live_changes(server)
                if name == "828 ads":
                    import_under_load(server, posts, Path(scratch))


if __name__ == "__main__":
    main()
