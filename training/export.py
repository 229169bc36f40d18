"""Writes the fitted networks as int8 ONNX."""

import json
import tempfile
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from torch import Tensor, nn

from network import Network

_OUTPUTS = ["verdicts", "tags", "state"]


class OneSentence(nn.Module):
    """The network without padding, which is the only way that the package runs it.

    It takes the ids of its `kept_tokens`, or if there are none, the tokens' word vectors.
    """

    def __init__(self, network: Network, kept_tokens: list[int]) -> None:
        super().__init__()
        self.network = network
        embeddings = network.body.embeddings
        self.words: nn.Module = nn.Identity()
        if kept_tokens:
            self.words = nn.Embedding.from_pretrained(
                embeddings.word_embeddings.weight[kept_tokens]
            )
        self.positions = nn.Embedding.from_pretrained(
            embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        )
        self.heads = network.body.config.num_attention_heads

    def forward(self, sentence: Tensor) -> tuple[Tensor, ...]:
        """Return the outputs of the network's heads for one sentence."""
        tokens, body = sentence[0], self.network.body
        states = self.words(tokens) + self.positions(torch.arange(tokens.shape[0]))
        states = body.embeddings.LayerNorm(states)
        for layer in body.encoder.layer:
            states = layer.attention.output(self._attended(layer.attention.self, states), states)
            states = layer.output(layer.intermediate(states), states)
        return self.network.heads(states[None], states.mean(0, keepdim=True))

    def _attended(self, attention: nn.Module, states: Tensor) -> Tensor:
        width = attention.attention_head_size
        query, key, value = (
            project(states).view(-1, self.heads, width).transpose(0, 1)
            for project in (attention.query, attention.key, attention.value)
        )
        weights = (query @ key.transpose(1, 2) / width**0.5).softmax(-1)
        return (weights @ value).transpose(0, 1).reshape(-1, self.heads * width)


def export_english(network: Network, folder: Path) -> None:
    """Write `network` to `folder`, as reader.onnx and a tokenizer.json that is cut to English."""
    folder.mkdir(parents=True, exist_ok=True)
    model = OneSentence(network, _write_tokenizer(network, folder / "tokenizer.json"))
    _write(model, "input_ids", torch.arange(8)[None], _OUTPUTS, folder / "reader.onnx")


def export_multilingual(network: Network, path: Path) -> None:
    """Write the layers of `network` to `path`, without its word vectors."""
    sample = torch.ones(1, 8, network.body.config.hidden_size)
    _write(OneSentence(network, []), "word_vectors", sample, [*_OUTPUTS, "embedding"], path)


def _write(model: OneSentence, name: str, sample: Tensor, outputs: list[str], path: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        full = Path(scratch, "full.onnx")
        torch.onnx.export(
            model.eval(),
            (sample,),
            full,
            input_names=[name],
            output_names=outputs,
            dynamic_axes={name: {1: "tokens"}, "tags": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )
        optimize_model(str(full), opt_level=0).save_model_to_file(str(full))
        quantize_dynamic(
            full,
            path,
            per_channel=True,
            reduce_range=True,  # full 8-bit weights overflow on processors without VNNI
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": 1},
        )


def _write_tokenizer(network: Network, path: Path) -> list[int]:
    """Write the tokenizer without unused and non-Latin tokens, and return the others' old ids."""
    spec = json.loads(network.tokenizer.backend_tokenizer.to_str())
    old = spec["model"]["vocab"]
    kept = [
        token
        for token in sorted(old, key=old.get)
        if not token.startswith("[unused") and (token.isascii() or not any(map(str.isalpha, token)))
    ]
    new = spec["model"]["vocab"] = {token: position for position, token in enumerate(kept)}
    for token, special in spec["post_processor"]["special_tokens"].items():
        special["ids"] = [new[token]]
    # With no added tokens, a "[SEP]" that an author types stays text.
    spec |= {"added_tokens": [], "padding": None, "truncation": None}
    path.write_text(json.dumps(spec, ensure_ascii=False, separators=(",", ":")), encoding="utf-8")
    return [old[token] for token in kept]
