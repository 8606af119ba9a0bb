"""Tell a person who is lying down from a camera whose orientation is set wrongly.

Whoever has been upright in view clears the camera. Anyone else is taken to be lying, unless they
do what nobody can lying down: hang head down, float high above the camera, or walk. One case
looks the same both ways: a straight body on its side, across the view, at the camera's own height.
That is how a camera on its side sees people stand, so it counts against the camera.
"""

import numpy as np

from skel_action_ros.arrays import Record
from skel_action_ros.body.pose import LEFT_THIGH, RIGHT_THIGH, SHOULDERS, SPINE
from skel_action_ros.body.vectors import Vector, cross, distance, dot, get, minus, put
from skel_action_ros.jit import inner

STATE = np.dtype(
    [
        ("upright", "i8"),
        ("frames", "i8"),
        ("implausible", "i8"),  # frames in which the person cannot be lying
        ("strides", "i8"),
        ("leading", "f8"),  # 1 while the left leg is ahead, -1 for the right
        ("first", "f4", (1, 3)),  # where they were first seen
    ],
    align=True,
)

_HIGHEST = 1.2  # metres above the camera at which somebody may lie
_BELOW = -0.5  # metres: lower than this, a body is on a floor or a bed
_STRIDE = 0.35  # the difference between the thighs' directions: about 20 degrees
_WALK = 1.0  # metres. Distance alone is no evidence, because the robot may be driving


@inner
def reset(state: Record, centre: Vector) -> None:
    """Begin a new track."""
    state.upright = state.frames = state.implausible = state.strides = 0
    state.leading = 0.0
    put(state.first, 0, centre)


@inner
def misoriented(state: Record, pose: Record, centre: Vector) -> bool:
    """Take in a frame, and say whether this person so far shows that the axes are wrong."""
    spine, across = get(pose.bones, SPINE), get(pose.bones, SHOULDERS)
    state.upright |= spine[2] > 0.4
    if state.upright:
        return False
    left, right = get(pose.measured, LEFT_THIGH), get(pose.measured, RIGHT_THIGH)
    bent = dot(left, spine) > -0.8 or dot(right, spine) > -0.8  # not so for hidden legs
    stride = dot(minus(left, right), cross(across, spine))
    if abs(stride) > _STRIDE and stride * state.leading <= 0 and not bent:
        state.strides += 1
        state.leading = 1.0 if stride > 0 else -1.0
    if state.strides >= 3 and distance(centre, get(state.first, 0)) > _WALK:
        state.implausible = state.frames
    rolled = abs(spine[1]) > 0.8 and abs(across[2]) > 0.7 and centre[2] > _BELOW and not bent
    state.frames += 1
    state.implausible += spine[2] < -0.7 or centre[2] > _HIGHEST or rolled
    return bool(3 * state.implausible > state.frames)
