"""Imports, trains and serves a million synthetic members, and a tenth of that."""

import tempfile
import time
from pathlib import Path

import wantads
from benchmarks.common import command, data_folder, posts_in
from benchmarks.load import served_site, warm_load
from benchmarks.synthetic import MEMBERS, write_tables
from tests.servers import Server


def timed(*arguments):
    started = time.perf_counter()
    memory = command(*arguments)
    return time.perf_counter() - started, memory


def shared_memory(server):
    """In MB, with pages that the processes share counted once."""
    rollups = (Path(f"/proc/{pid}/smaps_rollup") for pid in (server.process.pid, *server.workers()))
    return [int(each.read_text().partition("Pss:")[2].split()[0]) // 1000 for each in rollups]


def disk(*paths):
    return sum(file.stat().st_size for file in paths if file.is_file()) / 1e6


def main():
    data = data_folder(__doc__)
    posts, trained = posts_in(data, "intention"), []
    with tempfile.TemporaryDirectory() as scratch:
        yardstick = served_site(Path(scratch, "paper"), data, "pages/ads.csv")
        for share in (0.1, 1):
            tables, site = Path(scratch, f"{share}"), wantads.Site(Path(scratch, f"site {share}"))
            names = write_tables(tables, data, share)
            imports = [
                timed("import", n, tables / f"{n}.csv", "--site", site.folder) for n in names
            ]
            site.import_("posts", posts, read_for=0)
            seconds, memory = zip(*imports, strict=True)
            print(f"\n{site.status().rows}\n  import {sum(seconds):.0f} s, {max(memory):,.0f} MB")
            trained.append(timed("train", "--site", site.folder))
            print("  train {:.0f} s, {:,.0f} MB".format(*trained[-1]))
            stored = disk(*site.folder.glob("*.db")), disk(*site.folder.glob("models/**/*"))
            print("  on disk: {:,.0f} MB of tables, {:,.0f} MB a model".format(*stored))
            with Server(yardstick) as server:
                usual = warm_load(server, posts)
            with Server(site) as server:
                found = warm_load(server, posts, members=int(MEMBERS * share))
                print(f"  serve {found}: {found.rate / usual.rate:.2f} of the paper size's rate")
                print(f"  MB in the jobs and each worker: {shared_memory(server)}", flush=True)
        growth = (full / tenth for tenth, full in zip(*trained, strict=True))
        print("\nTen times the size takes {:.1f}x the time and {:.1f}x the memory.".format(*growth))


if __name__ == "__main__":
    main()
