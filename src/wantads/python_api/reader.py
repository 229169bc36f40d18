"""`read`, which needs no ads and no download."""

from collections.abc import Iterable

from wantads.core.files import PathLike
from wantads.reading.readers import DEFAULT_READER, stream_readings
from wantads.reading.readings import Reading
from wantads.tables.page_sources import Pages, checked_pages


def read(
    pages: Pages,
    *,
    allow_languages: Iterable[str] = (),
    method: str = DEFAULT_READER,
    classifiers: PathLike | None = None,
) -> list[Reading]:
    """Return what each page's author wants, likes and has ruled out.

    Args:
        pages: A `Page`, the path of a file, a folder or a posts table, a dict, a frame, or a list
            of these.
        allow_languages: Codes of other languages than English whose pages are not held back.
        method: "best", or "bcca" for the blogger paper's SVMs.
        classifiers: For "bcca", a folder that `fit_classifiers` wrote.

    Raises:
        InputError: An option is wrong, or the only page can't be read. Among several pages, a bad
            one just has its `error` set.

    Example:
        >>> [reading] = wantads.read(wantads.Page("I need a tent. I hate hotels."))
        >>> print([(target.text, target.role) for target in reading.targets])
    """
    return list(stream_readings(checked_pages(pages), allow_languages, method, classifiers))
