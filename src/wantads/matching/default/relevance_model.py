"""The default method: a learned blend of query likelihood, embeddings and the author's targets."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from wantads.core import saved_arrays
from wantads.core.arrays import Floats, Mask, Rows, sigmoid
from wantads.core.dense_layers import Perceptron
from wantads.matching.candidates import Candidate
from wantads.matching.default.adjusted_space import AdjustedSpace
from wantads.matching.default.page_query import KINDS, PageQuery
from wantads.matching.index.inventory import Inventory
from wantads.matching.keywords import keyword_in, phrase_form
from wantads.text.tokenizer import TOKENIZER, TermKeys

VERSION = 1
WEIGHTS = Path(__file__).with_name("weights")
PAGE, SENTENCE, WANT, LIKE, AVOID = range(len(KINDS))
_SEARCHED_TARGETS = 8
# The labels judge an ad by its subject alone, so these three are set by hand, in logits.
_EXACTNESS = 1.5  # times the cosine with a target: a tent before a stove, for a wanted tent
_KEYWORD_IN_TARGET, _KEYWORD_ON_PAGE = 4.0, 1.5
_SHARE_OF_BEST = 0.2  # beside a sure ad, a long shot only looks like a mistake
_CLOSE_TO_TARGET = 0.3  # cosine, for a target to be named as the reason
_CLOSE_TO_AVOID = 0.5


@dataclass(frozen=True)
class Evidence:
    """How some ads stand to each part of a page."""

    raw: Floats  # part x ad, cosine in the encoder's own space
    adjusted: Floats
    features: Floats  # ad x feature


@dataclass(frozen=True)
class RelevanceModel:
    space: AdjustedSpace
    judge: Perceptron  # an ad's features -> logits of "welcome" and of "ruled out"
    floor: float  # the least probability of being welcome
    veto: float  # the most probability of being ruled out

    def rank(
        self, query: PageQuery, inventory: Inventory, allowed: Mask, size: int
    ) -> Iterator[Candidate]:
        rows = retrieve_rows(self.space, query, inventory, allowed, size)
        return self.verdicts(query, inventory, rows, _SHARE_OF_BEST)[0]

    def verdicts(
        self, query: PageQuery, inventory: Inventory, rows: Rows, share_of_best: float = 0.0
    ) -> tuple[Iterator[Candidate], Rows]:
        """The ads that are above the floor, best first, and those that the page rules out."""
        evidence = gather_evidence(self.space, query, inventory, rows)
        logits = self.judge(evidence.features)
        bonuses, keyword_parts = _keyword_bonuses(query, inventory, rows)
        welcome, vetoed = logits[:, 0] + bonuses, self._vetoed(query, evidence, logits)
        chances = np.where(vetoed, 0, sigmoid(welcome))
        fit = chances >= max(self.floor, share_of_best * chances.max(initial=0))
        exactness = _best(
            evidence.raw, query.confidences * np.isin(query.kinds, (PAGE, WANT, LIKE))
        )
        scores = sigmoid(welcome + _EXACTNESS * (exactness - 0.5))
        reasons = _reasons(query, evidence.adjusted)
        choices = (
            _choice(int(rows[i]), float(scores[i]), query, keyword_parts.get(i) or reasons[i])
            for i in sorted(np.flatnonzero(fit).tolist(), key=lambda i: -scores[i])
        )
        return choices, rows[vetoed]

    def ruled_out(self, query: PageQuery, evidence: Evidence) -> Mask:
        return self._vetoed(query, evidence, self.judge(evidence.features))

    def _vetoed(self, query: PageQuery, evidence: Evidence, logits: Floats) -> Mask:
        learned = sigmoid(logits[:, 1]) > self.veto
        return np.asarray(learned | plainly_ruled_out(query, evidence))


@cache
def shipped_relevance_model() -> RelevanceModel:
    return saved_arrays.load(RelevanceModel, WEIGHTS / "blend", VERSION)


def retrieve_rows(
    space: AdjustedSpace, query: PageQuery, inventory: Inventory, allowed: Mask, size: int
) -> Rows:
    wished = np.flatnonzero(np.isin(query.kinds, (WANT, LIKE)))
    surest = wished[np.argsort(-query.confidences[wished], kind="stable")[:_SEARCHED_TARGETS]]
    summary = space.for_search(space.summaries(query)[:1])
    found = [
        inventory.nearest(summary, size, allowed),
        inventory.nearest(query.vectors[[PAGE, *surest]], size // 2, allowed),
        inventory.words.candidates(_terms(query, 2), size // 2, allowed)[0],
    ]
    rows = np.unique(np.concatenate(found, axis=None))
    return rows[rows >= 0]


def gather_evidence(
    space: AdjustedSpace, query: PageQuery, inventory: Inventory, rows: Rows
) -> Evidence:
    vectors = inventory.vectors(rows)
    ads = space.ads(vectors)
    raw, adjusted = query.vectors @ vectors.T, space.parts(query) @ ads.T
    is_sentence = query.kinds == SENTENCE
    targets = [query.confidences * (query.kinds == role) for role in (WANT, LIKE, AVOID)]
    sentences = [is_sentence * np.sqrt(signal) for signal in query.signals.T]
    summaries = space.summaries(query)
    of_ad = [
        *(summaries @ ads.T),
        raw[PAGE],
        adjusted[PAGE],
        adjusted[is_sentence].mean(axis=0),
        _best(raw, is_sentence),
        *(_best(adjusted, weights) for weights in (is_sentence, *sentences, *targets)),
        *(_best(raw, weights) for weights in targets),
        # Saturated, because a rare word weighs more in a large inventory than in a small one.
        *np.tanh(inventory.words.evidence(_terms(query, 3), rows) / [[12], [4], [4]]),
    ]
    of_page = [*query.outlook[1:], *query.signals[PAGE], summaries[0] @ summaries[1]]
    features = np.vstack([of_ad, np.repeat(np.array(of_page)[:, None], len(rows), axis=1)])
    return Evidence(raw, adjusted, features.T.astype(np.float32))


def plainly_ruled_out(query: PageQuery, evidence: Evidence) -> Mask:
    """Ads that are close to a listed avoid, and closer to it than to any want or like."""
    shown = np.array([part.shown for part in query.parts])
    avoided = _best(evidence.raw, shown & (query.kinds == AVOID))
    wished = _best(evidence.raw, shown & np.isin(query.kinds, (WANT, LIKE)))
    return (avoided >= _CLOSE_TO_AVOID) & (avoided > wished)


def _best(similarities: Floats, weights: Floats | Mask) -> Floats:
    return np.asarray((similarities * weights[:, None]).max(axis=0, initial=0))


def _terms(query: PageQuery, count: int) -> TermKeys:
    """The first `count` of three queries: the page, its wants and likes, its avoids."""
    by_role = [
        " ".join(part.text for part in query.parts if part.kind in roles)
        for roles in (("page",), ("want", "like"), ("avoid",))[:count]
    ]
    return TOKENIZER.keys(by_role)


def _keyword_bonuses(
    query: PageQuery, inventory: Inventory, rows: Rows
) -> tuple[Floats, dict[int, int]]:
    """Each ad's bonus, and the target that earned it where one did."""
    bonuses = np.zeros(len(rows), np.float32)
    reasons: dict[int, int] = {}
    with_keywords = np.flatnonzero(inventory.has_keywords[rows]).tolist()
    if with_keywords:
        page = phrase_form(query.text)
        targets = {
            position: phrase_form(part.text)
            for position, part in enumerate(query.parts)
            if part.shown and part.kind in ("want", "like")
        }
        for i in with_keywords:
            if keyword_in(keywords := inventory[int(rows[i])].keywords, page):
                hits = [
                    position for position, form in targets.items() if keyword_in(keywords, form)
                ]
                bonuses[i] = _KEYWORD_IN_TARGET if hits else _KEYWORD_ON_PAGE
                reasons |= {i: hits[0]} if hits else {}
    return bonuses, reasons


def _reasons(query: PageQuery, similarities: Floats) -> Rows:
    """For each ad the nearest want or like, unless some sentence is much nearer."""
    shown = np.array([part.shown for part in query.parts]) & np.isin(query.kinds, (WANT, LIKE))
    favoured = similarities + 0.05 * (query.kinds == WANT)[:, None]
    targets = np.where(shown[:, None], favoured, -1).argmax(axis=0)
    sentences = np.where((query.kinds == SENTENCE)[:, None], similarities, -1).argmax(axis=0)
    place_of = {part.text: i for i, part in enumerate(query.parts) if part.kind == "sentence"}
    homes = np.array([place_of.get(part.sentence or "", -1) for part in query.parts])
    ads = np.arange(similarities.shape[1])
    bar = np.maximum(_CLOSE_TO_TARGET, similarities[sentences, ads] - 0.15)
    close = (similarities[targets, ads] >= bar) | (homes[targets] == sentences)
    return np.asarray(np.where(shown[targets] & close, targets, sentences))


def _choice(row: int, score: float, query: PageQuery, position: int) -> Candidate:
    part = query.parts[position]
    if part.kind == "sentence":
        return Candidate(row, score, "page", None, part.sentence)
    level = "intention" if part.kind == "want" else "sentiment"
    return Candidate(row, score, level, part.text, part.sentence)  # type: ignore[arg-type]
