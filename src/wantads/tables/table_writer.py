"""Writes a table in the format that the file's name asks for."""

import gzip
import io
from pathlib import Path
from typing import IO, cast

import polars as pl

from wantads.core.errors import InputError
from wantads.core.files import atomic_write, suffix_of

FORMATS = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet")
_SHEET_ROWS = 1_048_575
_SHEET_CELL = 32_767  # characters
# A leading apostrophe keeps a spreadsheet from running a cell; the reader takes it off again.
_FORMULA = r"^('*[-=+@])"


def check_format(path: Path) -> None:
    """Raise `InputError` unless the ending of `path` names a format that can be written."""
    if suffix_of(path) not in FORMATS:
        raise InputError(
            f"{path} names no format. End it in {', '.join(FORMATS)}, with or without .gz."
        )


def write_table(rows: pl.DataFrame, path: Path) -> None:
    """Write `rows` to `path` in the format that its ending names, gzipped if it ends in ".gz".

    Raises:
        InputError: The format is unknown or can't hold the table, or the file can't be written.
    """
    check_format(path)
    with atomic_write(path) as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=4, filename="") as packed:
                buffer = io.BytesIO()
                _write(rows, buffer, suffix_of(path))
                packed.write(buffer.getbuffer())
        else:
            _write(rows, file, suffix_of(path))


def csv_of(rows: pl.DataFrame, for_excel: bool = True) -> bytes:
    """Return `rows` as CSV. With `for_excel` it starts with a byte order mark."""
    buffer = io.BytesIO()
    _without_formulas(rows).write_csv(buffer, include_bom=for_excel)
    return buffer.getvalue()


def _without_formulas(rows: pl.DataFrame) -> pl.DataFrame:
    safe = rows.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1"))
    safe.columns = pl.Series(rows.columns).str.replace(_FORMULA, "'$1").to_list()
    return safe


def _write(rows: pl.DataFrame, file: IO[bytes], suffix: str) -> None:
    if suffix in (".csv", ".tsv"):
        # Without the BOM, Excel reads UTF-8 as a legacy code page.
        separator = "," if suffix == ".csv" else "\t"
        _without_formulas(rows).write_csv(file, separator=separator, include_bom=True)
        return
    # The reader takes an escaping apostrophe off in every format, so a typed one needs another.
    rows = rows.with_columns(pl.col(pl.String).str.replace(r"^('+[-=+@])", "'$1"))
    if suffix == ".xlsx":
        _write_workbook(rows, file)
    elif suffix == ".parquet":
        rows.write_parquet(file)
    elif suffix == ".json":
        rows.write_json(cast(io.IOBase, file))
    else:
        rows.write_ndjson(file)


def _write_workbook(rows: pl.DataFrame, file: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    lengths = rows.select(pl.col(pl.String).str.len_chars().max())
    if len(rows) > _SHEET_ROWS or any((column[0] or 0) > _SHEET_CELL for column in lengths):
        raise InputError(
            f"A sheet holds {_SHEET_ROWS:,} rows and {_SHEET_CELL:,} characters a cell, "
            "and this table needs more. Write it as CSV or Parquet."
        )
    with Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for line, cells in enumerate([rows.columns, *rows.iter_rows()]):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):  # written as text, never as a formula or a link
                    sheet.write_string(line, column, cell)
                elif cell is not None:
                    sheet.write(line, column, cell)
