"""`read`, which needs no ads."""

from collections.abc import Iterable

from wantads.core.files import PathLike
from wantads.reading.readers import DEFAULT_READER, stream_readings
from wantads.reading.readings import Reading
from wantads.tables.page_sources import Pages, checked_pages
from wantads.text.encoder import shared_encoder


def read(
    pages: Pages,
    *,
    allow_languages: Iterable[str] = (),
    method: str = DEFAULT_READER,
    classifiers: PathLike | None = None,
    encoder: PathLike | None = None,
) -> list[Reading]:
    """Return what each page's author wants, likes and has ruled out.

    Args:
        pages: A `Page`, the path of a file, a folder or a posts table, a dict, a frame, or a list
            of these.
        allow_languages: Codes of languages whose pages are not held back, though not read.
        method: "best", or "bcca" for the blogger paper's SVMs.
        classifiers: For "bcca", a folder that `fit_classifiers` wrote.
        encoder: A folder with the sentence encoder, in place of the downloaded one.

    Raises:
        InputError: An option is wrong, or the only page can't be read. Among several pages, a bad
            one just has its `error` set.
        ModelError: The encoder can't be downloaded or loaded.

    Example:
        >>> [reading] = wantads.read(wantads.Page("I need a tent. I hate hotels."))
        >>> print([(target.text, target.role) for target in reading.targets])
    """
    checked = checked_pages(pages)
    return list(
        stream_readings(checked, shared_encoder(encoder), allow_languages, method, classifiers)
    )
