"""The default method over whole pages: the post first, and the profile when it offers nothing."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import numpy as np

from wantads.foundation.arrays import Mask
from wantads.matching.blend import Blend, shipped_blend, weigh
from wantads.matching.choices import Attempt, Choice
from wantads.matching.inventory import Inventory
from wantads.matching.profiles import Profile
from wantads.matching.query import Query, queries_of
from wantads.reading.pages import ReadPage, read_pages
from wantads.tables.pages import Prepared
from wantads.text.encoder import Encoder


def best_attempts(
    pages: Sequence[ReadPage], profiles: Sequence[Profile], encoder: Encoder
) -> Iterator[list[Attempt]]:
    """For each page, the rankings to try in turn until one yields an ad."""
    blend = shipped_blend()
    for page, query, profile in zip(pages, queries_of(pages, encoder), profiles, strict=True):
        attempts: list[Attempt] = [(page.reading.level, partial(blend.rank, query))]
        if profile.interests:
            ranking = partial(_rank_by_profile, blend, encoder, profile, query)
            attempts.insert(page.reading.level != "page", ("profile", ranking))
        yield attempts


def _rank_by_profile(
    blend: Blend,
    encoder: Encoder,
    profile: Profile,
    page: Query,
    inventory: Inventory,
    allowed: Mask,
    size: int,
) -> list[Choice]:
    """Each interest is matched as if the author had just praised it. Avoids still bind."""
    best: dict[int, Choice] = {}
    for interest, weight in profile.interests:
        query = statement(f"I love {interest}.", encoder)
        for place, found in enumerate(blend.rank(query, inventory, allowed, size) if query else ()):
            # Later ads of one interest give way to the first ad of another.
            score = found.score * (0.5 + 0.5 * weight) * 0.8**place
            if found.row not in best or score > best[found.row].score:
                best[found.row] = Choice(found.row, score, "profile", interest)
    rows = np.fromiter(best, np.int64)
    dislikes = [statement(f"I hate {avoid}.", encoder) for avoid in profile.avoids]
    for query in filter(None, [page, *dislikes]):
        rows = rows[~blend.ruled_out(query, weigh(blend.space, query, inventory, rows))]
    return sorted((best[row] for row in rows.tolist()), key=lambda choice: -choice.score)


@lru_cache(maxsize=4096)
def statement(text: str, encoder: Encoder) -> Query | None:
    pages = [page for page in read_pages([Prepared("profile", text=text)]) if page.scores]
    return next(iter(queries_of(pages, encoder)), None)
