"""The line along which a person would be pointing, from their hand on.

People aim partly with the arm and partly by sighting over the hand, so a line from the shoulder
passes above the target, and one from the head below it. This one comes from between the two.

The arm is the one that is straighter and further from hanging, so one that carries a cup or a bag
is passed over. Whether they point at all is for the model to say. The ray is followed before that,
so that it is already smooth when the event starts.
"""

import math

import numpy as np

from skel_action_ros.arrays import F32, Record
from skel_action_ros.body.joints import HEAD, LEFT_SHOULDER, REST
from skel_action_ros.body.vectors import (
    MISSING,
    Vector,
    blend,
    distance,
    dot,
    either,
    get,
    known,
    minus,
    plus,
    put,
    unit,
)
from skel_action_ros.jit import inner

# The rows of `rays`: the present ray, then the last that was held steady. NaN where there is none.
ORIGIN, DIRECTION, HELD_ORIGIN, HELD_DIRECTION = range(4)

STATE = np.dtype(
    [
        ("rays", "f4", (4, 3)),  # upright
        ("anchor", "f4", (1, 3)),  # the direction when the arm last came to rest
        ("mean", "f4", (2, 3)),  # the ray's average since then
        ("anchored", "f8"),  # when that was
        ("extended", "f8"),  # when an arm was last clearly held out
        ("arm", "i8"),  # 0 is the left
    ],
    align=True,
)

SMOOTHING = 0.1  # seconds: the ray's time constant

_SIGHTING = 1 / 3  # of the way from the shoulder to the head
_HEAD_ABOVE = float(REST[HEAD, 2] - REST[LEFT_SHOULDER, 2])  # metres, at size 1
_ARM = 0.55  # metres from shoulder to hand, at size 1
_HELD_OUT = 0.18  # the score of a straight arm 25 degrees from hanging
_LOYALTY = 1.3  # times better that the other arm must score
_KEPT = 1.0  # seconds for which a ray outlasts the arm's being held out
_STEADY_FOR = 0.3  # seconds
_AVERAGED = 1.0  # seconds over which a steady ray is averaged, at most
_STEADY_WITHIN = math.cos(math.radians(6))


@inner
def update(state: Record, body: Record, up: Vector, now: float, elapsed: float) -> None:
    """Follow the ray, `elapsed` seconds after the last frame; infinite on a new track."""
    rays = state.rays
    if elapsed == math.inf:
        state.extended, state.arm = -math.inf, 1
        for line in range(len(rays)):
            put(rays, line, MISSING)
    score, other = _score(body, state.arm, up), _score(body, 1 - state.arm, up)
    arm = 1 - state.arm if other > _LOYALTY * score else state.arm
    score = max(score, other)
    lapsed = now - state.extended > _KEPT
    if score < _HELD_OUT and not (lapsed and score > 0):
        return
    shoulder, hand = get(body.joints, LEFT_SHOULDER + 3 * arm), _hand(body.joints, arm)
    head = either(get(body.joints, HEAD), plus(shoulder, up, _HEAD_ABOVE * body.size))
    direction = unit(minus(hand, blend(shoulder, head, _SIGHTING)))
    share = 1 - math.exp(-elapsed / SMOOTHING) if arm == state.arm else 1.0
    direction = either(unit(blend(get(rays, DIRECTION), direction, share)), direction)
    hand = either(blend(get(rays, ORIGIN), hand, share), hand)
    put(rays, ORIGIN, hand)
    put(rays, DIRECTION, direction)
    state.arm = arm
    if score >= _HELD_OUT:
        state.extended = now
    if lapsed:
        put(rays, HELD_ORIGIN, MISSING)
    if lapsed or not dot(direction, get(state.anchor, 0)) > _STEADY_WITHIN:
        put(state.anchor, 0, direction)
        state.anchored = now
    steady = now - state.anchored
    share = min(elapsed / min(steady, _AVERAGED), 1.0) if steady > 0 else 1.0
    put(state.mean, ORIGIN, blend(get(state.mean, ORIGIN), hand, share))
    put(state.mean, DIRECTION, blend(get(state.mean, DIRECTION), direction, share))
    if steady >= _STEADY_FOR:
        put(rays, HELD_ORIGIN, get(state.mean, ORIGIN))
        put(rays, HELD_DIRECTION, unit(get(state.mean, DIRECTION)))


@inner
def _hand(joints: F32, arm: int) -> Vector:
    """A hidden hand is taken to be in line with the upper arm."""
    root = LEFT_SHOULDER + 3 * arm
    return either(get(joints, root + 2), blend(get(joints, root), get(joints, root + 1), 2.0))


@inner
def _score(body: Record, arm: int, up: Vector) -> float:
    """How much an arm looks like pointing, up to 1; 0 if it is hidden."""
    root = LEFT_SHOULDER + 3 * arm
    shoulder, elbow = get(body.joints, root), get(body.joints, root + 1)
    hand = _hand(body.joints, arm)
    reach = distance(hand, shoulder)
    if not reach > 0.01:
        return 0.0
    bones = distance(elbow, shoulder) + distance(hand, elbow) if known(elbow) else _ARM * body.size
    straight = min(max((reach / bones - 0.7) / 0.25, 0.35), 1.0)
    level = max(1 - (dot(minus(hand, shoulder), up) / reach) ** 2, 1e-3)
    return float(straight**2 * level * (1.0 if known(get(body.joints, root + 2)) else 0.4))
