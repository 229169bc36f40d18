"""Reading and matching, for those who have no site."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from wantads.core.files import PathLike
from wantads.matching.match_options import MatchArguments, MatchOptions
from wantads.matching.methods import Corpus, Resources
from wantads.reading.readers import stream_readings
from wantads.reading.readings import Reading
from wantads.tables.page_sources import Pages, checked_pages
from wantads.tables.read_options import ReadOptions

if TYPE_CHECKING:
    from wantads.matching.candidates import Matches
    from wantads.tables.table_sources import Source


def read(
    pages: Pages,
    *,
    allow_languages: Iterable[str] = (),
    method: str = "best",
    classifiers: PathLike | None = None,
) -> list[Reading]:
    """What each page's author wants, likes and has ruled out.

    `pages` is a `Page`, a path (of a file, a folder or a posts table), a dict, a frame, or a list
    of these. A lone bad page raises `InputError`; among others it only has its `error` set.
    """
    return list(stream_readings(checked_pages(pages), allow_languages, method, classifiers))


def match(
    ads: "Source",
    pages: Pages,
    *,
    encoder: PathLike | None = None,
    **options: Unpack[MatchArguments],
) -> "list[Matches]":
    """The best ads for each page. To match again and again, keep a `Matcher`."""
    checked, prepared = MatchOptions(**options), checked_pages(pages)
    return list(Matcher(ads, encoder=encoder).engine.match(prepared, checked))


class Matcher:
    """An inventory that is embedded once, and can be shared between threads."""

    def __init__(
        self,
        ads: "Source",
        *,
        columns: Mapping[str, str] | None = None,
        encoder: PathLike | None = None,
        cache: PathLike | None = None,
    ) -> None:
        # Imported here, so that reading alone needs no Numba.
        from wantads.auction.page_matching import Engine
        from wantads.python_api.ad_files import inventory_of
        from wantads.store.index_cache import IndexCache, default_cache_folder
        from wantads.text.encoder import shared_encoder

        self._options = ReadOptions(columns or {})
        self._updating = threading.Lock()
        kept = IndexCache(Path(cache) if cache else default_cache_folder(), shared_encoder(encoder))
        inventory, key = inventory_of(ads, self._options, kept)
        corpus = Corpus(key, lambda: (ad.text for ad in inventory.base.ads))
        self._cache, self.engine = (
            kept,
            Engine(inventory, Resources(kept.encoder, kept.get, corpus)),
        )

    def __len__(self) -> int:
        return len(self.engine.inventory)

    def match(self, pages: Pages, **options: Unpack[MatchArguments]) -> "list[Matches]":
        return list(self.stream(pages, **options))

    def stream(self, pages: Pages, **options: Unpack[MatchArguments]) -> "Iterator[Matches]":
        """As `match`, but yields each result as soon as it is ready."""
        checked = MatchOptions(**options)
        return self.engine.match(checked_pages(pages), checked)

    def update(self, ads: "Source | None" = None, *, remove: Iterable[str] = ()) -> None:
        """Add or replace ads by id, and remove others. Matches under way keep the old ones."""
        from wantads.matching.index.inventory import Inventory
        from wantads.python_api.ad_files import read_ads

        running, stopped = ([], []) if ads is None else read_ads(ads, self._options)
        gone = [*stopped, *([remove] if isinstance(remove, str) else map(str, remove))]
        with self._updating:
            inventory = self.engine.inventory.updated(running, gone, self._cache.embed)
            if inventory.needs_compaction:
                inventory = Inventory.of(inventory.compacted())
            self.engine = replace(self.engine, inventory=inventory)
