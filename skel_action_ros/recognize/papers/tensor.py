"""The `tensor` method on a stream.

Each time the singular values are refreshed, every tensor's are assigned to the words of its
codebook. The integrators of `readout` are then term-frequency histograms of the recent
past. DCA is linear, so it is folded into the network's first layer.
"""

import numpy as np

from skel_action_ros.arrays import F32, F64, Record, Records
from skel_action_ros.features.tensor import KEPT, PART_COUNT, TENSORS
from skel_action_ros.jit import inner, kernel
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.papers.readout import NetworkScorer, begins, copy, integrate, respond
from skel_action_ros.recognize.papers.words import MAX_WORDS, assign

_DESCRIPTOR = 3 * KEPT


class TensorScorer(NetworkScorer):
    """The model's `words` are (tensors, 24, words), and its `widths` (tensors,)."""

    def __init__(self, model: Model, slots: int, encoding: bool = False) -> None:
        words = model.array("words", np.float32, (TENSORS, _DESCRIPTOR, None))
        widths = model.array("widths", np.float32, (TENSORS,))
        if not 0 < words.shape[2] <= MAX_WORDS:
            raise model.damaged(f"its codebooks do not have 1 to {MAX_WORDS} words")
        inputs = TENSORS * words.shape[2]
        scratch = np.zeros(inputs + _DESCRIPTOR, np.float32)
        period = 1 / model.features.tensor_refresh
        super().__init__(model, slots, encoding, inputs, _run, words, widths, period, scratch)


@kernel
def _run(
    words: F32,
    widths: F32,
    period: float,
    scratch: F32,
    clocks: Records,
    seconds: F64,
    memories: F32,
    code: F32,
    hidden: F32,
    output: F32,
    latest: F32,
    rows: Records,
    scores: F32,
) -> None:
    for r in range(len(rows)):
        row, slot = rows[r], rows[r].slot
        clock = clocks[slot]
        if begins(clock, row, memories[slot], latest[slot]):
            clock.mark = row.stamp + period
        elif row.stamp > clock.mark - 0.1 * period:
            clock.mark = max(clock.mark + period, row.stamp + 0.5 * period)
            _measure(row, words, widths, scratch)
            integrate(clock, row.stamp, scratch, seconds, memories[slot], code)
            respond(code, hidden, output, latest[slot])
        copy(latest[slot], scores[r])


@inner
def _measure(row: Record, words: F32, widths: F32, scratch: F32) -> None:
    """Leave each tensor's shares at the start of `scratch`."""
    count = words.shape[2]
    descriptor = scratch[TENSORS * count :]
    for tensor in range(TENSORS):
        values = row.spatial if tensor < PART_COUNT else row.temporal
        for mode in range(3):
            for rank in range(KEPT):
                descriptor[mode * KEPT + rank] = values[tensor % PART_COUNT, mode, rank]
        shares = scratch[tensor * count : (tensor + 1) * count]
        assign(descriptor, words[tensor], widths[tensor], shares)
