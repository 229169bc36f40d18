"""The default method over a whole page: the post first, and the profile when it offers nothing."""

from functools import partial

import numpy as np

from wantads.core.arrays import Mask
from wantads.matching.candidates import Candidate
from wantads.matching.default.page_query import PageQuery
from wantads.matching.default.relevance_model import gather_evidence, shipped_relevance_model
from wantads.matching.index.inventory import Inventory
from wantads.matching.page_features import PageFeatures
from wantads.matching.paper.paper_options import PaperOptions
from wantads.matching.profiles import Profile
from wantads.matching.ranker import Ranker, Ranking, Resources
from wantads.matching.statements import statement_query
from wantads.text.encoder import Encoder
from wantads.text.short_texts import guess_languages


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
    language_of = _languages_in(profile, inventory)
    best: dict[int, Candidate] = {}
    for interest, weight in profile.interests:
        if query := statement_query("like", interest, language_of[interest], encoder):
            ranked = shipped_relevance_model(query.model).rank(query, inventory, allowed, size)
            for place, candidate in enumerate(ranked):
                # Later ads of one interest give way to the first ad of another.
                score = candidate.score * (0.5 + 0.5 * weight) * 0.8**place
                if candidate.row not in best or score > best[candidate.row].score:
                    best[candidate.row] = Candidate(candidate.row, score, "profile", interest)
    rows = np.fromiter(best, np.int64)
    dislikes = [
        statement_query("avoid", avoid, language_of[avoid], encoder) for avoid in profile.avoids
    ]
    for query in filter(None, [page, *dislikes]):
        model = shipped_relevance_model(query.model)
        rows = rows[~model.ruled_out(query, gather_evidence(model.space, query, inventory, rows))]
    return sorted((best[row] for row in rows.tolist()), key=lambda candidate: -candidate.score)


def _languages_in(profile: Profile, inventory: Inventory) -> dict[str, str]:
    """A word that doesn't show its language is probably in that of the others, or of the ads."""
    texts = [*(interest for interest, _ in profile.interests), *profile.avoids]
    known = dict(profile.languages)
    guesses = guess_languages(texts, [known.get(text, "") for text in texts], inventory.company)
    return {text: guess.language for text, guess in zip(texts, guesses, strict=True)}
