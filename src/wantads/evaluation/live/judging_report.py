"""Table 3 of the blogger paper, from the marks of blind judges (section 3.4)."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from wantads.core.arrays import Array
from wantads.evaluation import plots
from wantads.evaluation.measures import ALPHA, bootstrap_mean
from wantads.evaluation.report import Report, Row, Section
from wantads.evaluation.significance import paired_p

TOP = 5
_FEWEST_PAGES = 10  # with fewer, the bootstrap is too sure
_KINDS = {"intention": "intention", "sentiment": "positive"}
_NOTE = (
    "Click rate is the share of a method's ads that a judge would click, over the pages where it "
    f"showed any. Welcome is the same over all {TOP} places, with an empty one as a miss. Judges "
    "are averaged for each ad. Intervals are 95%, by the bootstrap over pages."
)


def judged_report(
    name: str,
    lists: Mapping[str, Mapping[str, Sequence[str]]],
    marks: Sequence[tuple[str, str, str, bool]],
    levels: Mapping[str, str],
) -> Report:
    """`lists` holds each method's ads by post. A mark is a judge, post, ad and verdict."""
    votes = defaultdict(list)
    for _, post, ad, welcome in marks:
        votes[post, ad].append(welcome)
    pooled = [(post, ad) for own in lists.values() for post, ads in own.items() for ad in ads]
    pages = sorted({post for post, _ in votes})
    clicked = {
        method: np.array(
            [sum(np.mean(votes[p, ad]) for ad in own.get(p, ())) for p in pages], float
        )
        for method, own in lists.items()
    }
    kinds = np.array([_KINDS.get(levels.get(post, ""), "other") for post in pages])
    rows: list[Row] = []
    for kind in ("all", *sorted(set(kinds.tolist()))) if pages else ():
        chosen = (kinds == kind) | (kind == "all")
        for method, own in lists.items():
            shown = np.array([len(own.get(post, ())) or np.nan for post in pages])
            rows.append(
                {"pages": kind, "count": int(chosen.sum()), "method": method}
                | {"click_rate": bootstrap_mean((clicked[method] / shown)[chosen])}
                | {"welcome": bootstrap_mean(clicked[method][chosen] / TOP)}
            )
    judges = len({judge for judge, *_ in marks})
    opening = (
        f"Pages judged: {len(pages):,} of {len({post for post, _ in pooled}):,}. Judges: {judges}."
    )
    table = Section("Table 3: would you click?", _NOTE, rows, partial(_plot, rows))
    return Report(name, [opening, *_compared(clicked, len(pages))], [table])


def _compared(clicked: dict[str, Array], pages: int) -> Iterator[str]:
    if pages < _FEWEST_PAGES:
        yield f"The methods are compared once {_FEWEST_PAGES} pages are judged."
        return
    leader, *others = sorted(clicked, key=lambda method: -clicked[method].mean())
    for other in others:
        # The leader was picked from the data, so every pair counts as a comparison.
        p = (paired_p(clicked[leader], clicked[other]) or 0) * math.comb(len(clicked), 2)
        verb = "beats" if p < ALPHA else "can't be told from"
        shares = (f"{clicked[method].mean() / TOP:.0%}" for method in (leader, other))
        yield f"{leader} {verb} {other}: welcome is {' against '.join(shares)}."


def _plot(rows: list[Row]) -> str:
    kinds = dict.fromkeys(row["pages"] for row in rows)
    return plots.bars(
        {k: {r["method"]: r["click_rate"] for r in rows if r["pages"] == k} for k in kinds}
    )
