"""The language of each ad, which chooses its network and the pages that it runs on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from wantads.core.arrays import Array, Mask, Rows
from wantads.matching.index.ad_columns import Ad
from wantads.text.languages import ENGLISH
from wantads.text.short_texts import Company, guess_languages


@dataclass(frozen=True)
class AdLanguages:
    """The languages of some ads, by row.

    Attributes:
        likeliest: The code of the stated or the likeliest language, which chooses the network.
        is_sure: Whether that is sure enough to keep the ad off pages in other languages.
    """

    likeliest: Array
    is_sure: Mask

    @classmethod
    def of(cls, ads: Sequence[Ad], company: Company | None = None) -> Self:
        """Take the languages that `ads` state, and guess the rest. `company` is the other ads'."""
        guesses = guess_languages([ad.gist for ad in ads], [ad.language for ad in ads], company)
        codes = np.array([guess.language for guess in guesses], str)
        return cls(codes, np.array([guess.is_sure for guess in guesses], bool))

    def followed_by(self, other: Self) -> Self:
        """Return these rows, and then those of `other`."""
        codes = np.concatenate([self.likeliest, other.likeliest])
        return type(self)(codes, np.concatenate([self.is_sure, other.is_sure]))

    def take(self, rows: Rows | Mask) -> Self:
        """Return only these `rows`."""
        return type(self)(self.likeliest[rows], self.is_sure[rows])

    def known(self, row: int) -> str:
        """Return the language of the ad in `row` if that is sure, and otherwise ""."""
        return str(self.likeliest[row]) if self.is_sure[row] else ""

    @property
    def are_foreign(self) -> Mask:
        """The ads that are probably not English."""
        return np.asarray(self.likeliest != ENGLISH)

    @property
    def company(self) -> Counter[str]:
        """How many ads are probably in each language."""
        return Counter(self.likeliest.tolist())
