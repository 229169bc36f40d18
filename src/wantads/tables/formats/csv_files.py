"""CSV and TSV, with whichever separator and however many rows above the header."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, islice, zip_longest

import polars as pl

from wantads.core.errors import InputError
from wantads.core.files import encoding_of
from wantads.core.parallel import progress
from wantads.tables.grid import (
    HEADER_WITHIN,
    LINE,
    PROBLEM,
    Grid,
    NameCounter,
    distinct_names,
    header_position,
)

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_CHUNK = 500  # rows that die young are spared by the garbage collector
_CHUNKS_A_FRAME = 200
_LONGEST_CELL = 20_000_000


def read_delimited(name: str, content: bytes, known_names: NameCounter, stated: str | None) -> Grid:
    encoding = stated or encoding_of(content, name)
    guessed = not (stated or encoding.startswith("utf") or content.isascii())
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))

    def lines() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), encoding, "replace", newline="")

    separator, skipped, header = _dialect(lines().read(500_000), known_names)
    body = lines()
    for _ in range(skipped):
        body.readline()
    frames = []
    with progress(f"Reading {name}", None) as advance:
        for frame in _frames(name, body, separator, skipped, distinct_names(header)):
            frames.append(frame)
            advance(len(frame))
    cells = pl.concat(frames, rechunk=False)
    if len(cells) and _ends_within_a_row(
        content[-4000:].decode(encoding, "replace"), separator, len(header)
    ):
        cause = "stops short, as if the file was cut off; fill it, or end it with a line break"
        last = pl.when(pl.col(LINE) == cells[LINE][-1])
        cells = cells.with_columns(last.then(pl.lit(cause)).otherwise(PROBLEM).alias(PROBLEM))
    return Grid(
        name, cells, "line", separator == ",", sheet=True, guessed_encoding=encoding * guessed
    )


def _ends_within_a_row(tail: str, separator: str, width: int) -> bool:
    """Taking such a row would clear the cells that it lacks."""
    *earlier, last = re.split("[\r\n]", tail)
    return (
        bool(earlier and last.strip(separator + " \x1a"))
        and '"' not in last
        and last.count(separator) < width - 1
    )


def _dialect(head: str, known_names: NameCounter) -> tuple[str, int, list[str]]:
    """The separator that reveals most known names, the header's last line, and its cells."""
    found = []
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
        rows, ends = [], []
        with suppress(csv.Error):
            for row in islice(reader, HEADER_WITHIN):
                rows.append(row)
                ends.append(reader.line_num)
        if rows:
            position = header_position(rows, known_names)
            found.append((separator, ends[position], rows[position]))
    separator, end, header = max(
        found, key=lambda each: (known_names(each[2]), len(each[2])), default=(",", 0, [])
    )
    # Under a lone heading, a comma is part of the text.
    return (separator if len(header) > 1 else _NO_SEPARATOR), end, header


def _frames(
    name: str, body: io.TextIOWrapper, separator: str, skipped: int, header: list[str]
) -> Iterator[pl.DataFrame]:
    # Strict, or a quote left open would silently swallow the rows after it.
    reader = csv.reader(body, delimiter=separator, strict=True, skipinitialspace=separator != "\t")
    finished = False
    while not finished:
        columns: list[list[str]] = [[] for _ in header]
        lines: list[int] = []
        overfull: dict[int, str] = {}
        for _ in range(_CHUNKS_A_FRAME):
            first = skipped + reader.line_num + 1
            rows: list[list[str]] = []
            try:
                rows.extend(islice(reader, _CHUNK))
            except csv.Error as error:
                raise InputError(
                    f"{name}, line {first + sum(map(_height, rows))}: a quoted cell is not closed "
                    f'properly ({error}). Put the whole cell in quotes, and write a quote as "".'
                ) from error
            if finished := not rows:
                break
            single_lines = skipped + reader.line_num + 1 - first == len(rows)
            starts = accumulate(map(_height, rows[:-1]), initial=first)
            numbers = range(first, first + len(rows)) if single_lines else list(starts)
            lines += numbers
            cells = list(zip_longest(*rows, fillvalue=""))
            for position, column in enumerate(columns):
                column += cells[position] if position < len(cells) else [""] * len(rows)
            if len(cells) > len(header):
                overfull |= {
                    line: f"has {len(row)} cells under {len(header)} headings; "
                    f"put quotes around a cell that holds {separator!r}"
                    for line, row in zip(numbers, rows, strict=True)
                    if "".join(row[len(header) :]).strip()
                }
        series = [pl.Series(*each, pl.String) for each in zip(header, columns, strict=True)]
        problem = pl.col(LINE).replace_strict(overfull, default=None, return_dtype=pl.String)
        frame = pl.DataFrame([*series, pl.Series(LINE, lines, pl.UInt32)])
        yield frame.with_columns((problem if overfull else pl.lit(None, pl.String)).alias(PROBLEM))


def _height(row: list[str]) -> int:
    text = "\0".join(row)
    return 1 + text.count("\n") + text.count("\r") - text.count("\r\n")
