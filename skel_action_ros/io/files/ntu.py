"""The `.skeleton` files of NTU RGB+D, from a Kinect v2 at 30 Hz.

After the number of frames, each has its number of bodies. A body is a line that begins with its id,
the number of joints, and a line a joint that begins with x, y, z and ends with the tracking state.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.layouts import find_layout
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.points import confident
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.limits import MAX_BODIES

_RATE = 30.0  # Hz
_CHUNK = 256  # frames
_MAX_LINE = 1024  # characters


def ntu_frames(path: Path, settings: InputSettings) -> Iterator[Frames]:
    """The frames in chunks."""
    layout = find_layout("kinect_v2").adjusted(settings)
    line = 0

    def cells() -> Iterator[list[str]]:
        nonlocal line
        while text := file.readline(_MAX_LINE):
            line += 1
            if words := text.split():
                yield words
        raise ValueError("the file ends early")

    def count(most: float, what: str) -> int:
        words = next(rows)
        if len(words) > 1 or not words[0].isdecimal() or int(words[0]) > most:
            raise ValueError(f"the number of {what} should be here")
        return int(words[0])

    try:
        with path.open(encoding="utf-8-sig") as file:
            rows = cells()
            total = count(np.inf, "frames")
            for start in range(0, total, _CHUNK):
                counts, people, points = [], [], []
                for _ in range(min(_CHUNK, total - start)):
                    counts.append(count(MAX_BODIES, "bodies"))
                    for _ in range(counts[-1]):
                        people.append(ids.encode(next(rows)[0]))
                        if count(np.inf, "joints") != len(layout):
                            raise ValueError(f"a body should have {len(layout)} joints")
                        for x, y, z, *_, state in islice(rows, len(layout)):
                            points.append((float(x), float(y), float(z), float(state)))
                joints = layout.to_joints(confident(np.reshape(points, (-1, len(layout), 4))))
                stamps = np.arange(start, start + len(counts)) / (settings.file_rate or _RATE)
                codes = np.array(people, np.int64)
                yield Frames(stamps, stamps, np.array(counts), codes, joints, "", layout.axes)
            if file.read(_MAX_LINE).strip():
                raise ValueError(f"more follows the {total} frames that the first line gives")
    except ValueError as error:
        raise SkelActionError(
            f"{path}, line {line}: {error}; give a whole NTU RGB+D skeleton file"
        ) from error
