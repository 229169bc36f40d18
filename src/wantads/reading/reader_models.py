"""The two sets of weights that pages are read with: for English, and for other languages."""

import json
import threading
from functools import cached_property

from wantads.core import saved_arrays
from wantads.reading import guard, skimmer
from wantads.reading.guard import Guard
from wantads.reading.sentence_network import WEIGHTS, Thresholds
from wantads.reading.skimmer import Skimmer
from wantads.text.languages import ENGLISH, MULTILINGUAL
from wantads.text.multilingual import multilingual_network
from wantads.text.onnx_network import Network


class ReaderModel:
    """A network with the small models that were fitted to it. Each loads when it is first used."""

    def __init__(self, name: str, is_multilingual: bool) -> None:
        self.name = name
        self.is_multilingual = is_multilingual
        self.folder = WEIGHTS / name
        self._loading = threading.Lock()

    @property
    def network(self) -> Network:
        """The network. The multilingual one raises `ModelError` without its word vectors."""
        if self.is_multilingual:
            return multilingual_network()
        with self._loading:
            return self._english_network

    @cached_property
    def thresholds(self) -> Thresholds:
        """The thresholds for the network's scores."""
        return Thresholds(**json.loads((self.folder / "thresholds.json").read_bytes()))

    @cached_property
    def guard(self) -> Guard:
        """The guard."""
        return saved_arrays.load(Guard, self.folder / "guard", guard.VERSION)

    @cached_property
    def skimmer(self) -> Skimmer:
        """The cheap pass that picks a long page's sentences."""
        return saved_arrays.load(Skimmer, self.folder / "skimmer", skimmer.VERSION)

    @cached_property
    def _english_network(self) -> Network:
        return Network.load(self.folder / "reader.onnx", self.folder / "tokenizer.json")


ENGLISH_MODEL = ReaderModel("english", is_multilingual=False)
MULTILINGUAL_MODEL = ReaderModel("multilingual", is_multilingual=True)


def model_for(language: str) -> ReaderModel | None:
    """Return the model that reads a `language`, or None if neither does."""
    if language == ENGLISH:
        return ENGLISH_MODEL
    return MULTILINGUAL_MODEL if language in MULTILINGUAL else None
