"""The lines, colours and views of a stick figure, whatever draws it."""

import numpy as np

from skel_action_ros.arrays import F64, Array
from skel_action_ros.body import joints as j
from skel_action_ros.errors import SkelActionError

INK, LEFT, RIGHT = "#263238", "#1e88e5", "#f4511e"

BONES = np.array([(j.LEFT_HIP, j.RIGHT_HIP), *j.BONES, (j.HEAD, j.HEAD)])
IS_HEAD = BONES[:, 0] == BONES[:, 1]  # a bone of no length
COLOURS = [
    (INK, LEFT, RIGHT, LEFT, RIGHT)[end // 3] if start // 3 == end // 3 else INK
    for start, end in BONES
]


def projected(joints: Array, degrees: float = 0.0) -> F64:
    """Upright points (..., 3) as (..., 2): to the right, and up.

    The view is the camera's, or from `degrees` round to its right.
    """
    turn = np.radians(degrees)
    points: F64 = joints @ np.array([(np.sin(turn), 0), (-np.cos(turn), 0), (0, 1)])
    return points


def bounds(points: F64) -> tuple[F64, F64]:
    """The corners of a box around `points` (..., 2), with a margin and without stray joints."""
    seen = points[np.isfinite(points).all(axis=-1)]
    if not len(seen):
        raise SkelActionError("nobody is seen, so there is nothing to draw: check the recording")
    low, high = np.percentile(seen, (0.1, 99.9), axis=0)
    margin = 0.08 * max((high - low).max(), 0.5)
    return low - margin, high + margin
