"""The front door to a site: a folder with its settings, database and models."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from wantads.core.errors import InputError
from wantads.core.files import PathLike
from wantads.core.parallel import cluster
from wantads.core.settings import SETTINGS_FILE, Settings
from wantads.matching.match_options import MatchArguments, MatchOptions
from wantads.python_api.operations import Operations, checked_id
from wantads.recommending.training_options import RecommendArguments, TrainArguments, TrainOptions
from wantads.sites.site_storage import SiteStorage
from wantads.store import model_folders, site_schema
from wantads.store.database import Database
from wantads.store.table_queries import count_rows
from wantads.tables.read_options import DateOrder, DecimalMark, ReadOptions
from wantads.tables.table_schemas import schema_named

# Each job imports what it needs when it runs, so that none waits for another's libraries.
if TYPE_CHECKING:
    from wantads.matching.candidates import Matches
    from wantads.matching.profiles import Profile
    from wantads.recommending.click_model import Training
    from wantads.recommending.recommendations import Recommendations
    from wantads.sites.database_move import Moved
    from wantads.sites.imports import Imported
    from wantads.sites.privacy import Erasure
    from wantads.sites.recommender import Recommender, Users
    from wantads.sites.reports import DayLike
    from wantads.sites.site_matching import SiteMatcher
    from wantads.sites.site_status import Status
    from wantads.tables.page_sources import Pages
    from wantads.tables.table_sources import Source

READ_ON_IMPORT = 10.0  # seconds


class Site(Operations):
    """Nothing is written until the first import, or `init`."""

    def __init__(self, folder: PathLike | None = None, *, encoder: PathLike | None = None) -> None:
        super().__init__(SiteStorage(folder, encoder))
        self.folder = self.storage.folder
        self._matcher: SiteMatcher | None = None
        self._recommender: tuple[Path | None, Recommender] | None = None

    @property
    def settings(self) -> Settings:
        return self.storage.settings

    @property
    def exists(self) -> bool:
        return self.storage.exists

    def init(
        self,
        *,
        time_zone: str = "UTC",
        currency: str = "",
        languages: Iterable[str] = (),
        database_url: str = "",
    ) -> None:
        """Create the site with these settings. Without this, the first import uses the defaults."""
        from wantads.text.languages import checked_languages

        if (self.folder / SETTINGS_FILE).exists():
            raise InputError(f"{self.folder} is a site already. Edit its {SETTINGS_FILE}.")
        allowed = tuple(sorted(checked_languages(languages)))
        if database_url:
            Database(database_url).close()
        self.storage.create(
            Settings(
                time_zone=time_zone,
                currency=currency.upper(),
                languages=allowed,
                database_url=database_url,
            )
        )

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
        from wantads.sites import imports
        from wantads.tables.table_reader import read_table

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
        rejects_file = imports.rejects_file(rejects)
        found = read_table(source, layout, options)
        if campaign is not None:
            found = imports.in_campaign(found, layout, checked_id(campaign))
        imports.check_table(found, layout, sync, rejects_file)
        if not dry_run and not self.exists:
            self.storage.create(own)
        target = self.storage.database if self.exists else Database(None)
        result = imports.import_table(target, found, layout, sync, dry_run, rejects_file)
        if layout.name == "posts" and not dry_run:
            return replace(result, unread_posts=self.read_posts(read_for)[1])
        return result

    def export(
        self, table: str, path: PathLike, *, from_: "DayLike" = None, to: "DayLike" = None
    ) -> int:
        """Write a table, or the ledger's raw "events" of some days. Returns the number of rows."""
        from wantads.sites.exports import exported_table
        from wantads.tables.table_writer import check_format, write_table

        check_format(Path(path))
        self.flush()
        rows = exported_table(self.storage, table, from_, to)
        write_table(rows, Path(path))
        return len(rows)

    def get(self, table: str, key: str) -> dict[str, Any]:
        """One ad, post, member or campaign, as an export has it."""
        from wantads.sites.row_edits import row_of

        return row_of(self.storage, table, key)

    def change(self, table: str, key: str, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Change some fields of one row, and return the row."""
        from wantads.sites.row_edits import change

        change(self.storage, table, key, changes)
        return self.get(table, key)

    def remove(self, table: str, key: str) -> None:
        """Retire an ad, a post or a campaign."""
        from wantads.sites.row_edits import retire

        retire(self.storage, table, key)

    def read_posts(self, seconds: float | None = None) -> tuple[int, int]:
        """Read new and changed posts, newest first. Returns how many were read, and are left."""
        from wantads.sites.post_reading import read_due_posts

        return read_due_posts(self.storage.database, self.storage.cache.encoder, seconds)

    def profile(self, author: str) -> "Profile":
        from wantads.sites.member_profiles import load_members

        with self.storage.database.reading() as connection:
            return load_members(connection, self.settings, [str(author)]).profile(str(author))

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
        from wantads.sites.site_matching import SiteMatcher

        self._matcher = self._matcher or SiteMatcher(self.storage)
        return self._matcher.stream(pages, posts, author, MatchOptions(**options))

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
        from wantads.sites.site_training import last_options, train_site

        self.flush()
        chosen = last_options(self.storage) if again else TrainOptions(**options)
        with cluster(scheduler):
            return train_site(self.storage, chosen)

    def erase(self, member: str, *, train: bool = True) -> "Erasure":
        """Delete a member's data for good, and train again so that no model remembers it."""
        from wantads.sites.privacy import drop_history, erase

        self.flush()
        erasure = erase(self.storage, checked_id(member))
        if train and model_folders.current_model(self.folder):
            with self.storage.database.reading() as connection:
                anything_left = count_rows(connection, site_schema.ads) or count_rows(
                    connection, site_schema.clicks
                )
            if anything_left:
                self.train(again=True)
            else:
                model_folders.delete_all(self.folder)
            drop_history(self.storage)
        return erasure

    def recommender(self) -> "Recommender":
        """The current model. It follows the site's changes, but not a later training."""
        from wantads.sites.recommender import Recommender
        from wantads.sites.site_training import load_model

        source, folder = self.storage.database, model_folders.current_model(self.folder)
        if self._recommender is None or self._recommender[0] != folder:
            self._recommender = (
                folder,
                Recommender(load_model(folder), source, lambda: self.settings, self.storage.cache),
            )
        return self._recommender[1]

    def recommend(
        self, users: "Users" = None, **options: Unpack[RecommendArguments]
    ) -> "list[Recommendations]":
        """The best ads for one member or several, or with no `users` for all."""
        return self.recommender().recommend(users, **options)

    def status(self) -> "Status":
        from wantads.sites.site_status import status_of

        with self.storage.database.reading() as connection:
            return status_of(
                connection, self.storage.languages(), model_folders.trained_at(self.folder)
            )

    def backup(self, folder: PathLike) -> Path:
        """A consistent copy, made while the site is in use. The copy is itself a site."""
        from wantads.sites.backups import back_up

        return back_up(self.storage, Path(folder).expanduser().absolute())

    def move(self, database_url: str | None = None) -> "Moved":
        """Copy the site into an empty PostgreSQL database, check it, and use it from now on."""
        from wantads.sites.database_move import move

        if not (url := database_url or self.settings.database_url):
            raise InputError("Name the database, such as postgresql://user@host/wantads.")
        self.flush()
        self._ad_server = self._matcher = self._recommender = None
        return move(self.storage, url)

    def serve(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = 8000,
        workers: int | None = None,
        access_log: bool = False,
    ) -> None:
        """Run the server until it is stopped. Call it under ``if __name__ == "__main__":``."""
        from wantads.serving.server_process import serve

        serve(self.storage, host, port, workers, access_log=access_log)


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
    from wantads.sites.imports import import_rows
    from wantads.sites.recommender import Recommender
    from wantads.sites.site_training import trained_model
    from wantads.store.index_cache import IndexCache, default_cache_folder
    from wantads.tables.table_reader import clean_rows
    from wantads.text.encoder import shared_encoder

    checked, scratch = TrainOptions(**options), Database(None)
    tables = {"ads": ads, "members": members, "posts": posts, "visits": visits, "clicks": clicks}
    for name, source in tables.items():
        if source is not None:
            import_rows(scratch, name, clean_rows(source, schema_named(name)))
    cache = IndexCache(default_cache_folder(), shared_encoder(encoder))
    return Recommender(
        trained_model(scratch, None, Settings(), cache, checked), scratch, Settings, cache
    )
