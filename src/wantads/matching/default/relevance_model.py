"""The default method's model, which blends query likelihood, embeddings and the page's targets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from wantads.core import saved_arrays
from wantads.core.arrays import Floats, Mask, Rows, sigmoid
from wantads.core.dense_layers import Perceptron
from wantads.matching.candidates import Candidate
from wantads.matching.default.adjusted_space import LONGEST_KNOWN, AdjustedSpace
from wantads.matching.default.page_query import KINDS, PageQuery, QueryPart
from wantads.matching.index.inventory import Inventory
from wantads.matching.keywords import find_keyword, phrase_form
from wantads.reading.readings import Level
from wantads.reading.sentence_network import SIGNALS
from wantads.reading.skimmer import READ_WHOLE
from wantads.reading.subjects import SUBJECT_KINDS
from wantads.text.tokenizer import TOKENIZER, TermKeys

VERSION = 2
WEIGHTS = Path(__file__).with_name("weights")
OPENING, TITLE, KEY_WORDS, HEADINGS, SENTENCE, WANT, LIKE, AVOID = range(len(KINDS))
_SEARCHED_TARGETS = 8
_WISHES = (WANT, LIKE)
# The labels judge an ad by its subject alone, so these three are set by hand, in logits.
_EXACTNESS = 1.5  # times the cosine with a target, so that a wanted tent outranks a stove
_KEYWORD_IN_TARGET = 4.0
_KEYWORD_ON_PAGE = 1.5
_SHARE_OF_BEST = 0.2  # beside a very likely ad, a much less likely one looks like a mistake
_CLOSE_TO_TARGET = 0.3  # the least cosine at which a target is named as the reason
_CLOSE_TO_AVOID = 0.5  # the least cosine at which a listed avoid rules an ad out
_CLOSE_TO_WANT = 0.6  # the least cosine at which a listed want protects an ad
_ASKED_FOR = 0.5  # the least cosine at which an ad offers a wanted thing, and not just its like
_DOUBT = 0.25  # the part of the veto's threshold that is left for an ad near a listed avoid


@dataclass(frozen=True)
class Evidence:
    """How some ads relate to the parts of a page.

    Attributes:
        raw: By part and ad, the cosine in the encoder's own space.
        adjusted: By part and ad, the cosine in the adjusted space.
        features: A row for each ad, as input for `RelevanceModel.judge`.
    """

    raw: Floats
    adjusted: Floats
    features: Floats


@dataclass(frozen=True)
class RelevanceModel:
    """Estimates whether a page's author would welcome an ad, or has ruled it out.

    Attributes:
        space: The space in which pages and ads are compared.
        judge: Maps an ad's features to two logits, for "welcome" and for "ruled out".
        floor: An ad whose probability of being welcome is lower than this is not shown.
        long_floor: The same for a long page, whose subject is plainer.
        veto: An ad whose probability of being ruled out is higher than this is not shown.
    """

    space: AdjustedSpace
    judge: Perceptron
    floor: float
    long_floor: float
    veto: float

    def rank(
        self,
        query: PageQuery,
        inventory: Inventory,
        allowed: Mask,
        size: int,
        lifted: Mask | None = None,
    ) -> Iterator[Candidate]:
        """Search the `allowed` ads of `inventory`, and return those that suit `query`, best first.

        `size` sets how many ads are retrieved, as in `retrieve_rows`. No veto binds a `lifted` ad.
        """
        rows = retrieve_rows(self.space, query, inventory, allowed, size)
        return self.judge_ads(query, inventory, rows, _SHARE_OF_BEST, lifted)[0]

    def judge_ads(
        self,
        query: PageQuery,
        inventory: Inventory,
        rows: Rows,
        share_of_best: float = 0.0,
        lifted: Mask | None = None,
    ) -> tuple[Iterator[Candidate], Rows]:
        """Judge the ads in `rows` of `inventory` for the page of `query`.

        An ad must reach the floor, and also `share_of_best` times the best ad's probability. One
        that the page rules out is scored like any other only if it is among the `lifted` ads.

        Returns:
            The ads that do, best first, and the rows of the ads that the page rules out.
        """
        evidence = gather_evidence(self.space, query, inventory, rows)
        logits = self.judge(evidence.features)
        bonuses, keyword_parts = _keyword_bonuses(query, inventory, rows)
        welcome = logits[:, 0] + bonuses
        vetoed = self._vetoed(query, evidence, logits)
        kept_off = vetoed if lifted is None else vetoed & ~lifted[rows]
        probabilities = np.where(kept_off, 0, sigmoid(welcome))
        floor = self.long_floor if is_long(query) else self.floor
        floor = max(floor, share_of_best * probabilities.max(initial=0))
        weights = query.confidences * np.isin(query.kinds, (OPENING, WANT, LIKE))
        scores = sigmoid(welcome + _EXACTNESS * (_closest(evidence.raw, weights) - 0.5))
        reasons = _choose_reasons(query, evidence.adjusted)
        is_asked_for = _closest(evidence.raw, _listed(query, [WANT])) >= _ASKED_FOR
        candidates = (
            _candidate(
                int(rows[i]),
                float(scores[i]),
                query.parts[keyword_parts.get(i) or reasons[i]],
                bool(is_asked_for[i]),
            )
            for i in np.argsort(-scores, kind="stable").tolist()
            if probabilities[i] >= floor
        )
        return candidates, rows[vetoed]

    def ruled_out(self, query: PageQuery, evidence: Evidence) -> Mask:
        """Return a mask of the ads in `evidence` that the page of `query` rules out."""
        return self._vetoed(query, evidence, self.judge(evidence.features))

    def _vetoed(self, query: PageQuery, evidence: Evidence, logits: Floats) -> Mask:
        plain_verdicts = plainly_ruled_out(query, evidence), plainly_wanted(query, evidence)
        return is_vetoed(sigmoid(logits[:, 1]), self.veto, *plain_verdicts)


@cache
def shipped_relevance_model(name: str) -> RelevanceModel:
    """Return the package's model for the queries of the reader's model of this `name`."""
    return saved_arrays.load(RelevanceModel, WEIGHTS / name, VERSION)


def retrieve_rows(
    space: AdjustedSpace, query: PageQuery, inventory: Inventory, allowed: Mask, size: int
) -> Rows:
    """Return the rows of the `allowed` ads of `inventory` that are worth judging for `query`.

    They are the `size` nearest to the page's summary in `space`, half as many for the page and
    for each of its most confident wants and likes, and half as many for each of two word searches.
    """
    wished = np.flatnonzero(np.isin(query.kinds, _WISHES))
    surest = wished[np.argsort(-query.confidences[wished], kind="stable")[:_SEARCHED_TARGETS]]
    summary = space.for_search(space.summaries(query)[:1])
    searches = [
        inventory.nearest(summary, size, allowed),
        inventory.nearest(query.vectors[[OPENING, KEY_WORDS, *surest]], size // 2, allowed),
        inventory.words.candidates(_term_queries(query), size // 2, allowed)[0],
    ]
    rows = np.unique(np.concatenate(searches, axis=None))
    return rows[rows >= 0]


def gather_evidence(
    space: AdjustedSpace, query: PageQuery, inventory: Inventory, rows: Rows
) -> Evidence:
    """Compare the ads in `rows` of `inventory` with each part of `query`, also in `space`.

    An ad's features depend on no other ad, so its score means the same in any inventory.
    """
    vectors = inventory.vectors(rows)
    ads = space.ads(vectors)
    raw = query.vectors @ vectors.T
    adjusted = space.parts(query) @ ads.T
    is_sentence = query.kinds == SENTENCE
    targets = [query.confidences * (query.kinds == role) for role in (WANT, LIKE, AVOID)]
    sentences = [is_sentence * np.sqrt(signal) for signal in query.signals.T]
    # A refusal often names its object only in the sentence before.
    before_negative = is_sentence * np.roll(sentences[SIGNALS.index("negative")], -1)
    summaries = space.summaries(query)
    subject = slice(len(SUBJECT_KINDS))
    ad_features = [
        *(summaries @ ads.T),
        space.familiarity(vectors),
        (space.landmarks @ ads.T).max(axis=0),
        *raw[subject],
        *adjusted[subject],
        adjusted[is_sentence].mean(axis=0),
        _closest(raw, is_sentence),
        *(_closest(adjusted, w) for w in (is_sentence, before_negative, *sentences, *targets)),
        *(_closest(raw, weights) for weights in targets),
    ]
    # How near the page comes to anything that is commonly advertised. An ad that is far below
    # that is beside the point, even if it is the best in a small inventory.
    nearest = np.sort(space.landmarks @ summaries[0])
    page_features = [
        *query.outlook,
        *query.signals[OPENING],
        summaries[0] @ summaries[1],
        nearest[-1],
        nearest[-4],
        space.familiarity(query.vectors).max(),
        np.log(min(query.length, LONGEST_KNOWN)),
        is_long(query),
    ]
    features = np.vstack([ad_features, np.tile(page_features, (len(rows), 1)).T])
    return Evidence(raw, adjusted, features.T.astype(np.float32))


def is_long(query: PageQuery) -> bool:
    """Return whether the page of `query` is an article or a long post, which was skimmed."""
    return query.length > READ_WHOLE


def is_vetoed(chances: Floats, veto: float, ruled_out: Mask, wanted: Mask) -> Mask:
    """Return a mask of the ads that a page rules out, given the judge's `chances` of that.

    The judge knows only topics. So an ad that is plainly `wanted` is never vetoed, and one that is
    plainly `ruled_out` is, unless the judge finds that the page as a whole is no refusal.
    """
    return (chances > np.where(ruled_out, _DOUBT * veto, veto)) & ~wanted


def plainly_wanted(query: PageQuery, evidence: Evidence) -> Mask:
    """Return a mask of the ads in `evidence` that are close to a listed want, and closer than to
    any avoid.
    """
    wanted = _closest(evidence.raw, _listed(query, [WANT]))
    return (wanted >= _CLOSE_TO_WANT) & (wanted > _closest(evidence.raw, query.kinds == AVOID))


def plainly_ruled_out(query: PageQuery, evidence: Evidence) -> Mask:
    """Return a mask of the ads in `evidence` that an avoid of `query` rules out by cosine alone.

    Such an ad is close to a listed avoid, and closer to it than to any listed want or like.
    """
    avoided = _closest(evidence.raw, _listed(query, [AVOID]))
    wished = _closest(evidence.raw, _listed(query, _WISHES))
    return (avoided >= _CLOSE_TO_AVOID) & (avoided > wished)


def _listed(query: PageQuery, kinds: Sequence[int]) -> Mask:
    """Return a mask of the parts of these `kinds` that the page's reading lists."""
    return np.isin(query.kinds, kinds) & [part.shown for part in query.parts]


def _closest(similarities: Floats, weights: Floats | Mask) -> Floats:
    """Return each ad's highest similarity to a part, after the parts are weighted."""
    return np.asarray((similarities * weights[:, None]).max(axis=0, initial=0))


def _term_queries(query: PageQuery) -> TermKeys:
    """Return two queries: the page's subject, and its wants and likes."""
    by_kind = [
        " ".join(part.text for part in query.parts if part.kind in kinds)
        for kinds in (SUBJECT_KINDS, ("want", "like"))
    ]
    return TOKENIZER.keys(by_kind)


def _keyword_bonuses(
    query: PageQuery, inventory: Inventory, rows: Rows
) -> tuple[Floats, dict[int, int]]:
    """Return each ad's bonus, and by the ad's place in `rows` the target that earned it, if any."""
    bonuses = np.zeros(len(rows), np.float32)
    reasons: dict[int, int] = {}
    with_keywords = np.flatnonzero(inventory.has_keywords[rows]).tolist()
    if not with_keywords:
        return bonuses, reasons
    language = query.language
    page = phrase_form(query.text, language)
    wishes = np.flatnonzero(_listed(query, _WISHES)).tolist()
    forms = {part: phrase_form(query.parts[part].text, language) for part in wishes}
    for i in with_keywords:
        keywords = inventory[int(rows[i])].keywords
        if find_keyword(keywords, page, language):
            hits = [part for part in wishes if find_keyword(keywords, forms[part], language)]
            bonuses[i] = _KEYWORD_IN_TARGET if hits else _KEYWORD_ON_PAGE
            if hits:
                reasons[i] = hits[0]
    return bonuses, reasons


def _choose_reasons(query: PageQuery, similarities: Floats) -> Rows:
    """Return each ad's nearest want or like, or its nearest sentence if that is much nearer."""
    shown = _listed(query, _WISHES)
    favoured = similarities + 0.05 * (query.kinds == WANT)[:, None]
    targets = np.where(shown[:, None], favoured, -1).argmax(axis=0)
    sentences = np.where((query.kinds == SENTENCE)[:, None], similarities, -1).argmax(axis=0)
    place_of = {part.text: i for i, part in enumerate(query.parts) if part.kind == "sentence"}
    sentence_of = np.array([place_of.get(part.sentence or "", -1) for part in query.parts])
    ads = np.arange(similarities.shape[1])
    least = np.maximum(_CLOSE_TO_TARGET, similarities[sentences, ads] - 0.15)
    close = (similarities[targets, ads] >= least) | (sentence_of[targets] == sentences)
    return np.asarray(np.where(shown[targets] & close, targets, sentences))


def _candidate(row: int, score: float, part: QueryPart, is_asked_for: bool) -> Candidate:
    if part.kind == "sentence":
        return Candidate(row, score, "page", None, part.sentence, is_asked_for)
    level: Level = "intention" if part.kind == "want" else "sentiment"
    return Candidate(row, score, level, part.text, part.sentence, is_asked_for)
