"""Turns a column of strings into typed values, with the cause for each cell that fails."""

import re
import time
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

import polars as pl

from wantads.tables import amounts
from wantads.tables.dates import parse_times
from wantads.tables.read_options import DecimalMark, ReadOptions
from wantads.tables.table_schemas import TIMES, Column

_NOTHING = ["-", "--", "–", "—", "n/a", "na", "#n/a", "null", "none", "nan", "nat", "\\n"]
_NO_TIME = ["0", "0000-00-00", "0000-00-00 00:00:00"]
_YES = "yes y true t 1 on x ok ✓ ✔ ja j wahr oui vrai sí si verdadero sim 是"
_NO = "no n false f 0 off nein falsch non faux falso não 否"
FLAGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_PLAIN_URL = r"^https?://[a-zA-Z0-9][-a-zA-Z0-9.]*([/?#][!-~]*)?$"
_BARE_DOMAIN = re.compile(
    r"([\w-]+\.)+(?!(png|jpe?g|gif|webp|svg|html?|php)$)[a-z]{2,}([/?#]|$)", re.I
)


@dataclass(frozen=True)
class Context:
    options: ReadOptions
    decimal: DecimalMark | None  # as the user set it, or as the file's other numbers settle it
    decimal_point: bool
    currencies: set[str]  # those that the amounts so far may all be in; empty before the first


Parsed = tuple[pl.Series, pl.Series | str]  # values, and why a filled cell has none


def without_placeholders(cells: pl.Series, column: Column) -> pl.Series:
    """`N/A` means nothing in a date or a price, but may be a real id or title."""
    if column.kind in ("id", "text", "list"):
        return cells
    spelled = ",".join(spellings for _, spellings in column.choices).split(",")
    nothing = [each for each in _NOTHING if each not in spelled]
    nothing += _NO_TIME * (column.kind in TIMES)
    short = (cells.str.len_bytes() < 5) | cells.str.starts_with("0000")
    if not short.any():
        return cells
    return cells.set(cells.str.to_lowercase().is_in(nothing), None)


def parse(cells: pl.Series, column: Column, context: Context) -> Parsed:
    if column.kind in ("id", "list") and cells.str.contains("\0", literal=True).any():
        cells = cells.str.replace_all("\0", "", literal=True)  # PostgreSQL can't store one
    match column.kind:
        case "id":
            ruined = cells.str.contains(r"^\d[.,]\d+[eE]\+\d\d$")
            cause = "looks like a long id that a spreadsheet rounded; format the column as text"
            return (cells.set(ruined, None) if ruined.any() else cells), cause
        case "text":
            return cells.str.replace_all("\r\n?", "\n").str.replace_all(
                "[\xa0\x00]", " "
            ).str.strip_chars(), ""
        case "list":
            return cells.str.replace_all(r"\s*([,;|\r\n，、]\s*)+", ", ").str.strip_chars(", "), ""
        case "flag":
            plain = cells.str.to_lowercase().str.replace(r"^([01])[.,]0+(e\+?0+)?$", "$1")
            flags = plain.replace_strict(FLAGS, default=None)
            return flags.cast(pl.Boolean), "is neither yes nor no"
        case "choice":
            return _by_value(cells, pl.String(), lambda cell: _choice(cell, column))
        case "url":
            plain = cells.str.contains(_PLAIN_URL)
            values, causes = _by_value(cells.set(plain, None), pl.String(), _url)
            return cells.zip_with(plain.fill_null(False), values), causes
        case "count":
            return _by_value(cells, pl.Int64(), lambda cell: _count(cell, context))
        case "money":
            return _by_value(cells, pl.Int64(), lambda cell: _money(cell, context))
        case "share":
            return _by_value(cells, pl.Float64(), lambda cell: _share(cell, context))
        case "past":  # one mistyped year would make every other click look ancient
            times = parse_times(cells, context.options)
            times = times.set(times > (time.time() + 2 * 86_400) * 1e6, None)
            return times, "is not a date or time in the past; write it like 2026-03-31 14:05"
        case "time" | "end":
            times = parse_times(cells, context.options, end_of_day=column.kind == "end")
            return times, "is not a date or time; write it like 2026-03-31 or 2026-03-31 14:05"


def _by_value(cells: pl.Series, kind: pl.DataType, convert: Callable[[str], object]) -> Parsed:
    """Converts each distinct cell once. A ValueError's text becomes the cause."""
    distinct = cells.drop_nulls().unique(maintain_order=True)
    values: list[object] = []
    causes: list[str | None] = []
    for cell in distinct:
        try:
            values.append(convert(cell if convert is _url else unicodedata.normalize("NFKC", cell)))
            causes.append(None)
        except ValueError as error:
            values.append(None)
            causes.append(str(error))

    def spread(results: pl.Series) -> pl.Series:
        if distinct.is_empty():
            return results.extend_constant(None, len(cells))
        return cells.replace_strict(distinct, results, default=None, return_dtype=results.dtype)

    return spread(pl.Series(values, dtype=kind)), spread(pl.Series(causes, dtype=pl.String))


def _choice(cell: str, column: Column) -> str:
    typed = " ".join(re.sub(r"(?<=\w)[-_](?=\w)", " ", cell.casefold()).split()).rstrip(".")
    for ours, spellings in column.choices:
        if typed in (ours, *spellings.split(",")):
            return ours
    raise ValueError(f"is not one of {', '.join(ours for ours, _ in column.choices)}")


def _url(cell: str) -> str:
    """Anything but http and https could run script when it is clicked."""
    link = f"https://{cell}" if _BARE_DOMAIN.match(cell) else cell
    try:
        parts = urlsplit(link)
        fine = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        fine = False
    if not fine or not link.isprintable() or " " in parts.netloc or "\\" in parts.netloc:
        raise ValueError("is not an http or https link")
    return parts.scheme + link[len(parts.scheme) :].replace(" ", "%20")


def _count(cell: str, context: Context) -> int:
    digits, unit = amounts.split_amount(cell)
    if unit:
        raise ValueError("is not a number")
    return int(amounts.number_of(digits, _mark(digits, context), whole=True))


def _money(cell: str, context: Context) -> int:
    digits, unit = amounts.split_amount(cell)
    if unit:
        possible, known = amounts.currencies_of(unit), context.currencies
        if known and not known & possible:
            expected = context.options.currency or "the currency of the amounts before it"
            raise ValueError(f"is not in {expected}; convert it")
        known.update(() if known else possible)
        known.intersection_update(possible)
    return amounts.micros_of(amounts.number_of(digits, _mark(digits, context)))


def _share(cell: str, context: Context) -> float:
    digits, unit = amounts.split_amount(cell)
    share = amounts.number_of(digits, _mark(digits, context)) / (100 if unit == "%" else 1)
    if unit not in ("", "%") or share > 1:
        raise ValueError("is not a share; write it like 25% or 0.25")
    return float(share)


def _mark(digits: str, context: Context) -> DecimalMark | None:
    return context.decimal or ("point" if context.decimal_point and "," not in digits else None)
