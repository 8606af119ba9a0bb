"""A model hears its own takes, and tells moving from still."""

from dataclasses import replace

import numpy as np
import pytest
from stream_helpers import alone, play
from teach_helpers import heard, shown, two_actions

from skel_action_ros import Recognizer, forget, synthetic, teach
from skel_action_ros.body.joints import LOWER_LEGS
from skel_action_ros.learn.archive import recordings_of
from skel_action_ros.learn.hearing import Hearing, mended, takes_of
from skel_action_ros.synthetic import Act, script


def with_thresholds(model, thresholds):
    return replace(model, arrays=model.arrays | {"thresholds": np.array(thresholds, "f4")})


def test_a_threshold_that_leaves_a_take_unheard_is_lowered_or_reported():
    model, recordings = two_actions(), recordings_of(two_actions())
    hearing = Hearing(model, takes_of(model, recordings))
    deaf = (t for t in np.arange(0.3, 1, 0.01) if hearing.faults(with_thresholds(model, [t, 0.3])))
    weakest = next(deaf)
    lowered, faults = mended(with_thresholds(model, [weakest, 0.3]), recordings)
    assert not faults and lowered.arrays["thresholds"][0] < weakest
    assert lowered.arrays["thresholds"][1] == pytest.approx(0.3)
    _, (fault,) = mended(with_thresholds(model, [0.999, 0.3]), recordings)
    assert "2 of 2 takes of come_here give no event" in str(fault)


def test_a_new_action_that_fires_on_earlier_takes_is_reported(caplog):
    teach("beckon", shown("come_here", (1, 2, 3)), two_actions())
    assert "beckon collides with come_here" in caplog.text


def test_nothing_says_when_its_takes_gave_no_event_before(caplog):
    with caplog.at_level("INFO"):
        teach(None, shown("side_kick"), two_actions())
    assert "did not fire before" in caplog.text and "may not show it" in caplog.text


def test_a_forgotten_name_is_nowhere_in_the_file(tmp_path):
    model = teach("secret_left", shown("salute"), teach("hello", shown("stop"), "kard"))
    forget(model, "secret_left").save(tmp_path / "m.npz")
    assert b"secret" not in (tmp_path / "m.npz").read_bytes()


@pytest.mark.parametrize("stop", [3.0, 3.3, 3.6])
def test_a_wave_that_freezes_soon_ends(stop):
    model = teach("hello", shown("high_arm_wave"))
    stamps, joints = script([Act("high_arm_wave", seconds=8.0)], 50, pause=1.0).frames.track()
    moving = joints[stamps < stop]
    still = moving[-1] + np.random.default_rng(0).normal(0, 0.003, (300, 15, 3))
    joints = np.vstack([moving, still]).astype("f4")
    _, end = play(alone(np.arange(len(joints)) / 30, joints), Recognizer(model))
    assert end.stamp < stop + 2
    assert heard(model, Act("high_arm_wave", seconds=8.0)) == ["hello"]


@pytest.mark.parametrize("name", ["bundled", "kard"])
@pytest.mark.parametrize("seed", range(3))
def test_legs_that_vanish_and_appear_are_no_movement(name, seed):
    stamps, joints = synthetic.everyday(30, seed, 30, ["seated"]).track()
    hidden = joints.copy()
    hidden[np.ix_(stamps % 10 > 4, LOWER_LEGS)] = np.nan
    seen, unseen = (play(alone(stamps, each), Recognizer.load(name)) for each in (joints, hidden))
    assert {event.label for event in unseen} <= {event.label for event in seen} - {"stand_up"}
