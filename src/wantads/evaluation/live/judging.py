"""Blind judging (blogger paper, section 3.4): each method's top ads are pooled and shuffled."""

import json
import re
import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from random import Random
from typing import NamedTuple

import polars as pl
import sqlalchemy as sa

from wantads.core.errors import InputError, NotFoundError
from wantads.core.files import PathLike
from wantads.evaluation.live.experiment import methods_named
from wantads.evaluation.live.judging_report import TOP, judged_report
from wantads.evaluation.report import Report
from wantads.python_api.operations import LOCAL_URL, checked_id
from wantads.python_api.site import Site
from wantads.sites.post_reading import stored_pages
from wantads.store.api_keys import hash_token
from wantads.store.bulk_statements import Record, insert_rows
from wantads.store.post_readings import ACTIVE, OF_THIS_TEXT, SENSITIVE, ordinary_ids
from wantads.store.site_schema import ads, judges, marks, pooled, posts, readings
from wantads.store.table_queries import table_frame
from wantads.tables.table_reader import clean_rows
from wantads.tables.table_schemas import RANKINGS
from wantads.tables.table_sources import Source
from wantads.tables.table_writer import write_table
from wantads.text.page import PlainPage

MOST_PAGES = 500


class Sheet(NamedTuple):
    """What a judge is to mark next."""

    page: PlainPage
    ads: dict[str, Record]  # shuffled, under names that don't give the method away
    done: int
    total: int


def listed_studies(site: Site) -> list[str]:
    with site.storage.database.reading() as connection:
        return list(
            connection.scalars(sa.select(pooled.c.study).distinct().order_by(pooled.c.study))
        )


class Judging:
    def __init__(self, site: Site, name: str) -> None:
        self._site, self._database, self.name = site, site.storage.database, checked_id(name)

    @classmethod
    def of_invitation(cls, site: Site, token: str) -> tuple["Judging", str]:
        """The study and the judge."""
        with site.storage.database.reading() as connection:
            row = connection.execute(judges.select().filter_by(digest=hash_token(token))).first()
        if row is None:
            raise NotFoundError("This invitation is not valid. Ask for a new one.")
        return cls(site, row.study), row.judge

    def create(
        self,
        methods: str | Iterable[str] = ("best", "bcca", "pca"),
        pages: int | Iterable[str] = 20,
    ) -> int:
        """On the posts with these ids, or so many at random. Returns the number that have ads."""
        names, rng = list(dict.fromkeys(methods_named(methods))), Random(self.name)
        if self.name in listed_studies(self._site):
            raise InputError(f"There is a study {self.name!r} already. Choose another name.")
        with self._database.reading() as connection:
            ordinary = ordinary_ids(connection, 100_000)
            everything = sa.select(*ads.c["id", "title", "description"]).filter_by(status="active")
            inventory = connection.execute(everything).all() if "random" in names else []
        count = pages if isinstance(pages, int) else len(pages := list(dict.fromkeys(pages)))
        if not names or not 1 <= count <= MOST_PAGES:
            raise InputError(f"A study needs a method, and 1 to {MOST_PAGES} pages.")
        chosen = (
            rng.sample(ordinary, min(pages, len(ordinary))) if isinstance(pages, int) else pages
        )
        if unfit := set(chosen) - set(ordinary):
            raise InputError(f"The post {min(unfit)!r} is unknown, unread or sensitive.")
        rows = []
        for method in names:
            if method == "random":
                lists = {post: rng.sample(inventory, min(TOP, len(inventory))) for post in chosen}
            else:
                found = self._site.match(posts=chosen, top=TOP, method=method)  # type: ignore[arg-type]
                lists = {matches.id: matches.ads for matches in found}  # type: ignore[misc]
            for post, listed in lists.items():
                shown = ((ad.id, ad.title, ad.description or "") for ad in listed)
                rows += [(self.name, post, method, place, *ad) for place, ad in enumerate(shown)]
        if not rows:
            raise InputError(
                "No method has an ad for these pages. Import ads and posts, and train."
            )
        with self._database.writing() as connection:
            insert_rows(connection, pooled, rows, "NOTHING")
        return len({row[1] for row in rows})

    def add(self, method: str, source: Source) -> int:
        """Another system's ads, as a method. Returns how many were pooled."""
        method, held, table = checked_id(method), self._pool(), clean_rows(source, RANKINGS)
        if any(row.method == method for row in held):
            raise InputError(f"The study has a method {method!r} already. Choose another name.")
        if "rank" in table:
            table = table.sort("rank", maintain_order=True, nulls_last=True)
        studied, by_text = {row.post for row in held}, {row[-2:]: row.ad for row in held}
        lists: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
        for row in table.filter(pl.col("post").is_in(studied)).iter_rows(named=True):
            own = row if row.get("title") else self._site.get("ads", row.get("ad") or "")
            text = own["title"], own.get("description") or ""
            key = by_text.setdefault(text, own.get("id") or f"{method}-{len(by_text)}")
            lists[row["post"]].setdefault(key, text)
        if not lists:
            raise InputError(f"No row names a post of the study, such as {min(studied)!r}.")
        rows = [
            (self.name, post, method, place, key, *text)
            for post, listed in lists.items()
            for place, (key, text) in enumerate(list(listed.items())[:TOP])
        ]
        with self._database.writing() as connection:
            return insert_rows(connection, pooled, rows)

    def invite(self, judge: str, base_url: str | None = None) -> str:
        """The judge's own link. A second invitation cancels the first, and keeps their marks."""
        self._pool()
        token = secrets.token_urlsafe(24)
        with self._database.writing() as connection:
            row = self.name, checked_id(judge), hash_token(token)
            insert_rows(connection, judges, [row], "UPDATE SET digest = excluded.digest")
        return (
            f"{base_url or self._site.settings.public_url.rstrip('/') or LOCAL_URL}/judge/{token}"
        )

    def sheet(self, judge: str, post: str | None = None) -> Sheet | None:
        """Of this post, or else the next that has an ad which they haven't marked."""
        by_post: dict[str, dict[str, Record]] = defaultdict(dict)
        for row in self._pool():
            by_post[row.post][row.ad] = row
        left = set(by_post) - {page for by, page, *_ in self._marks() if by == judge}
        named = {p: hash_token(f"{self.name} {judge} {p}") for p in by_post}
        if (post := post or min(left, key=named.__getitem__, default=None)) not in by_post:
            return None
        blind = {hash_token(named[post] + ad)[:16]: row for ad, row in by_post[post].items()}
        [page] = stored_pages(self._database, [post])
        return Sheet(page, dict(sorted(blind.items())), len(by_post) - len(left), len(by_post))

    def mark(self, judge: str, post: str, shown: Collection[str], welcome: Collection[str]) -> None:
        """By the names that the sheet gave its ads."""
        if not (sheet := self.sheet(judge, post)):
            raise NotFoundError("This page is no longer part of the study.")
        rows = [
            (self.name, judge, post, row.ad, key in welcome)
            for key, row in sheet.ads.items()
            if key in shown
        ]
        with self._database.writing() as connection:
            insert_rows(connection, marks, rows, "UPDATE SET welcome = excluded.welcome")

    def report(self) -> Report:
        lists: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for row in self._pool():
            lists[row.method][row.post].append(row.ad)
        return judged_report(self.name, lists, self._marks(), self._levels())

    def export(self, folder: PathLike) -> int:
        """For `evaluate matching`. An ad is welcome if half of its judges or more marked it."""
        votes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
        held, levels, target = self._pool(), self._levels(), Path(folder)
        for _, post, ad, welcome in self._marks():
            votes[post][_listable(ad)].append(welcome)
        if not (judged := [post for post in levels if post in votes]):
            raise InputError("Nothing has been judged yet.")
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise InputError(f"{target} exists already. Name a new folder.")
        pages = [
            {
                "id": page.id,
                "title": page.title,
                "text": page.text,
                "kind": levels[page.id].replace("sentiment", "positive"),
            }
            | {
                "good": ", ".join(
                    ad for ad, own in votes[page.id].items() if 2 * sum(own) >= len(own)
                )
            }
            for page in stored_pages(self._database, judged)
        ]
        with self._database.reading() as connection:
            names = ["id", "title", "description", "keywords", "negative_keywords"]
            current = table_frame(connection, "ads", names, ads.c.status == "active")
        pool = pl.DataFrame([row[-3:] for row in held], names[:3], orient="row")
        inventory = pl.concat([current, pool], how="diagonal").unique(
            "id", keep="first", maintain_order=True
        )
        target.mkdir(parents=True, exist_ok=True)
        write_table(
            inventory.with_columns(id=pl.Series(map(_listable, inventory["id"]))),
            target / "ads.csv",
        )
        write_table(pl.DataFrame(pages), target / "pages.jsonl")
        return len(pages)

    def _pool(self) -> list[Record]:
        """Without the posts that have since been removed, or have become sensitive."""
        query = (
            pooled.select()
            .join(posts, posts.c.id == pooled.c.post)
            .join(readings, readings.c.post == posts.c.id)
            .order_by(*pooled.primary_key)
        )
        with self._database.reading() as connection:
            found = list(
                connection.execute(
                    query.where(pooled.c.study == self.name, ACTIVE, OF_THIS_TEXT, ~SENSITIVE)
                )
            )
        if not found:
            raise NotFoundError(
                f"There is no study {self.name!r}. Make one with: wantads judging create NAME"
            )
        return found

    def _marks(self) -> list[tuple[str, str, str, bool]]:
        """A judge counts on a page once they have marked all its ads, so all methods face them."""
        with self._database.reading() as connection:
            found = connection.execute(marks.select().filter_by(study=self.name)).all()
        sizes = Counter(post for post, _ in {(row.post, row.ad) for row in self._pool()})
        done = Counter((row.judge, row.post) for row in found)
        return [row[1:] for row in found if done[row.judge, row.post] == sizes[row.post]]

    def _levels(self) -> dict[str, str]:
        studied = sorted({row.post for row in self._pool()})
        query = sa.select(readings.c.post, readings.c.reading).where(readings.c.post.in_(studied))
        with self._database.reading() as connection:
            found = {
                post: json.loads(reading)["level"] for post, reading in connection.execute(query)
            }
        return {post: found.get(post, "page") for post in studied}


def _listable(ad: str) -> str:
    """A list of ids is split at these marks."""
    return re.sub(r"[,;|\s，、%]", lambda mark: f"%{ord(mark[0]):x}", ad)
