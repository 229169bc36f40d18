"""Table 3 of the blogger paper, from the marks of blind judges (section 3.4)."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from statistics import fmean

import numpy as np

from wantads.core.arrays import Array
from wantads.evaluation.live.judging_pool import TOP
from wantads.evaluation.measures import ALPHA, bootstrap_mean
from wantads.evaluation.plots import method_bars
from wantads.evaluation.report import Report, Section
from wantads.evaluation.significance import paired_p
from wantads.store.judging_queries import Mark, PooledAd

_FEWEST_PAGES = 10  # with fewer, the bootstrap's intervals are too narrow
_NOTE = (
    "Click rate is the share of a method's ads that a judge would click, over the pages where it "
    f"showed any. Welcome is the same over all {TOP} places, with an empty one as a miss. Judges "
    "are averaged for each ad. Intervals are 95%, by the bootstrap over pages."
)


def welcome_shares(marks: list[Mark]) -> dict[str, dict[str, float]]:
    """Return, by post and then by ad, the share of `marks` that call the ad welcome."""
    votes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for mark in marks:
        votes[mark.post][mark.ad].append(mark.welcome)
    return {post: {ad: fmean(votes[post][ad]) for ad in votes[post]} for post in votes}


def report_study(
    name: str, pool: list[PooledAd], marks: list[Mark], kinds: dict[str, str]
) -> Report:
    """Compare the methods in the `pool` of the study `name`, by `marks`.

    The table has rows for all judged pages, and for each kind of page that `kinds` gives them.
    """
    shares = welcome_shares(marks)
    place_of = {post: place for place, post in enumerate(sorted(shares))}
    # By method and page: the ads that were shown, and how many of them a judge would click.
    shown = {entry.method: np.zeros(len(shares)) for entry in pool}
    clicked = {method: np.zeros(len(shares)) for method in shown}
    for entry in pool:
        if entry.post in shares:
            shown[entry.method][place_of[entry.post]] += 1
            clicked[entry.method][place_of[entry.post]] += shares[entry.post][entry.ad]
    page_kinds = [kinds.get(post, "page").replace("page", "other") for post in place_of]
    groups = ["all", *sorted(set(page_kinds))] if shares else []
    rows = []
    for group in groups:
        chosen = np.array([group in ("all", kind) for kind in page_kinds])
        for method, clicks in clicked.items():
            with_ads = chosen & (shown[method] > 0)
            measures = {
                "click_rate": bootstrap_mean(clicks[with_ads] / shown[method][with_ads]),
                "welcome": bootstrap_mean(clicks[chosen] / TOP),
            }
            rows.append({"pages": group, "count": int(chosen.sum()), "method": method, **measures})
    posts = {entry.post for entry in pool}
    judges = {mark.judge for mark in marks}
    opening = f"Pages judged: {len(shares):,} of {len(posts):,}. Judges: {len(judges)}."
    plot = partial(method_bars, rows, "pages", "click_rate")
    table = Section("Table 3: would you click?", _NOTE, rows, plot)
    return Report(name, [opening, *_compare_methods(clicked, len(shares))], [table])


def _compare_methods(clicked: dict[str, Array], pages: int) -> Iterator[str]:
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
