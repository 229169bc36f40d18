"""Uploading a table: a preview of its rows and errors first, and then the import."""

import re
import secrets
import shutil
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response
from starlette.datastructures import UploadFile

from wantads.foundation.errors import InputError
from wantads.sites.home import UPLOADS
from wantads.sites.importing import Imported
from wantads.tables.options import ReadOptions
from wantads.tables.schemas import SCHEMAS, schema_named
from wantads.web.console.session import SignedIn, Visit
from wantads.web.replies import without_flags

router = APIRouter()
_ROWS_SHOWN = 8
_CHOICES = {"date_order": ("dmy", "mdy"), "decimal": ("point", "comma")}


@router.get("/upload")
def form(visit: SignedIn) -> Response:
    return _page(visit)


@router.post("/upload")
def preview(visit: SignedIn) -> Response:
    from wantads.sites.exporting import exported
    from wantads.tables.grid import LINE
    from wantads.tables.reader import read_table

    file = saved_upload(visit, _folder(visit) / secrets.token_hex(16))
    try:
        options = _options(visit)
        result = _import(visit, file, dry_run=True)
        layout, settings = schema_named(result.table), visit.worker.settings
        reading = ReadOptions(
            time_zone=settings.time_zone, currency=settings.currency or None, **options
        )
        rows = read_table(file, layout, reading).rows.drop(LINE).head(_ROWS_SHOWN)
    except InputError as error:
        shutil.rmtree(file.parent)
        return _page(visit, _plain(str(error), file))
    notes = [_plain(note, file) for note in result.notes]
    return _page(
        visit,
        result=result,
        rows=exported(rows, layout).to_dicts(),
        notes=notes,
        upload=file.parent.name,
    )


@router.post("/import")
def confirm(visit: SignedIn) -> Response:
    name = visit.text("upload")
    file = (
        next((_folder(visit) / name).glob("*"), None)
        if re.fullmatch("[0-9a-f]{32}", name)
        else None
    )
    if file is None:
        return _page(visit, "This upload was imported already, or is over an hour old.")
    try:
        result = _import(visit, file, dry_run=False)
    except InputError as error:
        return _page(visit, _plain(str(error), file))
    finally:
        shutil.rmtree(file.parent, ignore_errors=True)
    return visit.redirect(
        result.table if result.table in ("ads", "campaigns") else "upload", done="imported"
    )


def _page(visit: Visit, error: str | None = None, **preview: Any) -> Response:
    preview.setdefault("result", None)
    chosen = {name: visit.text(name) for name in ("table", "base_url", "campaign", *_CHOICES)}
    return visit.page("upload", error=error, tables=SCHEMAS, chosen=chosen, **preview)


def _options(visit: Visit) -> dict[str, Any]:
    chosen = {
        name: visit.text(name) for name, known in _CHOICES.items() if visit.text(name) in known
    }
    return chosen | {"base_url": visit.text("base_url") or None}


def _folder(visit: Visit) -> Path:
    folder = visit.site.folder / UPLOADS
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def saved_upload(visit: Visit, folder: Path) -> Path:
    """It keeps its name's ending, which tells its format."""
    sent = visit.form.get("file")
    if not isinstance(sent, UploadFile) or not sent.filename:
        raise InputError("Choose a file.")
    folder.mkdir(exist_ok=True)
    file = folder / re.sub(r"[^\w.-]|^\.", "_", sent.filename[-60:])
    with file.open("wb") as copy:
        shutil.copyfileobj(sent.file, copy)
    return file


def _import(visit: Visit, file: Path, dry_run: bool) -> Imported:
    return visit.site.import_(
        visit.text("table"),
        file,
        dry_run=dry_run,
        rejects=file.with_name(f"{file.name}.rejects.csv"),
        campaign=visit.text("campaign") or None,
        read_for=0,
        **_options(visit),
    )


def _plain(message: str, file: Path) -> str:
    return without_flags(message).replace(f"{file.parent}/", "")
