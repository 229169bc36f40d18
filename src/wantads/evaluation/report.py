"""An evaluation's result: a verdict in words, and tables that print, dump or render as HTML."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from wantads.core.files import PathLike, atomic_write
from wantads.evaluation.measures import Estimate, figure_text

Row = dict[str, Any]
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 68rem; margin: 2rem auto;
  padding: 0 1rem; background: #fff }
.verdict { background: #eef4fb; border-left: 4px solid #2563a8; padding: .1rem 1rem }
.note { color: #525c6b } .scroll { overflow-x: auto } h2 { margin-top: 2.5rem }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #dde2e8; text-align: left }
td { white-space: nowrap } thead { border-bottom: 2px solid #1c2430 }
svg { max-width: 100%; height: auto }
"""


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    rows: Sequence[Row]
    plot: Callable[[], str] | None = None  # returns SVG

    @property
    def header(self) -> list[str]:
        return [name.replace("_", " ") for name in self._columns]

    @property
    def cells(self) -> list[list[str]]:
        return [[_shown(row.get(name)) for name in self._columns] for row in self.rows]

    @property
    def _columns(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row))


@dataclass(frozen=True)
class Report:
    title: str
    verdict: Sequence[str]
    sections: Sequence[Section]
    skipped: Sequence[str] = ()  # the parts that the data didn't allow, and why

    @property
    def rows(self) -> list[Row]:
        """Every result row as plain values; an estimate's interval is in `_low` and `_high`."""
        return [{"table": s.title} | dict(_flat(row)) for s in self.sections for row in s.rows]

    def to_html(self, path: PathLike) -> None:
        """One file that loads nothing else."""
        verdict = "".join(f"<p>{escape(line)}</p>" for line in self.verdict)
        skipped = "".join(f'<p class="note">{escape(line)}</p>' for line in self.skipped)
        page = (
            '<!doctype html><html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(self.title)}</title><style>{_STYLE}</style>"
            f'<h1>{escape(self.title)}</h1><div class="verdict">{verdict}</div>{skipped}'
            f"{''.join(map(_html, self.sections))}</html>"
        )
        with atomic_write(Path(path)) as file:
            file.write(page.encode())


def _flat(row: Row) -> Iterator[tuple[str, Any]]:
    for name, value in row.items():
        if isinstance(value, Estimate):
            yield from zip((name, f"{name}_low", f"{name}_high"), value, strict=True)
        else:
            yield name, value


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else figure_text(value) if isinstance(value, float) else str(value)


def _html(section: Section) -> str:
    def line(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line(cells, "td") for cells in section.cells)
    return (
        f'<h2>{escape(section.title)}</h2><p class="note">{escape(section.note)}</p>'
        f"{section.plot() if section.plot and section.rows else ''}"
        f'<div class="scroll"><table><thead>{line(section.header, "th")}</thead>'
        f"{body}</table></div>"
    )
