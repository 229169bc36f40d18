"""The one place that loads a network."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from wantads.core.arrays import Array
from wantads.core.errors import ModelError


@dataclass(frozen=True)
class Network:
    """An ONNX transformer that is run on one text at a time, on the calling thread.

    A dynamically quantized network scales its activations by the whole input, so in a batch each
    text's result would depend on its neighbours. Parallel work comes from threads instead.
    """

    session: Any
    tokenizer: Any
    input_names: frozenset[str]
    word_vectors: Array | None = None  # by token, for a network that has none of its own

    @classmethod
    def load(cls, model: Path, tokenizer_file: Path, word_vectors: Array | None = None) -> Self:
        """Load the ONNX file `model` with its `tokenizer_file`, or raise `ModelError`."""
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library is first imported
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        try:
            session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(str(tokenizer_file))
        except Exception as error:  # both libraries raise bare exceptions
            raise ModelError(f"The network in {model.parent} can't be loaded: {error}") from error
        tokenizer.no_padding()
        tokenizer.no_truncation()
        input_names = frozenset(node.name for node in session.get_inputs())
        return cls(session, tokenizer, input_names, word_vectors)

    def run(self, token_ids: list[int]) -> list[Array]:
        """Return the network's outputs for the `token_ids` of one text."""
        ids = np.array([token_ids], np.int64)
        inputs: dict[str, Array] = {"input_ids": ids}
        if self.word_vectors is not None:
            inputs = {"word_vectors": self.word_vectors[ids]}
        if "attention_mask" in self.input_names:
            inputs["attention_mask"] = np.ones_like(ids)
        if "token_type_ids" in self.input_names:
            inputs["token_type_ids"] = np.zeros_like(ids)
        return [output[0] for output in self.session.run(None, inputs)]
