"""The default method over whole pages: the post first, and the profile when it offers nothing."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import numpy as np

from wantads.core.arrays import Mask
from wantads.matching.candidates import Candidate, Ranking
from wantads.matching.default.page_query import PageQuery, build_queries
from wantads.matching.default.relevance_model import (
    RelevanceModel,
    gather_evidence,
    shipped_relevance_model,
)
from wantads.matching.index.inventory import Inventory
from wantads.matching.profiles import Profile
from wantads.reading.page_reader import ReadPage, read_pages
from wantads.text.encoder import Encoder
from wantads.text.page import PlainPage


def best_attempts(
    pages: Sequence[ReadPage], profiles: Sequence[Profile], encoder: Encoder
) -> Iterator[list[Ranking]]:
    """For each page, the rankings to try in turn until one yields an ad."""
    blend = shipped_relevance_model()
    for page, query, profile in zip(pages, build_queries(pages, encoder), profiles, strict=True):
        attempts: list[Ranking] = [(page.reading.level, partial(blend.rank, query))]
        if profile.interests:
            ranking = partial(_rank_by_profile, blend, encoder, profile, query)
            attempts.insert(page.reading.level != "page", ("profile", ranking))
        yield attempts


def _rank_by_profile(
    blend: RelevanceModel,
    encoder: Encoder,
    profile: Profile,
    page: PageQuery,
    inventory: Inventory,
    allowed: Mask,
    size: int,
) -> list[Candidate]:
    """Each interest is matched as if the author had just praised it. Avoids still bind."""
    best: dict[int, Candidate] = {}
    for interest, weight in profile.interests:
        query = statement_query(f"I love {interest}.", encoder)
        for place, found in enumerate(blend.rank(query, inventory, allowed, size) if query else ()):
            # Later ads of one interest give way to the first ad of another.
            score = found.score * (0.5 + 0.5 * weight) * 0.8**place
            if found.row not in best or score > best[found.row].score:
                best[found.row] = Candidate(found.row, score, "profile", interest)
    rows = np.fromiter(best, np.int64)
    dislikes = [statement_query(f"I hate {avoid}.", encoder) for avoid in profile.avoids]
    for query in filter(None, [page, *dislikes]):
        rows = rows[~blend.ruled_out(query, gather_evidence(blend.space, query, inventory, rows))]
    return sorted((best[row] for row in rows.tolist()), key=lambda choice: -choice.score)


@lru_cache(maxsize=4096)
def statement_query(text: str, encoder: Encoder) -> PageQuery | None:
    pages = [page for page in read_pages([PlainPage("profile", text=text)]) if page.scores]
    return next(iter(build_queries(pages, encoder)), None)
