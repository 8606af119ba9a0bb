"""The feature stream: the state behind the kernel, fed a frame or a run of frames at a time."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from skel_action_ros.arrays import F32, F64, I64, Array, Records
from skel_action_ros.body.clean import BODY
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.body.people import PERSON
from skel_action_ros.errors import SkelActionError
from skel_action_ros.features.extract import COUNTED, STREAM, TRACK, extract_rows
from skel_action_ros.features.row import ROW
from skel_action_ros.jit import bind
from skel_action_ros.settings.features import FeatureSettings
from skel_action_ros.settings.limits import MAX_BODIES, MAX_PEOPLE
from skel_action_ros.settings.recognition import TrackingSettings

_IDS, _JOINTS = np.dtype(np.int64), np.dtype(np.float32)


class Run(NamedTuple):
    """The features of a run of frames."""

    times: F64  # (F,) the time given to each frame
    counts: I64  # (F,) its rows; -1 where the frame was dropped
    rows: Records


class FeatureStream:
    """Cleans frames, follows the people in them, and describes each person in a `ROW`."""

    def __init__(self, features: FeatureSettings, tracking: TrackingSettings | None = None) -> None:
        tracking = tracking or TrackingSettings()
        self.features = features
        self._stream = np.zeros(1, STREAM)
        self._people = np.zeros(tracking.max_people, PERSON)
        for name in features.describe():
            self._stream["config"][name] = getattr(features, name)
        self._stream["ignore_legs"] = tracking.ignore_legs
        times, counts = np.zeros((1, 2)), np.zeros(1, np.int64)
        rows = np.zeros(tracking.max_people, ROW)
        state = self._stream, self._people, np.zeros(len(rows), TRACK), np.zeros(MAX_BODIES, BODY)
        joints = np.zeros((0, JOINT_COUNT, 3), np.float32)
        self._extract = bind(extract_rows, state, like=(times, counts, counts, joints, rows))
        self._extract_one = partial(self._extract, times, counts)
        self._times: Any = times[0].data  # memory views are quicker to index than arrays
        self._counts: Any = counts.data
        self._views = [rows[:count] for count in range(len(rows) + 1)]
        self.place(np.eye(3), np.zeros(3))
        self.reset()

    def step(
        self, stamp: float, ids: I64, joints: F32, arrival: float = math.nan
    ) -> Records | None:
        """The rows of one frame, valid until the next call; None if the frame was dropped.

        `ids` is (n,) and `joints` is upright (n, 15, 3). A NaN stamp is made up from `arrival`.
        """
        ids, joints = np.ascontiguousarray(ids, _IDS), np.ascontiguousarray(joints, _JOINTS)
        if joints.shape != (len(ids), JOINT_COUNT, 3) or ids.ndim != 1:
            raise SkelActionError(f"{len(ids)} ids need joints of shape ({len(ids)}, 15, 3)")
        times, counts = self._times, self._counts
        times[0], times[1], counts[0] = stamp, arrival, len(ids)
        written = self._extract_one(ids, joints, self._views[-1])
        return self._views[written] if written or counts[0] == 0 else None

    def run(self, frames: Frames) -> Run:
        """The rows of many frames: the same as `step` gives for each in turn."""
        counts = np.array(frames.counts, dtype=np.int64)
        ids = np.ascontiguousarray(frames.ids, _IDS)
        joints = np.ascontiguousarray(frames.joints, _JOINTS)
        agree = ids.shape == (counts.sum(),) and counts.shape == (len(frames),)
        if not agree or counts.min(initial=0) < 0 or joints.shape != (len(ids), JOINT_COUNT, 3):
            raise SkelActionError("the frames' counts, ids and joints do not agree in size")
        times = np.empty((len(counts), 2))
        times[:, 0], times[:, 1] = frames.stamps, frames.arrivals
        rows = np.empty(len(ids), ROW)
        written = self._extract(times, counts, ids, joints, rows)
        return Run(times[:, 0].copy(), counts, rows[:written])

    @property
    def stamp(self) -> float:
        """The time given to the last frame that `step` kept."""
        return float(self._times[0])

    def counts(self) -> dict[str, int]:
        """Totals so far: what arrived, and what was dropped or doubted, by cause."""
        return dict(zip(COUNTED, self._stream["counts"][0].tolist(), strict=True))

    def place(self, rotation: Array, offset: Array | float, on_floor: bool = False) -> None:
        """Report positions as `rotation @ upright + offset`. `on_floor`: z = 0 is the floor."""
        self._stream["on_floor"] = on_floor
        self._stream["placement"][0, :3] = rotation
        self._stream["placement"][0, 3] = offset

    def reset(self) -> None:
        """Forget everyone, and the time."""
        self._stream["clock"] = (math.nan, math.nan, math.nan, 0, math.nan, 0)
        self._people["seen"] = math.nan


def stream_for(frames: Frames, features: FeatureSettings) -> FeatureStream:
    """A stream with room for the people in `frames`, and for those who have only just left."""
    people = min(MAX_PEOPLE, 4 * int(frames.counts.max(initial=1)))
    return FeatureStream(features, TrackingSettings(max_people=people))


def extract(frames: Frames, features: FeatureSettings) -> Records:
    """The rows of a whole recording."""
    return stream_for(frames, features).run(frames).rows
