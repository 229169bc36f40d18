"""Decides when a server should train, and runs the training in a process of its own."""

import logging
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from wantads.core.times import HOUR, now
from wantads.sites.site_storage import SiteStorage
from wantads.sites.site_training import is_training, model_damage
from wantads.store import model_folders
from wantads.store.change_stamps import latest_stamp
from wantads.store.serving_queries import has_authors
from wantads.store.site_values import set_site_value, site_value

TRAINING_ASKED = "training asked"  # the names of two site values
TRAINING_FAILED = "training failed"
_NICENESS = 10
log = logging.getLogger("wantads")


class BackgroundTraining:
    """A separate process gives its memory back afterwards, and can yield the cores to serving."""

    def __init__(self, storage: SiteStorage) -> None:
        self._storage = storage
        self._last_try = 0
        self._checked_files: object = None
        self._damage_found = 0  # when the current model was found damaged, or 0 if it is whole
        self._process: subprocess.Popen[str] | None = None

    def train_if_due(self) -> None:
        """Record the end of a finished training, and start one if there is a reason to."""
        if self._process and self._process.poll() is not None:
            process, self._process = self._process, None
            self._record_end(process)
        reason = None if self._process else self._reason_to_train()
        if reason and not is_training(self._storage):
            log.info("Training, because %s.", reason)
            self._start()

    def stop(self) -> None:
        """End the training, if one is running."""
        if self._process:
            self._process.terminate()

    def _start(self) -> None:
        self._last_try = now()
        command = [sys.executable, "-m", "wantads", "train", "--again"]
        command.append(f"--site={self._storage.folder}")
        if self._storage.encoder:
            command.append(f"--encoder={self._storage.encoder}")
        self._process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        with suppress(OSError):  # it may have ended already, or be at a lower priority than this
            os.setpriority(os.PRIO_PROCESS, self._process.pid, _NICENESS)

    def _record_end(self, process: subprocess.Popen[str]) -> None:
        _, errors = process.communicate()
        problem = ""
        if process.returncode:
            problem = errors.strip().rpartition("\n")[2] or "It was killed. Is memory short?"
        log.log(logging.ERROR if problem else logging.INFO, "Training ended. %s", problem)
        with self._storage.database.writing() as connection:
            set_site_value(connection, TRAINING_FAILED, problem)

    def _check_model(self, model: Path | None) -> None:
        """Checking reads the whole model, so it is done only when one of its files has changed."""
        files = model and (model, model_folders.file_states(model))
        if files != self._checked_files:
            self._checked_files = files
            damage = model_damage(model)
            self._damage_found = now() if damage else 0
            if damage:
                log.error("%s", damage)

    def _reason_to_train(self) -> str | None:
        folder = self._storage.folder
        model = model_folders.current_model(folder)
        self._check_model(model)
        trained_up_to = model_folders.trained_at(folder) or 0
        with self._storage.database.reading() as connection:
            if not latest_stamp(connection, "ads"):
                return None
            asked = int(site_value(connection, TRAINING_ASKED) or 0)
            erased = latest_stamp(connection, "erased")
            imported = latest_stamp(connection, "members", "clicks", "visits")
            has_members = imported or has_authors(connection)
        may_retry = now() - self._last_try > HOUR  # so that a failure isn't repeated without end
        if asked > max(trained_up_to, self._last_try):
            return "it was asked for"
        if self._damage_found and (may_retry or self._damage_found > self._last_try):
            return "the model is damaged"
        if 0 < trained_up_to < erased and (may_retry or erased > self._last_try):
            return "a member was erased"
        if has_members and may_retry and not model_folders.has_serving_part(model):
            return "there is no model"
        interval = self._storage.settings.train_every_hours * HOUR
        last = max(model_folders.saved_at(folder) or 0, self._last_try)
        return "it is due" if interval and now() - last > interval else None
