"""A page as a user gives it, and the same page reduced to its author's own words."""

from dataclasses import dataclass
from typing import NamedTuple

from wantads.core.errors import InputError
from wantads.core.files import MB, too_large
from wantads.text.markup import prose_of

LARGEST_FILE = 10 * MB
LONGEST_TEXT = 200_000  # characters of main text


@dataclass(frozen=True)
class Page:
    """A post to read or match.

    Args:
        text: The post, as plain text or HTML.
        title: Its title, if the text doesn't hold one.
        id: The name under which its result is returned.
        author: The id of the member who wrote it.

    Raises:
        InputError: The text or the title is not a string.

    Example:
        >>> page = wantads.Page("I need a tent for two.", title="Summer plans", id="post-7")
    """

    text: str
    title: str = ""
    id: str = "page"
    author: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not isinstance(self.title, str):
            raise InputError(f"The text and the title of page {self.id!r} must be strings.")


class PlainPage(NamedTuple):
    """A page without its markup, menus and quotations, or the `error` that prevented that."""

    id: str
    title: str = ""
    text: str = ""
    author: str | None = None
    error: str | None = None


def plain_page(page: Page, where: str | None = None) -> PlainPage:
    """Reduce a page to its author's own words. `where` names the page in an error."""
    if len(page.text) > LARGEST_FILE:
        return PlainPage(page.id, error=too_large(where or page.id, LARGEST_FILE).message)
    prose = prose_of(page.text)
    title = prose_of(page.title).text or prose.title
    return within_limit(PlainPage(page.id, title, prose.text, page.author), where or page.id)


def within_limit(page: PlainPage, where: str) -> PlainPage:
    """Return the page, or an error in its place if it is longer than `LONGEST_TEXT`."""
    length = len(page.title) + len(page.text)
    if length <= LONGEST_TEXT:
        return page
    error = f"{where} has {length:,} characters of text; the limit is {LONGEST_TEXT:,}. Split it."
    return PlainPage(page.id, error=error)


def whole_text(page: PlainPage) -> str:
    """Return the title and the text. A text that opens with its title doesn't get it twice."""
    return page.text if page.text.startswith(page.title) else f"{page.title}\n{page.text}"
