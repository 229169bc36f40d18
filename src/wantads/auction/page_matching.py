"""Chooses ads for pages, by any method, under the rules that bind them all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from wantads.auction.page_context import NOTES
from wantads.matching.candidates import Matches, Ranking, choose
from wantads.matching.default.default_ranker import best_attempts
from wantads.matching.index.inventory import Inventory
from wantads.matching.match_options import MatchOptions
from wantads.matching.methods import Resources
from wantads.matching.paper.cascade import bcca, pca
from wantads.matching.paper.thesauri import thesauri_for
from wantads.matching.profiles import Profile, stated_profile
from wantads.matching.word_ranking import rank_by_words, terms_of_unread
from wantads.reading.page_reader import ReadPage
from wantads.reading.paper.svm_classifiers import load_classifiers
from wantads.reading.readers import read_in_batches
from wantads.text.page import PlainPage

Attempts = Callable[[Sequence[ReadPage], Sequence[Profile]], Iterable[list[Ranking]]]


@dataclass(frozen=True)
class Engine:
    inventory: Inventory
    resources: Resources
    profile_of: Callable[[str], Profile] = lambda author: Profile()

    def match(self, pages: Iterable[PlainPage], options: MatchOptions) -> Iterator[Matches]:
        attempts = self.method(options)
        stated = None
        if profile := options.profile:
            stated = stated_profile(profile if isinstance(profile, str) else ", ".join(profile))
        for batch in read_in_batches(pages, options.allow_languages):
            profiles = [
                stated or (self.profile_of(page.page.author) if page.page.author else Profile())
                for page in batch
            ]
            yield from self.match_read(batch, profiles, attempts, options.top)

    def method(self, options: MatchOptions) -> Attempts:
        if options.method == "best":
            return partial(best_attempts, encoder=self.resources.encoder)
        thesauri = thesauri_for(options, self.resources)
        if options.method == "pca":
            return lambda pages, _: ([pca(_sentences(page), thesauri)] for page in pages)
        svms = load_classifiers(Path(options.classifiers) if options.classifiers else None)
        return lambda pages, profiles: (
            [bcca(_sentences(page), profile, svms, thesauri)]
            for page, profile in zip(pages, profiles, strict=True)
        )

    def match_read(
        self, pages: Sequence[ReadPage], profiles: Sequence[Profile], method: Attempts, top: int
    ) -> Iterator[Matches]:
        inventory = self.inventory
        # A page that is empty, or may show no ad, isn't worth embedding.
        open_to_ads = [
            bool(page.scores or not page.reading.read)
            and (not page.reading.sensitive or inventory.sensitive_ok.any())
            for page in pages
        ]
        ranked = [i for i, page in enumerate(pages) if page.reading.read and open_to_ads[i]]
        found = method([pages[i] for i in ranked], [profiles[i] for i in ranked])
        attempts = dict(zip(ranked, found, strict=True))
        for i, page in enumerate(pages):
            if open_to_ads[i] and not page.reading.read and not page.reading.error:
                terms = terms_of_unread(page.text, page.reading.language)
                attempts[i] = [("page", partial(rank_by_words, terms, "page"))]
            yield self._first_fit(page, attempts.get(i, []), top)

    def _first_fit(self, page: ReadPage, attempts: list[Ranking], top: int) -> Matches:
        reading, inventory = page.reading, self.inventory
        allowed = inventory.sensitive_ok if reading.sensitive else inventory.live
        level, ads = attempts[0][0] if attempts else reading.level, []
        for attempt_level, rank in attempts:
            if ads := choose(partial(rank, inventory, allowed), inventory, page.text, top):
                level = attempt_level
                break
        note = reading.note or (NOTES["sensitive"] if reading.sensitive and reading.read else None)
        verdicts = reading.sensitive, reading.language, reading.read
        return Matches(reading.id, level, tuple(ads), *verdicts, note, reading.error)


def _sentences(page: ReadPage) -> list[str]:
    return [sentence.text for sentence in page.reading.sentences]
