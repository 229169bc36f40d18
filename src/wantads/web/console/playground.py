"""The playground: what the reader sees in a post, and the ads that each method would show."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter, Response

from wantads.core.errors import InputError
from wantads.reading.page_reader import read_pages
from wantads.serving.decision_messages import DecisionRequest
from wantads.store import page_records
from wantads.store.post_readings import ACTIVE, OF_THIS_TEXT
from wantads.store.site_schema import posts, readings
from wantads.text.page import Page, plain_page
from wantads.text.urls import canonical_url
from wantads.web.console.session import ConsoleRequest, SignedIn

router = APIRouter()
METHODS = {"best": "Default", "bcca": "BCCA", "pca": "PCA"}
_FIELDS = ("text", "post", "viewer", "why_not")
_OFFERED = 25


@router.api_route("/playground", methods=["GET", "POST"])
def playground(console: SignedIn) -> Response:
    typed = {name: console.text(name) for name in _FIELDS}
    newest = sa.select(posts.c.id, posts.c.title).where(ACTIVE).order_by(posts.c.changed.desc())
    with console.site.storage.database.reading() as connection:
        offered = connection.execute(newest.limit(_OFFERED)).all()
    shown: dict[str, Any] = {"typed": typed, "offered": offered, "decisions": None, "sentences": []}
    try:
        if typed["text"] or typed["post"]:
            shown |= _results(console, typed)
    except InputError as error:
        return console.page("playground", error=str(error), **shown)
    return console.page("playground", **shown)


def _results(console: ConsoleRequest, typed: dict[str, str]) -> dict[str, Any]:
    page = (
        {"text": typed["text"]}
        if typed["text"]
        else {"id": typed["post"][:500], "url": typed["post"]}
    )
    asked = DecisionRequest.of(
        page=page,
        viewer=typed["viewer"] or None,
        why_not=typed["why_not"] or None,
        count=3,
        explain=True,
    )
    decisions = {
        label: console.worker.ad_server.decide(asked, "", method=name)
        for name, label in METHODS.items()
    }
    sentences = (
        _sentences_of(typed["text"]) if typed["text"] else _stored_sentences(console, typed["post"])
    )
    return {"decisions": decisions, "sentences": [list(_marked(each)) for each in sentences]}


@lru_cache(maxsize=8)
def _sentences_of(text: str) -> Any:
    return read_pages([plain_page(Page(text))])[0].reading.to_dict()["sentences"]


def _stored_sentences(console: ConsoleRequest, name: str) -> Any:
    query = sa.select(readings.c.reading).where(OF_THIS_TEXT, ACTIVE)
    with console.site.storage.database.reading() as connection:
        found = connection.scalar(query.where(posts.c.id == name)) or connection.scalar(
            query.where(posts.c.id == page_records.post_at(connection, canonical_url(name)))
        )
    return json.loads(found)["sentences"] if found else []


def _marked(sentence: dict[str, Any]) -> Iterator[tuple[str, str | None]]:
    """The sentence in pieces, each with its role if it is a target."""
    roles = {target["text"]: target["role"] for target in sentence["targets"]}
    longest_first = "|".join(map(re.escape, sorted(roles, key=len, reverse=True)))
    pieces = (
        re.split(rf"(?<!\w)({longest_first})(?!\w)", sentence["text"])
        if roles
        else [sentence["text"]]
    )
    return ((piece, roles[piece] if place % 2 else None) for place, piece in enumerate(pieces))
