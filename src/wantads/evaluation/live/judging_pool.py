"""Collects the ads of a blind study, from the site's own methods or from another system's table."""

from collections import defaultdict
from collections.abc import Iterable
from random import Random

from wantads.core.errors import InputError
from wantads.matching.methods import RANDOM
from wantads.python_api.site import Site
from wantads.store.judging_queries import PooledAd, active_ads
from wantads.store.post_readings import ordinary_ids
from wantads.tables.table_reader import clean_rows
from wantads.tables.table_schemas import RANKINGS
from wantads.tables.table_sources import Source

TOP = 5  # ads for each method and post
MOST_PAGES = 500
# By post, the id, title and description of each ad that a method chose, best first.
_Rankings = dict[str, list[tuple[str, str, str | None]]]


def pool_methods(
    site: Site, study: str, methods: list[str], pages: int | Iterable[str]
) -> list[PooledAd]:
    """Return the top ads of each of `methods` for some posts of `site`, as the pool of `study`.

    `pages` holds the ids of the posts, or is the number of posts to draw at random.

    Raises:
        InputError: There is no method, a post or their number can't be used, or none got an ad.
    """
    if not isinstance(pages, int):
        pages = list(dict.fromkeys(pages))
    count = pages if isinstance(pages, int) else len(pages)
    if not methods or not 1 <= count <= MOST_PAGES:
        raise InputError(f"A study needs a method, and 1 to {MOST_PAGES} pages.")
    with site.storage.database.reading() as connection:
        ordinary = ordinary_ids(connection, 100_000)
    rng = Random(study)
    posts = rng.sample(ordinary, min(pages, len(ordinary))) if isinstance(pages, int) else pages
    if unusable := set(posts) - set(ordinary):
        raise InputError(f"The post {min(unusable)!r} is unknown, unread or sensitive.")
    pool = []
    for method in methods:
        pool += _pool_entries(study, method, _rank_ads(site, method, posts, rng))
    if not pool:
        raise InputError("No method has an ad for these pages. Import ads and posts, and train.")
    return pool


def pool_table(site: Site, pool: list[PooledAd], method: str, source: Source) -> list[PooledAd]:
    """Return the ads that the table `source` lists for the posts of `pool`, as those of `method`.

    A row without a title names an ad of `site`. An ad whose text is in the pool already keeps the
    id that it has there, so that it is judged once.

    Raises:
        InputError: The pool has `method` already, or the table has a bad row or none of its posts.
    """
    table = clean_rows(source, RANKINGS)
    if any(entry.method == method for entry in pool):
        raise InputError(f"The study has a method {method!r} already. Choose another name.")
    if "rank" in table:
        table = table.sort("rank", maintain_order=True, nulls_last=True)
    posts = {entry.post for entry in pool}
    id_of = {(entry.title, entry.description): entry.ad for entry in pool}
    rankings: _Rankings = defaultdict(list)
    for row in table.filter(table["post"].is_in(posts)).iter_rows(named=True):
        ad = row if row.get("title") else site.get("ads", row.get("ad") or "")
        title = ad["title"]
        description = ad.get("description") or ""
        if (title, description) not in id_of:
            # An ad that was edited after it was pooled must not inherit its old words' marks.
            is_free = ad.get("id") and ad["id"] not in id_of.values()
            id_of[title, description] = ad["id"] if is_free else f"{method}-{len(id_of)}"
        ad_id = id_of[title, description]
        if all(ad_id != listed for listed, _, _ in rankings[row["post"]][:TOP]):
            rankings[row["post"]].append((ad_id, title, description))
    if not rankings:
        raise InputError(f"No row names a post of the study, such as {min(posts)!r}.")
    return _pool_entries(pool[0].study, method, rankings)


def _rank_ads(site: Site, method: str, posts: list[str], rng: Random) -> _Rankings:
    if method == RANDOM:
        with site.storage.database.reading() as connection:
            ads = active_ads(connection, ["id", "title", "description"]).rows()
        return {post: rng.sample(ads, min(TOP, len(ads))) for post in posts}
    results = site.match(posts=posts, top=TOP, method=method)
    return {page.id: [(ad.id, ad.title, ad.description) for ad in page.ads] for page in results}


def _pool_entries(study: str, method: str, rankings: _Rankings) -> list[PooledAd]:
    return [
        PooledAd(study, post, method, place, ad_id, title, description or "")
        for post, ads in rankings.items()
        for place, (ad_id, title, description) in enumerate(ads[:TOP])
    ]
