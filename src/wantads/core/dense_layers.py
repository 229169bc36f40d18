"""A fitted stack of dense layers as plain arrays: logistic regression or a small perceptron."""

from dataclasses import dataclass

import numpy as np

from wantads.core.arrays import Array, Floats


@dataclass(frozen=True)
class Linear:
    weights: Floats
    bias: Floats

    def __call__(self, features: Array) -> Array:
        return np.asarray(features @ self.weights + self.bias)


@dataclass(frozen=True)
class Perceptron:
    hidden: Linear
    output: Linear

    def __call__(self, features: Array) -> Array:
        return self.output(np.maximum(self.hidden(features), 0))
