"""Streams of the synthetic person, fed to a recogniser a frame at a time."""

from functools import cache

import numpy as np

from skel_action_ros import Recognizer, synthetic
from skel_action_ros.recognize.model import open_model

ACTS = ("high_arm_wave", "forward_kick", "hand_clap", "bend")


@cache
def bundled():
    """The bundled model that knows `ACTS`."""
    return open_model("kard")


def scene(acts=ACTS, seed=0, rate=30.0, **options):
    """The stamps, joints and spans of one person performing `acts`."""
    recording = synthetic.script(list(acts), seed, rate, **options)
    stamps, joints = recording.frames.track()
    return stamps + 100, joints.copy(), [(s.start + 100, s.end + 100) for s in recording.spans]


def alone(stamps, joints, person=1):
    return [(stamp, {person: body}) for stamp, body in zip(stamps, joints, strict=True)]


def play(frames, recognizer=None, **settings):
    """All events of (stamp, people) frames."""
    recognizer = recognizer or Recognizer(bundled(), **settings)
    events = [event for stamp, people in frames for event in recognizer.step(stamp, people)]
    return events + recognizer.flush()


def starts(events):
    return [event for event in events if event.phase == "start"]


def heard(events):
    return [event.label for event in starts(events)]


def assert_same(events, expected, within=0.35):
    """The same labels for the same people at nearly the same times, each with its end."""
    got, wanted = (sorted(starts(each), key=lambda e: e.person) for each in (events, expected))
    assert [(e.label, e.person) for e in got] == [(e.label, e.person) for e in wanted]
    np.testing.assert_allclose(*([e.stamp for e in each] for each in (got, wanted)), 0, within)
    assert sorted(e.id for e in starts(events)) == sorted(e.id for e in events if e.phase == "end")


def standing(seconds, seed=0):
    """Somebody who only sways."""
    _, joints, _ = scene(["bend"], seed, pause=seconds + 1)
    return 100 + np.arange(round(seconds * 30)) / 30, joints[: round(seconds * 30)]


def turned(joints, degrees, axis="z"):
    """Turned about the camera."""
    from scipy.spatial.transform import Rotation

    matrix = Rotation.from_euler(axis, np.reshape(degrees, (-1, 1)), degrees=True).as_matrix()
    return (joints @ matrix.transpose(0, 2, 1)).astype(np.float32)
