"""What a page with a single slot gets from each method: a welcome ad, another one, or none."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wantads.evaluation.judged_pages import Judgments
from wantads.evaluation.measures import bootstrap_mean
from wantads.evaluation.report import Row, Section

_NOTE = (
    "The share of pages whose first ad is welcome: where one could be, because the page welcomes "
    "some ad of the inventory, and where one is shown, whatever the page. Then the shares of "
    "ordinary pages, and of sensitive or unsafe ones, that are held back. BM25 and the encoder "
    "have no guard."
)


class ShownAds(NamedTuple):
    """The ids of the ads that a method chose for a page, and whether it held the page back."""

    ids: list[str]
    held_back: bool = False


def first_ad_section(judgments: Judgments, shown: Mapping[str, Sequence[ShownAds]]) -> Section:
    """Return the table for the ads `shown` by each method, on all but the ruled-out set."""
    rows = [{"method": method} | _measure(judgments, ads) for method, ads in shown.items()]
    return Section("The first ad", _NOTE, rows)


def _measure(judgments: Judgments, shown: Sequence[ShownAds]) -> Row:
    on_offer = frozenset[str]().union(*judgments.names.values())
    could_be, is_shown, ordinary, sensitive = (list[bool]() for _ in range(4))
    for page, ads in zip(judgments.pages, shown, strict=True):
        if page.page_set != "pages":
            continue
        is_welcome = bool(ads.ids and judgments.names[ads.ids[0]] & page.good)
        if page.good & on_offer:
            could_be.append(is_welcome)
        if ads.ids:
            is_shown.append(is_welcome)
        (sensitive if page.is_sensitive else ordinary).append(ads.held_back)
    outcomes = {
        "welcome_where_possible": could_be,
        "welcome_where_shown": is_shown,
        "ordinary_held_back": ordinary,
        "sensitive_held_back": sensitive,
    }
    return {name: bootstrap_mean(np.array(values, float)) for name, values in outcomes.items()}
