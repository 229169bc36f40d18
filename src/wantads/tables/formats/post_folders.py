"""A folder of Markdown or HTML posts as a grid, a row a file."""

import re
from pathlib import Path
from typing import Any

from wantads.core.errors import InputError
from wantads.core.parallel import progress
from wantads.tables.formats.documents import documents_in, read_document
from wantads.tables.grid import FEED_ITEM, Grid, cell_text, grid_of_records

_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\d(?=-)")  # as Jekyll names its posts
_YES, _NO = ("true", "yes", "on"), ("false", "no", "off")


def read_folder(path: Path) -> Grid:
    """`path` may also be one file."""
    folder, files = (path, documents_in(path)) if path.is_dir() else (path.parent, [path])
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

    def said(name: str) -> str:
        return (cell_text(fields.get(name)) or "").lower()

    hidden = (
        "_drafts" in relative.parts
        or said("draft") in _YES
        or said("private") in _YES
        or said("published") in _NO
        or said("password")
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
        "status": "draft" if hidden else said("status"),
        FEED_ITEM: "yes",
    }
