"""The paper's tables and figures from the folds' results, and what they say in plain words."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from wantads.evaluation import plots
from wantads.evaluation.clicks import click_plots
from wantads.evaluation.clicks.click_measures import MEASURES, mean
from wantads.evaluation.clicks.fold_plan import WHOLE_LOG
from wantads.evaluation.clicks.fold_runs import Key, Results
from wantads.evaluation.clicks.folds import SAMPLED, feature_sets
from wantads.evaluation.clicks.row_names import BEST, NEVER, POPULAR, named, opening
from wantads.evaluation.measures import ALPHA, bootstrap_mean, format_figure
from wantads.evaluation.report import Row, Section
from wantads.evaluation.significance import FriedmanRanking, PostHoc, paired_p
from wantads.recommending.training_options import FILTERS, LEARNERS

_KINDS = {
    "learning-based": LEARNERS,
    "boosted": ("cbcf", "sfcf"),
    "fundamental": ("cbf", "cf", "sf"),
}
_BOOSTS = (("cbcf", "cbf"), ("cbcf", "cf"), ("sfcf", "sf"), ("sfcf", "cf"))


class Paper:
    def __init__(self, results: Results) -> None:
        self._results, self._windows = results, list(results.plan.windows)
        self._methods = list(dict.fromkeys(key[2] for key in results.rows("methods")))

    def sections(self) -> Iterator[Section]:
        plan, filters = self._results.plan, self._results.filters
        tested = sum(map(len, plan.folds))
        rest = [name for name in self._methods if name not in (*FILTERS, *LEARNERS, NEVER, POPULAR)]
        first = self._table([*filters, NEVER, POPULAR], "mae", "auc")
        yield Section(
            "Table 2: the filters",
            f"{tested:,} of {len(plan.eligible):,} eligible members in {len(plan.folds)} folds, "
            f"with {len(plan.hidden):,} of {len(plan.ads):,} ads hidden. A measure is taken for "
            "each member and then averaged, with its 95% interval. Undefined counts the members "
            "who are left out of it. MAE is of the yes-or-no predictions, so lower is better.",
            first,
            partial(self._bars, first),
        )
        second = self._table([*LEARNERS, *rest, NEVER, POPULAR], "mae", "auc")
        note = "Each learner is trained on the member's visible ads. best is the product's default."
        yield Section("Table 3: the learners", note, second, partial(self._bars, second))
        note = "Precision is undefined with no predicted click, and recall with no hidden one."
        yield Section("Table 4: predicted clicks", note, self._table(self._methods, *MEASURES[2:]))
        yield Section("Table 5: kinds of method", "The mean MAE of each kind.", list(self._kinds()))
        note = "Two-sided t-tests over members. A difference is the method's less the other's."
        yield Section("Paired tests", note, list(self._paired()))
        yield from self._settings()
        yield from self._ranks()

    def verdict(self) -> Iterator[str]:
        window = self._windows[0]
        aucs = {name: self._mean(window, name, "auc") for name in self._methods}
        order = sorted(
            (name for name in aucs if aucs[name] is not None), key=lambda n: -(aucs[n] or 0)
        )
        if len(order) < 2:
            yield "No tested member clicked a hidden ad, so the paper's protocol shows nothing."
            return
        leader = named(order[0])
        judged = np.isfinite(self._results.values((window, "methods", BEST), "auc")).sum()
        yield (
            f"Under the paper's protocol, on {judged:,} members with a hidden click, the leader is "
            f"{leader}. {self._versus(*order[:2])}"
        )
        learner, filter_ = (
            next(n for n in order if n in kind) for kind in (LEARNERS, self._results.filters)
        )
        by_chance = (aucs[learner] or 0) <= 0.5 or (
            self._p(window, learner, NEVER, "auc") or 0
        ) >= ALPHA
        answer = (
            "No learner ranks better than chance." if by_chance else self._versus(learner, filter_)
        )
        yield f"Does learning help? {answer}"
        boosts = [self._versus(a, b) for a, b in _BOOSTS if a in aucs and b == "cf"]
        yield from [f"Does boosting help? {' '.join(boosts)}"] * bool(boosts)
        errors = {name: self._mean(window, name, "mae") or 0.0 for name in self._methods}
        better = [
            n
            for n in errors
            if errors[n] < errors[NEVER] and (self._p(window, n, NEVER, "mae") or 0) < ALPHA
        ]
        yield (
            f"Predicting no click at all has an MAE of {format_figure(errors[NEVER])}. "
            + (
                f"Only these beat it: {', '.join(map(named, better))}."
                if better
                else "No method beats it, so go by AUC."
            )
        )

    def _versus(self, first: str, second: str) -> str:
        window = self._windows[0]
        a, b = (self._mean(window, name, "auc") or 0.0 for name in (first, second))
        p = self._p(window, first, second, "auc")
        verb = "can't be told from" if p is None or p >= ALPHA else "beats" if a > b else "loses to"
        surety = "" if p is None else "; p < 0.001" if p < 0.001 else f"; p = {p:.3f}"
        return f"{opening(first)} {verb} {named(second)} (AUC {a:.3f} against {b:.3f}{surety})."

    def _mean(self, window: str, method: str, measure: str) -> float | None:
        return mean(self._results.values((window, "methods", method), measure))

    def _p(self, window: str, first: str, second: str, measure: str) -> float | None:
        return paired_p(
            *(self._results.values((window, "methods", n), measure) for n in (first, second))
        )

    def _table(self, methods: Sequence[str], *measures: str) -> list[Row]:
        rows = []
        for window in self._windows:
            for method in methods:
                row: Row = {"window": window, "method": method}
                for measure in measures:
                    values = self._results.values((window, "methods", method), measure)
                    row[measure] = (
                        bootstrap_mean(values) if measure in MEASURES[:2] else mean(values)
                    )
                    row |= (
                        {}
                        if measure == "mae"
                        else {f"{measure}_undefined": int(np.isnan(values).sum())}
                    )
                rows.append(row)
        return rows

    def _bars(self, rows: list[Row]) -> str:
        titles = {
            window: "AUC" if window == WHOLE_LOG else f"AUC, {window}" for window in self._windows
        }
        return plots.bars(
            {
                t: {r["method"]: r["auc"] for r in rows if r["window"] == w}
                for w, t in titles.items()
            }
        )

    def _kinds(self) -> Iterator[Row]:
        for window in self._windows:
            for kind, names in (_KINDS | {NEVER: (NEVER,), POPULAR: (POPULAR,)}).items():
                if errors := [
                    self._mean(window, n, "mae") or 0.0 for n in names if n in self._methods
                ]:
                    yield {"window": window, "method": kind, "mae": float(np.mean(errors))}

    def _paired(self) -> Iterator[Row]:
        for window in self._windows:
            leader = min(
                self._results.filters, key=lambda name: self._mean(window, name, "mae") or 0
            )
            own = self._methods[self._methods.index(BEST) + 1 :]
            pairs = [*_BOOSTS, *((name, leader) for name in LEARNERS), ("lr", NEVER)]
            for first, second in [*pairs, (BEST, "lr"), (BEST, POPULAR), *((n, BEST) for n in own)]:
                if first in self._methods:
                    row: Row = {"window": window, "method": first, "against": second}
                    for measure in ("mae", "auc"):
                        a, b = (
                            self._results.values((window, "methods", n), measure)
                            for n in (first, second)
                        )
                        row |= {
                            f"{measure}_difference": mean(a - b),
                            f"{measure}_p": paired_p(a, b),
                        }
                    yield row

    def _means(self, key: Key) -> Row:
        return {measure: mean(self._results.values(key, measure)) for measure in ("mae", "auc")}

    def _settings(self) -> Iterator[Section]:
        results = self._results
        by_filter: dict[str, Row] = {name: {"method": name} for name in results.filters}
        for key in results.rows("rules"):
            by_filter[key[2]][key[3]] = self._means(key)["mae"]
        note = "MAE on an inner split of the visible ads, with the threshold from the clicked ones."
        yield Section("Table 1: threshold rules", note, list(by_filter.values()))
        keys = sorted(results.rows("sweep"), key=lambda key: FILTERS.index(key[2]))
        sweep = [{"method": key[2], "k": int(key[3])} | self._means(key) for key in keys]
        note = "The other tables use the paper's choice: 80 for SF, and 5 for the rest."
        yield Section(
            "The number of neighbours",
            note,
            sweep,
            partial(click_plots.curves, sweep, "k", MEASURES[:2]),
        )
        if units := [
            {"method": "cbf", "units": k[2]} | self._means(k) for k in results.rows("units")
        ]:
            yield Section("Chinese tokenizations", "The terms of CBF's profiles.", units)
        keys = sorted(results.rows("figure 3"), key=lambda key: LEARNERS.index(key[2]))
        sets = [{"method": key[2], "scores": key[3]} | self._means(key) for key in keys]
        note = f"In the longest window, for up to {SAMPLED} members of each fold."
        yield Section(
            "Figure 3: sets of scores",
            note,
            sets,
            partial(click_plots.curves, sets, "scores", MEASURES[:2]),
        )

    def _ranks(self) -> Iterator[Section]:
        yield self._ranked("Figure 2: the learners' ranks", "methods", LEARNERS, "Nemenyi")
        if len(sets := feature_sets(self._results.filters)) >= 3:
            yield self._ranked("Figure 4: sets of scores under lr", "sets", sets, "Bonferroni-Dunn")

    def _ranked(self, title: str, table: str, names: Sequence[str], test: PostHoc) -> Section:
        by_fold = self._results.by_fold
        errors = {
            name: np.array(
                [fold[0].mean() for w in self._windows for fold in by_fold[w, table, name]]
            )
            for name in names
        }
        ranking = FriedmanRanking.of(
            {name: np.nan_to_num(each) for name, each in errors.items()}, test
        )
        control = next(iter(ranking.ranks)) if test == "Nemenyi" else names[-1]
        shared = {
            "friedman_p": ranking.p,
            "n": ranking.sets,
            "critical_difference": ranking.critical_difference,
        }
        rows = [
            {
                "method": name,
                "mean_rank": rank,
                "against": control,
                "differs": ranking.differ(name, control),
            }
            | shared
            for name, rank in ranking.ranks.items()
        ]
        note = (
            f"Ranks by MAE over N folds and windows, by Friedman's test (chi-square "
            f"{ranking.statistic:.1f}) and then {test}'s at {ALPHA}. Folds share their training "
            "data, so these tests are somewhat too sure."
        )
        return Section(title, note, rows, partial(click_plots.rank_diagram, ranking))
