"""The movement, models and bags on which speed is measured."""

import timeit
from functools import cache

import numpy as np

from benchmarks import data
from skel_action_ros.body.recording import Recording
from skel_action_ros.cli.stopwatch import RATE, crowd
from skel_action_ros.io.recordings import read_frames, write_recordings


@cache
def _kard():
    return np.concatenate([recording.frames.joints for recording in data.spliced("kard")[:3]])


def real_frames(length, people=1, rate=RATE):
    """KARD's clips with pauses between, resampled to `rate`, for `length` frames."""
    at = np.arange(0, len(_kard()) - 1, RATE / rate)
    before, share = at.astype(int), (at % 1).astype(np.float32)[:, None, None]
    joints = (1 - share) * _kard()[before] + share * _kard()[before + 1]
    return crowd(joints, people, round(length), rate)


def write_bag(frames, path):
    write_recordings([Recording("", frames)], path)
    return path


def recognize(recognizer, path):
    """What `skel-action recognize` does once it has started."""
    events = [event for frames in read_frames(path) for event in recognizer.run(frames)]
    return events + recognizer.flush()


def best_seconds(call, *arguments, runs=3):
    """The shortest of some runs."""
    return min(timeit.repeat(lambda: call(*arguments), "gc.enable()", number=1, repeat=runs))
