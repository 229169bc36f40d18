"""Where views were logged: how well the click chance is predicted and calibrated."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from scipy import stats

from wantads.core.arrays import Array, Mask
from wantads.core.ids import hash_ids
from wantads.core.settings import Settings
from wantads.evaluation.clicks import click_plots
from wantads.evaluation.clicks.fold_plan import SkippedError
from wantads.evaluation.clicks.row_names import BEST
from wantads.evaluation.measures import Estimate, format_figure
from wantads.evaluation.report import Row, Section
from wantads.recommending.click_probability import (
    MOST_SLOTS,
    ClickProbability,
    ViewGroups,
    fit_click_probability,
)

_FITTED_SHARE, _FEWEST_CLICKS, _ENOUGH_CLICKS = 0.7, 3, 100
_CONSTANT = "constant"
_KNOWN = ("page_fit", "viewer_fit", "authors_lead", "picked")


@dataclass(frozen=True)
class Impressions:
    clicked: Mask
    chances: dict[str, Array]

    def sections(self) -> Iterator[Section]:
        rows = [
            {
                "method": name,
                "log_loss": _with_interval(self._losses(name)),
                "auc": self._auc(chances),
            }
            | {"predicted": float(chances.mean()), "observed": float(self.clicked.mean())}
            for name, chances in self.chances.items()
        ]
        yield Section(
            "Views: the chance of a click",
            f"Fitted on the first {_FITTED_SHARE:.0%} of the views, and tested on the last "
            f"{len(self.clicked):,}, which have {self.clicked.sum():,} clicks. prior is the "
            "default before any training.",
            rows,
        )
        bins = list(self._bins())
        note = "The default's predictions in equal groups. The observed rate has a 95% interval."
        yield Section("Views: calibration", note, bins, partial(click_plots.calibration, bins))

    def verdict(self) -> Iterator[str]:
        gain = _with_interval(self._losses(_CONSTANT) - self._losses(BEST))
        losses = (format_figure(self._losses(name).mean(), 4) for name in (BEST, _CONSTANT))
        few = f" There are only {self.clicked.sum()} clicks to test on." * bool(
            self.clicked.sum() < _ENOUGH_CLICKS and gain.low <= 0 <= gain.high
        )
        yield (
            f"On logged views the default's click chance {gain.verb} a constant rate (log loss "
            f"{' against '.join(losses)}).{few}"
        )

    def _losses(self, method: str) -> Array:
        return np.asarray(
            -np.log(np.where(self.clicked, self.chances[method], 1 - self.chances[method]))
        )

    def _auc(self, chances: Array) -> Estimate:
        """With Hanley and McNeil's standard error."""
        yes, no = int(self.clicked.sum()), int((~self.clicked).sum())
        area = float(stats.rankdata(chances)[self.clicked].mean() - (yes + 1) / 2) / no
        spread = area * (1 - area) + (yes - 1) * (area / (2 - area) - area**2)
        spread += (no - 1) * (2 * area**2 / (1 + area) - area**2)
        margin = 1.96 * (max(spread, 0) / yes / no) ** 0.5 * bool(np.ptp(chances))
        return Estimate(area, max(area - margin, 0), min(area + margin, 1))

    def _bins(self) -> Iterator[Row]:
        order = np.argsort(self.chances[BEST], kind="stable")
        for part in np.array_split(order, int(np.clip(self.clicked.sum() // 5, 2, 10))):
            clicks = int(self.clicked[part].sum())
            low, high = stats.binomtest(clicks, len(part)).proportion_ci(method="wilson")
            observed = Estimate(clicks / len(part), float(low), float(high))
            predicted = float(self.chances[BEST][part].mean())
            yield {"method": BEST, "views": len(part), "predicted": predicted, "observed": observed}


def impressions_of(views: pl.DataFrame | None) -> Impressions:
    if views is None or views.is_empty():
        raise SkippedError("Log loss and calibration were skipped. They need a table of views.")
    if "time" in views:
        views = views.sort("time", maintain_order=True)
    shown, cut = _shown(views), int(_FITTED_SHARE * len(views))
    past, future = (
        ViewGroups._make(c[part] for c in shown) for part in (slice(cut), slice(cut, None))
    )
    if any(not _FEWEST_CLICKS <= part.clicks.sum() < len(part.clicks) for part in (past, future)):
        raise SkippedError(
            f"Log loss and calibration were skipped. They need {_FEWEST_CLICKS} clicks, and a view "
            "without one, in both the earlier and the later views."
        )
    rate = Settings().click_prior

    def blurred(part: ViewGroups) -> ViewGroups:
        nothing = {name: 0 * getattr(part, name) for name in ("ads", "page_fits", "viewer_fits")}
        return part._replace(**nothing, picked=part.picked & False)

    chances = {
        BEST: fit_click_probability(past, rate).chances(future),
        "position alone": fit_click_probability(blurred(past), rate).chances(blurred(future)),
        _CONSTANT: np.full(len(future.views), past.clicks.mean()),
        "prior": ClickProbability.prior(rate).chances(future),
    }
    return Impressions(future.clicks > 0, chances)


def _shown(views: pl.DataFrame) -> ViewGroups:
    """A log from elsewhere doesn't say how well an ad fitted, so each counts as half fitting."""
    unknown = dict(zip(_KNOWN, (50, 0, True, False), strict=True)) | {"position": 0}
    views = views.with_columns(**{k: pl.lit(v) for k, v in unknown.items() if k not in views})
    ranked = views["position"].fill_null(strategy="min").fill_null(0).rank("dense").to_numpy()
    page, viewer, lead, picked = (views[name].to_numpy() for name in _KNOWN)
    return ViewGroups(
        hash_ids(views["ad"]),
        np.minimum(ranked.astype(np.int64), MOST_SLOTS) - 1,
        page / 100,
        viewer / 100,
        lead.astype(bool),
        picked.astype(bool),
        np.ones(len(views), np.int64),
        views["clicked"].to_numpy().astype(np.int64),
    )


def _with_interval(values: Array) -> Estimate:
    mean, margin = float(values.mean()), 1.96 * float(values.std()) / len(values) ** 0.5
    return Estimate(mean, mean - margin, mean + margin)
