"""Two single-threaded Dask workers against one, beside two local threads against one."""

import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import wantads
from benchmarks.common import ad_texts, data_folder, forum_posts, race
from tests.dask_cluster import DaskCluster
from wantads.sites.posts import read_posts
from wantads.text.encoder import encoder_from


def main():
    data = data_folder(__doc__)
    ads, posts, seconds = ad_texts(data)[::20], forum_posts(data, 400), {}
    with tempfile.TemporaryDirectory() as scratch:
        site = wantads.Site(Path(scratch, "site"))
        site.import_("posts", posts, read_for=0)
        ids, log = [post["id"] for post in posts], data / "clicks/lastfm-640"
        jobs = {
            f"Embedding {len(ads):,} ads": lambda: encoder_from().embed(ads),
            f"Reading {len(ids)} posts": lambda: read_posts(
                site.home.database, ids, encoder_from()
            ),
            "The study of lastfm-640": lambda: wantads.evaluate_clicks(log),
        }
        for workers in (1, 2):
            with DaskCluster(scratch, workers) as started, wantads.cluster(started.address):
                read_posts(site.home.database, ids[:40], encoder_from())  # loads the networks
                wantads.evaluate_clicks(log, members=40)  # and the kernels
                for name, job in jobs.items():
                    seconds.setdefault(name, []).append(race({name: job}, 2)[name])
            with patch.dict(os.environ, WANTADS_THREADS=str(workers)):
                name, job = next(iter(jobs.items()))
                seconds.setdefault(f"{name}, threads", []).append(race({name: job}, 2)[name])
    for name, (one, two) in seconds.items():
        print(f"{name:<32}{one:6.1f} s with one, {two:6.1f} s with two: {one / two:.2f}x")


if __name__ == "__main__":
    main()
