"""The motion descriptor: a posture's bones, limb ends, distances and velocities.

Lengths are metres of the standard body and velocities are metres a second, in the person's own
frame. Of the movement through the room only the vertical speed is kept, because the rest may
be the robot's.

Each arm also has a *manner*, figures from 0 to 1 that are as clear in a small gesture as in a large
one: how much its hand swings to and fro along each axis, whether it stirs at all, and whether the
arm is straight. Beside the speed of raising an arm, a small wave's velocity is next to nothing.
"""

import math

import numpy as np

from skel_action_ros.arrays import F32, Record
from skel_action_ros.body import joints as j
from skel_action_ros.body.pose import BONE_COUNT
from skel_action_ros.body.vectors import distance, dot, get, minus, put
from skel_action_ros.jit import inner

ENDS = np.array([j.LEFT_HAND, j.RIGHT_HAND, j.LEFT_FOOT, j.RIGHT_FOOT])
MOVERS = np.array([j.HEAD, *(root + step for root in (3, 6, 9, 12) for step in (1, 2))])
SPANS = np.array(
    [
        (j.LEFT_HAND, j.RIGHT_HAND), (j.LEFT_FOOT, j.RIGHT_FOOT),
        (j.LEFT_HAND, j.HEAD), (j.RIGHT_HAND, j.HEAD),
        (j.LEFT_HAND, j.LEFT_SHOULDER), (j.RIGHT_HAND, j.RIGHT_SHOULDER),
        (j.LEFT_HAND, j.RIGHT_SHOULDER), (j.RIGHT_HAND, j.LEFT_SHOULDER),
        (j.LEFT_FOOT, j.LEFT_HIP), (j.RIGHT_FOOT, j.RIGHT_HIP),
    ]
)  # fmt: skip

# Where each group starts in the descriptor.
AT_ENDS = 3 * BONE_COUNT
AT_SPANS = AT_ENDS + 3 * len(ENDS)
AT_VELOCITIES = AT_SPANS + len(SPANS)
AT_SPEEDS = AT_VELOCITIES + 3 * len(MOVERS)
AT_RISE = AT_SPEEDS + len(MOVERS)
SIZE = AT_RISE + 1

FIELDS = [
    ("motion", "f4", (SIZE,)),
    ("activity", "f4", (2,)),  # by side, left first, as are the next three
    ("swing", "f4", (2, 3)),
    ("stir", "f4", (2,)),
    ("straight", "f4", (2,)),
]
STATE = np.dtype(
    [
        ("previous", "f4", (len(MOVERS), 3)),
        ("velocity", "f4", (len(MOVERS), 3)),
        ("rise", "f8"),
        ("strokes", "f4", (2, 3, 2)),  # how much each hand has lately gone each way along each axis
    ],
    align=True,
)

SMOOTHING = 0.05  # seconds: the time constant of velocities
SWING_MEMORY = 0.5  # seconds
SLOW = 0.13  # m/s, at which movement along one axis counts half; a tracker's jitter is slower
STIRRING = 0.25  # m/s, likewise for a hand's speed
BENT, STRAIGHT = 0.46, 0.57  # metres from shoulder to hand

_HANDS = np.searchsorted(MOVERS, ENDS[:2])
_REACHES = np.array([SPANS.tolist().index([hand, hand - 2]) for hand in ENDS[:2]])


@inner
def update(state: Record, bones: F32, climbed: float, elapsed: float, row: Record) -> None:
    """Describe `row.posture`, `elapsed` seconds after the last (infinite on a new track).

    `climbed` is how far the torso rose in that time. Each velocity follows the difference
    quotient through a first-order filter, which is exact at any rate for straight movement.
    """
    posture, motion = row.posture, row.motion
    kept = math.exp(-elapsed / SMOOTHING)
    gain = (1 - kept) / elapsed
    for axis in range(3):
        for bone in range(BONE_COUNT):
            motion[3 * bone + axis] = bones[bone, axis]
        for end in range(len(ENDS)):
            motion[AT_ENDS + 3 * end + axis] = posture[ENDS[end], axis]
    for s in range(len(SPANS)):
        motion[AT_SPANS + s] = distance(get(posture, SPANS[s, 0]), get(posture, SPANS[s, 1]))
    for m in range(len(MOVERS)):
        joint = get(posture, MOVERS[m])
        moved = minus(joint, get(state.previous, m))
        for axis in range(3):
            state.velocity[m, axis] = kept * state.velocity[m, axis] + gain * moved[axis]
            motion[AT_VELOCITIES + 3 * m + axis] = state.velocity[m, axis]
        put(state.previous, m, joint)
        motion[AT_SPEEDS + m] = math.sqrt(dot(get(state.velocity, m), get(state.velocity, m)))
    state.rise = kept * state.rise + gain * climbed
    motion[AT_RISE] = state.rise
    for side in range(2):
        row.activity[side] = _effort(row, side) + _effort(row, 2 + side)
    _manner(state, math.exp(-elapsed / SWING_MEMORY), row)


@inner
def _manner(state: Record, kept: float, row: Record) -> None:
    """A hand swings as much as it has lately gone in the direction that it has gone less in."""
    for side in range(2):
        for axis in range(3):
            velocity = state.velocity[_HANDS[side], axis]
            moving = (1 - kept) * velocity**2 / (velocity**2 + SLOW**2)
            # Not quite 0, since a mean that fades for ever reaches slow denormal numbers.
            to = kept * state.strokes[side, axis, 0] + (moving if velocity > 0 else 1e-12)
            fro = kept * state.strokes[side, axis, 1] + (moving if velocity < 0 else 1e-12)
            state.strokes[side, axis, 0], state.strokes[side, axis, 1] = to, fro
            row.swing[side, axis] = 2 * min(to, fro)
        speed, reach = row.motion[AT_SPEEDS + _HANDS[side]], row.motion[AT_SPANS + _REACHES[side]]
        row.stir[side] = speed**2 / (speed**2 + STIRRING**2)
        row.straight[side] = min(max((reach - BENT) / (STRAIGHT - BENT), 0.0), 1.0)


@inner
def _effort(row: Record, limb: int) -> float:
    """How much a limb is doing: its end's distance from rest, and its speed."""
    end = ENDS[limb]
    speed: float = row.motion[AT_SPEEDS + 2 + 2 * limb]
    return distance(get(row.posture, end), get(j.REST, end)) + 0.3 * speed
