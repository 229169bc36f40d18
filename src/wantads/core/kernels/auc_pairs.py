"""The count behind the area under the ROC curve."""

import numpy as np

from wantads.core.arrays import Array, Floats, Mask
from wantads.core.kernels.jit import kernel


@kernel
def pairs_won(scores: Floats, marked: Mask) -> Array:
    """For each row, the pairs in which a marked score beats an unmarked one. A tie is a half."""
    won = np.zeros(len(scores))
    for row in range(len(scores)):
        own, others = scores[row], ~marked[row]
        for place in range(len(own)):
            if marked[row, place]:
                score, halves = own[place], 0
                for other in range(len(own)):
                    halves += others[other] * (int(score > own[other]) + int(score >= own[other]))
                won[row] += halves / 2
    return won
