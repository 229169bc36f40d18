"""Ads as columns that can be memory-mapped, and one ad as a record."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from wantads.core.arrays import Mask, Strings

EMBEDDED_LENGTH = 600  # characters; the rest of a long product page only blurs its vector


class Ad(NamedTuple):
    """One ad, with the fields that matching uses.

    Attributes:
        keywords: Comma-separated phrases that favour the ad on a page which holds one.
        negative_keywords: Comma-separated phrases that keep the ad off a page which holds one.
        sensitive_ok: Whether the ad may be shown on a sensitive page.
        language: The code of its language if the table states one, and otherwise "".
    """

    id: str
    title: str
    description: str = ""
    url: str = ""
    keywords: str = ""
    negative_keywords: str = ""
    category: str = ""
    campaign: str = ""
    sensitive_ok: bool = False
    language: str = ""

    @classmethod
    def of(cls, row: Mapping[Any, Any]) -> Self:
        """Build an ad from a table's `row`. A missing or empty cell gets the field's default."""
        return cls(**{name: row[name] for name in cls._fields if row.get(name)})

    @property
    def text(self) -> str:
        """All the text that the ad is matched on."""
        return ". ".join(filter(None, (self.title, self.keywords, self.category, self.description)))

    @property
    def gist(self) -> str:
        """The start of `text`, which is the part that is embedded."""
        return self.text[:EMBEDDED_LENGTH]


_TEXT_FIELDS = [name for name in Ad._fields if name != "sensitive_ok"]


def split_by_status(rows: Iterable[Mapping[Any, Any]]) -> tuple[list[Ad], list[str]]:
    """Return the active ads among `rows`, and the ids of the others."""
    running = []
    stopped = []
    for row in rows:
        if row.get("status") in (None, "active"):
            running.append(Ad.of(row))
        else:
            stopped.append(row["id"])
    return running, stopped


@dataclass(frozen=True)
class AdColumns:
    """Many ads, with a column for each field of `Ad`. Indexing by row gives an `Ad`."""

    id: Strings
    title: Strings
    description: Strings
    url: Strings
    keywords: Strings
    negative_keywords: Strings
    category: Strings
    campaign: Strings
    sensitive_ok: Mask
    language: Strings

    @classmethod
    def of(cls, ads: Sequence[Ad]) -> Self:
        """Build the columns of `ads`."""
        texts = {name: Strings.of(getattr(ad, name) for ad in ads) for name in _TEXT_FIELDS}
        return cls(**texts, sensitive_ok=np.array([ad.sensitive_ok for ad in ads], bool))

    def __len__(self) -> int:
        return len(self.sensitive_ok)

    def __getitem__(self, row: int) -> Ad:
        texts = {name: getattr(self, name)[row] for name in _TEXT_FIELDS}
        return Ad(**texts, sensitive_ok=bool(self.sensitive_ok[row]))

    def __iter__(self) -> Iterator[Ad]:
        columns = {name: getattr(self, name) for name in _TEXT_FIELDS}
        columns["sensitive_ok"] = self.sensitive_ok.tolist()
        return map(Ad, *(columns[name] for name in Ad._fields))
