"""The default model hears each signal once, however it is given, for as long as it is given."""

from functools import cache

import numpy as np
import pytest
from stream_helpers import heard, starts

from skel_action_ros import Recognizer
from skel_action_ros.body import joints as j
from skel_action_ros.body.frames import Frames
from skel_action_ros.synthetic import Act, script
from skel_action_ros.synthetic.figure import pose
from skel_action_ros.synthetic.moves import Move
from skel_action_ros.synthetic.performer import SIGNALS, performance

BY_ARMS = SIGNALS[:6]
# The elbow hangs, and the hand goes 5 cm each way, just above the shoulder.
_OUT, _IN = pose((0.24, 0.2, 0.04, 15)), pose((0.25, 0.1, 0.06, 25))
LOW_WAVE = Move(((0.6, _OUT),), ((0.2, _IN), (0.2, _OUT)), 6)


@cache
def recognizer():
    return Recognizer.load()


def events_of(frames):
    return recognizer().run(frames) + recognizer().flush()


def seated(joints):
    """The thighs point where the person faces."""
    across = joints[:, j.LEFT_HIP] - joints[:, j.RIGHT_HIP]
    ahead = np.cross(across / np.linalg.norm(across, axis=1, keepdims=True), (0, 0, 1))
    joints[:, 10::3] = joints[:, 9::3] + 0.42 * ahead[:, None]
    joints[:, 11::3] = joints[:, 10::3] - (0, 0, 0.42)


def hidden_legs(joints):
    joints[:, j.LOWER_LEGS] = np.nan


def test_it_knows_the_signals():
    assert sorted(recognizer().labels) == sorted(SIGNALS)


@pytest.mark.parametrize("signal", BY_ARMS)
@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("alter", [len, seated, hidden_legs], ids=["standing", "seated", "no legs"])
def test_a_signal_of_the_arms_gives_one_event(signal, side, alter):
    stamps, joints = script([Act(signal, side)], seed=len(side)).frames.track()
    alter(joints := joints.copy())
    events = events_of(Frames.of_person(stamps, joints))
    assert heard(events) == [signal]
    assert events[0].side == (side if signal in ("wave", "raise_hand", "point") else "both")


@pytest.mark.parametrize("signal", SIGNALS)
def test_most_strangers_are_heard_once_by_any_tracker(signal):
    found = [heard(events_of(performance(signal, seed).frames)) for seed in range(20)]
    assert found.count([signal]) >= 12


@pytest.mark.parametrize("rate", [10, 30])
def test_a_low_small_wave_is_a_wave(rate):
    assert heard(events_of(script([Act("wave", move=LOW_WAVE)], rate=rate).frames)) == ["wave"]


@pytest.mark.parametrize("signal", ["point", "raise_hand", "hands_up", "wave"])
def test_a_signal_stays_open_for_a_minute(signal):
    recording = script([Act(signal, seconds=60)], rate=15)
    start, end = events_of(recording.frames)
    assert (start.label, end.phase) == (signal, "end")
    assert end.stamp == pytest.approx(recording.spans[0].end, abs=1.5)


def test_a_wave_ends_when_the_hand_stops():
    stamps, joints = script([Act("wave", seconds=12)]).frames.track()
    joints, stop = joints.copy(), np.searchsorted(stamps, 6)
    joints[stop:] = joints[stop] + np.random.default_rng(0).normal(0, 0.002, joints[stop:].shape)
    waves = [e for e in events_of(Frames.of_person(stamps, joints)) if e.label == "wave"]
    assert len(starts(waves)) == 1 and 6 < waves[-1].stamp < 8


@pytest.mark.parametrize("action", ["come_here", "drink", "punch", "bend", "side_kick"])
def test_other_gestures_give_nothing(action):
    assert events_of(script([action]).frames) == []
