"""Checks an id that a user gave as an argument."""

from wantads.core.errors import InputError


def checked_id(key: object) -> str:
    """Return `key` as text without surrounding space.

    Raises:
        InputError: It is empty, is too long, or has a character that a database can't store.
    """
    text = str(key).strip()
    if not 0 < len(text) <= 500 or "\0" in text or text != text.encode(errors="replace").decode():
        raise InputError(f"{text[:40]!r} is not an id. An id is text of 1 to 500 characters.")
    return text
