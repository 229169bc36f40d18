"""The slow work beside a server: reading new posts, pruning old events, and training."""

import logging
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress

import sqlalchemy as sa

from wantads.core.times import DAY, HOUR, SECOND, day_at, now
from wantads.matching.default.page_features import FEATURES_VERSION
from wantads.matching.index.catalog import Catalog
from wantads.matching.match_options import MatchOptions
from wantads.serving.snapshot_loader import running_experiment
from wantads.sites.post_reading import read_posts
from wantads.sites.post_shortlists import due_for_shortlist, keep_shortlists
from wantads.sites.privacy import drop_history
from wantads.sites.site_inventory import site_catalog, site_engine
from wantads.sites.site_storage import UPLOADS, SiteStorage
from wantads.sites.site_training import has_serving_model, is_training
from wantads.store import ledger_events, model_folders, page_records, site_schema
from wantads.store.api_keys import set_site_value, site_value
from wantads.store.bulk_statements import in_batches
from wantads.store.database import latest_stamp
from wantads.store.passwords import stored_password

TRAINING_ASKED, TRAINING_FAILED = "training asked", "training failed"
_POSTS_A_STEP = 8  # few, so that a new post soon gets its turn
_TRAIN = "import os, sys, wantads.cli.main as m; os.nice(10); m.main()"
log = logging.getLogger("wantads")


class BackgroundJobs:
    """Each job does one step a call, and says whether there is more to do."""

    def __init__(self, storage: SiteStorage) -> None:
        self._storage = storage
        self._posts_seen, self._lists_seen = -1, (-1, -1)
        self._unread: Iterator[list[str]] = iter(())
        self._unmatched: Iterator[list[str]] = iter(())
        self._catalog: Catalog | None = None
        self._pruned = self._tried = self._dropped = 0
        self._training: subprocess.Popen[str] | None = None

    def read(self) -> bool:
        database = self._storage.database
        with database.reading() as connection:
            if (stamp := latest_stamp(connection, "posts")) != self._posts_seen:
                self._unread = in_batches(
                    page_records.unbriefed_ids(connection, FEATURES_VERSION), _POSTS_A_STEP
                )
        self._posts_seen = -1  # if this step fails, look again
        if step := next(self._unread, None):
            read_posts(database, step, self._storage.cache.encoder)
        self._posts_seen = stamp
        return bool(step)

    def match(self) -> bool:
        database = self._storage.database
        with database.reading() as connection:
            stamps = latest_stamp(connection, "ads"), latest_stamp(connection, "readings")
        if self._catalog is None or self._catalog.stamp != stamps[0]:
            self._catalog = site_catalog(database, self._storage.cache)
        if step := next(self._unmatched, None):
            keep_shortlists(database, self._catalog, step)
        elif stamps != self._lists_seen:
            self._unmatched = in_batches(due_for_shortlist(database, self._catalog), _POSTS_A_STEP)
            self._lists_seen = stamps
            self._ready_papers_methods()
        return bool(step)

    def prune(self) -> bool:
        for upload in (self._storage.folder / UPLOADS).glob("*"):
            with suppress(FileNotFoundError):
                if upload.stat().st_mtime * SECOND < now() - HOUR:
                    shutil.rmtree(upload)
        with self._storage.database.reading() as connection:
            erased = latest_stamp(connection, "erased")
        if erased > self._dropped and now() - erased > 5 * SECOND and drop_history(self._storage):
            self._dropped = erased
        if now() - self._pruned > HOUR:
            self._pruned = now()
            prune(self._storage, now())
        return False

    def train(self) -> bool:
        """In a process of its own, which gives its memory back and yields the cores to serving."""
        if self._training and self._training.poll() is not None:
            failed, said = self._training.returncode, self._training.communicate()[1].strip()
            self._training = None
            problem = (said.rpartition("\n")[2] or "It was killed. Is memory short?") * bool(failed)
            (log.error if failed else log.info)("Training ended. %s", problem)
            with self._storage.database.writing() as connection:
                set_site_value(connection, TRAINING_FAILED, problem)
        if not self._training and (reason := self._reason_to_train()):
            if is_training(self._storage):
                return False
            log.info("Training, because %s.", reason)
            self._tried = now()
            command = [
                sys.executable,
                "-c",
                _TRAIN,
                "train",
                "--again",
                f"--site={self._storage.folder}",
            ]
            command += [f"--encoder={self._storage.encoder}"] if self._storage.encoder else []
            self._training = subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            )
        return False

    def stop(self) -> None:
        if self._training:
            self._training.terminate()

    def _ready_papers_methods(self) -> None:
        """Their table of related terms is slow to build, and no request should wait for that."""
        storage = self._storage
        with storage.database.reading() as connection:
            needed = running_experiment(connection) or stored_password(connection)
        if needed and self._catalog and len(self._catalog.inventory):
            site_engine(storage.database, storage.cache).method(MatchOptions(method="pca"))

    def _reason_to_train(self) -> str | None:
        storage = self._storage
        knows, saved = (
            model_folders.trained_at(storage.folder) or 0,
            model_folders.saved_at(storage.folder) or 0,
        )
        with storage.database.reading() as connection:
            if not latest_stamp(connection, "ads"):
                return None
            asked, erased = (
                int(site_value(connection, TRAINING_ASKED) or 0),
                latest_stamp(connection, "erased"),
            )
            people = latest_stamp(connection, "members", "clicks", "visits") or connection.scalar(
                sa.select(sa.exists().where(site_schema.posts.c.author.is_not(None)))
            )
        rested = now() - self._tried > HOUR  # so that a failure isn't repeated without end
        if asked > max(knows, self._tried):
            return "it was asked for"
        if knows and erased > knows and (rested or erased > self._tried):
            return "a member was erased"
        if people and rested and not has_serving_model(model_folders.current_model(storage.folder)):
            return "there is no model"
        every = storage.settings.train_every_hours * HOUR
        return "it is due" if every and now() - max(saved, self._tried) > every else None


def prune(storage: SiteStorage, moment: int) -> int:
    settings = storage.settings
    with storage.database.reading() as connection:
        running = running_experiment(connection)
    kept_from = day_at(moment - settings.retention_days * DAY, settings.time_zone)
    return ledger_events.prune(storage.ledger, kept_from, running.name if running else "")
