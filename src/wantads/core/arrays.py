"""Array types, small array functions, and a column of strings that can be memory-mapped."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float32]
Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]
Scalar = TypeVar("Scalar", bound=np.generic)


def read_only(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """Return a read-only view of `array`.

    Numba then compiles one kernel for arrays that were built and for those that are memory-mapped.
    """
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def starts_of(lengths: Iterable[int] | Array) -> Rows:
    """Return where consecutive runs of these `lengths` start, and where the last one ends."""
    counts = lengths if isinstance(lengths, np.ndarray) else np.fromiter(lengths, np.int64)
    starts = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts


def unit_rows(vectors: Array) -> Floats:
    """Return `vectors` with each row scaled to length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


def sigmoid(logits: Array) -> Array:
    """Return the logistic function of `logits`, computed so that it can't overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def softmax(logits: Array) -> Array:
    """Turn `logits` into probabilities that sum to 1 along the last axis."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


@dataclass(frozen=True)
class Strings:
    """A column of strings: their UTF-8 bytes end to end, and where each string starts."""

    utf8: NDArray[np.uint8]
    starts: Rows

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        """Return the column that holds `texts`."""
        encoded = [text.encode() for text in texts]
        return cls(np.frombuffer(b"".join(encoded), np.uint8), starts_of(map(len, encoded)))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> str:
        return self.utf8[self.starts[row] : self.starts[row + 1]].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        utf8 = self.utf8.tobytes()
        return (utf8[start:end].decode() for start, end in pairwise(self.starts.tolist()))
