"""The playground: what the reader sees in a post, and the ads that each method would show."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter, Response

from wantads.foundation.errors import InputError
from wantads.reading.pages import read_pages
from wantads.serving.messages import DecisionRequest
from wantads.store import briefs
from wantads.store.posts import ACTIVE, OF_THIS_TEXT
from wantads.store.schema import posts, readings
from wantads.tables.pages import Page, prepare
from wantads.text.addresses import address_of
from wantads.web.console.session import SignedIn, Visit

router = APIRouter()
METHODS = {"best": "Default", "bcca": "BCCA", "pca": "PCA"}
_FIELDS = ("text", "post", "viewer", "why_not")
_OFFERED = 25


@router.api_route("/playground", methods=["GET", "POST"])
def playground(visit: SignedIn) -> Response:
    typed = {name: visit.text(name) for name in _FIELDS}
    newest = sa.select(posts.c.id, posts.c.title).where(ACTIVE).order_by(posts.c.changed.desc())
    with visit.site.home.database.reading() as connection:
        offered = connection.execute(newest.limit(_OFFERED)).all()
    shown: dict[str, Any] = {"typed": typed, "offered": offered, "decisions": None, "sentences": []}
    try:
        if typed["text"] or typed["post"]:
            shown |= _results(visit, typed)
    except InputError as error:
        return visit.page("playground", error=str(error), **shown)
    return visit.page("playground", **shown)


def _results(visit: Visit, typed: dict[str, str]) -> dict[str, Any]:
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
        label: visit.worker.desk.decide(asked, "", method=name) for name, label in METHODS.items()
    }
    sentences = (
        _sentences_of(typed["text"]) if typed["text"] else _stored_sentences(visit, typed["post"])
    )
    return {"decisions": decisions, "sentences": [list(_marked(each)) for each in sentences]}


@lru_cache(maxsize=8)
def _sentences_of(text: str) -> Any:
    return read_pages([prepare(Page(text))])[0].reading.to_dict()["sentences"]


def _stored_sentences(visit: Visit, name: str) -> Any:
    query = sa.select(readings.c.reading).where(OF_THIS_TEXT, ACTIVE)
    with visit.site.home.database.reading() as connection:
        found = connection.scalar(query.where(posts.c.id == name)) or connection.scalar(
            query.where(posts.c.id == briefs.post_at(connection, address_of(name)))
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
