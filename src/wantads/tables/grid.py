"""A table as its source has it: the source's own column names, and every cell a string."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

import polars as pl

LINE = "#line"  # where each row stands in its source
PROBLEM = "#problem"  # why a row could not be split into cells, if so
FEED_ITEM = "#feed item"  # marks the rows of a feed or a folder, for their layouts
ESCAPED = r"^'('*[-=+@])"  # how an export keeps a cell from running as a formula
HEADER_WITHIN = 50  # rows
NameCounter = Callable[[Sequence[str]], int]


@dataclass(frozen=True)
class Grid:
    name: str
    cells: pl.DataFrame
    unit: str = "line"
    decimal_point: bool = True  # known to be ".", so that 1.234 is not a thousand and more
    sheet: bool = False  # laid out by a person or a spreadsheet, so it may have totals and gaps
    guessed_encoding: str = ""
    places: tuple[str, ...] = ()  # a name for each line, where a number says too little

    def place(self, line: int) -> str:
        return f"{self.unit} {self.places[line - 1] if self.places else line}"

    @property
    def header(self) -> list[str]:
        return [name for name in self.cells.columns if name not in (LINE, PROBLEM)]


def header_position(rows: Sequence[Sequence[str]], known_names: NameCounter) -> int:
    """The row with the most known names; failing that, the first of the fullest rows."""
    return max(
        range(len(rows)),
        key=lambda i: (known_names(rows[i]), sum(map(bool, rows[i])) * (not known_names(rows[i]))),
        default=0,
    )


def distinct_names(header: Iterable[str | None]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = re.sub(ESCAPED, r"\1", (cell or "").strip()) or f"column {position}"
        names[
            f"{name} (column {position})" if name in names or name in (LINE, PROBLEM) else name
        ] = None
    return list(names)


def grid_of_records(name: str, records: Iterable[tuple[int, Any]], unit: str = "row") -> Grid:
    """From numbered dicts. An exception in a dict's place marks a row that couldn't be parsed."""
    lines: list[int] = []
    problems: list[str | None] = []
    columns: dict[str, list[str | None]] = {}
    for line, record in records:
        if isinstance(record, Mapping):
            for key, value in record.items():
                column = columns.setdefault(str(key), [])
                column += [None] * (len(lines) - len(column))
                column.append(cell_text(value))
            problems.append(None)
        else:
            broken = isinstance(record, Exception)
            problems.append(str(record) if broken else "is not an object with named fields")
        lines.append(line)
    cells = [
        pl.Series(key, column + [None] * (len(lines) - len(column)), pl.String)
        for key, column in zip(distinct_names(columns), columns.values(), strict=True)
    ]
    places = [pl.Series(LINE, lines, pl.UInt32), pl.Series(PROBLEM, problems, pl.String)]
    return Grid(name, pl.DataFrame(cells + places), unit)


def grid_of_frame(name: str, frame: pl.DataFrame, first_row: int = 1) -> Grid:
    names = distinct_names(frame.columns)
    cells = [_as_text(column).alias(key) for key, column in zip(names, frame, strict=True)]
    numbered = pl.DataFrame(cells).with_row_index(LINE, first_row)
    return Grid(name, numbered.with_columns(pl.lit(None, pl.String).alias(PROBLEM)), "row")


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        # A column of ids turns to floats as soon as one is missing.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series([cell_text(value) for value in column.to_list()], dtype=pl.String)
    return column.cast(pl.String)


def cell_text(value: object) -> str | None:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, float):
        return None if math.isnan(value) else repr(float(value)).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Iterable):
        items = value.values() if isinstance(value, Mapping) else value
        return ", ".join(filter(None, map(cell_text, items)))
    return str(value)
