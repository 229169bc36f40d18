"""A fitted stack of dense layers as plain arrays: logistic regression or a small perceptron."""

from dataclasses import dataclass

import numpy as np

from wantads.core.arrays import Array, Floats


@dataclass(frozen=True)
class Linear:
    """One dense layer."""

    weights: Floats
    bias: Floats

    def __call__(self, features: Array) -> Array:
        """Return the layer's outputs for each row of `features`."""
        return np.asarray(features @ self.weights + self.bias)


@dataclass(frozen=True)
class Perceptron:
    """Two dense layers with a ReLU between them."""

    hidden: Linear
    output: Linear

    def __call__(self, features: Array) -> Array:
        """Return the output layer's logits for each row of `features`."""
        return self.output(np.maximum(self.hidden(features), 0))
