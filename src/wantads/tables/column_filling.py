"""Builds the cells of our columns from a source's, as a layout describes."""

import json
import re
from contextlib import suppress
from urllib.parse import quote

import polars as pl

from wantads.tables.cell_values import FLAGS
from wantads.tables.grid import Grid, exact_column, null_series
from wantads.tables.layouts import Fill, Gather, Layout
from wantads.tables.row_selection import match_any, match_cells
from wantads.text.markup import text_of_fragment

_INSERTION = re.compile(r"\{[^{}:]+:([^{}]*)\}")  # {KeyWord:Tents} shows "Tents"
_NOT_AN_ATTRIBUTE = re.compile(r"column \d+|rejected_(line|because)")


def fill_column(rows: pl.DataFrame, names: list[str], fill: Fill) -> pl.Series:
    """Return the column that `fill` makes from the columns `names` of `rows`."""
    if not names:
        return null_series(len(rows))
    if fill.holds == "text" and not fill.join:
        return rows.select(pl.coalesce(map(exact_column, names))).to_series()
    taken = slice(fill.start, fill.stop) if fill.join else slice(1)
    texts = []
    for cells in zip(*(rows[name] for name in names), strict=True):
        pieces = [piece for cell in cells if cell for piece in _split_cell(cell, fill) if piece]
        texts.append(fill.join.join(pieces[taken]) or None)
    return pl.Series(texts, dtype=pl.String)


def _split_cell(cell: str, fill: Fill) -> list[str]:
    match fill.holds:
        case "html":
            # WooCommerce writes a line break as a backslash and an n.
            return [" ".join(text_of_fragment(cell.replace("\\n", "\n")).split())]
        case "opposite" if cell.lower() in FLAGS:
            return ["no" if FLAGS[cell.lower()] else "yes"]
        case "links":
            return re.split(r"[,;]\s*(?=https?:)", cell)
        case "ad text":
            texts = [cell]
            if cell.startswith("[{"):
                with suppress(ValueError, KeyError, TypeError, RecursionError):
                    texts = [str(asset["text"]) for asset in json.loads(cell)]
            return [_INSERTION.sub(r"\1", text) for text in texts]
    return [cell]


def shop_links(ids: pl.Series, fill: Fill, base_url: str) -> pl.Series:
    """Return the link that `fill` gives each of the products `ids`, on the shop at `base_url`."""
    shop = base_url.rstrip("/")
    links = [shop + fill.link.format(id=quote(key)) if key else None for key in ids]
    return pl.Series(links, dtype=pl.String)


def gather_list(all_rows: pl.DataFrame, ads: pl.DataFrame, gather: Gather, grid: Grid) -> pl.Series:
    """Return, for each of `ads`, the items that `all_rows` hold for its ad group and campaign."""
    group = exact_column(grid.names["adgroup"]) if "adgroup" in grid.names else pl.lit(None)
    place = [exact_column(grid.names["campaign"]), group.alias("#group")]
    conditions = match_cells(gather.rows, grid) or [pl.lit(False)]
    item = exact_column(grid.names[gather.name]).str.strip_chars('[]"+- ')
    items: dict[tuple[str, str | None], list[str]] = {}
    for campaign, ad_group, text in all_rows.filter(*conditions).select(*place, item).rows():
        if text:
            items.setdefault((campaign, ad_group), []).append(text)
    lists = [
        dict.fromkeys(items.get((campaign, ad_group), []) + items.get((campaign, None), []))
        for campaign, ad_group in ads.select(place).rows()
    ]
    return pl.Series([", ".join(distinct) or None for distinct in lists], dtype=pl.String)


def status_column(rows: pl.DataFrame, layout: Layout, grid: Grid) -> pl.Series:
    """Return "retired", "paused" or "active" for each of `rows`, by the patterns of `layout`."""
    status = (
        pl.when(match_any(layout.retired, grid))
        .then(pl.lit("retired"))
        .when(match_any(layout.paused, grid))
        .then(pl.lit("paused"))
        .otherwise(pl.lit("active"))
    )
    return rows.with_columns(status=status)["status"]


def attributes_column(rows: pl.DataFrame, names: list[str]) -> pl.Series:
    """Return the columns `names` of `rows` as JSON objects. A null there clears a stored value."""
    named = [name for name in names if not _NOT_AN_ATTRIBUTE.fullmatch(name)]
    if not named:
        return pl.repeat("{}", len(rows), eager=True).alias("attributes")
    fields = {"_".join(name.casefold().split()): rows[name] for name in named}
    return pl.DataFrame(fields).to_struct("attributes").struct.json_encode()
