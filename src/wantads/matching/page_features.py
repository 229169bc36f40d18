"""What matching knows of a page. It is the same for a page just read and for a stored post."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from wantads.matching.default.packed_query import pack_query, unpack_query
from wantads.matching.default.page_query import PageQuery, build_queries
from wantads.reading.page_reader import ReadPage
from wantads.reading.readings import Level
from wantads.text.encoder import Encoder


@dataclass(frozen=True)
class PageFeatures:
    """A page's text with the reader's verdicts on it."""

    text: str
    language: str
    sensitive: bool  # the guard's verdict, before any override
    packed_query: bytes | None  # None for a page that is empty or not in English

    @cached_property
    def query(self) -> PageQuery | None:
        """The page as the default method searches with it."""
        return unpack_query(self.packed_query, self.text) if self.packed_query else None

    @property
    def level(self) -> Level:
        """The reading's level: whether the page wants something, likes something, or neither."""
        roles = {part.kind for part in self.query.parts if part.shown} if self.query else set()
        if "want" in roles:
            return "intention"
        return "sentiment" if "like" in roles else "page"


def extract_features(pages: Sequence[ReadPage], encoder: Encoder | None) -> list[PageFeatures]:
    """Return each page's features. Without an `encoder` they have no query, which saves time."""
    queries = {}
    if encoder:
        with_sentences = [place for place, page in enumerate(pages) if page.scores]
        built = build_queries([pages[place] for place in with_sentences], encoder)
        queries = dict(zip(with_sentences, map(pack_query, built), strict=True))
    return [
        PageFeatures(
            page.text,
            page.reading.language,
            page.reading.sensitive,
            queries.get(place),
        )
        for place, page in enumerate(pages)
    ]
