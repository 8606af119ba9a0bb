"""NumPy files of shape (frames, points, 3), (frames, people, points, 3) or (frames, 3 × points).

A point may have a confidence as a fourth value.
"""

from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError

import numpy as np

from skel_action_ros.arrays import Array
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.layouts import MAX_POINTS
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.points import confident, numbered_layout, values_a_point
from skel_action_ros.io.files.timing import file_rate
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.limits import MAX_BODIES

_CHUNK = 2048  # bodies
_SAMPLE = 64  # frames that tell the layout


def npy_frames(path: Path, settings: InputSettings) -> Iterator[Frames]:
    """The frames in chunks. People are numbered from 1, and absent where they have no joint."""
    points = _mapped(path, settings)
    sample = np.asarray(points[:: len(points) // _SAMPLE + 1])
    layout = numbered_layout(path, sample.reshape(-1, *points.shape[2:]), settings)
    rate, step = file_rate(path, settings), _CHUNK // points.shape[1]
    for start in range(0, len(points), step):
        joints = layout.to_joints(confident(np.asarray(points[start : start + step])))
        present = np.isfinite(joints[..., 0]).any(axis=2)
        stamps = np.arange(start, start + len(joints)) / rate
        people = np.nonzero(present)[1] + 1
        yield Frames(stamps, stamps, present.sum(axis=1), people, joints[present], "", layout.axes)


def _mapped(path: Path, settings: InputSettings) -> Array:
    try:
        array: Array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError, OverflowError, SyntaxError, TokenError, TypeError) as error:
        raise SkelActionError(
            f"{path} is not a whole array of numbers ({error}): save it again with numpy.save"
        ) from error
    shape, numeric = array.shape, array.size and array.dtype.kind in "fiu"
    if numeric and array.ndim == 2:
        each = values_a_point(array[:: len(array) // _SAMPLE + 1], settings)
        array = array if shape[1] % each else array.reshape(shape[0], -1, each)
    if array.ndim == 3:
        array = array[:, None]
    fits = array.ndim == 4 and array.shape[1] <= MAX_BODIES and array.shape[2] <= MAX_POINTS
    if not (numeric and fits and array.shape[3] in (3, 4)):
        raise SkelActionError(
            f"{path} holds {array.dtype} of shape {shape}: give numbers of shape "
            "(frames, joints, 3) or (frames, people, joints, 3)"
        )
    return array
