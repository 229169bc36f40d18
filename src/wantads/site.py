"""The front door to a site: a folder with its settings, database and models."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from wantads.engine.options import MatchArguments, MatchOptions
from wantads.filtering.options import RecommendArguments, TrainArguments, TrainOptions
from wantads.foundation.errors import InputError
from wantads.foundation.files import PathLike
from wantads.foundation.parallel import cluster
from wantads.foundation.settings import SETTINGS_FILE, Settings
from wantads.operations import Operations, checked_id
from wantads.sites.home import Home
from wantads.store import database, models, schema
from wantads.store.catalogue import count
from wantads.store.database import Database
from wantads.tables.options import DateOrder, DecimalMark, ReadOptions
from wantads.tables.schemas import schema_named

# Each job imports what it needs when it runs, so that none waits for another's libraries.
if TYPE_CHECKING:
    from wantads.engine.click_model import Training
    from wantads.engine.matcher import Engine
    from wantads.engine.recommending import Recommendations
    from wantads.matching.choices import Matches
    from wantads.matching.profiles import Profile
    from wantads.sites.importing import Imported
    from wantads.sites.moving import Moved
    from wantads.sites.privacy import Erasure
    from wantads.sites.recommending import Recommender, Users
    from wantads.sites.reports import DayLike
    from wantads.sites.status import Status
    from wantads.tables.pages import Pages
    from wantads.tables.sources import Source

READ_ON_IMPORT = 10.0  # seconds


class Site(Operations):
    """Nothing is written until the first import, or `init`."""

    def __init__(self, folder: PathLike | None = None, *, encoder: PathLike | None = None) -> None:
        super().__init__(Home(folder, encoder))
        self.folder = self.home.folder
        self._engine: tuple[int, Engine] | None = None
        self._recommender: tuple[Path | None, Recommender] | None = None

    @property
    def settings(self) -> Settings:
        return self.home.settings

    @property
    def exists(self) -> bool:
        return self.home.exists

    def init(
        self,
        *,
        time_zone: str = "UTC",
        currency: str = "",
        languages: Iterable[str] = (),
        database_url: str = "",
    ) -> None:
        """Create the site with these settings. Without this, the first import uses the defaults."""
        from wantads.text.language import checked_languages

        if (self.folder / SETTINGS_FILE).exists():
            raise InputError(f"{self.folder} is a site already. Edit its {SETTINGS_FILE}.")
        allowed = tuple(sorted(checked_languages(languages)))
        if database_url:
            Database(database_url).close()
        self.home.create(Settings(time_zone, currency.upper(), allowed, database_url=database_url))

    def import_(
        self,
        table: str,
        source: "Source",
        *,
        dry_run: bool = False,
        sync: bool = False,
        rejects: PathLike | None = None,
        columns: Mapping[str, str] | None = None,
        date_order: DateOrder | None = None,
        decimal: DecimalMark | None = None,
        encoding: str | None = None,
        base_url: str | None = None,
        campaign: str | None = None,
        read_for: float = READ_ON_IMPORT,
    ) -> "Imported":
        """Add and update rows, all or nothing. New posts are then read for `read_for` seconds."""
        from wantads.sites import importing
        from wantads.tables.reader import read_table

        layout, own = schema_named(table), self.settings
        options = ReadOptions(
            columns or {},
            date_order,
            decimal,
            own.time_zone,
            own.currency or None,
            encoding,
            base_url,
        )
        rejects_file = importing.rejects_file(rejects)
        found = read_table(source, layout, options)
        if campaign is not None:
            found = importing.in_campaign(found, layout, checked_id(campaign))
        importing.check_table(found, layout, sync, rejects_file)
        if not dry_run and not self.exists:
            self.home.create(own)
        target = self.home.database if self.exists else Database(None)
        result = importing.import_table(target, found, layout, sync, dry_run, rejects_file)
        if layout.name == "posts" and not dry_run:
            return replace(result, unread_posts=self.read_posts(read_for)[1])
        return result

    def export(
        self, table: str, path: PathLike, *, from_: "DayLike" = None, to: "DayLike" = None
    ) -> int:
        """Write a table, or the ledger's raw "events" of some days. Returns the number of rows."""
        from wantads.sites.exporting import exported_table
        from wantads.tables.writer import check_format, write_table

        check_format(Path(path))
        self.flush()
        rows = exported_table(self.home, table, from_, to)
        write_table(rows, Path(path))
        return len(rows)

    def get(self, table: str, key: str) -> dict[str, Any]:
        """One ad, post, member or campaign, as an export has it."""
        from wantads.sites.editing import row_of

        return row_of(self.home, table, key)

    def change(self, table: str, key: str, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Change some fields of one row, and return the row."""
        from wantads.sites.editing import change

        change(self.home, table, key, changes)
        return self.get(table, key)

    def remove(self, table: str, key: str) -> None:
        """Retire an ad, a post or a campaign."""
        from wantads.sites.editing import retire

        retire(self.home, table, key)

    def read_posts(self, seconds: float | None = None) -> tuple[int, int]:
        """Read new and changed posts, newest first. Returns how many were read, and are left."""
        from wantads.sites.posts import read_due_posts

        return read_due_posts(self.home.database, seconds)

    def profile(self, author: str) -> "Profile":
        from wantads.sites.profiles import members_of

        with self.home.database.reading() as connection:
            return members_of(connection, self.settings, [str(author)]).profile(str(author))

    def match(
        self,
        pages: "Pages" = (),
        *,
        posts: Iterable[str] = (),
        author: str | None = None,
        **options: Unpack[MatchArguments],
    ) -> "list[Matches]":
        """The site's best ads for `pages`, and for its own `posts` by id.

        `author` names the member whose profile serves for pages that name none.
        """
        return list(self.stream(pages, posts=posts, author=author, **options))

    def stream(
        self,
        pages: "Pages" = (),
        *,
        posts: Iterable[str] = (),
        author: str | None = None,
        **options: Unpack[MatchArguments],
    ) -> "Iterator[Matches]":
        """As `match`, but yields each result as soon as it is ready."""
        from wantads.sites.posts import stored_pages
        from wantads.tables.pages import load_pages, unless_lone_error
        from wantads.text.language import checked_languages

        checked = MatchOptions(**options)
        checked = replace(
            checked,
            allow_languages={*self.home.languages(), *checked_languages(checked.allow_languages)},
        )
        given = (page._replace(author=page.author or author) for page in load_pages(pages))
        own = stored_pages(
            self.home.database, [posts] if isinstance(posts, str) else map(str, posts)
        )
        prepared = unless_lone_error(chain(given, own))
        return self._current_engine().match(prepared, checked)

    def train(
        self,
        *,
        again: bool = False,
        scheduler: str | None = None,
        **options: Unpack[TrainArguments],
    ) -> "Training":
        """Read the posts that are left, fit the click model, and make it the current one.

        With `again`, the options are those of the last training.
        """
        from wantads.sites.models import last_options, train_site

        self.flush()
        chosen = last_options(self.home) if again else TrainOptions(**options)
        with cluster(scheduler):
            return train_site(self.home, chosen)

    def erase(self, member: str, *, train: bool = True) -> "Erasure":
        """Delete a member's data for good, and train again so that no model remembers it."""
        from wantads.sites.privacy import drop_history, erase

        self.flush()
        erasure = erase(self.home, checked_id(member))
        if train and models.current_model(self.folder):
            with self.home.database.reading() as connection:
                anything_left = count(connection, schema.ads) or count(connection, schema.clicks)
            if anything_left:
                self.train(again=True)
            else:
                models.delete_all(self.folder)
            drop_history(self.home)
        return erasure

    def recommender(self) -> "Recommender":
        """The current model. It follows the site's changes, but not a later training."""
        from wantads.sites.models import load_model
        from wantads.sites.recommending import Recommender

        source, folder = self.home.database, models.current_model(self.folder)
        if self._recommender is None or self._recommender[0] != folder:
            self._recommender = (
                folder,
                Recommender(load_model(folder), source, lambda: self.settings, self.home.cache),
            )
        return self._recommender[1]

    def recommend(
        self, users: "Users" = None, **options: Unpack[RecommendArguments]
    ) -> "list[Recommendations]":
        """The best ads for one member or several, or with no `users` for all."""
        return self.recommender().recommend(users, **options)

    def status(self) -> "Status":
        from wantads.sites.status import status_of

        with self.home.database.reading() as connection:
            return status_of(connection, self.home.languages(), models.trained_at(self.folder))

    def backup(self, folder: PathLike) -> Path:
        """A consistent copy, made while the site is in use. The copy is itself a site."""
        from wantads.sites.backups import back_up

        return back_up(self.home, Path(folder).expanduser().absolute())

    def move(self, database_url: str | None = None) -> "Moved":
        """Copy the site into an empty PostgreSQL database, check it, and use it from now on."""
        from wantads.sites.moving import move

        if not (url := database_url or self.settings.database_url):
            raise InputError("Name the database, such as postgresql://user@host/wantads.")
        self.flush()
        self._desk = self._engine = self._recommender = None
        return move(self.home, url)

    def serve(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = 8000,
        workers: int | None = None,
        access_log: bool = False,
    ) -> None:
        """Run the server until it is stopped. Call it under ``if __name__ == "__main__":``."""
        from wantads.serving.server import serve

        serve(self.home, host, port, workers, access_log=access_log)

    def _current_engine(self) -> "Engine":
        from wantads.sites.inventory import site_engine

        with self.home.database.reading() as connection:
            stamp = database.latest_stamp(connection, "ads", "posts")
        if self._engine is None or self._engine[0] != stamp:
            self._engine = stamp, site_engine(self.home.database, self.home.cache, self.profile)
        return self._engine[1]


def train(
    clicks: "Source | None" = None,
    *,
    ads: "Source | None" = None,
    visits: "Source | None" = None,
    members: "Source | None" = None,
    posts: "Source | None" = None,
    encoder: PathLike | None = None,
    **options: Unpack[TrainArguments],
) -> "Recommender":
    """Train on plain tables, without a site. Any of them may be left out, but ads or clicks."""
    from wantads.engine.cache import Cache, default_folder
    from wantads.sites.importing import import_rows
    from wantads.sites.models import trained_model
    from wantads.sites.recommending import Recommender
    from wantads.tables.reader import clean_rows
    from wantads.text.encoder import encoder_from

    checked, scratch = TrainOptions(**options), Database(None)
    tables = {"ads": ads, "members": members, "posts": posts, "visits": visits, "clicks": clicks}
    for name, source in tables.items():
        if source is not None:
            import_rows(scratch, name, clean_rows(source, schema_named(name)))
    cache = Cache(default_folder(), encoder_from(encoder))
    return Recommender(
        trained_model(scratch, None, Settings(), cache, checked), scratch, Settings, cache
    )
