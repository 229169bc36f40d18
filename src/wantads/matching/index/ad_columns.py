"""Ads as columns that can be memory-mapped, and one ad as a record."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np

from wantads.core.arrays import Mask, Strings

EMBEDDED_LENGTH = 600  # characters; the rest of a long product page only blurs its vector


class Ad(NamedTuple):
    id: str
    title: str
    description: str = ""
    url: str = ""
    keywords: str = ""
    negative_keywords: str = ""
    category: str = ""
    campaign: str = ""
    sensitive_ok: bool = False

    @classmethod
    def of(cls, row: Mapping[Any, Any]) -> "Ad":
        return cls(**{name: row[name] for name in cls._fields if row.get(name)})

    @property
    def text(self) -> str:
        """All that counts for the ad."""
        return ". ".join(filter(None, (self.title, self.keywords, self.category, self.description)))

    @property
    def gist(self) -> str:
        return self.text[:EMBEDDED_LENGTH]


def split_by_status(rows: Iterable[Mapping[Any, Any]]) -> tuple[list[Ad], list[str]]:
    """The active ads, and the ids of the others."""
    running, stopped = [], []
    for row in rows:
        if row.get("status") in (None, "active"):
            running.append(Ad.of(row))
        else:
            stopped.append(row["id"])
    return running, stopped


@dataclass(frozen=True)
class AdColumns:
    id: Strings
    title: Strings
    description: Strings
    url: Strings
    keywords: Strings
    negative_keywords: Strings
    category: Strings
    campaign: Strings
    sensitive_ok: Mask

    @classmethod
    def of(cls, ads: Sequence[Ad]) -> Self:
        texts = {name: Strings.of(getattr(ad, name) for ad in ads) for name in Ad._fields[:-1]}
        return cls(**texts, sensitive_ok=np.array([ad.sensitive_ok for ad in ads], bool))

    def __len__(self) -> int:
        return len(self.sensitive_ok)

    def __getitem__(self, row: int) -> Ad:
        texts: Any = (column[row] for column in self._texts())
        return Ad._make([*texts, bool(self.sensitive_ok[row])])

    def __iter__(self) -> Iterator[Ad]:
        return map(Ad._make, zip(*self._texts(), self.sensitive_ok.tolist(), strict=True))

    def _texts(self) -> Iterable[Strings]:
        return (getattr(self, field.name) for field in fields(self)[:-1])
