"""The `ammd` method on a stream. It works only when a patch closes.

The last two patches find their best match in each reference, which is one term of the AMMD.
Its likeness exp(-cost) is what the integrators of `readout` follow.
"""

import math

import numpy as np

from skel_action_ros.arrays import F32, F64, I64, Array, Record, Records
from skel_action_ros.features.cmlp import DIMENSIONS
from skel_action_ros.jit import inner, kernel
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.papers.matching import SUM, pair_costs, patch_distances
from skel_action_ros.recognize.papers.readout import NetworkScorer, begins, copy, integrate, respond
from skel_action_ros.recognize.weights import narrowed

MAX_PATCHES = 2**17  # of all references together
SHARPNESS = 2.0


class AmmdScorer(NetworkScorer):
    """The model's `patches` are (2, 45, N): unit major postures, then main directions."""

    def __init__(self, model: Model, slots: int, encoding: bool = False) -> None:
        halved = "patches" in model.arrays and model.arrays["patches"].dtype == np.float16
        patches = model.array(
            "patches", np.float16 if halved else np.float32, (2, DIMENSIONS, None)
        )
        starts = model.array("starts", np.int64, (None,))
        count = patches.shape[2]
        if count > MAX_PATCHES:
            raise model.damaged(f"it has more than {MAX_PATCHES} patches")
        within = len(starts) > 1 and starts.min() == 0 and starts.max() == count
        if not within or (np.diff(starts) < 2).any():
            raise model.damaged("its references do not divide its patches")
        before = np.zeros((slots, count), np.float32)  # distances of each person's last patch
        scratch = np.zeros((3, count), np.float32)
        own = *narrowed(patches), starts, before, scratch
        super().__init__(model, slots, encoding, len(starts) - 1, _run, *own)


@kernel
def _run(
    patches: Array,
    scales: F32,
    starts: I64,
    before: F32,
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
        fresh = begins(clock, row, memories[slot], latest[slot])
        if fresh or row.patch_count != clock.mark:
            clock.mark = row.patch_count
            _measure(row, patches, scales, starts, before[slot], scratch)
            if not fresh:
                integrate(clock, row.stamp, scratch[0], seconds, memories[slot], code)
                respond(code, hidden, output, latest[slot])
        copy(latest[slot], scores[r])


@inner
def _measure(
    row: Record, patches: Array, scales: F32, starts: I64, before: F32, scratch: F32
) -> None:
    """Leave each reference's likeness at the start of `scratch[0]`."""
    postures, directions, distances = scratch[0], scratch[1], scratch[2]
    square = np.float32(1e-24)
    for d in range(DIMENSIONS):
        square += row.patch_mean[d] * row.patch_mean[d]
    _project(row.patch_mean, np.float32(1 / math.sqrt(square)), patches[0], scales[0], postures)
    _project(row.patch_direction, np.float32(1), patches[1], scales[1], directions)
    patch_distances(postures, directions, SUM, True, distances)
    pair_costs(before, distances, starts, postures)
    copy(distances, before)
    for reference in range(len(starts) - 1):
        cost = postures[reference]  # NaN if the row held one
        postures[reference] = math.exp(-SHARPNESS * cost) if cost >= 0 else 0.0


@inner
def _project(vector: F32, gain: np.float32, columns: Array, scales: F32, out: F32) -> None:
    """out = gain · (vector · scales) @ columns, a joint at a time."""
    for i in range(len(out)):
        out[i] = 0
    for d in range(0, DIMENSIONS, 3):
        x = gain * scales[d] * vector[d]
        y = gain * scales[d + 1] * vector[d + 1]
        z = gain * scales[d + 2] * vector[d + 2]
        for i in range(len(out)):
            a, b, c = columns[d, i], columns[d + 1, i], columns[d + 2, i]
            out[i] += x * np.float32(a) + y * np.float32(b) + z * np.float32(c)
