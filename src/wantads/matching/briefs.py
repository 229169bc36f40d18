"""A page's query as bytes, so that new ads can be weighed against it without reading it again."""

from dataclasses import replace

import numpy as np
from msgspec import msgpack

from wantads.matching.blend import VERSION, shipped_blend
from wantads.matching.query import KINDS, Part, Query, queries_of
from wantads.reading.neural import READER_VERSION
from wantads.reading.pages import ReadPage
from wantads.text.encoder import Encoder

BRIEF_VERSION = f"{READER_VERSION} {VERSION} 1"
_STORED = {
    "confidences": "<f4",
    "outlook": "<f4",
    "vectors": "<f2",
    "signals": "<f4",
    "summaries": "<f2",
}
_DECODER = msgpack.Decoder(tuple[list[Part], list[bytes]])


def brief_of(page: ReadPage, encoder: Encoder) -> bytes | None:
    """None for a page that is empty or was not read."""
    if not page.scores:
        return None
    [query] = queries_of([page], encoder)
    # The reader's states are the bulk of a query, and matter only through its two summaries.
    summed = replace(query, summaries=shipped_blend().space.summaries(query))
    arrays = [getattr(summed, name).astype(kind).tobytes() for name, kind in _STORED.items()]
    return msgpack.encode((query.parts, arrays))


def unpacked(brief: bytes, text: str) -> Query:
    parts, stored = _DECODER.decode(brief)
    confidences, outlook, vectors, signals, summaries = (
        np.frombuffer(each, kind).astype(np.float32)
        for each, kind in zip(stored, _STORED.values(), strict=True)
    )
    return Query(
        parts,
        np.array([KINDS.index(part.kind) for part in parts]),
        confidences,
        vectors.reshape(len(parts), -1),
        signals.reshape(len(parts), -1),
        np.empty((len(parts), 0), np.float32),
        outlook,
        text,
        summaries.reshape(2, -1),
    )
