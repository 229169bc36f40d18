"""The forms that create and change one campaign or ad. They are checked as an import is."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Response
from starlette.datastructures import UploadFile

from wantads.core.errors import InputError, NotFoundError
from wantads.python_api.operations import checked_id
from wantads.sites.ad_images import LARGEST_IMAGE, name_of
from wantads.tables.table_schemas import TIMES, Column, schema_named
from wantads.web.console.session import ConsoleRequest, SignedIn
from wantads.web.replies import without_flags

router = APIRouter()
Table = Literal["campaigns", "ads"]
_HINTS = {
    "paid_by": "If not the advertiser. Readers see both.",
    "price": "For a click (cpc), a thousand views (cpm), or the whole campaign (flat).",
    "budget": "In all. With an end, it is spent evenly.",
    "share": "Of the slots, such as 25%. Delivered even where the ads aren't relevant.",
    "view_goal": "Views to deliver by the end, even where the ads aren't relevant.",
    "start": "Such as 2026-03-01, or 2026-03-01 09:00.",
    "end": "A day alone runs to its end.",
    "frequency_cap": "Views a day for each signed-in member.",
    "authors": "Run only on these authors' pages, or on posts with the tags below. Use commas.",
    "url": "Where a click leads. An ad without one is not served.",
    "keywords": "Phrases that make the ad a better fit. Use commas.",
    "negative_keywords": "Never on a page that has one of these.",
    "campaign": "A campaign's id. Without one it is a house ad.",
    "sensitive_ok": "Yes lets it run on sensitive pages too, as for a helpline.",
}


class Field(NamedTuple):
    name: str
    value: str
    choices: list[str]
    hint: str
    required: bool


@router.get("/{table}/edit")
def editor(table: Table, console: SignedIn) -> Response:
    return _form(console, table, _shown(console, table) if console.text("key") else {})


@router.post("/{table}/edit")
def save(table: Table, console: SignedIn) -> Response:
    key, site = console.text("key"), console.site
    typed = {column.name: console.text(column.name) for column in _columns(table)}
    sent = console.form.get("image")
    image = (
        sent.file.read(LARGEST_IMAGE + 1)
        if isinstance(sent, UploadFile) and sent.filename
        else None
    )
    try:
        for name in (column.name for column in _columns(table) if column.kind == "money"):
            if re.fullmatch(r"\D*[1-9]\d{0,2},\d{3}\D*", typed[name]):
                raise InputError(f"{name}: write {typed[name]} without a comma, or with a point.")
        if image is not None:
            name_of(image)  # a bad one must stop the save before any of it is written
        if key:
            # Only what was typed over, so that nothing is rounded or undone.
            before = {name: console.text(f"was {name}") for name in typed}
            site.change(
                table, key, {n: v or None for n, v in typed.items() if n != "id" and v != before[n]}
            )
        else:
            with suppress(NotFoundError):
                site.get(table, checked_id(typed["id"]))
                raise InputError(f"The id {typed['id']!r} is taken. Choose another.")
            site.import_(table, [typed])
        key = key or typed["id"]
        if image is not None or console.text("remove_image"):
            site.image(key, image)
    except InputError as error:
        about_a_row = re.findall(r"column (.*)", str(error))
        return _form(
            console, table, typed, key, without_flags("\n".join(about_a_row) or str(error))
        )
    return console.redirect(table, done="saved")


@router.post("/{table}/status")
def set_status(table: Table, console: SignedIn) -> Response:
    console.site.change(table, console.text("key"), {"status": console.text("status")})
    return console.redirect(table, done="saved", q=console.text("q"))


def _columns(table: str) -> list[Column]:
    return [column for column in schema_named(table).columns if column.name != "image"]


def _shown(console: ConsoleRequest, table: str) -> dict[str, str]:
    stored, zone = (
        console.site.get(table, console.text("key")),
        ZoneInfo(console.worker.settings.time_zone),
    )

    def text(column: Column, value: Any) -> str:
        if column.kind in TIMES:
            return datetime.fromisoformat(value).astimezone(zone).strftime("%Y-%m-%d %H:%M")
        if column.kind == "flag":
            return "yes" if value else "no"
        return f"{100 * value:g}%" if column.kind == "share" else str(value)

    return {c.name: text(c, stored[c.name]) for c in _columns(table) if stored[c.name] is not None}


def _form(
    console: ConsoleRequest,
    table: str,
    values: dict[str, str],
    key: str = "",
    error: str | None = None,
) -> Response:
    key = key or console.text("key")
    fields = [
        Field(
            column.name,
            values.get(column.name, ""),
            ["no", "yes"] if column.kind == "flag" else [ours for ours, _ in column.choices],
            _HINTS.get(column.name, ""),
            column.required or column.name == "id",
        )
        for column in _columns(table)
    ]
    before = {
        field.name: console.text(f"was {field.name}") if error else field.value for field in fields
    }
    image = (
        console.worker.ad_server.snapshots.snapshot.tables.images.get(key)
        if table == "ads"
        else None
    )
    return console.page(
        "editor", error=error, table=table, key=key, fields=fields, before=before, image=image
    )
