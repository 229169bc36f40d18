"""Ads' images, which this server serves itself so that no advertiser's host sees a reader."""

import hashlib
import io

import sqlalchemy as sa

from wantads.core.errors import InputError, NotFoundError
from wantads.core.files import MB
from wantads.store.bulk_statements import insert_rows
from wantads.store.database import Database, record_change
from wantads.store.site_schema import ads, images

LARGEST_IMAGE = 1 * MB
_LONGEST_SIDE = 4096
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")  # SVG can hold script


def set_image(database: Database, ad: str, content: bytes | None) -> str | None:
    """Returns the image's name, which changes with its content."""
    row = None if content is None else (ad, name_of(content), content)
    with database.writing() as connection:
        if not connection.scalar(sa.select(ads.c.id).where(ads.c.id == ad)):
            raise NotFoundError(f"The site has no ad {ad!r}.")
        connection.execute(images.delete().where(images.c.ad == ad))
        insert_rows(connection, images, [row] if row else [])
        record_change(connection, "images")
    return row[1] if row else None


def image_named(database: Database, name: str) -> bytes:
    with database.reading() as connection:
        found = connection.scalar(sa.select(images.c.content).where(images.c.name == name).limit(1))
    if found is None:
        raise NotFoundError("There is no such image.")
    return bytes(found)


def name_of(content: bytes) -> str:
    from PIL import Image

    if len(content) > LARGEST_IMAGE:
        raise InputError(f"The image is larger than the limit of {LARGEST_IMAGE // MB} MB.")
    try:
        image = Image.open(io.BytesIO(content), formats=_FORMATS)
        if fits := max(image.size) <= _LONGEST_SIDE:
            image.load()
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise InputError("The image is damaged, or is not PNG, JPEG, GIF or WebP.") from error
    if not fits:
        raise InputError(f"The image has a side longer than {_LONGEST_SIDE:,} pixels.")
    kind = "jpeg" if image.format == "MPO" else str(image.format).lower()
    return f"{hashlib.sha256(content).hexdigest()[:32]}.{kind}"
