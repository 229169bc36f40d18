"""Importing 5 million synthetic clicks, beside the sqlite3 shell's `.import` of the same."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import command, race, show

CLICKS = 5_000_000


def write_clicks(path):
    """In the order of time, as a log is."""
    rng = np.random.default_rng(0)
    columns = {
        "user": (300_000 * rng.random(CLICKS) ** 2).astype(int),
        "ad": (138_907 * rng.random(CLICKS) ** 3).astype(int),
        "time": np.sort(rng.integers(1_700_000_000, 1_730_000_000, CLICKS)),
    }
    time = pl.from_epoch("time").dt.to_string("%Y-%m-%dT%H:%M:%SZ")
    pl.DataFrame(columns).select(
        user=pl.format("u{}", "user"), ad=pl.format("a{}", "ad"), time=time
    ).write_csv(path)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        clicks, peaks = Path(scratch, "clicks.csv"), []
        write_clicks(clicks)
        empty = Path(scratch, "empty.csv")
        empty.write_text("user,ad\n")
        sites = [Path(scratch, str(number)) for number in range(4)]
        for site in sites:
            command("import", "clicks", empty, "--site", site)

        def shell():
            script = f".import --csv --skip 1 '{clicks}' clicks"
            subprocess.run(
                ["sqlite3", sites.pop() / "site.db", script], check=True, stderr=subprocess.DEVNULL
            )

        runs = {
            "wantads": lambda: peaks.append(
                command("import", "clicks", clicks, "--site", sites.pop())
            ),
            "sqlite3 .import": shell,
        }
        show("Five million clicks", race(runs, rounds=2), unit="s")
        print(f"  peak memory of wantads: {max(peaks):.0f} MB")


if __name__ == "__main__":
    main()
