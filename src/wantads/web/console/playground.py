"""The playground: what the reader sees in a post, and the ads that each method would show."""

import json
import re
from functools import lru_cache
from typing import Any

from fastapi import Response

from wantads.core.errors import InputError
from wantads.matching.methods import METHODS
from wantads.reading.page_reader import read_pages
from wantads.serving.decision_messages import DecisionRequest
from wantads.store.console_queries import latest_post_titles, stored_reading
from wantads.text.encoder import Encoder
from wantads.text.page import Page, plain_page
from wantads.web.console.console_request import ConsoleRequest, SignedIn, console_router

router = console_router()
_POSTS_OFFERED = 25


@router.api_route("/playground", methods=["GET", "POST"])
def show_playground(console: SignedIn) -> Response:
    """Show the form and, given a text or a post, its reading and each method's ads."""
    typed = {name: console.text(name) for name in ("text", "post", "viewer", "why_not")}
    with console.database.reading() as connection:
        offered = latest_post_titles(connection, _POSTS_OFFERED)
    results: dict[str, Any] = {"decisions": None}
    try:
        if typed["text"] or typed["post"]:
            results = _try_methods(console, **typed)
    except InputError as error:
        results["error"] = error.message
    return console.page("playground", typed=typed, offered=offered, **results)


def _try_methods(
    console: ConsoleRequest, text: str, post: str, viewer: str, why_not: str
) -> dict[str, Any]:
    page = {"text": text} if text else {"id": post[:500], "url": post}
    asked = DecisionRequest.of(
        page=page, viewer=viewer or None, why_not=why_not or None, count=3, explain=True
    )
    decisions = {
        method.title: console.worker.decide_by(name, asked) for name, method in METHODS.items()
    }
    sentences = (
        _read_sentences(text, console.storage.cache.encoder)
        if text
        else _stored_sentences(console, post)
    )
    return {"decisions": decisions, "sentences": list(map(_split_at_targets, sentences))}


@lru_cache(maxsize=8)
def _read_sentences(text: str, encoder: Encoder) -> Any:
    [page] = read_pages([plain_page(Page(text))], encoder, every_sentence=True)
    return page.reading.to_dict()["sentences"]


def _stored_sentences(console: ConsoleRequest, post: str) -> Any:
    with console.database.reading() as connection:
        reading = stored_reading(connection, post)
    return json.loads(reading)["sentences"] if reading else []


def _split_at_targets(sentence: dict[str, Any]) -> list[tuple[str, str | None]]:
    """Return the sentence in pieces. A piece that is a target comes with its role."""
    roles = {target["text"]: target["role"] for target in sentence["targets"]}
    if not roles:
        return [(sentence["text"], None)]
    longest_first = "|".join(map(re.escape, sorted(roles, key=len, reverse=True)))
    pieces = re.split(rf"(?<!\w)({longest_first})(?!\w)", sentence["text"])
    return [(piece, roles.get(piece)) for piece in pieces]
