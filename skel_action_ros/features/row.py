"""One person in one frame: what the feature stream gives and the classifier takes."""

from typing import Any, cast

import numpy as np

from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.features import cmlp, motion, tensor

# Flags. A row that has any starts no action.
FROZEN = 1  # the tracker repeats one skeleton
NEVER_UPRIGHT = 2  # and not lying either: the axes are probably wrong

ROW = np.dtype(
    [
        ("stamp", "f8"),
        ("born", "f8"),  # when the track began; it tells one holder of a slot from the next
        ("person", "i8"),  # a code from `body.ids`
        ("slot", "i4"),
        ("flags", "u4"),
        ("x", "f4"),  # the torso, in metres, in the axes of the message's frame
        ("y", "f4"),
        ("z", "f4"),
        ("range", "f4"),  # metres from the camera, along the floor
        ("facing", "f4"),  # radians from facing the camera
        ("joints", "f4", (JOINT_COUNT, 3)),  # as x, y and z; NaN where missing
        ("posture", "f4", (JOINT_COUNT, 3)),  # the standard body of `body.pose`
        ("posture_class", "i4"),  # an index into `body.posture.POSTURES`
        ("on_floor", "i4"),  # whether z = 0 is the floor
        ("rays", "f4", (4, 3)),  # those of `features.ray`, placed as x, y and z are
        *motion.FIELDS,
        *tensor.FIELDS,
        *cmlp.FIELDS,
    ],
    align=True,
)


def offset_of(field: str) -> int:
    """Where a field begins, in bytes."""
    return int(cast(Any, ROW.fields)[field][1])
