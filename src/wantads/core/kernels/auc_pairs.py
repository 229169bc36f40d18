"""The count behind the area under the ROC curve."""

import numpy as np

from wantads.core.arrays import Array, Floats, Mask
from wantads.core.kernels.jit import kernel


@kernel
def pairs_won(scores: Floats, marked: Mask) -> Array:
    """Count, for each row of `scores`, the pairs in which a `marked` score beats an unmarked one.

    A tie counts as half a pair.
    """
    won = np.zeros(len(scores))
    for row in range(len(scores)):
        values, unmarked = scores[row], ~marked[row]
        for place in range(len(values)):
            if marked[row, place]:
                score, halves = values[place], 0
                for other in range(len(values)):
                    halves += unmarked[other] * (
                        int(score > values[other]) + int(score >= values[other])
                    )
                won[row] += halves / 2
    return won
