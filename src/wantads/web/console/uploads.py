"""Uploading a table: a preview of its rows and errors first, and then the import."""

import re
import secrets
import shutil
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response
from starlette.datastructures import UploadFile

from wantads.core.errors import InputError
from wantads.sites.imports import Imported
from wantads.sites.site_storage import UPLOADS
from wantads.tables.read_options import ReadOptions
from wantads.tables.table_schemas import SCHEMAS, schema_named
from wantads.web.console.session import ConsoleRequest, SignedIn
from wantads.web.replies import without_flags

router = APIRouter()
_ROWS_SHOWN = 8
_CHOICES = {"date_order": ("dmy", "mdy"), "decimal": ("point", "comma")}


@router.get("/upload")
def form(console: SignedIn) -> Response:
    return _page(console)


@router.post("/upload")
def preview(console: SignedIn) -> Response:
    from wantads.sites.exports import exported
    from wantads.tables.grid import LINE
    from wantads.tables.table_reader import read_table

    file = saved_upload(console, _folder(console) / secrets.token_hex(16))
    try:
        options = _options(console)
        result = _import(console, file, dry_run=True)
        layout, settings = schema_named(result.table), console.worker.settings
        reading = ReadOptions(
            time_zone=settings.time_zone, currency=settings.currency or None, **options
        )
        rows = read_table(file, layout, reading).rows.drop(LINE).head(_ROWS_SHOWN)
    except InputError as error:
        shutil.rmtree(file.parent)
        return _page(console, _plain(str(error), file))
    notes = [_plain(note, file) for note in result.notes]
    return _page(
        console,
        result=result,
        rows=exported(rows, layout).to_dicts(),
        notes=notes,
        upload=file.parent.name,
    )


@router.post("/import")
def confirm(console: SignedIn) -> Response:
    name = console.text("upload")
    file = (
        next((_folder(console) / name).glob("*"), None)
        if re.fullmatch("[0-9a-f]{32}", name)
        else None
    )
    if file is None:
        return _page(console, "This upload was imported already, or is over an hour old.")
    try:
        result = _import(console, file, dry_run=False)
    except InputError as error:
        return _page(console, _plain(str(error), file))
    finally:
        shutil.rmtree(file.parent, ignore_errors=True)
    return console.redirect(
        result.table if result.table in ("ads", "campaigns") else "upload", done="imported"
    )


def _page(console: ConsoleRequest, error: str | None = None, **preview: Any) -> Response:
    preview.setdefault("result", None)
    chosen = {name: console.text(name) for name in ("table", "base_url", "campaign", *_CHOICES)}
    return console.page("upload", error=error, tables=SCHEMAS, chosen=chosen, **preview)


def _options(console: ConsoleRequest) -> dict[str, Any]:
    chosen = {
        name: console.text(name) for name, known in _CHOICES.items() if console.text(name) in known
    }
    return chosen | {"base_url": console.text("base_url") or None}


def _folder(console: ConsoleRequest) -> Path:
    folder = console.site.folder / UPLOADS
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def saved_upload(console: ConsoleRequest, folder: Path) -> Path:
    """It keeps its name's ending, which tells its format."""
    sent = console.form.get("file")
    if not isinstance(sent, UploadFile) or not sent.filename:
        raise InputError("Choose a file.")
    folder.mkdir(exist_ok=True)
    file = folder / re.sub(r"[^\w.-]|^\.", "_", sent.filename[-60:])
    with file.open("wb") as copy:
        shutil.copyfileobj(sent.file, copy)
    return file


def _import(console: ConsoleRequest, file: Path, dry_run: bool) -> Imported:
    return console.site.import_(
        console.text("table"),
        file,
        dry_run=dry_run,
        rejects=file.with_name(f"{file.name}.rejects.csv"),
        campaign=console.text("campaign") or None,
        read_for=0,
        **_options(console),
    )


def _plain(message: str, file: Path) -> str:
    return without_flags(message).replace(f"{file.parent}/", "")
