"""The pretrained sentence encoder, which puts posts and ads into one space."""

import os
import threading
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wantads.core.arrays import Floats, unit_rows
from wantads.core.errors import ModelError
from wantads.core.parallel import map_blocks
from wantads.core.remedies import Remedy
from wantads.text.onnx_network import Network

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the commit that matching is fitted to
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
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

    def embed(self, texts: Sequence[str], label: str | None = None) -> Floats:
        """Return a unit vector for each of `texts`. A long text gets the mean over its windows.

        `label` names the progress bar, if there is to be one.

        Raises:
            ModelError: The encoder can't be found or loaded, or is another network.
        """

        def embed_block(part: slice) -> Floats:
            with self._loading:
                network = self._network
            return np.array([_embed_text(network, text) for text in texts[part]])

        blocks = map_blocks(embed_block, len(texts), 64, label, remote=True)
        return np.concatenate([np.empty((0, DIMENSIONS), np.float32), *blocks])

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the source, so that another process loads its own network."""
        return shared_encoder, (self.source,)

    @cached_property
    def _network(self) -> Network:
        network = Network.load(*_find_files(self.source))
        vector = _embed_text(network, _PROBE)
        expected = np.load(_PROBE_FILE)
        if vector.shape != expected.shape or vector @ expected < 0.95:
            raise _unusable(f"{self.source} is not all-MiniLM-L6-v2, which matching is fitted to.")
        return network


def shared_encoder(source: str | os.PathLike[str] | None = None) -> Encoder:
    """Return this process's one encoder for `source`, WANTADS_ENCODER or the default."""
    return _shared(os.fspath(source or os.environ.get("WANTADS_ENCODER") or DEFAULT_ENCODER))


_shared = cache(Encoder)


def _embed_text(network: Network, text: str) -> Floats:
    opening, *ids, closing = network.tokenizer.encode(text).ids
    windows = [ids[start : start + WINDOW] for start in range(0, max(len(ids), 1), WINDOW)]
    sums = [network.run([opening, *window, closing])[0].sum(axis=0) for window in windows]
    return unit_rows(np.sum(sums, axis=0))


def _find_files(source: str) -> list[Path]:
    """Only the known name is ever downloaded: anything else is a folder, even if mistyped."""
    if source == DEFAULT_ENCODER:
        return [_download(name) for name in FILES]
    folder = Path(source).expanduser()
    paths = [
        folder / name if (folder / name).exists() else folder / Path(name).name for name in FILES
    ]
    missing = [path.name for path in paths if not path.is_file()]
    if missing:
        raise _unusable(f"The encoder folder {source} has no {missing[0]}.")
    return paths


def _download(name: str) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(DEFAULT_ENCODER, name, revision=REVISION)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(
            huggingface_hub.hf_hub_download(DEFAULT_ENCODER, name, revision=REVISION, token=False)
        )
    except Exception as error:  # its HTTP client's errors share no base with its own
        cause = f"The encoder {DEFAULT_ENCODER} could not be downloaded ({type(error).__name__})."
        raise _unusable(cause) from error


def _unusable(cause: str) -> ModelError:
    return ModelError(
        f"{cause} Copy {' and '.join(FILES)} from "
        f"https://huggingface.co/{DEFAULT_ENCODER}/tree/{REVISION} into a folder.",
        Remedy.NAME_ENCODER,
    )
