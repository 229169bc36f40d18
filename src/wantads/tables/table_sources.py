"""Turns a path, a list of dicts, or a pandas or Polars frame into a grid."""

import io
import json
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import polars as pl

from wantads.core.errors import InputError
from wantads.core.files import MB, PathLike, decode, read_bytes, suffix_of, too_large
from wantads.tables.formats.csv_files import read_delimited
from wantads.tables.formats.documents import DOCUMENT_SUFFIXES
from wantads.tables.formats.post_folders import read_folder
from wantads.tables.grid import (
    HEADER_WITHIN,
    Grid,
    NameCounter,
    cell_text,
    distinct_names,
    grid_of_frame,
    grid_of_records,
    header_position,
)
from wantads.tables.suffixes import FEED_SUFFIXES, JSON_SUFFIXES

LARGEST_TABLE = 2000 * MB
_POST_SUFFIXES = set(DOCUMENT_SUFFIXES) - {".txt"}  # Excel saves "Unicode text" tables as .txt
# The bytes that each format starts with.
_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_PARQUET = b"PAR1"


class Frame(Protocol):
    """A pandas or Polars frame."""

    @property
    def columns(self) -> Any:
        """The names of the columns."""


Source = PathLike | Iterable[Mapping[str, Any]] | Frame


def grid_of(
    source: Source, table: str, known_names: NameCounter, encoding: str | None = None
) -> Grid:
    """Split `source` into a grid. A file's content or ending decides its format.

    Args:
        source: A path, a list of dicts or a frame.
        table: The name of the table, which picks a workbook's sheet or a JSON object's list.
        known_names: Counts the known column names in a row, to find the header.
        encoding: The encoding of a CSV or TSV file, or None to guess it.

    Raises:
        InputError: The source can't be read as a table.
    """
    if isinstance(source, str | os.PathLike):
        return _grid_of_file(Path(source), table, known_names, encoding)
    return replace(_grid_of_object(f"The {table} table", source), typed=True)


def _grid_of_object(name: str, source: object) -> Grid:
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        return grid_of_frame(name, source)
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return grid_of_frame(name, _from_pandas(source))
    if isinstance(source, Iterable) and not isinstance(source, Mapping | bytes):
        return grid_of_records(name, enumerate(source, 1))
    raise InputError(
        f"{name} must be a path, a list of dicts or a frame, not a {type(source).__name__}."
    )


def _grid_of_file(path: Path, table: str, known_names: NameCounter, encoding: str | None) -> Grid:
    if table == "posts" and (path.is_dir() or suffix_of(path) in _POST_SUFFIXES):
        return read_folder(path)
    name = str(path)
    content = read_bytes(path, LARGEST_TABLE)
    if content.startswith((_ZIP, _OLD_EXCEL)):
        return _read_workbook(name, content, table, known_names)
    if content.startswith(_PARQUET):
        try:
            return grid_of_frame(name, pl.read_parquet(io.BytesIO(content)))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise InputError(f"{name} is a damaged Parquet file: {error}") from error
    if suffix_of(path) in JSON_SUFFIXES or content.startswith((b'{"', b"[{")):
        return _read_json(name, decode(content, name), table, suffix_of(path) == ".json")
    if suffix_of(path) in FEED_SUFFIXES or re.match(rb"\W{0,20}<(\?xml|rss|feed)\b", content):
        from wantads.tables.formats.feeds import read_feed

        return read_feed(name, decode(content, name))
    return read_delimited(name, content, known_names, encoding)


def _read_workbook(name: str, content: bytes, table: str, known_names: NameCounter) -> Grid:
    """Read the sheet that is named after the table, or else the one with most known names."""
    import fastexcel

    try:
        if content.startswith(_ZIP):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            if sum(part.file_size for part in parts) > LARGEST_TABLE:
                raise too_large(name, LARGEST_TABLE)
        book = fastexcel.read_excel(content)
        named = [sheet for sheet in book.sheet_names if sheet.strip().lower() == table]
        sheets = [
            book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for sheet in named or book.sheet_names
        ]
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{name} is not a workbook that can be read. Save it as xlsx or CSV."
        ) from error
    candidates = []
    for sheet in sheets:
        rows = sheet.head(HEADER_WITHIN).fill_null("").rows()
        if rows:
            position = header_position(rows, known_names)
            candidates.append((rows[position], position, sheet))
    if not candidates:
        return grid_of_records(name, [])
    header, position, sheet = max(candidates, key=lambda candidate: known_names(candidate[0]))
    sheet.columns = distinct_names(header)
    grid = grid_of_frame(name, sheet.slice(position + 1), first_row=position + 2)
    return replace(grid, sheet=True)


def _read_json(name: str, text: str, table: str, one_document: bool) -> Grid:
    # Numbers stay as typed, so that a 20-digit id keeps its digits.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    try:
        document = decoder.decode(text)
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to be a table.") from None
    except json.JSONDecodeError as error:
        if one_document and error.msg != "Extra data" and text.strip():
            raise InputError(
                f"{name}, line {error.lineno}: not valid JSON ({error.msg})."
            ) from error
        return grid_of_records(name, _json_lines(text, decoder), "line")
    return grid_of_records(name, enumerate(_records_in(document, table), 1))


def _json_lines(text: str, decoder: json.JSONDecoder) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if line.strip():
                yield number, decoder.decode(line)
        except (json.JSONDecodeError, RecursionError) as error:
            yield number, ValueError(f"is not valid JSON ({getattr(error, 'msg', 'too deep')})")


def _records_in(document: Any, table: str) -> list[Any]:
    """Return the records of a list, of an object that wraps a list, or of a single record."""
    if isinstance(document, dict):
        for key in (table, "data", "items", "rows", "records", "results"):
            if isinstance(document.get(key), list):
                return list(document[key])
    return document if isinstance(document, list) else [document]


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Convert each column through NumPy, which needs no PyArrow and allows mixed objects."""
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for position, name in enumerate(distinct_names(map(str, frame.columns))):
        values = frame.iloc[:, position]
        if type(values.dtype).__module__.startswith("numpy") and values.dtype.kind in "biuf":
            columns.append(pl.Series(name, values.to_numpy()))
        else:
            columns.append(pl.Series(name, list(map(cell_text, values.tolist())), pl.String))
    return pl.DataFrame(columns)
