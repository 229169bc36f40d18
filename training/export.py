"""Writes the fitted network as int8 ONNX, with a vocabulary cut down to what English needs."""

import json
import tempfile
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from torch import Tensor, nn

from network import Network


class OneSentence(nn.Module):
    """The network without padding, which is the only way that the package runs it."""

    def __init__(self, network: Network, kept_tokens: list[int]) -> None:
        super().__init__()
        self.network = network
        embeddings = network.body.embeddings
        self.words = nn.Embedding.from_pretrained(embeddings.word_embeddings.weight[kept_tokens])
        self.positions = nn.Embedding.from_pretrained(
            embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        )
        self.heads = network.body.config.num_attention_heads

    def forward(self, input_ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the sentence logits, the tag logits and the mean state for one sentence."""
        ids, body = input_ids[0], self.network.body
        states = self.words(ids) + self.positions(torch.arange(ids.shape[0]))
        states = body.embeddings.LayerNorm(states)
        for layer in body.encoder.layer:
            states = layer.attention.output(self._attended(layer.attention.self, states), states)
            states = layer.output(layer.intermediate(states), states)
        mean = states.mean(0, keepdim=True)
        return self.network.verdicts(mean), self.network.tags(states)[None], mean

    def _attended(self, attention: nn.Module, states: Tensor) -> Tensor:
        width = attention.attention_head_size
        query, key, value = (
            project(states).view(-1, self.heads, width).transpose(0, 1)
            for project in (attention.query, attention.key, attention.value)
        )
        weights = (query @ key.transpose(1, 2) / width**0.5).softmax(-1)
        return (weights @ value).transpose(0, 1).reshape(-1, self.heads * width)


def export(network: Network, folder: Path) -> None:
    """Write `network` to `folder`, as reader.onnx and tokenizer.json."""
    folder.mkdir(parents=True, exist_ok=True)
    kept_tokens = _write_tokenizer(network, folder / "tokenizer.json")
    with tempfile.TemporaryDirectory() as scratch:
        full = Path(scratch, "full.onnx")
        torch.onnx.export(
            OneSentence(network, kept_tokens).eval(),
            (torch.arange(8)[None],),
            full,
            input_names=["input_ids"],
            output_names=["verdicts", "tags", "state"],
            dynamic_axes={"input_ids": {1: "tokens"}, "tags": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )
        optimize_model(str(full), opt_level=0).save_model_to_file(str(full))
        quantize_dynamic(
            full,
            folder / "reader.onnx",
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
