"""Whether a person stands, sits or lies, from the directions of their spine and legs.

Crouching, kneeling, crawling and the way from one posture to another are none of the three, and
nor is anyone whose thighs are hidden. Thresholds are cosines of angles from the vertical.
"""

import math

import numpy as np

from skel_action_ros.arrays import Record
from skel_action_ros.body.pose import LEFT_THIGH, RIGHT_THIGH, SPINE
from skel_action_ros.body.vectors import dot, get, known
from skel_action_ros.jit import inner

POSTURES = (None, "standing", "sitting", "lying")
UNKNOWN, STANDING, SITTING, LYING = range(4)

STATE = np.dtype([("posture", "i8"), ("seen", "i8"), ("since", "f8"), ("confirmed", "f8")])

_SETTLES = 0.25  # seconds for which another posture must last
_FADES = 0.5  # seconds for which a posture outlasts its evidence
_FEET_AHEAD = 0.6  # thigh lengths from the hips to a sitter's feet; a squatter's are under them


@inner
def update(state: Record, pose: Record, now: float, elapsed: float) -> None:
    """Follow `state.posture`, `elapsed` seconds after the last frame; infinite on a new track."""
    seen = _classify(pose)
    if seen != state.seen:
        state.seen, state.since = seen, now
    settled = seen != UNKNOWN and now - state.since >= _SETTLES
    if elapsed == math.inf or seen == state.posture or settled:
        state.posture, state.confirmed = seen, now
    elif now - state.confirmed > _FADES:
        state.posture = UNKNOWN


@inner
def _classify(pose: Record) -> int:
    """The posture in this frame. One leg that bears the body is enough to stand on."""
    spine = get(pose.own, SPINE)
    legs = level = seated = stretched = 0
    for bone in (LEFT_THIGH, RIGHT_THIGH):
        if not known(get(pose.measured, bone)):
            continue
        thigh, shin = get(pose.own, bone), get(pose.own, bone + 1)  # a hidden shin hangs down
        if thigh[2] < -0.8 and shin[2] < -0.6 and spine[2] > -0.7:
            return STANDING
        legs += 1
        level += thigh[2] > -0.6
        seated += math.hypot(thigh[0] + shin[0], thigh[1] + shin[1]) > _FEET_AHEAD
        stretched += dot(thigh, spine) < 0.3  # not doubled over, as when tying a shoe
    if not legs or level < legs:
        return UNKNOWN
    if spine[2] > 0.6:
        return SITTING if seated == legs else UNKNOWN
    return LYING if -0.7 < spine[2] < 0.45 and stretched else UNKNOWN
