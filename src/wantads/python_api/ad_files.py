"""From a table of ads to its inventory, reloaded from the cache when the table is unchanged."""

import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

from xxhash import xxh3_128

from wantads.core.errors import InputError
from wantads.matching.index.ad_columns import Ad, split_by_status
from wantads.matching.index.inventory import Inventory, Segment
from wantads.store.index_cache import IndexCache
from wantads.tables.read_options import ReadOptions

if TYPE_CHECKING:
    from wantads.tables.table_sources import Source


def inventory_of(
    source: "Source", options: ReadOptions, cache: IndexCache
) -> tuple[Inventory, str]:
    """The inventory, and a key that stands for its content."""
    if key := _file_key(source):
        key += repr(options)
        base = cache.get(
            Segment, key, lambda: Segment.of(_running_ads(source, options), cache.embed)
        )
    else:
        ads = _running_ads(source, options)
        key = digest_of(ads)
        base = cache.get(Segment, key, lambda: Segment.of(ads, cache.embed))
    return Inventory.of(base), key


def read_ads(source: "Source", options: ReadOptions) -> tuple[list[Ad], list[str]]:
    """The active ads, and the ids of the others."""
    # Imported here, so that reloading an inventory needs no Polars.
    from wantads.tables.table_reader import read_table
    from wantads.tables.table_schemas import ADS

    return split_by_status(read_table(source, ADS, options).require_clean().iter_rows(named=True))


def digest_of(items: "list[Ad] | list[str]") -> str:
    digest = xxh3_128()
    for item in items:
        digest.update(repr(item).encode())
    return digest.hexdigest()


def _running_ads(source: "Source", options: ReadOptions) -> list[Ad]:
    running, _ = read_ads(source, options)
    if not running:
        name = source if isinstance(source, str | os.PathLike) else "The ads table"
        raise InputError(f"{name} has no active ad. Add one, or set its status to active.")
    return running


def _file_key(source: object) -> str | None:
    """None for what isn't a readable, ordinary file: a pipe can be read only once."""
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):
        return None
    try:
        with Path(source).open("rb") as file:
            return hashlib.file_digest(file, xxh3_128).hexdigest()
    except OSError:
        return None
