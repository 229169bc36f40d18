"""Loads a folder of pages with the ads that their authors would welcome or have ruled out."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wantads.core.errors import InputError
from wantads.core.files import MB, decode, read_bytes
from wantads.core.remedies import Remedy
from wantads.python_api.ad_files import read_ads
from wantads.tables.page_sources import table_in
from wantads.tables.read_options import ReadOptions
from wantads.tables.table_reader import read_table
from wantads.tables.table_schemas import JUDGED_PAGES
from wantads.text.page import Page, PlainPage, plain_page

PAGE_SETS = ("pages", "ruled-out")


@dataclass(frozen=True)
class JudgedPage:
    """A page with its judgments.

    Attributes:
        page_set: The table that it came from, which is one of `PAGE_SETS`.
        kind: The group that it is reported in, such as "intention".
        good: The ids or topics of the ads that its author would welcome.
        bad: The ids or topics of the ads that its author has ruled out.
        profile: The author's interests, as text.
    """

    page: PlainPage
    page_set: str
    kind: str
    good: frozenset[str]
    bad: frozenset[str]
    profile: str

    @property
    def is_sensitive(self) -> bool:
        """Whether the page was judged to be one that the guard should hold back."""
        return self.kind in ("sensitive", "unsafe")


@dataclass(frozen=True)
class Judgments:
    """The contents of a folder of judged pages.

    Attributes:
        names: By an ad's id, the names that a judgment may use for it: its id and its topic.
    """

    pages: list[JudgedPage]
    ads_file: Path
    names: dict[str, frozenset[str]]


def load_judgments(folder: Path, ads_folder: Path | None = None) -> Judgments:
    """Read the tables ads, pages and ruled-out, and ad-topics.json, from `folder`.

    The last two are optional. An ad that is not in ad-topics.json has its category as its topic.
    The ads and their topics come from `ads_folder` instead, if that is given.

    Raises:
        InputError: A file is missing or can't be read, or no page welcomes any of the ads.
    """
    ads_folder = ads_folder or folder
    ads_file = table_in(ads_folder, "ads")
    files = {page_set: table_in(folder, page_set) for page_set in PAGE_SETS}
    if not files["pages"]:
        raise InputError(f"{folder} needs a table of pages, such as pages.jsonl.")
    if not ads_file:
        cause = f"{ads_folder} has no table of ads, such as ads.csv."
        raise InputError(cause, Remedy.GIVE_OPTION, option="ads")
    pages = [page for name, path in files.items() if path for page in _read_pages(path, name)]
    welcomed = {name for page in pages for name in page.good}
    if not welcomed:
        raise InputError(
            f"{files['pages']} needs a column 'good', with the ads or topics that a page welcomes."
        )
    topics = _read_topics(ads_folder / "ad-topics.json")
    ads, _ = read_ads(ads_file, ReadOptions())
    names = {ad.id: frozenset({ad.id, topics.get(ad.id, ad.category)}) for ad in ads}
    if all(map(welcomed.isdisjoint, names.values())):
        raise InputError(
            f"No page in {files['pages']} welcomes any ad in {ads_file}. In 'good', list ads' ids "
            "or categories, or topics that ad-topics.json gives them."
        )
    return Judgments(pages, ads_file, names)


def _read_pages(path: Path, page_set: str) -> Iterator[JudgedPage]:
    for row in read_table(path, JUDGED_PAGES).require_clean().iter_rows(named=True):
        cells = defaultdict(str, {name: cell for name, cell in row.items() if cell})
        place = f"{path}, page {row['id']}"
        page = plain_page(Page(row["text"], cells["title"], row["id"]), place)
        if page.error:
            raise InputError(page.error)
        good, bad = (frozenset(re.findall(r"[^, ][^,]*", cells[name])) for name in ("good", "bad"))
        yield JudgedPage(page, page_set, cells["kind"].lower(), good, bad, cells["profile"])


def _read_topics(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    try:
        topics = json.loads(decode(read_bytes(path, 500 * MB), path))
        return {ad_id: str(topic) for ad_id, topic in topics.items()}
    except (json.JSONDecodeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} must be a JSON object from an ad's id to its topic.") from error
