"""Set-up: the tag to paste, keys, and the model with its training."""

import re
from typing import Any

from fastapi import APIRouter, Response

from wantads.core.errors import InputError
from wantads.core.saved_arrays import plain_fields
from wantads.core.settings import change_settings
from wantads.core.times import now
from wantads.reading.sentence_network import READER_VERSION
from wantads.serving.background_jobs import TRAINING_ASKED, TRAINING_FAILED
from wantads.sites.site_status import model_state
from wantads.sites.site_training import is_training
from wantads.store import model_folders
from wantads.store.api_keys import Key, set_site_value
from wantads.store.post_readings import count_due
from wantads.web.console.session import ConsoleRequest, SignedIn

router = APIRouter()
SCHEDULES = {
    0: "Only when asked",
    1: "Every hour",
    6: "Every 6 hours",
    24: "Every day",
    168: "Every week",
}


@router.get("/setup")
def setup(console: SignedIn) -> Response:
    return _page(console)


@router.post("/keys")
def create_key(console: SignedIn) -> Response:
    return _page(console, console.site.create_key(console.text("name")))


@router.post("/keys/revoke")
def revoke_key(console: SignedIn) -> Response:
    console.site.revoke_key(console.text("key"))
    return console.redirect("setup", done="revoked")


@router.post("/train")
def train(console: SignedIn) -> Response:
    if not len(console.worker.ad_server.snapshots.snapshot.stock.catalog.inventory):
        raise InputError("There is nothing to train on yet. Add some ads first.")
    with console.site.storage.database.writing() as connection:
        set_site_value(connection, TRAINING_ASKED, str(now()))
    return console.redirect("setup", done="training")


@router.post("/schedule")
def schedule(console: SignedIn) -> Response:
    typed = console.text("hours")
    hours = float(typed) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", typed) else typed
    change_settings(console.site.storage.settings_file, train_every_hours=hours)
    return console.redirect("setup", done="saved")


def _page(console: ConsoleRequest, new_key: Key | None = None) -> Response:
    storage = console.site.storage
    folder, hours = model_folders.current_model(storage.folder), storage.settings.train_every_hours
    with storage.database.reading() as connection:
        model: dict[str, Any] = {
            "state": model_state(connection, model_folders.trained_at(storage.folder)),
            "unread": count_due(connection, READER_VERSION),
            "saved": model_folders.saved_at(storage.folder),
            "training": plain_fields(folder)["training"] if folder else None,
            "is_training": is_training(storage),
            "failure": console.facts.get(TRAINING_FAILED),
        }
    return console.page(
        "setup",
        base_url=console.worker.base_url(console.request),
        secret=console.facts["token secret"],
        keys=console.site.list_keys(),
        new_key=new_key,
        model=model,
        hours=hours,
        schedules={hours: f"Every {hours:g} hours"} | SCHEDULES,
    )
