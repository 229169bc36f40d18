"""The network for other languages than English. It loads only when such a text is met.

Its layers come with the package. Its word vectors are the published model's, and are too large to.
"""

import os
import threading
from pathlib import Path
from time import monotonic

import numpy as np
from msgspec import json

from wantads.core.arrays import Floats
from wantads.core.errors import ModelError
from wantads.core.remedies import Remedy
from wantads.text.hub_files import HubFiles
from wantads.text.onnx_network import Network

PRETRAINED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
LAYERS_FILE = Path(__file__).with_name("multilingual.onnx")
_FILES = HubFiles(
    PRETRAINED, REVISION, ("model.safetensors", "tokenizer.json"), Remedy.NAME_MULTILINGUAL
)
_WORD_VECTORS = "embeddings.word_embeddings.weight"
_SHAPE = (250_037, 384)
_RETRY_SECONDS = 300  # so that a machine without a connection doesn't try again for every post
_loading = threading.Lock()
_networks: dict[str, Network] = {}
_failures: dict[str, tuple[float, ModelError]] = {}


def multilingual_network() -> Network:
    """Return the network, with the word vectors in WANTADS_MULTILINGUAL or else downloaded ones.

    Raises:
        ModelError: The word vectors can't be found, or are another model's.
    """
    source = os.environ.get("WANTADS_MULTILINGUAL") or PRETRAINED
    with _loading:
        if source in _failures and monotonic() < _failures[source][0]:
            raise _failures[source][1].with_traceback(None)
        if source not in _networks:
            try:
                weights, tokenizer = _FILES.find(source)
                _networks[source] = Network.load(LAYERS_FILE, tokenizer, word_vectors(weights))
            except ModelError as error:
                _failures[source] = monotonic() + _RETRY_SECONDS, error
                raise
        return _networks[source]


def word_vectors(path: Path) -> Floats:
    """Map the word vectors of a safetensors file, so that only the words in use take memory.

    The file begins with the length of a JSON header, which says where each array lies after it.
    """
    try:
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            entry = json.decode(file.read(min(length, 1_000_000)))[_WORD_VECTORS]
        if (entry["dtype"], tuple(entry["shape"])) != ("F32", _SHAPE):
            raise ValueError("another shape")
        return np.asarray(
            np.memmap(path, "<f4", "r", 8 + length + entry["data_offsets"][0], _SHAPE)
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _FILES.unusable(f"{path} is damaged, or is not {PRETRAINED}.") from error
