"""Whether a person stands, sits or lies, from the directions of their spine and legs.

Crouching, kneeling and the way from one posture to another are none of the three, and
nor is anyone whose thighs are hidden. Thresholds are cosines of angles from the vertical.
"""

import math

import numpy as np

from skel_action_ros.arrays import Record
from skel_action_ros.body.pose import LEFT_THIGH, RIGHT_THIGH, SPINE
from skel_action_ros.body.vectors import UP, dot, get, known, plus, unit
from skel_action_ros.jit import inner

POSTURES = (None, "standing", "sitting", "lying")
UNKNOWN, STANDING, SITTING, LYING = range(4)

STATE = np.dtype([("posture", "i8"), ("seen", "i8"), ("since", "f8"), ("confirmed", "f8")])

_SETTLES = 0.25  # seconds for which another posture must last
_FADES = 0.5  # seconds for which a posture outlasts its evidence
# The own frame takes any spine for the vertical until the person stands, and would so straighten
# somebody who reclines. Here the camera's vertical weighs as much as these seconds of standing.
_CAMERA_WEIGHT = 0.5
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
    up, spine = unit(plus(get(pose.plumb, 0), UP, _CAMERA_WEIGHT)), get(pose.bones, SPINE)
    erect = dot(spine, up)
    legs = level = seated = stretched = 0
    for bone in (LEFT_THIGH, RIGHT_THIGH):
        if not known(get(pose.measured, bone)):
            continue
        thigh, shin = get(pose.bones, bone), get(pose.bones, bone + 1)  # a hidden shin hangs down
        if dot(thigh, up) < -0.8 and dot(shin, up) < -0.6 and erect > -0.7:
            return STANDING
        legs += 1
        level += dot(thigh, up) > -0.6
        foot = plus(thigh, shin, 1.0)
        seated += dot(foot, foot) - dot(foot, up) ** 2 > _FEET_AHEAD**2
        stretched += dot(thigh, spine) < 0.3  # not doubled over, as when tying a shoe
    if not legs or level < legs:
        return UNKNOWN
    if erect > 0.55:
        return SITTING if seated == legs else UNKNOWN
    return LYING if -0.7 < erect < 0.45 and stretched else UNKNOWN
