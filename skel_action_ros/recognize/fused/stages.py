"""How much of an action has been seen, in its order.

An action has `STAGES` stages, from its wind-up to its return, each with a linear read-out of the
code's shortest memory. A tally for each stage holds the best sum of matches up to it, taken in
order, and fades unless its stage still matches. The last tally is the action's *progress*: how far
it has been performed, at any pace. A stage that is missing only lowers it.
"""

import math

import numpy as np

from skel_action_ros.arrays import F32, Record, Records
from skel_action_ros.jit import inner
from skel_action_ros.recognize.fused.encoder import UNITS
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.weights import aligned_zeros, along, narrowed, share

STAGES = 8
SHAPE = (STAGES, UNITS + 1)  # of a label's read-outs and sums, whose last column is for a constant
FULL = 0.5  # the mean read-out, on its own takes, of an action that is like nothing else
FADE = 2.2  # seconds

ROUTE = np.dtype(
    [
        ("weights", "i2", (STAGES, UNITS)),
        ("scales", "f4", (STAGES,)),
        ("offsets", "f4", (STAGES,)),
        ("staged", "i4"),  # a label from a format 1 file is not
        ("spare", "f4", (15,)),  # to a whole number of cache lines
    ],
    align=True,
)


def routes_of(model: Model) -> Records:
    """Each label's stages, with read-outs scaled to count alike."""
    count = len(model.labels)
    heads, sums = (model.array(n, np.float32, (count, *SHAPE)) for n in ("stages", "stage_sums"))
    responses = np.maximum((heads * sums).sum(axis=2) / sums[..., -1].clip(1e-9), 0.01)
    gains = np.sqrt(responses.mean(axis=1, keepdims=True) / FULL) / responses
    routes = aligned_zeros(count, ROUTE)
    routes["weights"], routes["scales"] = narrowed(heads[..., :-1] * gains[..., None])
    routes["offsets"] = heads[..., -1] * gains
    routes["staged"] = sums.any(axis=(1, 2))
    return routes


@inner
def progress(route: Record, tallies: F32, code: F32, kept: float, passed: int) -> float:
    """Take in a person's next code, which may pass as many as `passed` stages. Gives 0 to 1.

    `kept` is the share of each tally that is left since their last code.
    """
    earlier = 0.0
    for stage in range(STAGES):
        readout = route.offsets[stage] + route.scales[stage] * along(route.weights[stage], code)
        # Not quite 0, since a tally that fades for ever reaches slow denormal numbers.
        match = 1e-12 + math.sqrt(share(readout + 0.0))
        before = tallies[stage] if kept else 0.0
        tallies[stage] = max(before * (kept + (1 - kept) * match), earlier + match)
        earlier = tallies[stage] if (stage + 1) % passed else before
    done: float = tallies[STAGES - 1] / STAGES
    return done
