"""The pretrained sentence encoder, which puts posts and ads into one space."""

import os
import threading
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wantads.core.arrays import Floats, unit_rows
from wantads.core.parallel import map_blocks
from wantads.core.remedies import Remedy
from wantads.core.saved_arrays import map_array_file
from wantads.text.hub_files import HubFiles
from wantads.text.multilingual import multilingual_network
from wantads.text.onnx_network import Network

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the commit that matching is fitted to
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_HUB_FILES = HubFiles(DEFAULT_ENCODER, REVISION, FILES, Remedy.NAME_ENCODER)
DIMENSIONS = 384
WINDOW = 254  # tokens; the encoder was not trained on longer texts
# The relevance model is fitted to this encoder's space, so another would rank ads at random.
_PROBE = "a tent for two"
_PROBE_FILE = Path(__file__).with_name("encoder-probe.npy")


class Encoder:
    """The sentence encoder in `source`, which is a folder or `DEFAULT_ENCODER`.

    It loads its network on first use, so work that is served from a cache never needs it.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self._loading = threading.Lock()

    def embed(
        self, texts: Sequence[str], label: str | None = None, multilingual: bool = False
    ) -> Floats:
        """Return a unit vector for each of `texts`. A long text gets the mean over its windows.

        `label` names the progress bar, if there is to be one. Texts that may be in another language
        than English need the `multilingual` network, whose vectors lie in the same space.

        Raises:
            ModelError: The encoder can't be found or loaded, or is another network.
        """

        def embed_block(part: slice) -> Floats:
            with self._loading:
                network = multilingual_network() if multilingual else self._network
            return np.array([_embed_text(network, text) for text in texts[part]])

        blocks = map_blocks(embed_block, len(texts), 64, label, remote=True)
        return np.concatenate([np.empty((0, DIMENSIONS), np.float32), *blocks])

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the source, so that another process loads its own network."""
        return shared_encoder, (self.source,)

    @cached_property
    def _network(self) -> Network:
        model, tokenizer = _HUB_FILES.find(self.source)
        network = Network.load(model, tokenizer)
        vector = _embed_text(network, _PROBE)
        expected = map_array_file(_PROBE_FILE)
        if vector.shape != expected.shape or vector @ expected < 0.95:
            cause = f"{self.source} is not all-MiniLM-L6-v2, which matching is fitted to."
            raise _HUB_FILES.unusable(cause)
        return network


def shared_encoder(source: str | os.PathLike[str] | None = None) -> Encoder:
    """Return this process's one encoder for `source`, WANTADS_ENCODER or the default."""
    return _shared(os.fspath(source or os.environ.get("WANTADS_ENCODER") or DEFAULT_ENCODER))


_shared = cache(Encoder)


def _embed_text(network: Network, text: str) -> Floats:
    opening, *ids, closing = network.tokenizer.encode(text).ids
    sums = []
    for start in range(0, max(len(ids), 1), WINDOW):
        window = [opening, *ids[start : start + WINDOW], closing]
        # The English network gives a vector for each token, and the multilingual one their mean.
        vectors = np.atleast_2d(network.run(window)[-1])
        sums.append(len(window) * vectors.mean(axis=0))
    return unit_rows(np.sum(sums, axis=0))
