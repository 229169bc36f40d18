"""Turns a table of ads into an inventory, which is reloaded from the cache if it is unchanged."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from xxhash import xxh3_128, xxh3_128_hexdigest

from wantads.core.errors import InputError
from wantads.matching.index.ad_columns import Ad, split_by_status
from wantads.matching.index.inventory import Inventory, Segment
from wantads.store.index_cache import IndexCache
from wantads.tables.read_options import ReadOptions

if TYPE_CHECKING:
    from wantads.tables.table_sources import Source


def load_inventory(
    source: "Source", options: ReadOptions, index_cache: IndexCache
) -> tuple[Inventory, str]:
    """Return the inventory of a table's active ads, and a key that stands for its content."""

    @cache
    def active_ads() -> list[Ad]:
        ads, _ = read_ads(source, options)
        if not ads:
            name = source if isinstance(source, str | os.PathLike) else "The ads table"
            raise InputError(f"{name} has no active ad. Add one, or set its status to active.")
        return ads

    if file_hash := _hash_file(source):
        key = f"{file_hash} {options!r}"
    else:
        key = xxh3_128_hexdigest(repr(active_ads()).encode())
    base = index_cache.find(Segment, key)
    if base is None:
        base = Segment.of(active_ads(), index_cache.embed)
        if not base.vectors.is_provisional:
            base = index_cache.save(key, base)
    return Inventory.of(base), key


def read_ads(source: "Source", options: ReadOptions) -> tuple[list[Ad], list[str]]:
    """Return a table's active ads, and the ids of its other ads."""
    # Imported here, so that reloading an inventory needs no Polars.
    from wantads.tables.table_reader import read_table
    from wantads.tables.table_schemas import ADS

    return split_by_status(read_table(source, ADS, options).require_clean().iter_rows(named=True))


def _hash_file(source: object) -> str | None:
    """Return None for anything but a readable, ordinary file: a pipe can be read only once."""
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):
        return None
    try:
        with Path(source).open("rb") as file:
            return hashlib.file_digest(file, xxh3_128).hexdigest()
    except OSError:
        return None
