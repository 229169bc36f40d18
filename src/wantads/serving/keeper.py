"""The slow work beside a server: reading new posts, pruning old events, and training."""

import logging
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress

import sqlalchemy as sa

from wantads.engine.catalog import Catalog
from wantads.engine.options import MatchOptions
from wantads.foundation.times import DAY, HOUR, SECOND, day_at, now
from wantads.matching.briefs import BRIEF_VERSION
from wantads.serving.watch import running_experiment
from wantads.sites.home import UPLOADS, Home
from wantads.sites.inventory import site_catalog, site_engine
from wantads.sites.models import has_serving_model, is_training
from wantads.sites.posts import read_posts
from wantads.sites.preparing import due_for_shortlist, keep_shortlists
from wantads.sites.privacy import drop_history
from wantads.store import briefs, events, models, schema
from wantads.store.access import fact, set_fact
from wantads.store.database import latest_stamp
from wantads.store.passwords import stored_password
from wantads.store.statements import in_steps

TRAINING_ASKED, TRAINING_FAILED = "training asked", "training failed"
_POSTS_A_STEP = 8  # few, so that a new post soon gets its turn
_TRAIN = "import os, sys, wantads.cli.main as m; os.nice(10); m.main()"
log = logging.getLogger("wantads")


class Keeper:
    """Each job does one step a call, and says whether there is more to do."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._posts_seen, self._lists_seen = -1, (-1, -1)
        self._unread: Iterator[list[str]] = iter(())
        self._unmatched: Iterator[list[str]] = iter(())
        self._catalog: Catalog | None = None
        self._pruned = self._tried = self._dropped = 0
        self._training: subprocess.Popen[str] | None = None

    def read(self) -> bool:
        database = self._home.database
        with database.reading() as connection:
            if (stamp := latest_stamp(connection, "posts")) != self._posts_seen:
                self._unread = in_steps(
                    briefs.unbriefed_ids(connection, BRIEF_VERSION), _POSTS_A_STEP
                )
        self._posts_seen = -1  # if this step fails, look again
        if step := next(self._unread, None):
            read_posts(database, step, self._home.cache.encoder)
        self._posts_seen = stamp
        return bool(step)

    def match(self) -> bool:
        database = self._home.database
        with database.reading() as connection:
            stamps = latest_stamp(connection, "ads"), latest_stamp(connection, "readings")
        if self._catalog is None or self._catalog.stamp != stamps[0]:
            self._catalog = site_catalog(database, self._home.cache)
        if step := next(self._unmatched, None):
            keep_shortlists(database, self._catalog, step)
        elif stamps != self._lists_seen:
            self._unmatched = in_steps(due_for_shortlist(database, self._catalog), _POSTS_A_STEP)
            self._lists_seen = stamps
            self._ready_papers_methods()
        return bool(step)

    def prune(self) -> bool:
        for upload in (self._home.folder / UPLOADS).glob("*"):
            with suppress(FileNotFoundError):
                if upload.stat().st_mtime * SECOND < now() - HOUR:
                    shutil.rmtree(upload)
        with self._home.database.reading() as connection:
            erased = latest_stamp(connection, "erased")
        if erased > self._dropped and now() - erased > 5 * SECOND and drop_history(self._home):
            self._dropped = erased
        if now() - self._pruned > HOUR:
            self._pruned = now()
            prune(self._home, now())
        return False

    def train(self) -> bool:
        """In a process of its own, which gives its memory back and yields the cores to serving."""
        if self._training and self._training.poll() is not None:
            failed, said = self._training.returncode, self._training.communicate()[1].strip()
            self._training = None
            problem = (said.rpartition("\n")[2] or "It was killed. Is memory short?") * bool(failed)
            (log.error if failed else log.info)("Training ended. %s", problem)
            with self._home.database.writing() as connection:
                set_fact(connection, TRAINING_FAILED, problem)
        if not self._training and (reason := self._reason_to_train()):
            if is_training(self._home):
                return False
            log.info("Training, because %s.", reason)
            self._tried = now()
            command = [
                sys.executable,
                "-c",
                _TRAIN,
                "train",
                "--again",
                f"--site={self._home.folder}",
            ]
            command += [f"--encoder={self._home.encoder}"] if self._home.encoder else []
            self._training = subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            )
        return False

    def stop(self) -> None:
        if self._training:
            self._training.terminate()

    def _ready_papers_methods(self) -> None:
        """Their table of related terms is slow to build, and no request should wait for that."""
        home = self._home
        with home.database.reading() as connection:
            needed = running_experiment(connection) or stored_password(connection)
        if needed and self._catalog and len(self._catalog.inventory):
            site_engine(home.database, home.cache).method(MatchOptions(method="pca"))

    def _reason_to_train(self) -> str | None:
        home = self._home
        knows, saved = models.trained_at(home.folder) or 0, models.saved_at(home.folder) or 0
        with home.database.reading() as connection:
            if not latest_stamp(connection, "ads"):
                return None
            asked, erased = (
                int(fact(connection, TRAINING_ASKED) or 0),
                latest_stamp(connection, "erased"),
            )
            people = latest_stamp(connection, "members", "clicks", "visits") or connection.scalar(
                sa.select(sa.exists().where(schema.posts.c.author.is_not(None)))
            )
        rested = now() - self._tried > HOUR  # so that a failure isn't repeated without end
        if asked > max(knows, self._tried):
            return "it was asked for"
        if knows and erased > knows and (rested or erased > self._tried):
            return "a member was erased"
        if people and rested and not has_serving_model(models.current_model(home.folder)):
            return "there is no model"
        every = home.settings.train_every_hours * HOUR
        return "it is due" if every and now() - max(saved, self._tried) > every else None


def prune(home: Home, moment: int) -> int:
    settings = home.settings
    with home.database.reading() as connection:
        running = running_experiment(connection)
    kept_from = day_at(moment - settings.retention_days * DAY, settings.time_zone)
    return events.prune(home.ledger, kept_from, running.name if running else "")
