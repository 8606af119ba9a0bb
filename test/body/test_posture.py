"""Standing, sitting and lying, and telling somebody who lies from a camera that is set wrongly."""

import numpy as np
import pytest
from lying import WAYS, at_ease, falling, toppled
from stream_helpers import bundled, turned

from skel_action_ros import Recognizer
from skel_action_ros.body import joints as j
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.posture import POSTURES
from skel_action_ros.features.row import NEVER_UPRIGHT
from skel_action_ros.features.stream import extract
from skel_action_ros.settings.features import FeatureSettings
from skel_action_ros.synthetic.figure import Figure, pose
from skel_action_ros.synthetic.travel import gait


def rows_of(joints, every=1):
    frames = Frames.of_person(np.arange(len(joints))[::every] / 30, joints[::every])
    return extract(frames, FeatureSettings())


def postures(joints, every=1):
    """Each posture in turn."""
    classes = rows_of(joints, every)["posture_class"]
    return [POSTURES[c] for c in classes[np.diff(classes, prepend=-1) != 0]]


def posed(leg, bend=0):
    poses = np.tile(pose(trunk=(bend, 0, 0, 0), leg=leg, other_leg=leg), (40, 1, 1))
    rng = np.random.default_rng(0)
    joints = Figure.drawn(rng, 0).joints(poses, np.tile((2.5, 0, 180), (40, 1)), poses)
    return joints + rng.normal(0, 0.005, joints.shape)


@pytest.mark.parametrize("pitch", [-15, 0, 15])
@pytest.mark.parametrize(
    ("leg", "bend", "posture"),
    [
        ((2, 2, 6, 8), 0, "standing"),
        ((10, 2, 10, 8), 80, "standing"),
        ((88, 8, 88, 5), 0, "sitting"),
        ((75, 8, 50, 5), -30, "sitting"),
        ((90, 8, 0, 5), 0, "sitting"),
        ((0, 4, 90, 5), 0, None),
        ((110, 12, 150, 5), 30, None),
    ],
    ids=["upright", "bowing", "chair", "sofa", "floor", "kneeling", "squatting"],
)
def test_a_posture_is_known_from_the_first_frame(leg, bend, posture, pitch):
    assert postures(turned(posed(leg, bend), pitch * (posture is not None), "y")) == [posture]


def test_with_hidden_legs_it_is_unknown_but_a_dropout_is_bridged():
    joints = at_ease(4)
    joints[30:36, j.LOWER_LEGS] = np.nan
    assert postures(joints) == ["standing"]
    joints[60:, j.LOWER_LEGS] = np.nan
    assert postures(joints) == ["standing", None]


@pytest.mark.parametrize("every", [1, 3, 6])
@pytest.mark.parametrize("way", WAYS)
def test_a_fall_and_getting_up_are_one_track(way, every):
    down = falling(way=way)
    joints = np.concatenate([down, down[::-1]])
    rows = rows_of(joints, every)
    assert len(set(rows["born"])) == 1 and not rows["flags"].any()
    assert [p for p in postures(joints, every) if p] == ["standing", "lying", "standing"]
    lying, again = rows["posture"][[len(rows) // 2, -1]]
    assert np.ptp(lying[[j.HEAD, j.LEFT_FOOT], 2]) < 0.35
    assert np.abs(again - rows["posture"][0]).max() < 0.1


@pytest.mark.parametrize("way", WAYS)
def test_somebody_first_seen_lying_is_no_camera_fault_even_if_the_robot_drives(way):
    joints = toppled(at_ease(4), 1.0, way)
    joints[..., 0] += np.linspace(2, 0, len(joints))[:, None]
    assert postures(joints) == ["lying"] and not rows_of(joints)["flags"].any()


@pytest.mark.parametrize("roll", [90, -90, 180])
def test_a_camera_on_its_side_or_upside_down_is_blamed_and_nobody_lies(roll):
    joints = turned(at_ease(2), roll, "x")
    assert (rows_of(joints)["flags"] == NEVER_UPRIGHT).all() and postures(joints) == [None]


def test_walking_gives_away_a_camera_on_its_side_wherever_the_person_is():
    rng, times, poses = np.random.default_rng(0), np.arange(120) / 30, np.tile(pose(), (120, 1, 1))
    places = np.linspace((6, -1.2, 180), (2, -1.2, 180), 120)
    walk = Figure.drawn(rng, 0).joints(poses + gait(rng, times, places, poses), places, poses)
    assert (rows_of(turned(walk, 90, "x"))["flags"][-30:] == NEVER_UPRIGHT).all()


def test_each_person_has_their_own_posture_also_in_a_frame_that_misses_them():
    recognizer, upright = Recognizer(bundled()), at_ease(1)
    flat = toppled(upright, 1.0) + np.float32((0, 1.5, 0))
    for index, (one, other) in enumerate(zip(upright, flat, strict=True)):
        recognizer.step(index / 30, {1: one} if index % 5 == 4 else {1: one, 2: other})
        assert [p["posture"] for p in recognizer.classifier.people()] == ["standing", "lying"]
