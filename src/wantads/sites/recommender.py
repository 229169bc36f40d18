"""Recommends from a model, brought into line with what changed on the site since its training."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np
import sqlalchemy as sa

from wantads.core.arrays import Strings
from wantads.core.ids import hash_ids
from wantads.core.parallel import batch_multiplier, map_blocks, progress, thread_count
from wantads.core.settings import Settings
from wantads.matching.index.ad_columns import Ad
from wantads.recommending.click_log import MemberTraits
from wantads.recommending.click_model import ClickModel, Training
from wantads.recommending.recommendations import (
    Ranked,
    Recommendations,
    RecommendOptions,
    rank_ads,
    recommendations_from,
)
from wantads.recommending.scorers.scorer_set import MemberRows
from wantads.recommending.serving_model import MemberAds
from wantads.recommending.sparse_matrix import SparseMatrix
from wantads.recommending.training_options import RecommendArguments
from wantads.sites.member_features import embed_texts, member_traits
from wantads.sites.member_profiles import load_members
from wantads.store.bulk_statements import in_batches
from wantads.store.database import Database, latest_stamp
from wantads.store.index_cache import IndexCache
from wantads.store.site_schema import ads, clicks, members, posts, visits

Users = str | int | Iterable[str | int] | None


class Recommender:
    def __init__(
        self,
        model: ClickModel,
        database: Database,
        settings: Callable[[], Settings],
        cache: IndexCache,
    ) -> None:
        self._trained, self._database = model, database
        self._settings, self._cache = settings, cache
        self._aligned = model.stamp, model

    @property
    def training(self) -> Training:
        return self._trained.training

    def recommend(
        self, users: Users = None, **options: Unpack[RecommendArguments]
    ) -> list[Recommendations]:
        """The best ads for one member or several, or with no `users` for all."""
        return list(self.stream(users, **options))

    def stream(
        self, users: Users = None, **options: Unpack[RecommendArguments]
    ) -> Iterator[Recommendations]:
        """As `recommend`, but yields results as they are ready."""
        request, model, settings = RecommendOptions(**options), self._current(), self._settings()
        request.check_against(model)
        ids = all_members(model, self._database) if users is None else _ids_of(users)

        size = model.scorers.block_size
        # A few blocks at a time keep every core busy without holding everyone's results.
        with progress("Recommending" if len(ids) > size else None, len(ids)) as advance:
            for wave in in_batches(ids, 4 * size * thread_count() * batch_multiplier()):
                blocks = list(in_batches(wave, size))
                asked = [
                    viewers(model, some, self._database, settings, self._cache) for some in blocks
                ]
                for some, ranked in zip(blocks, _ranked(model, asked, request), strict=True):
                    yield from recommendations_from(model, some, ranked)
                advance(len(wave))

    def favourites(self, user: str) -> tuple[list[str], MemberAds]:
        """Of a member who changed after the training, with the id of the ad in each place."""
        model = self._current()
        found = MemberAds.of(
            model, *viewers(model, [user], self._database, self._settings(), self._cache)
        )
        return [model.ads.ids[row] if row >= 0 else "" for row in found.ads[0]], found

    def _current(self) -> ClickModel:
        with self._database.reading() as connection:
            stamp = latest_stamp(connection, "ads")
        if stamp > self._aligned[0]:
            self._aligned = stamp, aligned(self._trained, self._database, self._cache)
        return self._aligned[1]


def _ranked(
    model: ClickModel, asked: list[tuple[MemberRows, SparseMatrix]], request: RecommendOptions
) -> list[Ranked]:
    nobody = np.empty(0, np.int64)  # so that a cluster is sent only the members in hand
    lean = replace(model, people=model.people.take(nobody), clicked=model.clicked.take(nobody))

    def block(part: slice) -> Ranked:
        people, seen = asked[part.start]
        return rank_ads(lean, people, seen, lean.ads.active, request)

    return map_blocks(block, len(asked), 1, remote=True)


def _ids_of(users: str | int | Iterable[str | int]) -> list[str]:
    several = users if isinstance(users, Iterable) and not isinstance(users, str) else [users]
    return [str(user).strip() for user in several]


def aligned(model: ClickModel, database: Database, cache: IndexCache) -> ClickModel:
    """With the ads that are active now, among them those that the model never saw."""
    with database.reading() as connection:
        changed = (
            connection.execute(ads.select().where(ads.c.changed > model.stamp)).mappings().all()
        )
    if not changed:
        return model
    rows = model.ads.row_of
    if new := [
        Ad.of(row) for row in changed if row["id"] not in rows and row["status"] == "active"
    ]:
        vectors = embed_texts([ad.gist for ad in new], cache)
        model = model.with_ads([ad.id for ad in new], [ad.title for ad in new], vectors)
    active = model.ads.active & (np.diff(model.ads.titles.starts) > 0)  # unlisted ads have no title
    titles = list(model.ads.titles)
    for row in changed:
        if (place := rows.get(row["id"])) is not None:
            active[place], titles[place] = row["status"] == "active", row["title"]
    return replace(model, ads=replace(model.ads, active=active, titles=Strings.of(titles)))


def all_members(model: ClickModel, database: Database) -> list[str]:
    found = set(model.members)
    with database.reading() as connection:
        for column in (members.c.id, posts.c.author, clicks.c.user, visits.c.user):
            if latest_stamp(connection, column.table.name) > model.stamp:
                found.update(
                    connection.scalars(sa.select(column).distinct().where(column.is_not(None)))
                )
        return sorted(filter(load_members(connection, Settings(), ()).is_present, found))


def viewers(
    model: ClickModel,
    users: Sequence[str],
    database: Database,
    settings: Settings,
    cache: IndexCache,
) -> tuple[MemberRows, SparseMatrix]:
    """The members as they are now, and the ads they have clicked.

    An opt-out, a new member's details and a new click all count at once, without training.
    """
    rows = model.member_rows.rows_of(hash_ids(users))
    seen = replace(model.clicked.take(rows), width=len(model.ads.ids))
    with database.reading() as connection:
        known = load_members(connection, settings, users)
        described_since = latest_stamp(connection, "members", "readings", "posts") > model.stamp
        if latest_stamp(connection, "clicks", "erased") > model.stamp:
            seen = _clicked_now(connection, model, users)
    people = model.people.take(np.where([known.has_profile(user) for user in users], rows, -1))
    if described_since:
        now = member_traits(known, cache)
        people = replace(
            people,
            rows=people.rows | model.scorers.described([now.get(u, MemberTraits()) for u in users]),
        )
    return people, seen


def _clicked_now(
    connection: sa.Connection, model: ClickModel, users: Sequence[str]
) -> SparseMatrix:
    by_user: dict[str, list[int]] = {}
    for user, ad in connection.execute(
        sa.select(clicks.c.user, clicks.c.ad).where(clicks.c.user.in_(users))
    ):
        if ad in model.ads.row_of:
            by_user.setdefault(user, []).append(model.ads.row_of[ad])
    pairs = np.array(
        [(i, ad) for i, user in enumerate(users) for ad in by_user.get(user, ())], np.int64
    ).reshape(-1, 2)
    return SparseMatrix.of_entries(
        pairs[:, 0], pairs[:, 1], np.ones(len(pairs)), (len(users), len(model.ads.ids))
    )
