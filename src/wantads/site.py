"""The front door to a site: a folder with its settings, database and models."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from wantads.engine.options import MatchArguments, MatchOptions
from wantads.filtering.options import RecommendArguments, TrainArguments, TrainOptions
from wantads.foundation.errors import InputError
from wantads.foundation.files import PathLike, written_whole
from wantads.foundation.settings import SETTINGS_FILE, Settings, read_settings
from wantads.store import database, models
from wantads.store.database import Database
from wantads.tables.options import DateOrder, DecimalMark, ReadOptions
from wantads.tables.schemas import schema_named

# Each job imports what it needs when it runs, so that none waits for another's libraries.
if TYPE_CHECKING:
    from wantads.engine.cache import Cache
    from wantads.engine.click_model import Training
    from wantads.engine.matcher import Engine
    from wantads.engine.recommending import Recommendations
    from wantads.matching.choices import Matches
    from wantads.matching.profiles import Profile
    from wantads.sites.importing import Imported
    from wantads.sites.recommending import Recommender, Users
    from wantads.sites.status import Status
    from wantads.tables.pages import Pages
    from wantads.tables.sources import Source

READ_ON_IMPORT = 10.0  # seconds


class Site:
    """Nothing is written until the first import, or `init`."""

    def __init__(self, folder: PathLike | None = None, *, encoder: PathLike | None = None) -> None:
        if not (named := folder or os.environ.get("WANTADS_SITE")):
            raise InputError("No site is named. Pass --site DIR, or set WANTADS_SITE.")
        self.folder = Path(named).expanduser().absolute()
        self._encoder = encoder
        self._engine: tuple[int, Engine] | None = None
        self._recommender: tuple[Path | None, Recommender] | None = None

    @property
    def settings(self) -> Settings:
        return read_settings(self.folder / SETTINGS_FILE)

    @property
    def exists(self) -> bool:
        return os.path.isfile(self.folder / database.FILE_NAME)

    def init(
        self, *, time_zone: str = "UTC", currency: str = "", languages: Iterable[str] = ()
    ) -> None:
        """Create the site with these settings. Without this, the first import uses the defaults."""
        from wantads.text.language import checked_languages

        if (self.folder / SETTINGS_FILE).exists():
            raise InputError(f"{self.folder} is a site already. Edit its {SETTINGS_FILE}.")
        self._create(
            Settings(time_zone, currency.upper(), tuple(sorted(checked_languages(languages))))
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
        read_for: float = READ_ON_IMPORT,
    ) -> "Imported":
        """Add and update rows, all or nothing. New posts are then read for `read_for` seconds."""
        from wantads.sites import importing
        from wantads.tables.reader import read_table

        schema, own = schema_named(table), self.settings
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
        found = read_table(source, schema, options)
        importing.check_table(found, schema, sync, rejects_file)
        if not dry_run and not self.exists:
            self._create(own)
        target = self._database if self.exists else Database(None)
        result = importing.import_table(target, found, schema, sync, dry_run, rejects_file)
        if schema.name == "posts" and not dry_run:
            return replace(result, unread_posts=self.read_posts(read_for)[1])
        return result

    def export(self, table: str, path: PathLike) -> int:
        """Write a table in the format that the path names, and return the number of rows."""
        from wantads.sites.importing import exported
        from wantads.tables.writer import check_format, write_table

        check_format(Path(path))
        with self._database.reading() as connection:
            rows = exported(connection, schema_named(table))
        write_table(rows, Path(path))
        return len(rows)

    def read_posts(self, seconds: float | None = None) -> tuple[int, int]:
        """Read new and changed posts, newest first. Returns how many were read, and are left."""
        from wantads.sites.posts import read_due_posts

        return read_due_posts(self._database, seconds)

    def profile(self, author: str) -> "Profile":
        from wantads.sites.profiles import members_of

        with self._database.reading() as connection:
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

        checked = MatchOptions(**options)
        checked = replace(
            checked, allow_languages={*self._languages(), *self._languages(checked.allow_languages)}
        )
        given = (page._replace(author=page.author or author) for page in load_pages(pages))
        own = stored_pages(self._database, [posts] if isinstance(posts, str) else map(str, posts))
        prepared = unless_lone_error(chain(given, own))
        return self._current_engine().match(prepared, checked)

    def train(self, **options: Unpack[TrainArguments]) -> "Training":
        """Read the posts that are left, fit the click model, and make it the current one."""
        from wantads.sites.models import save_model, trained_model

        model = trained_model(self._database, self.settings, self._cache, TrainOptions(**options))
        save_model(model, self.folder)
        return model.training

    def recommender(self) -> "Recommender":
        """The current model. It follows the site's changes, but not a later training."""
        from wantads.sites.models import load_model
        from wantads.sites.recommending import Recommender

        source, folder = self._database, models.current_model(self.folder)
        if self._recommender is None or self._recommender[0] != folder:
            self._recommender = (
                folder,
                Recommender(load_model(folder), source, lambda: self.settings, self._cache),
            )
        return self._recommender[1]

    def recommend(
        self, users: "Users" = None, **options: Unpack[RecommendArguments]
    ) -> "list[Recommendations]":
        """The best ads for one member or several, or with no `users` for all."""
        return self.recommender().recommend(users, **options)

    def status(self) -> "Status":
        from wantads.sites.status import status_of

        with self._database.reading() as connection:
            return status_of(connection, self._languages(), models.trained_at(self.folder))

    def backup(self, folder: PathLike) -> Path:
        """A consistent copy, made while the site is in use. The copy is itself a site."""
        source, target = self._database, Path(folder).expanduser().absolute()
        if target.exists() and not (target.is_dir() and not any(target.iterdir())):
            raise InputError(f"{target} exists already. Name a new folder.")
        draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
        try:
            draft.mkdir(mode=0o700, parents=True)
            (draft / database.FILE_NAME).touch(mode=0o600)
            source.copy_to(draft / database.FILE_NAME)
            if (self.folder / SETTINGS_FILE).exists():
                shutil.copy(self.folder / SETTINGS_FILE, draft)
            models.copy_current(self.folder, draft)
            draft.rename(target)
        except OSError as error:
            raise InputError(f"{target} can't be written: {error.strerror}.") from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return target

    def _create(self, chosen: Settings) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Members' data is for the site's owner alone. SQLite gives its journal the same mode.
            (self.folder / database.FILE_NAME).touch(mode=0o600)
        except OSError as error:
            raise InputError(f"A site can't be made in {self.folder}: {error.strerror}.") from error
        if not (self.folder / SETTINGS_FILE).exists():
            with written_whole(self.folder / SETTINGS_FILE) as file:
                file.write(chosen.to_toml().encode())

    @cached_property
    def _database(self) -> Database:
        if not self.exists:
            raise InputError(
                f"There is no site in {self.folder}. Start one with: wantads import ads FILE"
            )
        return Database(self.folder / database.FILE_NAME)

    @cached_property
    def _cache(self) -> "Cache":
        from wantads.engine.cache import Cache
        from wantads.text.encoder import encoder_from

        return Cache(
            Path(os.environ.get("WANTADS_CACHE") or self.folder / "cache"),
            encoder_from(self._encoder),
        )

    def _languages(self, codes: Iterable[str] | None = None) -> frozenset[str]:
        from wantads.text.language import checked_languages

        return checked_languages(self.settings.languages if codes is None else codes)

    def _current_engine(self) -> "Engine":
        from wantads.sites.inventory import site_engine

        with self._database.reading() as connection:
            stamp = database.latest_stamp(connection, "ads", "posts")
        if self._engine is None or self._engine[0] != stamp:
            self._engine = stamp, site_engine(self._database, self._cache, self.profile)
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
    from wantads.sites.importing import import_table
    from wantads.sites.models import trained_model
    from wantads.sites.recommending import Recommender
    from wantads.tables.reader import read_table
    from wantads.text.encoder import encoder_from

    checked, scratch = TrainOptions(**options), Database(None)
    tables = {"ads": ads, "members": members, "posts": posts, "visits": visits, "clicks": clicks}
    for name, source in tables.items():
        if source is not None:
            table = read_table(source, schema_named(name))
            table.require_clean()
            import_table(
                scratch, table, schema_named(name), sync=False, dry_run=False, rejects=None
            )
    cache = Cache(default_folder(), encoder_from(encoder))
    return Recommender(trained_model(scratch, Settings(), cache, checked), scratch, Settings, cache)
