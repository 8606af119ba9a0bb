"""The whole path from joints to events, with no ROS."""

import time
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skel_action_ros.arrays import F32
from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.body.stream_check import StreamCheck
from skel_action_ros.errors import SkelActionError
from skel_action_ros.features.stream import FeatureStream
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.events import Event
from skel_action_ros.recognize.model import Model, open_model
from skel_action_ros.settings.limits import MAX_BODIES
from skel_action_ros.settings.recognition import SpottingSettings, TrackingSettings

_CHUNK = 256  # frames whose rows still fit the processor's cache
_SHAPE = (JOINT_COUNT, 3)


class Recognizer:
    """Recognises actions in a stream of skeletons, as the nodes do.

    `axes` says where the x, y and z of `step` point, as the input setting does. `auto` takes z as
    up until the bodies show otherwise. `settings` are any of `TrackingSettings` and
    `SpottingSettings`.

    >>> recognizer = Recognizer.load("bundled", sensitivity=0.4)
    >>> recognizer.step(0.0, {})
    []
    """

    def __init__(self, model: Model, axes: str = "auto", **settings: Any) -> None:
        if not isinstance(model, Model):
            raise SkelActionError(f"{model!r} is no model: open a file with Recognizer.load")
        tracking = {n: settings.pop(n) for n in TrackingSettings.describe() if n in settings}
        self.stream = FeatureStream(model.features, TrackingSettings(**tracking))
        self.classifier = Classifier(model, SpottingSettings().changed(**settings))
        codes, joints = np.zeros(MAX_BODIES, np.int64), np.zeros((MAX_BODIES, *_SHAPE), np.float32)
        self._views = [(codes[:n], joints[:n]) for n in range(MAX_BODIES + 1)]
        self._axes = axes
        self._begin()

    def _begin(self) -> None:
        self._check, self._unchecked = StreamCheck(self._axes), 0
        self._turn: F32 | None = None  # joints @ turn are upright

    @classmethod
    def load(cls, path: str | Path = "bundled", **settings: Any) -> "Recognizer":
        """Open a model file, or the bundled model."""
        return cls(open_model(path), **settings)

    @property
    def labels(self) -> tuple[str, ...]:
        """The actions that the model knows."""
        return self.classifier.model.labels

    def step(self, stamp: float, people: Mapping[Hashable, ArrayLike]) -> list[Event]:
        """Take everyone in one frame: the time in seconds, and joints (15, 3), NaN if missing."""
        if len(people) > MAX_BODIES:
            raise SkelActionError(f"a frame holds at most {MAX_BODIES} people, not {len(people)}")
        codes, bodies = self._views[len(people)]
        for index, (person, joints) in enumerate(people.items()):
            shape = joints.shape if type(joints) is np.ndarray else np.shape(joints)
            if shape != _SHAPE:
                raise SkelActionError(f"person {person!r} has joints {shape}: give (15, 3)")
            codes[index], bodies[index] = ids.encode(person), joints
        self._unchecked -= 1
        ended = self._look(stamp, bodies) if self._unchecked <= 0 else None
        if self._turn is not None:
            bodies = bodies @ self._turn
        rows = self.stream.step(stamp, codes, bodies, time.monotonic())
        events = [] if rows is None else self.classifier.step(self.stream.stamp, rows)
        return ended + events if ended else events

    def _look(self, stamp: float, bodies: F32) -> list[Event]:
        """Check a frame. New axes begin a new stream, lest their change be taken for a movement."""
        self._unchecked = self._check.look(stamp, time.monotonic(), bodies)
        turn = self._check.turn
        if turn is None or (self._turn is not None and (self._turn == turn.T).all()):
            return []
        self._turn = turn.T.astype(np.float32)
        self.stream.place(turn.T, 0.0)
        self.stream.reset()
        return self.classifier.flush()

    def run(self, frames: Frames) -> list[Event]:
        """Take many upright frames at once. The stream stays open for more."""
        self.stream.place(frames.axes.T, 0.0)
        self.classifier.frame_id = frames.frame_id or self.classifier.frame_id
        runs = map(self.stream.run, frames.chunks(_CHUNK))
        return [event for run in runs for event in self.classifier.run(run)]

    def flush(self) -> list[Event]:
        """End whatever is open. The next frame begins a new stream, at any time."""
        self.stream.reset()
        if self._turn is not None:
            self.stream.place(np.eye(3), 0.0)
        self._begin()
        return self.classifier.flush()
