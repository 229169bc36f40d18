"""Pages with the ads that their authors would welcome or have ruled out, from a folder."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from wantads.core.errors import InputError
from wantads.core.files import MB, decode, read_bytes
from wantads.python_api.ad_files import read_ads
from wantads.tables.page_sources import table_in
from wantads.tables.read_options import ReadOptions
from wantads.tables.table_reader import read_table
from wantads.tables.table_schemas import JUDGED_PAGES
from wantads.text.page import Page, PlainPage, plain_page

PAGE_SETS = ("pages", "ruled-out")


@dataclass(frozen=True)
class Judged:
    page: PlainPage
    page_set: str
    kind: str
    good: frozenset[str]  # ads' ids or topics
    bad: frozenset[str]
    profile: str


@dataclass(frozen=True)
class Judgments:
    pages: list[Judged]
    ads_file: Path
    names: dict[str, frozenset[str]]  # by an ad's id, what a judgment may call it


def load_judgments(folder: Path) -> Judgments:
    files = {stem: table_in(folder, stem) for stem in ("ads", *PAGE_SETS)}
    if not (ads_file := files.pop("ads")) or not files["pages"]:
        raise InputError(
            f"{folder} needs a table of ads and one of pages, such as ads.csv and pages.jsonl."
        )
    pages = [page for name, path in files.items() if path for page in _judged(path, name)]
    if not any(page.good for page in pages):
        raise InputError(
            f"{files['pages']} needs a column 'good', with the ads or topics that a page welcomes."
        )
    topics, (ads, _) = _topics(folder / "ad-topics.json"), read_ads(ads_file, ReadOptions())
    names = {ad.id: frozenset({ad.id, topics.get(ad.id, ad.category)}) for ad in ads}
    if frozenset().union(*names.values()).isdisjoint(name for page in pages for name in page.good):
        raise InputError(
            f"No page in {files['pages']} welcomes any ad in {ads_file}. In 'good', list ads' ids "
            "or categories, or topics that ad-topics.json gives them."
        )
    return Judgments(pages, ads_file, names)


def _judged(path: Path, page_set: str) -> list[Judged]:
    found = []
    for row in read_table(path, JUDGED_PAGES).require_clean().iter_rows(named=True):
        page = plain_page(
            Page(row["text"], row.get("title") or "", row["id"]), f"{path}, page {row['id']}"
        )
        if page.error:
            raise InputError(page.error)
        good, bad = (
            frozenset(re.findall(r"[^, ][^,]*", row.get(key) or "")) for key in ("good", "bad")
        )
        kind = (row.get("kind") or "").lower()
        found.append(Judged(page, page_set, kind, good, bad, row.get("profile") or ""))
    return found


def _topics(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    try:
        return {
            str(k): str(v) for k, v in json.loads(decode(read_bytes(path, 500 * MB), path)).items()
        }
    except (json.JSONDecodeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} must be a JSON object from an ad's id to its topic.") from error
