"""The default method over a whole page: the post first, and the profile when it offers nothing."""

from functools import lru_cache, partial

import numpy as np

from wantads.core.arrays import Mask
from wantads.matching.candidates import Candidate
from wantads.matching.default.page_query import PageQuery, build_query
from wantads.matching.default.relevance_model import gather_evidence, shipped_relevance_model
from wantads.matching.index.inventory import Inventory
from wantads.matching.page_features import PageFeatures
from wantads.matching.paper.paper_options import PaperOptions
from wantads.matching.profiles import Profile
from wantads.matching.ranker import Ranker, Ranking, Resources
from wantads.reading.page_reader import read_pages
from wantads.text.encoder import Encoder
from wantads.text.page import PlainPage


def load_default(resources: Resources, _: PaperOptions) -> Ranker:
    """Return the default method's ranker."""

    def rankings(page: PageFeatures, profile: Profile) -> list[Ranking]:
        if page.query is None:
            return []
        by_page = Ranking(
            page.level, partial(shipped_relevance_model(page.query.model).rank, page.query)
        )
        if not profile.interests:
            return [by_page]
        search = partial(_rank_by_profile, resources.encoder, profile, page.query)
        by_profile = Ranking("profile", search)
        # The profile comes first only where the post neither wants nor likes anything.
        return [by_profile, by_page] if page.level == "page" else [by_page, by_profile]

    return rankings


def _rank_by_profile(
    encoder: Encoder,
    profile: Profile,
    page: PageQuery,
    inventory: Inventory,
    allowed: Mask,
    size: int,
) -> list[Candidate]:
    """Match each interest as if the author had just praised it. Avoids still apply."""
    best: dict[int, Candidate] = {}
    for interest, weight in profile.interests:
        if query := statement_query(f"I love {interest}.", encoder):
            ranked = shipped_relevance_model(query.model).rank(query, inventory, allowed, size)
            for place, candidate in enumerate(ranked):
                # Later ads of one interest give way to the first ad of another.
                score = candidate.score * (0.5 + 0.5 * weight) * 0.8**place
                if candidate.row not in best or score > best[candidate.row].score:
                    best[candidate.row] = Candidate(candidate.row, score, "profile", interest)
    rows = np.fromiter(best, np.int64)
    dislikes = [statement_query(f"I hate {avoid}.", encoder) for avoid in profile.avoids]
    for query in filter(None, [page, *dislikes]):
        model = shipped_relevance_model(query.model)
        rows = rows[~model.ruled_out(query, gather_evidence(model.space, query, inventory, rows))]
    return sorted((best[row] for row in rows.tolist()), key=lambda candidate: -candidate.score)


@lru_cache(maxsize=4096)
def statement_query(text: str, encoder: Encoder) -> PageQuery | None:
    """Return the query for a short made-up statement, or None if it can't be read."""
    [page] = read_pages([PlainPage("statement", text=text)], encoder)
    return build_query(page, encoder) if page.scores else None
