"""Packs a page's query into bytes, so that new ads can be scored without reading the page again."""

import numpy as np
from msgspec import msgpack

from wantads.matching.default.page_query import KINDS, PageQuery, QueryPart
from wantads.matching.default.relevance_model import VERSION, shipped_relevance_model
from wantads.reading.sentence_network import READER_VERSION

# A stored post is read again when this changes. The last number is the version of the packing.
FEATURES_VERSION = f"{READER_VERSION} {VERSION} 2"
_ARRAY_TYPES = ("<f4", "<f4", "<f2", "<f4", "<f2")
_DECODER = msgpack.Decoder(tuple[list[QueryPart], list[bytes], str, int, str])


def pack_query(query: PageQuery) -> bytes:
    """Return the query as bytes, with its vectors in half precision."""
    # The reader's states are the bulk of a query, and matter only through its two summaries.
    summaries = shipped_relevance_model(query.model).space.summaries(query)
    arrays = query.confidences, query.outlook, query.vectors, query.signals, summaries
    packed = [
        array.astype(kind).tobytes() for array, kind in zip(arrays, _ARRAY_TYPES, strict=True)
    ]
    return msgpack.encode((query.parts, packed, query.language, query.length, query.model))


def unpack_query(packed: bytes, text: str) -> PageQuery:
    """Return the query that `pack_query` packed, for the page with this `text`."""
    parts, arrays, language, length, model = _DECODER.decode(packed)
    confidences, outlook, vectors, signals, summaries = (
        np.frombuffer(array, kind).astype(np.float32)
        for array, kind in zip(arrays, _ARRAY_TYPES, strict=True)
    )
    return PageQuery(
        parts=parts,
        kinds=np.array([KINDS.index(part.kind) for part in parts]),
        confidences=confidences,
        vectors=vectors.reshape(len(parts), -1),
        signals=signals.reshape(len(parts), -1),
        states=np.empty((len(parts), 0), np.float32),
        outlook=outlook,
        text=text,
        language=language,
        length=length,
        model=model,
        summaries=summaries.reshape(2, -1),
    )
