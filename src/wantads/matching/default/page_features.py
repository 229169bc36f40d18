"""A page's query as bytes, so that new ads can be weighed against it without reading it again."""

from dataclasses import replace

import numpy as np
from msgspec import msgpack

from wantads.matching.default.page_query import KINDS, PageQuery, QueryPart, build_queries
from wantads.matching.default.relevance_model import VERSION, shipped_relevance_model
from wantads.reading.page_reader import ReadPage
from wantads.reading.sentence_network import READER_VERSION
from wantads.text.encoder import Encoder

FEATURES_VERSION = f"{READER_VERSION} {VERSION} 1"
_STORED = {
    "confidences": "<f4",
    "outlook": "<f4",
    "vectors": "<f2",
    "signals": "<f4",
    "summaries": "<f2",
}
_DECODER = msgpack.Decoder(tuple[list[QueryPart], list[bytes]])


def brief_of(page: ReadPage, encoder: Encoder) -> bytes | None:
    """None for a page that is empty or was not read."""
    if not page.scores:
        return None
    [query] = build_queries([page], encoder)
    # The reader's states are the bulk of a query, and matter only through its two summaries.
    summed = replace(query, summaries=shipped_relevance_model().space.summaries(query))
    arrays = [getattr(summed, name).astype(kind).tobytes() for name, kind in _STORED.items()]
    return msgpack.encode((query.parts, arrays))


def unpack_query(brief: bytes, text: str) -> PageQuery:
    parts, stored = _DECODER.decode(brief)
    confidences, outlook, vectors, signals, summaries = (
        np.frombuffer(each, kind).astype(np.float32)
        for each, kind in zip(stored, _STORED.values(), strict=True)
    )
    return PageQuery(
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
