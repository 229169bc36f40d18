"""Reads a folder of Markdown or HTML posts, with a row for each file."""

import re
from pathlib import Path
from typing import Any

from wantads.core.errors import InputError
from wantads.core.parallel import progress
from wantads.tables.formats.documents import documents_in, read_document
from wantads.tables.grid import FEED_ITEM, Grid, cell_text, grid_of_records

_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\d(?=-)")  # as Jekyll names its posts
_YES = ("true", "yes", "on")
_NO = ("false", "no", "off")


def read_folder(path: Path) -> Grid:
    """Return the grid of the posts at `path`, which is a folder or one file.

    A file that can't be read becomes a bad row. A folder without posts raises `InputError`.
    """
    folder = path if path.is_dir() else path.parent
    files = documents_in(path) if path.is_dir() else [path]
    records: list[tuple[int, Any]] = []
    with progress(f"Reading {path}", len(files)) as advance:
        for number, file in enumerate(files, 1):
            try:
                records.append((number, _record(file, file.relative_to(folder))))
            except InputError as error:
                records.append((number, error))
            advance(1)
    places = tuple(str(file.relative_to(folder)) for file in files)
    return Grid(str(path), grid_of_records(str(path), records).cells, "file", places=places)


def _record(file: Path, relative: Path) -> dict[str, Any]:
    document = read_document(file)
    fields = document.front_matter

    def field_text(name: str) -> str:
        return (cell_text(fields.get(name)) or "").lower()

    hidden = (
        "_drafts" in relative.parts
        or field_text("draft") in _YES
        or field_text("private") in _YES
        or field_text("published") in _NO
        or field_text("password")
    )
    dated = _DATED_NAME.match(file.name)
    return {
        "id": fields.get("id") or re.sub(r"\.\w+(\.gz)?$", "", relative.as_posix(), flags=re.I),
        "title": document.title,
        "content": document.text,
        "author": document.author,
        "link": fields.get("url") or fields.get("permalink") or fields.get("canonical_url"),
        "date": fields.get("date") or fields.get("pubdate") or (dated[0] if dated else None),
        "tags": [fields.get(name) for name in ("tags", "categories", "category")],
        "status": "draft" if hidden else field_text("status"),
        FEED_ITEM: "yes",
    }
