"""The same stream as another camera, mounting or person would give it."""

from dataclasses import replace
from functools import partial

import numpy as np

from skel_action_ros.body import joints as body
from skel_action_ros.body.frames import Frames
from skel_action_ros.io.datasets.published import one_person
from skel_action_ros.learn.evaluation.cutting import resample, timed_track
from skel_action_ros.synthetic.figure import turned

_PITCH, _YAW = 1, 2


def _with(frames: Frames, joints) -> Frames:
    return replace(frames, joints=np.ascontiguousarray(joints, dtype=np.float32))


def _at_rate(rate: float, frames: Frames, random) -> Frames:
    """Fewer frames are real ones, picked out. More are interpolated."""
    stamps, joints = timed_track(frames)
    if rate < 30:
        kept = np.unique(np.floor(stamps * rate), return_index=True)[1]
        return one_person(stamps[kept], joints[kept])
    times = np.arange(stamps[0], stamps[-1], 1 / rate)
    return one_person(times, resample(stamps, joints, times))


def _centre(frames: Frames):
    return np.nanmedian(frames.joints[:, body.TORSO], axis=0)


def _turned(degrees: float, frames: Frames, random) -> Frames:
    return _with(frames, turned(frames.joints - _centre(frames), _YAW, degrees) + _centre(frames))


def _pitched(degrees: float, frames: Frames, random) -> Frames:
    return _with(frames, turned(frames.joints, _PITCH, degrees))


def _child(frames: Frames, random) -> Frames:
    return _with(frames, 0.65 * (frames.joints - _centre(frames)) + _centre(frames))


def _missing(frames: Frames, random) -> Frames:
    lost = random.random((*frames.joints.shape[:2], 1)) < 0.1
    return _with(frames, np.where(lost, np.nan, frames.joints))


def _jitter(frames: Frames, random) -> Frames:
    return _with(frames, frames.joints + random.normal(0, 0.01, frames.joints.shape))


def _hidden_legs(frames: Frames, random) -> Frames:
    joints = frames.joints.copy()
    joints[:, body.LOWER_LEGS] = np.nan
    return _with(frames, joints)


def _driving(frames: Frames, random) -> Frames:
    """The robot drives to and fro at up to 0.5 m/s, and turns at up to 20° a second."""
    time = np.repeat(frames.stamps - frames.stamps[0], frames.counts)[:, None]
    joints = frames.joints.copy()
    joints[..., 0] -= np.sin(0.5 * time)
    return _with(frames, turned(joints, _YAW, 25 * np.sin(0.8 * time)))


# Each takes one person's frames and a random generator.
DISTURBANCES = {
    "as recorded": lambda frames, random: frames,
    **{f"{rate} Hz": partial(_at_rate, rate) for rate in (5, 10, 15, 60)},
    **{f"turned {degrees:+}°": partial(_turned, degrees) for degrees in (60, -60)},
    **{f"pitched {degrees:+}°": partial(_pitched, degrees) for degrees in (20, -20)},
    "child-sized (65%)": _child,
    "10% of joints missing": _missing,
    "1 cm of jitter": _jitter,
    "hidden legs": _hidden_legs,
    "driving robot": _driving,
}
