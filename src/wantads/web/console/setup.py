"""Set-up: the tag to paste, keys, and the model with its training."""

import re
from typing import Any

from fastapi import APIRouter, Response

from wantads.foundation.errors import InputError
from wantads.foundation.saved import plain_fields
from wantads.foundation.settings import change_settings
from wantads.foundation.times import now
from wantads.reading.neural import READER_VERSION
from wantads.serving.keeper import TRAINING_ASKED, TRAINING_FAILED
from wantads.sites.models import is_training
from wantads.sites.status import model_state
from wantads.store import models
from wantads.store.access import Key, set_fact
from wantads.store.posts import count_due
from wantads.web.console.session import SignedIn, Visit

router = APIRouter()
SCHEDULES = {
    0: "Only when asked",
    1: "Every hour",
    6: "Every 6 hours",
    24: "Every day",
    168: "Every week",
}


@router.get("/setup")
def setup(visit: SignedIn) -> Response:
    return _page(visit)


@router.post("/keys")
def create_key(visit: SignedIn) -> Response:
    return _page(visit, visit.site.create_key(visit.text("name")))


@router.post("/keys/revoke")
def revoke_key(visit: SignedIn) -> Response:
    visit.site.revoke_key(visit.text("key"))
    return visit.redirect("setup", done="revoked")


@router.post("/train")
def train(visit: SignedIn) -> Response:
    if not len(visit.worker.desk.watch.snapshot.stock.catalog.inventory):
        raise InputError("There is nothing to train on yet. Add some ads first.")
    with visit.site.home.database.writing() as connection:
        set_fact(connection, TRAINING_ASKED, str(now()))
    return visit.redirect("setup", done="training")


@router.post("/schedule")
def schedule(visit: SignedIn) -> Response:
    typed = visit.text("hours")
    hours = float(typed) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", typed) else typed
    change_settings(visit.site.home.settings_file, train_every_hours=hours)
    return visit.redirect("setup", done="saved")


def _page(visit: Visit, new_key: Key | None = None) -> Response:
    home = visit.site.home
    folder, hours = models.current_model(home.folder), home.settings.train_every_hours
    with home.database.reading() as connection:
        model: dict[str, Any] = {
            "state": model_state(connection, models.trained_at(home.folder)),
            "unread": count_due(connection, READER_VERSION),
            "saved": models.saved_at(home.folder),
            "training": plain_fields(folder)["training"] if folder else None,
            "is_training": is_training(home),
            "failure": visit.facts.get(TRAINING_FAILED),
        }
    return visit.page(
        "setup",
        base_url=visit.worker.base_url(visit.request),
        secret=visit.facts["token secret"],
        keys=visit.site.list_keys(),
        new_key=new_key,
        model=model,
        hours=hours,
        schedules={hours: f"Every {hours:g} hours"} | SCHEDULES,
    )
