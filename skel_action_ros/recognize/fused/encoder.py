"""The fused method's encoder: a fixed random network with a fading memory.

At most `RATE` times a second, for each person:

1. The context c is the row's inputs and their running mean over `LAG` seconds.
2. The units are h = Wᵀc + b, kept from 0 to a ceiling, for c and for its mirror image.
3. Leaky integrators of several time constants follow h.
4. The code is the mean of the two images' square-rooted integrators, less its everyday mean.

The code is the same whichever side acts, so one hand's examples teach both.
"""

import math
from typing import Any

import numpy as np

from skel_action_ros.arrays import F32, I64, Record, Records
from skel_action_ros.features.row import ROW, offset_of
from skel_action_ros.jit import inner, kernel
from skel_action_ros.recognize.fused.inputs import COLUMNS, SIGNS, TWINS
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.weights import aligned_zeros

RATE = 15.0  # Hz
LAG = 0.5  # seconds
UNITS = 512
ARM_UNITS = UNITS // 4  # the first ones, which watch the right arm alone
MEMORIES = (0.12, 0.35, 0.9, 2.0)  # seconds
INPUT_COUNT = len(COLUMNS)
CONTEXT = 2 * INPUT_COUNT
CODE = UNITS * len(MEMORIES)

ARRAYS = ("projection", "bias", "ceiling", "centre")  # of a model

_BLOCK = 32  # units that watch the same inputs
_LATELY = 1  # one of the MEMORIES
_SLACK = 0.012  # seconds by which a frame may come before its turn

# A row as the encoder sees it: any of its floats by number.
_VIEW: Any = {
    "names": ["stamp", "born", "slot", "floats"],
    "formats": ["f8", "f8", "i4", ("f4", (ROW.itemsize // 4,))],
    "offsets": [*(offset_of(name) for name in ("stamp", "born", "slot")), 0],
    "itemsize": ROW.itemsize,
}
FLAT_ROW = np.dtype(_VIEW)
ENCODER = np.dtype(
    [
        ("weights", "f4", (CONTEXT + 4, UNITS)),  # the rows in use, moved to the front
        ("bias", "f4", (UNITS,)),
        ("centre", "f4", (CODE,)),
        ("units", "f4", (2, UNITS)),  # scratch, as are the next two
        ("context", "f4", (2, CONTEXT)),
        ("code", "f4", (CODE,)),
        ("used", "i8", (CONTEXT + 4,)),  # which context entry each row is for
        ("reach", "u8", (CONTEXT // 4 + 1, 2)),  # the units that each four rows feed
        ("ceiling", "f4"),
    ],
    align=True,
)
MEMORY = np.dtype(
    [
        ("born", "f8"),
        ("stamp", "f8"),
        ("due", "f8"),
        ("elapsed", "f8"),  # before the last step: infinite at the first
        ("pools", "f4", (2, len(MEMORIES), UNITS)),
        ("mean", "f4", (INPUT_COUNT,)),
    ],
    align=True,
)


class Encoder:
    """A model's encoder, with a memory for each slot."""

    def __init__(self, model: Model, slots: int) -> None:
        weights = model.array("projection", np.float16, (CONTEXT, UNITS))
        order = np.arange(CONTEXT).reshape(2, -1).T.ravel()  # by region, as the inputs are
        used = order[weights[order].any(axis=1)]
        self.network = aligned_zeros(1, ENCODER)
        network = self.network[0]
        network["weights"][: len(used)], network["used"][: len(used)] = weights[used], used
        network["bias"] = model.array("bias", np.float32, (UNITS,))
        network["ceiling"] = model.array("ceiling", np.float32, (1,))[0]
        network["centre"] = model.array("centre", np.float32, (CODE,))
        for group in range(math.ceil(len(used) / 4)):
            fed = np.flatnonzero(network["weights"][4 * group : 4 * group + 4].any(axis=0))
            network["reach"][group] = fed[0] // _BLOCK * _BLOCK, (fed[-1] // _BLOCK + 1) * _BLOCK
        self.memories = aligned_zeros(slots, MEMORY)
        self.forget()

    def forget(self) -> None:
        """Start every slot afresh."""
        self.memories["born"] = math.nan

    def encode(self, rows: Records, every: int = 1, first: int = 0) -> tuple[I64, F32, F32]:
        """For each `every`-th step of a new stream: its row's index, its code and its context."""
        if len(rows) and rows["slot"].max() >= len(self.memories):
            raise IndexError("the rows come from a stream with more slots than the encoder has")
        self.forget()
        room = len(rows) // every + 1
        picked = np.empty(room, np.int64)
        codes, contexts = np.empty((room, CODE), np.float32), np.empty((room, CONTEXT), np.float32)
        state = (self.network, self.memories)
        count = _encode(*state, rows.view(FLAT_ROW), every, first, picked, codes, contexts)
        return picked[:count], codes[:count], contexts[:count]


@kernel
def _encode(
    networks: Records,
    memories: Records,
    rows: Records,
    every: int,
    first: int,
    picked: I64,
    codes: F32,
    contexts: F32,
) -> int:
    network = networks[0]
    steps = count = 0
    for r in range(len(rows)):
        if advance(network, memories[rows[r].slot], rows[r]):
            if steps % every == first:
                picked[count] = r
                for i in range(CODE):
                    codes[count, i] = network.code[i]
                for i in range(CONTEXT):
                    contexts[count, i] = network.context[0, i]
                count += 1
            steps += 1
    return count


@inner
def advance(network: Record, memory: Record, row: Record) -> bool:
    """Take a step with this row if one is due, and leave its code and context in `network`."""
    if row.born != memory.born or row.stamp < memory.stamp:  # somebody new, or another stream
        memory.born, memory.due, elapsed = row.born, row.stamp, math.inf
    elif row.stamp < memory.due - _SLACK:
        return False
    else:
        elapsed = max(row.stamp - memory.stamp, 0.0)
    memory.stamp, memory.elapsed = row.stamp, elapsed
    memory.due = max(memory.due + 1 / RATE, row.stamp + 0.5 / RATE)
    _gather(network, memory, row, elapsed)
    _project(network)
    for m in range(len(MEMORIES)):
        kept = np.float32(math.exp(-elapsed / MEMORIES[m]))
        taken = np.float32(1) - kept
        for u in range(UNITS):
            own = kept * memory.pools[0, m, u] + taken * network.units[0, u]
            image = kept * memory.pools[1, m, u] + taken * network.units[1, u]
            memory.pools[0, m, u], memory.pools[1, m, u] = own, image
            both = np.float32(0.5) * (np.sqrt(own) + np.sqrt(image))
            network.code[m * UNITS + u] = both - network.centre[m * UNITS + u]
    return True


@inner
def arms_alike(network: Record, memory: Record) -> float:
    """The cosine between what the two arms have lately done, seen from everyday movement."""
    product = own_square = image_square = np.float32(1e-9)
    for u in range(ARM_UNITS):
        own = np.sqrt(memory.pools[0, _LATELY, u]) - network.centre[_LATELY * UNITS + u]
        image = np.sqrt(memory.pools[1, _LATELY, u]) - network.centre[_LATELY * UNITS + u]
        product += own * image
        own_square += own * own
        image_square += image * image
    cosine: float = product / np.sqrt(own_square * image_square)
    return cosine


@inner
def _gather(network: Record, memory: Record, row: Record, elapsed: float) -> None:
    kept = np.float32(math.exp(-elapsed / LAG))
    for i in range(INPUT_COUNT):
        value = row.floats[COLUMNS[i]]
        # A row from another process may hold anything, and one NaN would stay for good.
        value = value if abs(value) < 1e3 else np.float32(0)
        memory.mean[i] = value + kept * (memory.mean[i] - value)
        network.context[0, i], network.context[0, INPUT_COUNT + i] = value, memory.mean[i]
    for half in (0, INPUT_COUNT):
        for i in range(INPUT_COUNT):
            network.context[1, half + i] = SIGNS[i] * network.context[0, half + TWINS[i]]


@inner
def _project(network: Record) -> None:
    """Four rows of weights at a time, each loaded once for both images."""
    units, weights, context, used = network.units, network.weights, network.context, network.used
    for u in range(UNITS):
        units[0, u] = units[1, u] = network.bias[u]
    for group in range(len(network.reach)):
        a, b, c, d = 4 * group, 4 * group + 1, 4 * group + 2, 4 * group + 3
        own = context[0, used[a]], context[0, used[b]], context[0, used[c]], context[0, used[d]]
        image = context[1, used[a]], context[1, used[b]], context[1, used[c]], context[1, used[d]]
        for u in range(network.reach[group, 0], network.reach[group, 1]):
            p, q, r, s = weights[a, u], weights[b, u], weights[c, u], weights[d, u]
            units[0, u] += p * own[0] + q * own[1] + r * own[2] + s * own[3]
            units[1, u] += p * image[0] + q * image[1] + r * image[2] + s * image[3]
    # Not quite zero, since an integrator that decays for ever reaches slow denormal numbers.
    floor, ceiling = np.float32(1e-12), network.ceiling
    for u in range(UNITS):
        units[0, u] = max(min(units[0, u], ceiling), floor)
        units[1, u] = max(min(units[1, u], ceiling), floor)
