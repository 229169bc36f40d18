"""Reading and matching for those who have no site."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from wantads.auction.page_matching import PageMatcher
from wantads.core.files import PathLike
from wantads.matching.candidates import Matches
from wantads.matching.index.inventory import Inventory
from wantads.matching.match_options import MatchArguments, MatchOptions
from wantads.matching.ranker import Resources
from wantads.python_api.ad_files import load_inventory, read_ads
from wantads.store.index_cache import IndexCache, default_cache_folder
from wantads.tables.page_sources import Pages, checked_pages
from wantads.tables.read_options import ReadOptions
from wantads.text.encoder import shared_encoder

if TYPE_CHECKING:
    from wantads.tables.table_sources import Source


def match(
    ads: "Source",
    pages: Pages,
    *,
    encoder: PathLike | None = None,
    **options: Unpack[MatchArguments],
) -> list[Matches]:
    """Return the best `ads` for each of the `pages`. To match again and again, keep a `Matcher`.

    The arguments and errors are those of `Matcher` and `Matcher.match`.

    Example:
        >>> [matches] = wantads.match("ads.csv", wantads.Page("I need a tent."), top=3)
    """
    return list(stream_matches(ads, pages, {}, encoder, options))


def stream_matches(
    ads: "Source",
    pages: Pages,
    columns: Mapping[str, str],
    encoder: PathLike | None,
    options: MatchArguments,
) -> Iterator[Matches]:
    """Yield what `match` returns. A bad option or page is refused before the ads are embedded."""
    checked, plain_pages = MatchOptions(**options), checked_pages(pages)
    matcher = Matcher(ads, columns=columns, encoder=encoder).page_matcher
    return matcher.match(matcher.read(plain_pages, checked), checked)


class Matcher:
    """A table of ads that is embedded once. It can be shared between threads.

    Args:
        ads: A file's path, a list of dicts, or a pandas or Polars frame. Only a title is required.
        columns: For any of our columns, the name that it has in the table.
        encoder: A folder with the encoder, in place of its download.
        cache: The folder for the ads' vectors. By default it is the user's cache folder.

    Raises:
        InputError: The table can't be read, or has no active ad.
        ModelError: The encoder can't be loaded.

    Example:
        >>> matcher = wantads.Matcher("ads.csv")
        >>> for matches in matcher.match("posts/", top=2):
        ...     print(matches.id, [ad.id for ad in matches.ads])
    """

    def __init__(
        self,
        ads: "Source",
        *,
        columns: Mapping[str, str] | None = None,
        encoder: PathLike | None = None,
        cache: PathLike | None = None,
    ) -> None:
        self._options = ReadOptions(columns or {})
        self._updating = threading.Lock()
        self._cache = IndexCache(Path(cache or default_cache_folder()), shared_encoder(encoder))
        inventory, key = load_inventory(ads, self._options, self._cache)
        resources = Resources(
            self._cache.encoder,
            self._cache.get,
            lambda: (ad.text for ad in inventory.base.ads),
            key,
        )
        self.page_matcher = PageMatcher(inventory, resources)

    def __len__(self) -> int:
        return len(self.page_matcher.inventory)

    def match(self, pages: Pages, **options: Unpack[MatchArguments]) -> list[Matches]:
        """Return the best ads for each page.

        Args:
            pages: As for `read`.
            top: The most ads for a page, 5 by default.
            method: "best", or the blogger paper's "bcca" or "pca".
            profile: The author's interests, for a post that wants and likes nothing.
            allow_languages: Codes of languages that aren't read, whose pages may still have ads.
            classifiers: For BCCA, a folder that `fit_classifiers` wrote.
            expand: For the paper's methods, any of "wordnet", "encyclopedia" and "cooccurrence".
            encyclopedia: The articles to expand by.
            corpus: The posts to count co-occurrence in. By default the ads are used.

        Raises:
            InputError: An option is wrong, or the only page can't be read. Among several pages,
                a bad one just has its `error` set.
        """
        return list(self.stream(pages, **options))

    def stream(self, pages: Pages, **options: Unpack[MatchArguments]) -> Iterator[Matches]:
        """Work as `match` does, but yield each result as soon as it is ready."""
        checked, matcher = MatchOptions(**options), self.page_matcher
        return matcher.match(matcher.read(checked_pages(pages), checked), checked)

    def update(self, ads: "Source | None" = None, *, remove: Iterable[str] = ()) -> None:
        """Add or replace `ads` by id, and `remove` others. Matches under way keep the old ones.

        Raises:
            InputError: The table can't be read.
        """
        active, gone = ([], []) if ads is None else read_ads(ads, self._options)
        gone += [remove] if isinstance(remove, str) else map(str, remove)
        with self._updating:
            inventory = self.page_matcher.inventory.updated(active, gone, self._cache.embed)
            if inventory.needs_compaction:
                inventory = Inventory.of(inventory.compacted())
            self.page_matcher = replace(self.page_matcher, inventory=inventory)
