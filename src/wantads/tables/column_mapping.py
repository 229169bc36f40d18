"""Finds our columns among a source's, by layout, by the usual names, or as the user says."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from urllib.parse import quote

import polars as pl

from wantads.core.errors import InputError
from wantads.tables.cell_values import FLAGS
from wantads.tables.grid import ESCAPED, FEED_ITEM, LINE, PROBLEM, Grid
from wantads.tables.layouts import LAYOUTS, Fill, Gather, Layout, Patterns
from wantads.tables.read_options import ReadOptions
from wantads.tables.table_schemas import Schema, plain_name
from wantads.text.markup import text_of_fragment

_PLAIN = Layout("", "", ())
_TOTAL = r"(?i)^((grand |sub-?)?totals?|sum|summe|gesamt|合计|总计)\s*(:.*|\(.*\))?$"
_FIGURE = r"^[^\p{L}]*(\p{Lu}{3}|rows?|items?)?[^\p{L}]*$"
_INSERTION = re.compile(r"\{[^{}:]+:([^{}]*)\}")  # {KeyWord:Tents} shows "Tents"

_OF_A_PRODUCT = ("price", "availability", "imagelink", "condition", "brand", "itemgroupid", "gtin")


@dataclass(frozen=True)
class Mapped:
    cells: pl.DataFrame  # under our names, still strings, with LINE and PROBLEM
    layout: str
    origins: dict[str, str]  # our column -> theirs
    ignored: list[str]
    skipped: int  # rows that hold no record: totals, variants, drafts


def name_counter(schema: Schema, options: ReadOptions) -> Callable[[Sequence[str]], int]:
    known = _known_names(schema) | set(map(plain_name, options.columns.values()))
    return lambda cells: len(known.intersection(plain_name(c) for c in cells if len(c) < 100))


@cache
def _known_names(schema: Schema) -> frozenset[str]:
    signs = " ".join(sign for each in LAYOUTS if each.table == schema.name for sign in each.signs)
    return frozenset([*signs.split(), *(name for c in schema.columns for name in c.names)])


def map_columns(
    grid: Grid, schema: Schema, options: ReadOptions, keep_empty: bool = False
) -> Mapped:
    if not (grid.sheet or grid.header or len(grid.cells)):  # no records is a table with no rows
        required = [pl.Series(c.name, [], pl.String) for c in schema.columns if c.required]
        grid = replace(grid, cells=grid.cells.with_columns(required))
    theirs = {plain_name(name): name for name in reversed(grid.header)}
    layout = next((each for each in LAYOUTS if _fits(each, schema, theirs)), _PLAIN)
    if (
        schema.name == "ads"
        and FEED_ITEM in grid.header
        and theirs.keys().isdisjoint(_OF_A_PRODUCT)
    ):
        raise InputError(
            f"{grid.name} is a blog's feed or export, with no products. Import it as posts."
        )
    everything = _trimmed(grid, layout, keep_empty)
    rows = _records(_without_totals(everything, grid), grid.header, layout, theirs)
    fills = _fills(grid, schema, layout, theirs, options)
    origins = {ours: _present(fill.names, theirs) for ours, fill in fills.items()}
    cells = rows.select(LINE, PROBLEM).with_columns(
        _filled(rows, origins[ours], fill).alias(ours) for ours, fill in fills.items()
    )
    for ours, fill in fills.items():
        if fill.link and options.base_url:
            cells = cells.with_columns(cells[ours].fill_null(_links(cells, fill, options.base_url)))
    for ours, gather in layout.gathers.items():
        if gather.name in theirs and "campaign" in theirs:
            own = [pl.col(ours)] if ours in cells else []
            words = pl.lit(_gathered(everything, rows, gather, theirs))
            joined = pl.concat_str(*own, words, separator=", ", ignore_nulls=True)
            cells = cells.with_columns(joined.replace("", None).alias(ours))
            origins[ours] = [*origins.get(ours, []), theirs[gather.name]]
    if layout.paused and "status" not in options.columns:
        cells = cells.with_columns(_status(rows, layout, theirs))
        origins["status"] = _present(" ".join({**layout.paused, **layout.retired}), theirs)
    used = {FEED_ITEM, *(name for names in origins.values() for name in names)}
    ignored = [name for name in grid.header if name not in used]
    if schema.keeps_attributes:
        cells, ignored = cells.with_columns(_attributes(rows, ignored)), []
    if layout.needs:
        cells = cells.filter(pl.col(layout.needs).is_not_null() | pl.col(PROBLEM).is_not_null())
    shown = {ours: " + ".join(names) for ours, names in origins.items() if names}
    return Mapped(cells, layout.name, shown, ignored, len(everything) - len(cells))


def _fits(layout: Layout, schema: Schema, theirs: dict[str, str]) -> bool:
    return layout.table == schema.name and any(set(s.split()) <= set(theirs) for s in layout.signs)


def _present(names: str, theirs: dict[str, str]) -> list[str]:
    return [theirs[name] for name in names.split() if name in theirs]


def _cell(name: str) -> pl.Expr:
    """By exact name: ``pl.col`` would take ``^...$`` or ``*`` for a pattern."""
    return pl.col(f"^{pl.escape_regex(name)}$") if name[:1] in "^*" else pl.col(name)


def _trimmed(grid: Grid, layout: Layout, keep_empty: bool) -> pl.DataFrame:
    """Cells without their padding, null when empty, and no empty rows."""
    columns = []
    for name in grid.header:
        cells = grid.cells[name]
        if cells.str.contains(r"^\s|\s$").any():  # an untouched column needs no copy
            cells = cells.str.strip_chars()
        if cells.str.starts_with("'").any():
            cells = cells.str.replace(ESCAPED, "$1")
        empty = cells.is_in(["", layout.empty])
        columns.append(cells.set(empty, None) if empty.any() else cells)
    filled = pl.any_horizontal(pl.exclude(LINE).is_not_null())
    return grid.cells.with_columns(columns).filter(filled | keep_empty)


def _records(
    rows: pl.DataFrame, header: list[str], layout: Layout, theirs: dict[str, str]
) -> pl.DataFrame:
    kept = pl.all_horizontal(True, *_matches(layout.keep, theirs))
    kept &= ~pl.any_horizontal(False, *_matches(layout.skip, theirs))
    if len(header) > 1:  # files that were joined end to end repeat their header
        kept &= ~pl.all_horizontal(_cell(name).eq_missing(name) for name in header)
    if product := _present(layout.one_per, theirs):
        key = pl.coalesce(map(_cell, product))
        rows = _variant_on_sale_first(rows, layout, theirs)
        kept &= key.is_first_distinct() | key.is_null()
        return rows.filter(kept).sort(LINE)
    return rows.filter(kept)


def _variant_on_sale_first(
    rows: pl.DataFrame, layout: Layout, theirs: dict[str, str]
) -> pl.DataFrame:
    """A product's row is its first with a title, and one that is on sale if there is any."""
    paused = pl.any_horizontal(False, *_matches(layout.paused, theirs))
    return rows.sort(_cell(theirs["title"]).is_null(), paused | pl.col(LINE).is_null(), LINE)


def _without_totals(rows: pl.DataFrame, grid: Grid) -> pl.DataFrame:
    totals = 0
    while grid.sheet and totals < min(len(rows), 20):
        if not _is_total(
            [cell for cell in rows.select(map(_cell, grid.header)).row(-1 - totals) if cell]
        ):
            break
        totals += 1
    return rows.head(len(rows) - totals)


def _is_total(cells: list[str]) -> bool:
    """`Total` and figures, and nothing else: an ad for "Total Gym" is an ad."""
    label, *others = cells or [""]
    figures = pl.Series(others, dtype=pl.String).str.contains(_FIGURE)
    is_total = re.match(_TOTAL, label) and (others or ":" in label) and all(figures)
    return bool(is_total) or cells == ["```"]  # a table pasted from a chat ends in a fence


def _matches(patterns: Patterns, theirs: dict[str, str]) -> list[pl.Expr]:
    return [
        _cell(theirs[name]).fill_null("").str.contains(f"(?is)^({pattern})$")
        for name, pattern in patterns.items()
        if name in theirs
    ]


def _fills(
    grid: Grid, schema: Schema, layout: Layout, theirs: dict[str, str], options: ReadOptions
) -> dict[str, Fill]:
    found = f"Its columns are: {', '.join(grid.header[:30]) or 'none'}."
    fills = {
        ours: fill
        for ours, fill in layout.fills.items()
        if fill.link or _present(fill.names, theirs)
    }
    for ours, name in options.columns.items():
        if ours not in schema.names:
            raise InputError(
                f"--column {ours}={name}: {schema.name} have no column {ours!r}. "
                f"Choose from: {', '.join(schema.names)}."
            )
        if plain_name(name) not in theirs:
            raise InputError(f"{grid.name} has no column {name!r}. {found}")
        fills[ours] = Fill(plain_name(name))
    if (
        "personalize" in theirs
        and "personalize" in layout.fills
        and "personalize" not in options.columns
    ):
        raise InputError(f"{grid.name} has both a personalize and an opt-out column. Drop one.")
    taken = {name for fill in fills.values() for name in fill.names.split()}
    taken |= {plain_name(name) for name in schema.names if name not in options.columns}
    for column in schema.columns:
        own, *aliases = column.names
        free = [own] * (own not in map(plain_name, options.columns.values()))
        free += [alias for alias in aliases if alias not in taken]
        name = next((name for name in free if name in theirs), "")
        if name and column.name not in fills and column.name not in layout.fills:
            _refuse_twins(grid, name)
            fills[column.name] = Fill(name)
            taken.add(name)
        if column.required and column.name not in fills:
            if not grid.header and grid.cells.is_empty():
                raise InputError(f"{grid.name} is empty. It needs a header and rows.")
            raise InputError(
                f"{grid.name} has no {column.name} column. {found} "
                f"Rename one, or choose it with --column {column.name}=NAME."
            )
    return {name: fills[name] for name in schema.names if name in fills}


def _refuse_twins(grid: Grid, name: str) -> None:
    twins = [n for n in grid.header if plain_name(re.sub(r" \(column \d+\)$", "", n)) == name]
    if len(twins) > 1:
        raise InputError(f"{grid.name} has the columns {' and '.join(twins)}. Rename or drop one.")


def _filled(rows: pl.DataFrame, names: list[str], fill: Fill) -> pl.Series:
    if not names:
        return pl.repeat(None, len(rows), dtype=pl.String, eager=True)
    if fill.holds == "text" and not fill.join:
        return rows.select(pl.coalesce(map(_cell, names))).to_series()
    texts = []
    for cells in zip(*(rows[name] for name in names), strict=True):
        pieces = [piece for cell in cells if cell for piece in _pieces(cell, fill) if piece]
        texts.append(fill.join.join(pieces[fill.part if fill.join else slice(1)]) or None)
    return pl.Series(texts, dtype=pl.String)


def _pieces(cell: str, fill: Fill) -> list[str]:
    match fill.holds:
        case "html":
            # WooCommerce writes a line break as a backslash and an n.
            return [" ".join(text_of_fragment(cell.replace("\\n", "\n")).split())]
        case "opposite":
            return [{True: "no", False: "yes", None: cell}[FLAGS.get(cell.lower())]]
        case "links":
            return re.split(r"[,;]\s*(?=https?:)", cell)
        case "ad text":
            texts = [cell]
            if cell.startswith("[{"):
                with suppress(ValueError, KeyError, TypeError, RecursionError):
                    texts = [str(asset["text"]) for asset in json.loads(cell)]
            return [_INSERTION.sub(r"\1", text) for text in texts]
    return [cell]


def _links(cells: pl.DataFrame, fill: Fill, base_url: str) -> pl.Series:
    links = [key and base_url.rstrip("/") + fill.link.format(id=quote(key)) for key in cells["id"]]
    return pl.Series(links, dtype=pl.String)


def _gathered(
    everything: pl.DataFrame, rows: pl.DataFrame, gather: Gather, theirs: dict[str, str]
) -> pl.Series:
    """For each row, the words of its ad group and those of its whole campaign."""
    group = _cell(theirs["adgroup"]) if "adgroup" in theirs else pl.lit(None)
    place = [_cell(theirs["campaign"]), group.alias("#group")]
    conditions = _matches(gather.rows, theirs) or [pl.lit(False)]
    word = _cell(theirs[gather.name]).str.strip_chars('[]"+- ')
    words: dict[tuple[str, str | None], list[str]] = {}
    for campaign, ad_group, text in everything.filter(*conditions).select(*place, word).rows():
        words.setdefault((campaign, ad_group), []).extend(filter(None, [text]))
    lists = [
        dict.fromkeys(words.get((campaign, ad_group), []) + words.get((campaign, None), []))
        for campaign, ad_group in rows.select(place).rows()
    ]
    return pl.Series([", ".join(each) or None for each in lists], dtype=pl.String)


def _status(rows: pl.DataFrame, layout: Layout, theirs: dict[str, str]) -> pl.Series:
    status = (
        pl.when(pl.any_horizontal(False, *_matches(layout.retired, theirs)))
        .then(pl.lit("retired"))
        .when(pl.any_horizontal(False, *_matches(layout.paused, theirs)))
        .then(pl.lit("paused"))
        .otherwise(pl.lit("active"))
    )
    return rows.with_columns(status.alias("#status"))["#status"].alias("status")


def _attributes(rows: pl.DataFrame, names: list[str]) -> pl.Series:
    """A member's other columns, as a JSON object; an empty cell is null, and clears the value."""
    named = [
        name for name in names if not re.fullmatch(r"column \d+|rejected_(line|because)", name)
    ]
    if not named:
        return pl.repeat("{}", len(rows), eager=True).alias("attributes")
    fields = {"_".join(name.casefold().split()): rows[name] for name in named}
    return pl.DataFrame(fields).to_struct("attributes").struct.json_encode()
