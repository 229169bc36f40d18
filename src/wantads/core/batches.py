"""Cuts a long run of items into batches."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
IDS_A_QUERY = 900  # older versions of SQLite allow 999 parameters in a statement


def in_batches(items: Iterable[Item], size: int = IDS_A_QUERY) -> Iterator[list[Item]]:
    """Yield `items` in lists of at most `size`, by default as many as one query can name."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
