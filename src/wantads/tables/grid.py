"""A table as its source has it: the source's own column names, and every cell a string."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

import polars as pl

from wantads.tables.table_schemas import plain_name

LINE = "#line"  # where each row stands in its source
PROBLEM = "#problem"  # why a row could not be split into cells, if so
FEED_ITEM = "#feed item"  # marks the rows of a feed or a folder, for their layouts
ESCAPED = r"^'('*[-=+@])"  # how an export keeps a cell from running as a formula
POINT_OR_THOUSANDS = r"^[1-9]\d{0,2}\.\d{3}$"  # 1.500 could be 1.5 or 1500
HEADER_WITHIN = 50  # the header is sought among this many rows
NameCounter = Callable[[Sequence[str]], int]  # counts the known column names in a row


@dataclass(frozen=True)
class Grid:
    """The cells of a source, before its columns are recognised.

    Attributes:
        name: What messages call the source.
        cells: The source's columns as strings, and the columns `LINE` and `PROBLEM`.
        unit: What messages call a row, such as "line" or "file".
        decimal_point: Whether the decimal mark is known to be ".", so that 1.234 is not 1234.
        sheet: Whether a person or a spreadsheet laid it out, so that it may have totals and gaps.
        guessed_encoding: The legacy encoding that had to be guessed, or "".
        places: A name for each row, where a number would say too little.
        typed: Whether the cells come from a form or a program, where a string may be as a person
            typed it.
        numbers: The cells like 1.234 that the source held as numbers, whose point is a decimal one.
    """

    name: str
    cells: pl.DataFrame
    unit: str = "line"
    decimal_point: bool = True
    sheet: bool = False
    guessed_encoding: str = ""
    places: tuple[str, ...] = ()
    typed: bool = False
    numbers: frozenset[str] = frozenset()

    def place(self, line: int) -> str:
        """Return what messages call the row at `line`, such as "line 7" or "file tea.md"."""
        return f"{self.unit} {self.places[line - 1] if self.places else line}"

    @property
    def header(self) -> list[str]:
        """The source's column names."""
        return [name for name in self.cells.columns if name not in (LINE, PROBLEM)]

    @cached_property
    def names(self) -> dict[str, str]:
        """The source's column names by their `plain_name`. Of two that share it, the first."""
        return {plain_name(name): name for name in reversed(self.header)}

    def present(self, plain_names: Iterable[str]) -> list[str]:
        """Return the source's own names for those of `plain_names` that it has."""
        return [self.names[name] for name in plain_names if name in self.names]


def exact_column(name: str) -> pl.Expr:
    """Select the column `name`. ``pl.col`` alone would take ``^...$`` or ``*`` for a pattern."""
    return pl.col(f"^{pl.escape_regex(name)}$") if name[:1] in "^*" else pl.col(name)


def null_series(length: int, dtype: type[pl.DataType] = pl.String) -> pl.Series:
    """Return a column of `length` nulls of the type `dtype`."""
    return pl.repeat(None, length, dtype=dtype, eager=True)


def header_position(rows: Sequence[Sequence[str]], known_names: NameCounter) -> int:
    """Return the header's position in `rows`: it has most `known_names`, or else most cells."""
    scores = [known_names(row) for row in rows]
    if not any(scores):
        scores = [sum(map(bool, row)) for row in rows]
    return scores.index(max(scores))


def distinct_names(header: Iterable[str | None]) -> list[str]:
    """Return a different name for each cell of `header`, numbering the empty and repeated ones."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = re.sub(ESCAPED, r"\1", (cell or "").strip()) or f"column {position}"
        if name in names or name in (LINE, PROBLEM):
            name = f"{name} (column {position})"
        names[name] = None
    return list(names)


def grid_of_records(name: str, records: Iterable[tuple[int, Any]], unit: str = "row") -> Grid:
    """Return the grid called `name` of `records`, which are pairs of a line number and a dict.

    An exception in place of a dict marks a row that could not be parsed. `unit` is as in `Grid`.
    """
    lines: list[int] = []
    problems: list[str | None] = []
    columns: dict[str, list[str | None]] = {}
    numbers: set[str] = set()
    for line, record in records:
        if isinstance(record, Mapping):
            for key, value in record.items():
                column = columns.setdefault(str(key), [])
                column += [None] * (len(lines) - len(column))
                column.append(text := cell_text(value))
                if not isinstance(value, str) and text and re.match(POINT_OR_THOUSANDS, text):
                    numbers.add(text)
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
    return Grid(name, pl.DataFrame(cells + places), unit, numbers=frozenset(numbers))


def grid_of_frame(name: str, frame: pl.DataFrame, first_row: int = 1) -> Grid:
    """Return the grid called `name` of `frame`, with its rows numbered from `first_row`."""
    names = distinct_names(frame.columns)
    cells = [_as_text(column).alias(key) for key, column in zip(names, frame, strict=True)]
    numbered = pl.DataFrame(cells).with_row_index(LINE, first_row)
    numbers: set[str] = set()
    for column, texts in zip(frame, cells, strict=True):
        if column.dtype.is_float() or column.dtype.is_decimal():
            numbers.update(texts.filter(texts.str.contains(POINT_OR_THOUSANDS)))
    numbered = numbered.with_columns(pl.lit(None, pl.String).alias(PROBLEM))
    return Grid(name, numbered, "row", numbers=frozenset(numbers))


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        # A column of ids turns to floats as soon as one is missing.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series([cell_text(value) for value in column.to_list()], dtype=pl.String)
    return column.cast(pl.String)


def cell_text(value: object) -> str | None:
    """Return `value` as a cell would hold it, or None if it is missing. A list gets commas."""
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
