"""Lists what the authors of posts have ruled out, and the ads that this keeps off."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

import numpy as np

from wantads.auction.reach import Reach
from wantads.core.errors import InputError
from wantads.matching.default.relevance_model import AVOID, SENTENCE
from wantads.matching.default.shortlist import Avoids
from wantads.matching.index.catalog import Catalog
from wantads.sites.post_reading import load_posts, resolve_post
from wantads.sites.post_shortlists import current_shortlist, saved_shortlist_of, site_reach
from wantads.sites.site_inventory import site_catalog
from wantads.sites.site_storage import SiteStorage
from wantads.store.page_records import PostRecord, posts_that_may_veto
from wantads.store.table_queries import no_such_row


@dataclass(frozen=True)
class Veto:
    """A thing that the author of a post has ruled out.

    Attributes:
        post: The post's id.
        title: The post's title.
        target: The author's words for the thing, or None if the reader found only the sentence.
        sentence: The sentence that rules it out.
        ads: The ids of the ads that it keeps off the post.
        lifted_ads: The ids of those that it would keep off, if it were not lifted for them.
        lifted: Whether the post's vetoes are lifted for every ad.
    """

    post: str
    title: str
    target: str | None
    sentence: str
    ads: list[str]
    lifted_ads: list[str]
    lifted: bool

    def to_dict(self) -> dict[str, Any]:
        """Return the fields for JSON."""
        return asdict(self)


def list_vetoes(
    storage: SiteStorage, post: str | None, offset: int, limit: int | None
) -> list[Veto]:
    """Return up to `limit` of the results of `find_vetoes`, after the first `offset` of them."""
    if offset < 0 or (limit or 0) < 0:
        raise InputError("The offset and the limit can't be negative.")
    vetoes = find_vetoes(storage, site_catalog(storage.database, storage.cache), post)
    return list(islice(vetoes, offset, None if limit is None else offset + limit))


def find_vetoes(storage: SiteStorage, catalog: Catalog, post: str | None) -> Iterator[Veto]:
    """Yield the vetoes of one `post`, or of every read post, the newest first, as they are found.

    Raises:
        NotFoundError: The site has no such post.
    """
    database = storage.database
    reach = site_reach(database, catalog)
    if post is not None:
        record = load_posts(database, [post], storage.cache.encoder).get(post)
        if record is None:
            raise no_such_row("posts", post)
        yield from _vetoes_of(record, catalog, reach)
        return
    with database.reading() as connection:
        ids = posts_that_may_veto(connection)
    for key in ids:
        for record in load_posts(database, [key]).values():
            yield from _vetoes_of(record, catalog, reach)


def _vetoes_of(post: PostRecord, catalog: Catalog, reach: Reach) -> Iterator[Veto]:
    features = resolve_post(post).features
    if features is None or (query := features.query) is None:
        return
    open_ads = reach.open_to((), features.language)
    shortlist = current_shortlist(saved_shortlist_of(post), query, catalog, open_ads)
    rows = set(shortlist.ruled_out)
    if avoids := Avoids.of(query):
        # An ad that was not scored could still come by a share or a pick, and is checked too.
        scored = {candidate.row for candidate in shortlist.candidates} | shortlist.left_off.keys()
        rows |= set(avoids.covered(catalog.inventory, open_ads.mask).tolist()) - scored
    avoided = np.flatnonzero(query.kinds == AVOID).tolist()
    listed = [place for place in avoided if query.parts[place].shown]
    causes = listed or avoided or np.flatnonzero(query.kinds == SENTENCE).tolist()
    rows_by_cause: dict[int, list[int]] = {place: [] for place in listed}
    for row in sorted(rows):
        nearest = int((query.vectors[causes] @ catalog.creative(row).vector).argmax())
        rows_by_cause.setdefault(causes[nearest], []).append(row)
    lifted = reach.lifted_on(post.id)
    for place, vetoed in rows_by_cause.items():
        part = query.parts[place]
        is_lifted = {catalog.creative(r).ad.id: lifted is not None and lifted[r] for r in vetoed}
        yield Veto(
            post=post.id,
            title=post.title or "",
            target=part.text if part.kind == "avoid" else None,
            sentence=part.sentence or "",
            ads=[ad for ad in is_lifted if not is_lifted[ad]],
            lifted_ads=[ad for ad in is_lifted if is_lifted[ad]],
            lifted=(post.id, "") in reach.terms.lifts,
        )
