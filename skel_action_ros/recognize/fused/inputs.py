"""Which features of a row the fused method reads, and what a mirror does to each.

The inputs are ordered by body part, so that the weights of a unit that watches only some parts
are one run of them.
"""

from typing import NamedTuple

import numpy as np

from skel_action_ros.body import pose
from skel_action_ros.body.joints import OPPOSITE, PARTS
from skel_action_ros.features import motion
from skel_action_ros.features.row import ROW, offset_of

# `arms` and `legs` relate the two sides.
REGIONS = ("right_arm", "left_arm", "arms", "trunk", "right_leg", "left_leg", "legs")


class Input(NamedTuple):
    """One number in a row."""

    column: int  # in the row, seen as float32
    kind: str
    region: str
    twin: int  # the column that takes its place in the mirror image
    sign: float  # and the sign that it takes


def _column(field: str, *index: int) -> int:
    within = int(np.ravel_multi_index(index, ROW[field].shape)) if index else 0
    return offset_of(field) // 4 + within


def _scalar(kind: str, region: str, field: str, at: int, twin: int) -> list[Input]:
    return [Input(_column(field) + at, kind, region, _column(field) + twin, 1.0)]


def _vector(kind: str, region: str, field: str, at: int, twin: int, sign: float = 1) -> list[Input]:
    first, other = _column(field) + at, _column(field) + twin
    return [Input(first + a, kind, region, other + a, sign * (1, -1, 1)[a]) for a in range(3)]


def _motion_inputs() -> list[Input]:
    inputs = _scalar("speed", "trunk", "motion", motion.AT_RISE, motion.AT_RISE)
    for bone in range(pose.BONE_COUNT):
        region, twin = (PARTS[1 + bone // 2], bone ^ 2) if bone < pose.SPINE else ("trunk", bone)
        across = bone in (pose.SHOULDERS, pose.HIPS)
        inputs += _vector("bone", region, "motion", 3 * bone, 3 * twin, -1 if across else 1)
    for end, at in enumerate(range(motion.AT_ENDS, motion.AT_SPANS, 3)):
        inputs += _vector("end", PARTS[1 + end], "motion", at, motion.AT_ENDS + 3 * (end ^ 1))
    spans = [set(span) for span in motion.SPANS.tolist()]
    for index, (end, other) in enumerate(motion.SPANS.tolist()):
        twin = spans.index({OPPOSITE[end], OPPOSITE[other]})
        region = PARTS[end // 3] if twin != index else PARTS[end // 3].split("_")[1] + "s"
        inputs += _scalar("span", region, "motion", motion.AT_SPANS + index, motion.AT_SPANS + twin)
    movers = motion.MOVERS.tolist()
    for index, joint in enumerate(movers):
        twin, region = movers.index(OPPOSITE[joint]), PARTS[joint // 3]
        at, speeds = motion.AT_VELOCITIES, motion.AT_SPEEDS
        inputs += _vector("velocity", region, "motion", at + 3 * index, at + 3 * twin)
        inputs += _scalar("speed", region, "motion", speeds + index, speeds + twin)
    return inputs


def _manner_inputs() -> list[Input]:
    inputs = []
    for side, arm in enumerate(PARTS[1:3]):
        for axis in range(3):
            inputs += _scalar("swing", arm, "swing", 3 * side + axis, 3 * (1 - side) + axis)
        for field in ("stir", "straight"):
            inputs += _scalar(field, arm, field, side, 1 - side)
    return inputs


def _paper_inputs() -> list[Input]:
    """Each limb's largest singular values, and the arms' bones in the last patch."""
    inputs = _scalar("patch_age", "trunk", "patch_age", 0, 0)
    for part in range(1, len(PARTS)):
        twin = OPPOSITE[3 * part] // 3
        for field in ("spatial", "temporal"):
            columns = [(_column(field, part, m, 0), _column(field, twin, m, 0)) for m in range(3)]
            inputs += [Input(own, field, PARTS[part], other, 1.0) for own, other in columns]
        for field in ("patch_mean", "patch_direction") if "arm" in PARTS[part] else ():
            for step in (1, 2):
                at, other = 3 * (3 * part + step), 3 * (3 * twin + step)
                inputs += _vector(field, PARTS[part], field, at, other)
    return inputs


_UNORDERED = _motion_inputs() + _paper_inputs() + _manner_inputs()
INPUTS = tuple(sorted(_UNORDERED, key=lambda i: REGIONS.index(i.region)))

COLUMNS = np.array([i.column for i in INPUTS])
TWINS = np.array([COLUMNS.tolist().index(i.twin) for i in INPUTS])
SIGNS = np.array([i.sign for i in INPUTS], dtype=np.float32)
