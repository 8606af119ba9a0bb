"""Follow one person's bones from frame to frame, and rebuild a standard body from them.

Only the bones' directions are kept, so size does not matter, nor whether a tracker ends the
arm at the wrist or the hand. A bone that cannot be measured drifts to a likely direction:
an arm soon, and a leg so slowly that somebody who sits behind a table is not seen to stand up.
The result is turned into the person's own frame: z along the line that they stand on, which
undoes a tilted camera, and x where they face.
"""

import math

import numpy as np

from skel_action_ros.arrays import F32, Record
from skel_action_ros.body.joints import (
    HEAD,
    LEFT_HIP,
    LEFT_SHOULDER,
    NECK,
    REST,
    RIGHT_HIP,
    RIGHT_SHOULDER,
    TORSO,
)
from skel_action_ros.body.vectors import (
    UP,
    Vector,
    blend,
    cross,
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

# Bones 2l and 2l + 1 are the upper and lower bone of limb l, in the order of `PARTS`.
SPINE, SHOULDERS, HIPS, SKULL = 8, 9, 10, 11
BONE_COUNT = 12
LEFT_THIGH, RIGHT_THIGH = 4, 6

POSE = np.dtype(
    [
        ("measured", "f4", (BONE_COUNT, 3)),  # this frame's directions; NaN where unknown
        ("bones", "f4", (BONE_COUNT, 3)),  # always known; in upright axes
        ("own", "f4", (BONE_COUNT, 3)),  # the same, in the person's own frame
        ("axes", "f4", (3, 3)),  # that frame's x, y and z
        ("hidden", "f8"),  # seconds for which neither thigh has been measured
        ("plumb", "f4", (1, 3)),  # the weighted sum of recent evidence of where up is
    ],
    align=True,
)

_DRIFT, _LEG_DRIFT = 0.5, 10.0  # seconds for an unmeasured bone to reach its likely direction
_TURN = 0.5  # seconds for the own frame to follow the body round
_PLUMB = 10.0  # seconds over which up is remembered
_CAMERA_PRIOR = 0.2  # seconds of standing that the camera's own vertical is worth, if needed
_MOST_TILT = math.cos(math.radians(40))
_ON_A_SIDE = math.cos(math.radians(25))
_LIMBS = np.linalg.norm(np.diff(REST[3:].reshape(4, 3, 3), axis=1), axis=2).ravel().astype("f8")


@inner
def measure(pose: Record, joints: F32) -> bool:
    """Read the bones' directions. False if nothing shows which way the person faces."""
    left, right = get(joints, LEFT_SHOULDER), get(joints, RIGHT_SHOULDER)
    left_hip, right_hip = get(joints, LEFT_HIP), get(joints, RIGHT_HIP)
    chest = blend(left, right, 0.5)
    put(pose.measured, SPINE, unit(minus(chest, blend(left_hip, right_hip, 0.5))))
    put(pose.measured, SHOULDERS, unit(minus(left, right)))
    put(pose.measured, HIPS, unit(minus(left_hip, right_hip)))
    put(pose.measured, SKULL, unit(minus(get(joints, HEAD), chest)))
    for bone in range(8):
        start = 3 + bone + bone // 2
        put(pose.measured, bone, unit(minus(get(joints, start + 1), get(joints, start))))
    return known(_across(pose, joints))


@inner
def flipped(pose: Record) -> bool:
    """Whether the shoulders or hips point the other way than they just did."""
    shoulders = dot(get(pose.measured, SHOULDERS), get(pose.bones, SHOULDERS))
    return shoulders < -0.3 or dot(get(pose.measured, HIPS), get(pose.bones, HIPS)) < -0.6


@inner
def unlike(pose: Record) -> bool:
    """Whether the measured bones are too far from the followed ones to be the same person's."""
    change = 0.0
    for bone in range(BONE_COUNT):
        cosine = dot(get(pose.measured, bone), get(pose.bones, bone))
        change += 1 - cosine if cosine < 1 else 0.0
    return change > 0.6


@inner
def revealed(pose: Record) -> bool:
    """Whether legs that were hidden appear far from their guess, which is no movement."""
    left = dot(get(pose.measured, LEFT_THIGH), get(pose.bones, LEFT_THIGH))
    right = dot(get(pose.measured, RIGHT_THIGH), get(pose.bones, RIGHT_THIGH))
    return bool(pose.hidden > _DRIFT and (left < 0.7 or right < 0.7))


@inner
def follow(pose: Record, joints: F32, elapsed: float) -> None:
    """Take in the measured bones, `elapsed` seconds after the last; infinite on a new track."""
    if elapsed == math.inf:
        for bone in range(BONE_COUNT):
            put(pose.bones, bone, UP)
        put(pose.axes, 1, (0.0, 1.0, 0.0))
        put(pose.axes, 2, UP)
        put(pose.plumb, 0, (0.0, 0.0, 1e-5))
    seen = known(get(pose.measured, LEFT_THIGH)) or known(get(pose.measured, RIGHT_THIGH))
    pose.hidden = 0.0 if seen else pose.hidden + elapsed
    for step in range(BONE_COUNT):
        bone = (step + SPINE) % BONE_COUNT  # the trunk first: the limbs' guesses need it
        direction = get(pose.measured, bone)
        if not known(direction):
            last, blind = get(pose.bones, bone), LEFT_THIGH <= bone < SPINE and not seen
            share = min(elapsed / (_LEG_DRIFT if blind else _DRIFT), 1.0)
            direction = either(unit(blend(last, _likely(pose, joints, bone), share)), last)
        put(pose.bones, bone, direction)
    _orient(pose, elapsed)
    for bone in range(BONE_COUNT):
        for axis in range(3):
            pose.own[bone, axis] = dot(get(pose.bones, bone), get(pose.axes, axis))


@inner
def rebuild(pose: Record, posture: F32) -> None:
    """Write the standard body (15, 3) in the own frame, in metres from the torso."""
    origin, spine = (0.0, 0.0, 0.0), get(pose.own, SPINE)
    neck = plus(origin, spine, REST[NECK, 2] + 0.0)
    pelvis = plus(origin, spine, REST[LEFT_HIP, 2] + 0.0)
    put(posture, TORSO, origin)
    put(posture, NECK, neck)
    put(posture, HEAD, plus(neck, get(pose.own, SKULL), REST[HEAD, 2] - REST[NECK, 2] + 0.0))
    for limb in range(4):
        root = 3 + 3 * limb
        across = get(pose.own, SHOULDERS if limb < 2 else HIPS)
        joint = plus(neck if limb < 2 else pelvis, across, REST[root, 1] + 0.0)
        put(posture, root, joint)
        for bone in range(2):
            joint = plus(joint, get(pose.own, 2 * limb + bone), _LIMBS[2 * limb + bone])
            put(posture, root + bone + 1, joint)


@inner
def _across(pose: Record, joints: F32) -> Vector:
    """From right to left, by whatever shows it."""
    neck = get(joints, NECK)
    half = either(minus(get(joints, LEFT_SHOULDER), neck), minus(neck, get(joints, RIGHT_SHOULDER)))
    return either(get(pose.measured, SHOULDERS), either(get(pose.measured, HIPS), unit(half)))


@inner
def _likely(pose: Record, joints: F32, bone: int) -> Vector:
    """Where a bone that cannot be measured probably points."""
    up = get(pose.axes, 2)
    if bone == SPINE:
        chest = blend(get(joints, LEFT_SHOULDER), get(joints, RIGHT_SHOULDER), 0.5)
        return either(unit(minus(either(chest, get(joints, NECK)), get(joints, TORSO))), up)
    if bone == SKULL:
        return get(pose.bones, SPINE)
    if bone > SPINE:
        return _across(pose, joints)
    limb, lower = bone // 2, bone % 2
    # With the middle joint hidden, the limb still has to reach its end; elbows hang low.
    reach = unit(minus(get(joints, 5 + 3 * limb), get(joints, 3 + 3 * limb)))
    if known(reach):
        return unit(plus(reach, up, 0.0 if limb >= 2 else 0.5 if lower else -0.5))
    return get(pose.bones, bone - 1) if lower and limb < 2 else (-up[0], -up[1], -up[2])


@inner
def _orient(pose: Record, elapsed: float) -> None:
    """Update the own frame. A straight, standing body is far better evidence of up than a spine."""
    line, weight = get(pose.bones, SPINE), 0.02
    standing = line
    straightness = 1.0
    for bone in range(LEFT_THIGH, RIGHT_THIGH + 2):
        leg = get(pose.measured, bone)
        standing = plus(standing, leg, -0.5)
        straightness = min(straightness, -dot(leg, line))
    if known(standing) and straightness > 0.85:
        line, weight = unit(standing), 1.0
    step = min(elapsed, 0.2)
    plumb = get(pose.plumb, 0)
    if line[2] > _MOST_TILT:
        plumb = plus(plumb, plus(plumb, line, -weight * _PLUMB), -step / _PLUMB)
    elif line[2] < 0.4 and plumb[2] < 1e-4:
        # First seen lying. Without this, a spine on its way up would pass for the vertical.
        plumb = (0.0, 0.0, _CAMERA_PRIOR)
    put(pose.plumb, 0, plumb)
    up = unit(plumb)
    across = plus(get(pose.bones, SHOULDERS), get(pose.bones, HIPS), 1.0)
    across = either(unit(across), UP)
    on_a_side = abs(dot(across, up)) > _ON_A_SIDE and elapsed < math.inf  # it shows no heading
    across = blend(get(pose.axes, 1), across, 0.0 if on_a_side else 1 - math.exp(-elapsed / _TURN))
    forward = either(unit(cross(across, up)), unit(cross((0.0, 1.0, 0.0), up)))
    put(pose.axes, 0, forward)
    put(pose.axes, 1, cross(up, forward))
    put(pose.axes, 2, up)
