"""Click prediction beside implicit and EASE: neighbour search, training time and quality."""

import itertools
import os
import tempfile
import warnings
from functools import partial

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as implicit asks

import numpy as np
import polars as pl
from implicit.als import AlternatingLeastSquares
from implicit.bpr import BayesianPersonalizedRanking
from implicit.nearest_neighbours import CosineRecommender
from scipy.sparse import csr_matrix

import wantads
from benchmarks.common import command, data_folder, race, show
from wantads.core.parallel import map_blocks, thread_count
from wantads.recommending.rankers.candidate_pool import hits_in, ndcg
from wantads.recommending.scorers.neighbour_search import cosine_neighbours
from wantads.recommending.scorers.score_kinds import SparseScores
from wantads.recommending.sparse_matrix import SparseMatrix

SETS = ("lastfm-640", "lastfm", "douban", "ciao")
K, THREADS = 80, thread_count()
ALS_GRID = list(itertools.product((32, 64), (1, 30), (1, 4)))
warnings.simplefilter("ignore")


class SplitLog:
    def __init__(self, folder):
        self.folder = folder
        earlier, later = (
            pl.read_csv(folder / f"{n}.csv", infer_schema=False) for n in ("clicks", "later-clicks")
        )
        self.users = sorted(set(earlier["user"]))
        self.ads = {
            key: row
            for row, key in enumerate(pl.read_csv(folder / "ads.csv", infer_schema=False)["id"])
        }
        self.earlier, self.later = self.matrix(earlier), self.matrix(later)
        # The peers are tuned as wantads tunes itself: on a part of the earlier clicks.
        newest = np.arange(len(earlier)) >= 0.8 * len(earlier)
        held = newest if "time" in earlier else np.random.default_rng(0).random(len(earlier)) < 0.2
        earlier = earlier.sort("time") if "time" in earlier else earlier
        self.fitting = self.matrix(earlier.filter(~held))
        self.tuning = self.matrix(earlier.filter(held))

    def matrix(self, frame):
        row_of = {key: row for row, key in enumerate(self.users)}
        pairs = np.array(
            [(row_of[u], self.ads[a]) for u, a in set(frame["user", "ad"].rows()) if u in row_of]
        )
        return csr_matrix(
            (np.ones(len(pairs), np.float32), pairs.T), (len(self.users), len(self.ads))
        )


def mean_ndcg(top, later):
    clicks = SparseMatrix.of(later)
    return ndcg(hits_in(top.astype(np.int64), clicks), clicks.counts)[clicks.counts > 0].mean()


def by_implicit(make, clicks):
    model = make()
    model.fit(clicks, show_progress=False)
    return model.recommend(np.arange(clicks.shape[0]), clicks, N=10)[0]


def by_ease(regularization, clicks):
    """Exact, by way of the members' side, which is the smaller on these logs."""
    solved = np.linalg.solve(
        (clicks @ clicks.T).toarray() + regularization * np.eye(clicks.shape[0]), clicks.toarray()
    )
    scores = -solved / (1 - np.asarray(clicks.multiply(solved).sum(axis=0)))
    scores[clicks.nonzero()] = -np.inf
    return np.argsort(-scores, axis=1)[:, :10]


def als(factors, regularization, alpha):
    return partial(
        AlternatingLeastSquares, factors, regularization, alpha, random_state=0, num_threads=THREADS
    )


def peers():
    bpr = itertools.product((32, 64), (0.01, 0.05), (0.003, 0.03))
    return {
        "ALS": [partial(by_implicit, als(*settings)) for settings in ALS_GRID],
        "BPR": [
            partial(by_implicit, partial(BayesianPersonalizedRanking, *settings, random_state=0))
            for settings in bpr
        ],
        "item neighbours": [
            partial(by_implicit, partial(CosineRecommender, k)) for k in (20, 80, 300)
        ],
        "EASE": [partial(by_ease, value) for value in (30, 100, 300, 1000)],
    }


def compare(log, site):
    for table in ("ads", "clicks", "visits"):
        if (log.folder / f"{table}.csv").exists():
            site.import_(table, log.folder / f"{table}.csv")
    site.train()  # embeds and compiles

    def grid():
        for settings in ALS_GRID:
            als(*settings)().fit(log.earlier, show_progress=False)

    show(
        f"{log.folder.name}: training",
        race({"grid search of ALS": grid, "wantads": site.train}, rounds=2),
        unit="s",
    )
    print(f"  peak memory of the command: {command('train', '--site', site.folder):.0f} MB")
    figures = {}
    for method in ("best", "cbcf", "lr"):
        results = site.recommend(log.users, method=method)
        figures[method] = mean_ndcg(
            np.array([[log.ads[ad.id] for ad in result.ads] for result in results]), log.later
        )
    for name, settings in peers().items():
        tuned = max(settings, key=lambda run: mean_ndcg(run(log.fitting), log.tuning))
        figures[name] = mean_ndcg(tuned(log.earlier), log.later)
    print("  nDCG@10:", ", ".join(f"{name} {value:.3f}" for name, value in figures.items()))


def at_the_papers_size():
    """Synthetic: 473,541 distinct clicks of 7,166 members on 640 ads, both skewed."""
    rng = np.random.default_rng(0)
    chances = np.outer(rng.lognormal(0, 0.6, 7166), 1 / (np.arange(640) + 30))
    waits = rng.exponential(size=chances.shape) / chances
    chosen = np.argpartition(waits, 473_541, axis=None)[:473_541]
    return csr_matrix((np.ones(len(chosen), np.float32), np.divmod(chosen, 640)), chances.shape)


def race_neighbours(title, clicks):
    """Cosine neighbours, the search that both libraries have."""

    def ours(vectors):
        return cosine_neighbours(SparseMatrix.of(vectors), np.arange(vectors.shape[0]), K)

    def theirs(matrix):
        model = CosineRecommender(K, num_threads=THREADS)
        model.fit(matrix, show_progress=False)
        return model

    by_ad = clicks.T.tocsr()
    show(
        f"{title}: members' neighbours",
        race({"wantads": lambda: ours(clicks), "implicit": lambda: theirs(by_ad)}),
        unit="ms",
    )
    show(
        f"{title}: ads' neighbours",
        race({"wantads": lambda: ours(by_ad), "implicit": lambda: theirs(clicks)}),
        unit="ms",
    )
    similar, model = ours(by_ad), theirs(clicks)
    matrix = SparseMatrix.of(clicks)
    allowed = np.ones(clicks.shape[1], bool)

    def block(part):
        seen = matrix.take(np.arange(part.start, part.stop))
        return SparseScores(seen, similar).candidates(10, allowed, seen)

    runs = {
        "wantads": lambda: map_blocks(block, len(matrix), 256),
        "implicit": lambda: model.recommend(np.arange(len(matrix)), clicks, N=10),
    }
    show(f"{title}: every member's top 10", race(runs), unit="ms")


def main():
    logs = {name: SplitLog(data_folder(__doc__) / "clicks" / name) for name in SETS}
    race_neighbours("The paper's size", at_the_papers_size())
    race_neighbours("lastfm", logs["lastfm"].earlier)
    for log in logs.values():
        with tempfile.TemporaryDirectory() as folder:
            compare(log, wantads.Site(folder))


if __name__ == "__main__":
    main()
