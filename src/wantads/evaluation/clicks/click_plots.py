"""The study's own plots: curves, critical-difference diagrams and calibration."""

from collections.abc import Mapping, Sequence
from typing import Any

from wantads.evaluation.plots import figure, render_svg
from wantads.evaluation.report import Row
from wantads.evaluation.significance import FriedmanRanking


def curves(rows: Sequence[Row], along: str, measures: Sequence[str]) -> str:
    """A panel for each measure, and a line for each method."""
    steps = list(dict.fromkeys(str(row[along]) for row in rows))
    with figure(10, 3.2 + 0.05 * max(map(len, steps))) as drawn:
        for axes, measure in zip(drawn.subplots(1, len(measures)), measures, strict=True):
            for method in dict.fromkeys(row["method"] for row in rows):
                own = [row for row in rows if row["method"] == method and row[measure] is not None]
                axes.plot(
                    [str(r[along]) for r in own],
                    [r[measure] for r in own],
                    "o-",
                    label=method,
                    ms=4,
                )
            axes.set(title=measure.upper(), xlabel=along)
            if max(map(len, steps)) > 3:
                axes.set_xticks(range(len(steps)), steps, rotation=45, ha="right")
        axes.legend(frameon=False)
        return render_svg(drawn)


def rank_diagram(ranking: FriedmanRanking) -> str:
    """A bar joins methods that can't be told apart."""
    with figure(9, 1.4 + 0.16 * len(ranking.ranks)) as drawn:
        import pandas as pd
        from scikit_posthocs import critical_difference_diagram

        names, axes = list(ranking.ranks), drawn.subplots()
        axes.set_title(f"Mean rank (critical difference {ranking.critical_difference:.2f})")
        alike = [[float(not ranking.differ(a, b)) for b in names] for a in names]
        critical_difference_diagram(
            ranking.ranks,
            pd.DataFrame(alike, names, names),
            ax=axes,
            label_fmt_left="{label} ({rank:.2f})  ",
            label_fmt_right="  ({rank:.2f}) {label}",
            color_palette=dict.fromkeys(names, "#2563a8"),
            crossbar_props={"color": "#1c2430"},
        )
        return render_svg(drawn)


def calibration(bins: Sequence[Mapping[str, Any]]) -> str:
    with figure(4.6, 4) as drawn:
        axes = drawn.subplots()
        for row in bins:
            value, low, high = row["observed"]
            axes.errorbar(
                row["predicted"], value, [[value - low], [high - value]], fmt="o", color="#2563a8"
            )
        top = 1.05 * max(max(row["observed"].high, row["predicted"]) for row in bins)
        axes.plot([0, top], [0, top], ":", color="#525c6b")
        axes.set(xlabel="predicted click rate", ylabel="observed click rate")
        return render_svg(drawn)
