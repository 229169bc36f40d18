"""Ads' images, which this server serves itself so that no advertiser's host sees a reader."""

import hashlib
import io
from pathlib import Path

from wantads.core.errors import InputError
from wantads.core.files import MB, PathLike, read_bytes
from wantads.store import row_updates
from wantads.store.database import Database

LARGEST_IMAGE = 1 * MB
_LONGEST_SIDE = 4096
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")  # not SVG, which can hold a script


def set_image(database: Database, ad: str, image: PathLike | bytes | None) -> str | None:
    """Store an `image` for `ad` and return its name, or for None remove the ad's image.

    Raises:
        InputError: The image can't be used, or the site has no such ad.
    """
    if image is not None and not isinstance(image, bytes):
        image = read_bytes(Path(image), LARGEST_IMAGE)
    name = None if image is None else checked_image_name(image)
    with database.writing() as connection:
        row_updates.set_image(connection, ad, name, image)
    return name


def load_image(database: Database, name: str) -> bytes:
    """Return the image that is served under `name`. Raises `NotFoundError` if there is none."""
    with database.reading() as connection:
        return row_updates.image_content(connection, name)


def checked_image_name(content: bytes) -> str:
    """Check an image, and return a file name that changes with its `content`.

    Raises:
        InputError: The image is too large, is damaged, or has a format that isn't allowed.
    """
    from PIL import Image

    if len(content) > LARGEST_IMAGE:
        raise InputError(f"The image is larger than the limit of {LARGEST_IMAGE // MB} MB.")
    try:
        image = Image.open(io.BytesIO(content), formats=_FORMATS)
        if max(image.size) <= _LONGEST_SIDE:  # decoding a huge one could exhaust the memory
            image.load()
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise InputError("The image is damaged, or is not PNG, JPEG, GIF or WebP.") from error
    if max(image.size) > _LONGEST_SIDE:
        raise InputError(f"The image has a side longer than {_LONGEST_SIDE:,} pixels.")
    suffix = "jpeg" if image.format == "MPO" else str(image.format).lower()
    return f"{hashlib.sha256(content).hexdigest()[:32]}.{suffix}"
