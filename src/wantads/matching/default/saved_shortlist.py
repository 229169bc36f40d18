"""Saves a shortlist by the ads' ids, since rows differ from one catalog to the next."""

from typing import NamedTuple

import numpy as np
from msgspec import msgpack

from wantads.core.arrays import Mask
from wantads.core.ids import hash_ids
from wantads.matching.candidates import Candidate
from wantads.matching.default.page_query import PageQuery
from wantads.matching.default.shortlist import Shortlist, extend_shortlist
from wantads.matching.index.catalog import Catalog


class SavedShortlist(NamedTuple):
    """A packed shortlist, with the stamp of the ads that it was made from."""

    stamp: int
    content: bytes


def save_shortlist(shortlist: Shortlist, catalog: Catalog, scope: str) -> SavedShortlist:
    """Pack a shortlist that was built from the ads of this `catalog` that a `scope` names."""

    def id_of(row: int | None) -> str:
        return "" if row is None else catalog.creative(row).ad.id

    candidates = {id_of(row): verdict for row, *verdict in shortlist.candidates}
    ruled_out = [id_of(row) for row in shortlist.ruled_out]
    left_off = {id_of(row): id_of(twin) for row, twin in shortlist.left_off.items()}
    vetoed = {id_of(row): verdict for row, *verdict in shortlist.vetoed}
    content = msgpack.encode((scope, candidates, ruled_out, left_off, vetoed))
    return SavedShortlist(catalog.stamp, content)


def restore_shortlist(
    saved: SavedShortlist, query: PageQuery, catalog: Catalog, allowed: Mask, scope: str
) -> Shortlist | None:
    """Unpack a shortlist, and score the `allowed` ads that changed since it was saved.

    Returns None if the shortlist must be built again: it was made for another `scope`, too many
    ads have changed, or one of its own has, whose near-duplicates were left off.
    """
    changed = catalog.changed_since(saved.stamp)
    saved_scope, candidates, ruled_out, left_off, vetoed = msgpack.decode(saved.content)
    if changed is None or saved_scope != scope:
        return None
    ids = list({*candidates, *ruled_out, *left_off, *left_off.values()} - set(changed))
    rows = catalog.servable_rows(hash_ids(ids)).tolist()
    row_of = {ad: row for ad, row in zip(ids, rows, strict=True) if row >= 0}
    if not candidates.keys() <= row_of.keys():
        return None
    known = Shortlist(
        [Candidate(row_of[ad], *verdict) for ad, verdict in candidates.items()],
        [row_of[ad] for ad in ruled_out if ad in row_of],
        {row_of[ad]: row_of.get(twin) for ad, twin in left_off.items() if ad in row_of},
        [Candidate(row_of[ad], *verdict) for ad, verdict in vetoed.items() if ad in row_of],
    )
    fresh = catalog.servable_rows(hash_ids(changed))
    fresh = np.sort(fresh[fresh >= 0])
    return extend_shortlist(known, query, catalog, fresh[allowed[fresh]])
