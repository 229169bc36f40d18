"""One post against 138,907 ads, through Python and the command line, by each method."""

import itertools
import tempfile
from pathlib import Path

import wantads
from benchmarks.common import command, data_folder, page_texts, race, show

METHODS = ("best", "bcca", "pca")


def main():
    data = data_folder(__doc__)
    ads = data / "inventory/ads-138907.csv.gz"
    pages = [wantads.Page(text) for text in page_texts(data)[::6]]
    with tempfile.TemporaryDirectory() as scratch:
        post = Path(scratch, "post.txt")
        post.write_text("Our old tent leaks, so I am looking for a light one.\n" + pages[1].text)
        runs = {m: lambda m=m: command("match", "--ads", ads, post, "--method", m) for m in METHODS}
        show(
            "The command, first run (instant if the cache is warm)", race(runs, rounds=1), unit="s"
        )
        show("The command, warm", race(runs), unit="s")
        print(f"  peak memory of best: {runs['best']():.0f} MB")
    matcher = wantads.Matcher(ads)
    for title, groups in (
        ("one page a call", [[page] for page in pages]),
        ("in one batch", [pages]),
    ):
        calls = {
            m: lambda m=m, g=groups: [matcher.match(each, method=m) for each in g] for m in METHODS
        }
        show(f"Python, {title}, a page", race(calls, rounds=2), per=len(pages), unit="ms")
    for count in (20, 200):
        long = wantads.Page("\n".join(itertools.islice(page_texts(data), count)))
        seconds = race({"best": lambda page=long: matcher.match(page)}, rounds=1)
        show(f"Python, one page of {len(long.text):,} characters", seconds, unit="s")


if __name__ == "__main__":
    main()
