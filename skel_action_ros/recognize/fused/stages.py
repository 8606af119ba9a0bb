"""How much of an action has been seen, in its order.

An action has `STAGES` stages, from its wind-up to its return. A stage's match is the geometric mean
of a linear read-out and a cosine, both on the code's shortest memory. A tally for each stage holds
the best sum of matches up to it, taken in order, and fades while it waits. The last tally says how
far the action has been performed, whatever its pace, and a stage that is missing only lowers it.
An action gets less credit while another is going better, so it waits for one that begins like it.
"""

import math

import numpy as np

from skel_action_ros.arrays import F32, Record, Records
from skel_action_ros.jit import inner
from skel_action_ros.recognize.fused.encoder import UNITS
from skel_action_ros.recognize.fused.weights import aligned_zeros, along, narrowed, share
from skel_action_ros.recognize.model import Model

STAGES = 8
SHAPE = (STAGES, UNITS + 1)  # of a label's read-outs and sums, whose last column is for a constant
FAINT = 0.03  # taken off a read-out, which spares most of the cosines
UNLIKE, ALIKE = 0.3, 0.8  # cosines that count as 0 and 1
FULL = 0.5  # the mean read-out, on its own takes, of an action that is like nothing else
DEFERENCE = 2.5  # times the lead of another action that is going better
YIELDED = 0.35  # times that lead: the share of credit already earned that a step takes back
# Taken off a taught action's lead over a trained one, which would else wait for what never fires.
HANDICAP = 0.06
# While its first stages match again, an action's credit fades to a floor, which parts two repeats.
WIND_UP, ANEW, LASTS = 2, 0.55, 0.4  # stages, seconds, credit
STIRRED = 0.5  # an action with every tally below this sleeps through every other step

ROUTE = np.dtype(
    [
        ("weights", "i2", (STAGES, UNITS)),
        ("means", "i2", (STAGES, UNITS)),  # of unit length
        ("scales", "f4", (STAGES,)),
        ("offsets", "f4", (STAGES,)),
        ("mean_scales", "f4", (STAGES,)),
        ("patience", "f4"),  # seconds over which a tally fades; 0 for a label with no stages
        ("handicap", "f4"),  # HANDICAP, or 0 for a trained label
        ("spare", "f4", (6,)),  # to a whole number of cache lines
    ],
    align=True,
)
PROGRESS = np.dtype(
    [
        ("tallies", "f4", (STAGES,)),
        ("going", "f4"),  # how well the present moment continues a beginning of the action
        ("credit", "f4"),  # the most that has been performed, 0 to 1, until the scorer clears it
        ("dozing", "i4"),
    ]
)


def routes_of(model: Model) -> Records:
    """Each label's stages, with read-outs scaled to count alike."""
    count = len(model.labels)
    heads, sums = (model.array(n, np.float32, (count, *SHAPE)) for n in ("stages", "stage_sums"))
    responses = np.maximum((heads * sums).sum(axis=2) / sums[..., -1].clip(1e-9), 0.01)
    gains = np.sqrt(responses.mean(axis=1, keepdims=True) / FULL) / responses
    lengths = np.linalg.norm(sums[..., :-1], axis=2, keepdims=True).clip(1e-9)
    routes = aligned_zeros(count, ROUTE)
    routes["weights"], routes["scales"] = narrowed(heads[..., :-1] * gains[..., None])
    routes["offsets"] = heads[..., -1] * gains - FAINT
    routes["means"], routes["mean_scales"] = narrowed(sums[..., :-1] / lengths)
    routes["patience"] = model.array("patience", np.float32, (count,))
    routes["handicap"] = HANDICAP * ~np.isin(model.labels, model.info.get("tuned", []))
    return routes


@inner
def follow(routes: Records, progress: Records, code: F32, elapsed: float, passed: int) -> None:
    """Take in one person's next code, which may pass as many as `passed` stages.

    It comes `elapsed` seconds after their last: an infinite time for their first.
    """
    length = np.sqrt(along(code[:UNITS], code))
    best = surest = np.float32(0)
    for label in range(len(routes)):
        own = progress[label]
        if own.dozing and passed == 1:
            own.dozing = False
        elif routes[label].patience > 0:
            _tally(routes[label], own, code, length, elapsed, passed)
        best, surest = max(best, own.going), max(surest, own.going - routes[label].handicap)
    for label in range(len(routes)):
        own = progress[label]
        behind = (best if routes[label].handicap else surest) - own.going
        performed = own.tallies[STAGES - 1] / STAGES * share(1 - DEFERENCE * behind)
        earned = own.credit * (1 - YIELDED * behind) if elapsed < math.inf else 0.0
        own.credit = max(earned, performed)


@inner
def _tally(
    route: Record, own: Record, code: F32, length: float, elapsed: float, passed: int
) -> None:
    kept = math.exp(-elapsed / route.patience)
    earlier = own.going = 0.0
    own.dozing = True
    for stage in range(STAGES):
        readout = route.offsets[stage] + route.scales[stage] * along(route.weights[stage], code)
        match = 1e-12  # not 0, since a tally that fades for ever reaches slow denormal numbers
        if readout > 0:
            cosine = route.mean_scales[stage] * along(route.means[stage], code) / length
            match += math.sqrt(share(readout + 0.0) * share((cosine - UNLIKE) / (ALIKE - UNLIKE)))
        reached, before = earlier + match, own.tallies[stage] if kept else 0.0
        own.tallies[stage] = max(before * kept, reached)
        if stage < WIND_UP and own.credit > LASTS:
            own.credit *= math.exp(-elapsed * match / ANEW)
        own.dozing &= own.tallies[stage] < STIRRED
        own.going = max(own.going, reached / (stage + 1) * match)
        earlier = own.tallies[stage] if (stage + 1) % passed else before
