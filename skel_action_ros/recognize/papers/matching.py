"""Distances between CMLP patches, for clips and for the live stream alike.

With major postures u and main directions v,

    MPD = √(1 - cos²(u, u′))
    MDD = √(1 - (v·v′)²)          as published, which is blind to the way of the motion
    MDD = √((1 - v·v′) / 2)       signed: the sine of half the angle

The references' patches lie end to end: reference r has those from `starts[r]` to `starts[r + 1]`,
at least two.
"""

import math

import numpy as np

from skel_action_ros.arrays import F32, I64
from skel_action_ros.jit import inner

DISTANCES = ("sum", "product", "root", "mpd", "mdd")
SUM, PRODUCT, ROOT, MPD, MDD = range(len(DISTANCES))


@inner
def patch_distances(postures: F32, directions: F32, rule: int, signed: bool, out: F32) -> None:
    """From one patch's cosines with every reference patch to its distances from them."""
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    for i in range(len(out)):
        mpd = math.sqrt(max(one - postures[i] * postures[i], zero))
        cos = directions[i]
        mdd = math.sqrt(max(half - half * cos if signed else one - cos * cos, zero))
        if rule == SUM:
            out[i] = mpd + mdd
        elif rule == PRODUCT:
            out[i] = mpd * mdd
        elif rule == ROOT:
            out[i] = math.sqrt(mpd * mpd + mdd * mdd)
        else:
            out[i] = mpd if rule == MPD else mdd


@inner
def pair_costs(first: F32, second: F32, starts: I64, costs: F32) -> None:
    """For each reference R, min_i [d(R_i, T_j) + d(R_i+1, T_j+1)], given those two rows of d."""
    for reference in range(len(starts) - 1):
        least = np.float32(np.inf)
        for i in range(starts[reference], starts[reference + 1] - 1):
            least = min(least, first[i] + second[i + 1])
        costs[reference] = least
