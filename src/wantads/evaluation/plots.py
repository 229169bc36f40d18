"""Plots as inline SVG. Matplotlib is an extra, and loads only when a report is written."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from wantads.core.errors import InputError, WantadsError
from wantads.evaluation.measures import Estimate

_STYLE: Any = {
    "text.parse_math": False,  # a "$" in a user's label is a dollar sign
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "svg.hashsalt": "wantads",
}
Panels = Mapping[str, Mapping[str, Estimate | float | None]]


@contextmanager
def figure(width: float, height: float) -> Iterator[Any]:
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        with rc_context(_STYLE):
            yield Figure((width, height), layout="constrained")
    except ModuleNotFoundError:
        raise WantadsError(
            "Plots need an extra. In the wantads folder: pip install '.[evaluation]'"
        ) from None


def check_plots(report: Path) -> None:
    """Before a long run, and not after it."""
    if not report.absolute().parent.is_dir():
        raise InputError(f"{report} can't be written: its folder does not exist.")
    with figure(1, 1):
        import_module("scikit_posthocs")


def svg_of(drawn: Any) -> str:
    out = io.StringIO()
    drawn.savefig(out, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return out.getvalue()[out.getvalue().index("<svg") :]


def bars(panels: Panels) -> str:
    """Horizontal bars, a panel beside another, with whiskers where there are intervals."""
    names = list(dict.fromkeys(name for panel in panels.values() for name in panel))
    with figure(min(2.6 + 2.6 * len(panels), 11), 0.9 + 0.28 * len(names)) as drawn:
        all_axes = drawn.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        for axes, (title, panel) in zip(all_axes, panels.items(), strict=True):
            for place, name in enumerate(names):
                if (found := panel.get(name)) is not None:
                    value, low, high = found if isinstance(found, Estimate) else (found,) * 3
                    axes.barh(place, value, color="#5b8fc9")
                    axes.plot([low, high], [place, place], color="#1c2430")
                    axes.annotate(f" {value:.{2 + (high < 0.1)}f}", (high, place), va="center")
            axes.set(title=title, yticks=range(len(names)), yticklabels=names)
            axes.margins(x=0.2)
        all_axes[0].invert_yaxis()
        return svg_of(drawn)
