"""The synthetic person is a body, does what it is asked, and is the same for the same seed."""

import numpy as np
import pytest

from skel_action_ros.body import joints as j
from skel_action_ros.errors import SkelActionError
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.synthetic import ACTIONS, KINDS, Act, everyday, perform, script
from skel_action_ros.synthetic.curves import through
from skel_action_ros.synthetic.figure import ANKLE_HEIGHT


def apart(joints, first, second):
    return np.linalg.norm(joints[..., first, :] - joints[..., second, :], axis=-1)


def bone_lengths(joints):
    return apart(joints, *map(list, zip(*j.BONES, strict=True)))


def visits(kind):
    """(visit, frame, joint, axis)"""
    return everyday(240, seed=1, rate=10, kinds=[kind]).joints.reshape(12, -1, 15, 3)


def test_curve_is_scipys_monotone_cubic():
    from scipy.interpolate import PchipInterpolator

    keys = np.random.default_rng(0).normal(size=(9, 2))
    keys[0], keys[-1] = keys[1], keys[-2]
    moments, times = np.arange(9.0), np.linspace(0, 8, 100)
    assert np.allclose(through(moments, keys, times), PchipInterpolator(moments, keys)(times))


@pytest.mark.parametrize("action", ACTIONS)
def test_an_action_is_done_by_a_body_on_the_floor_that_faces_the_camera(action):
    joints = perform(action, seed=3)
    assert joints.dtype == np.float32
    lengths = bone_lengths(joints)
    assert np.abs(lengths - np.median(lengths, axis=0)).max() < 0.04
    assert np.abs(joints[:, 11::3, 2].min(axis=1) - ANKLE_HEIGHT).max() < 0.03
    assert 2 < joints[0, j.TORSO, 0] < 3
    assert joints[0, j.RIGHT_SHOULDER, 1] > joints[0, j.LEFT_SHOULDER, 1] + 0.25
    moved = np.linalg.norm(joints - joints[0], axis=-1).max(axis=1)
    assert moved.max() > 0.3
    assert moved[-1] < 0.1
    assert np.linalg.norm(np.diff(joints, axis=0), axis=-1).max() * 30 < 7


@pytest.mark.parametrize(("side", "up", "down"), [("right", 8, 5), ("left", 5, 8)])
def test_the_chosen_side_waves(side, up, down):
    highest = perform("high_arm_wave", side=side)[..., 2].max(axis=0)
    assert highest[up] > highest[j.HEAD] > highest[j.TORSO] > highest[down]


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_model_of_real_people_recognises_the_actions_that_it_knows(side):
    recognizer = Recognizer.load("kard")
    known = [action for action in ACTIONS if action in recognizer.labels]
    events = recognizer.run(script([Act(action, side) for action in known]).frames)
    assert len(known) == 8
    assert [event.label for event in events if event.phase == "start"] == known


def test_a_longer_clap_has_more_claps():
    def claps(seconds):
        hands = apart(perform("hand_clap", seconds=seconds), j.LEFT_HAND, j.RIGHT_HAND)
        return np.count_nonzero(np.diff((hands < 0.3).astype(int)) == 1)

    assert (claps(2), claps(6)) == (2, 10)


def test_spans_hold_the_movement_and_the_rest_is_rest():
    recording = script(["punch", Act("stop", "left", 5.0), "squat"], seed=2)
    stamps, joints = recording.frames.track()
    assert [span.label for span in recording.spans] == ["punch", "stop", "squat"]
    assert recording.spans[1].end - recording.spans[1].start == pytest.approx(5, abs=0.04)
    moved = np.linalg.norm(joints - joints[0], axis=-1).max(axis=1)
    inside = [(stamps >= span.start) & (stamps <= span.end) for span in recording.spans]
    assert all(moved[frames].max() > 0.4 for frames in inside)
    assert moved[~np.any(inside, axis=0)].max() < 0.1


def test_the_rate_only_samples_the_movement():
    slow, fast = perform("drink", 4, rate=10), perform("drink", 4, rate=60)[::6]
    frames = min(len(slow), len(fast))
    assert np.abs(slow[:frames] - fast[:frames]).max() < 0.03


def test_a_person_keeps_their_build_across_takes():
    def build(seed, person):
        return bone_lengths(perform("point", seed, person=person)).mean(axis=0)

    assert np.abs(build(1, 7) - build(2, 7)).max() < 0.005 < np.abs(build(1, 7) - build(1, 8)).max()


def test_everyday_is_seeded_and_has_one_person_in_every_frame():
    frames = everyday(50, seed=5, rate=15)
    assert np.allclose(frames.stamps, np.arange(750) / 15)
    assert (frames.counts == 1).all()
    assert np.unique(frames.ids).tolist() == [1, 2, 3]
    assert np.array_equal(frames.joints, everyday(50, seed=5, rate=15).joints)
    assert not np.allclose(frames.joints, everyday(50, seed=6, rate=15).joints)
    assert np.isfinite(everyday(0.01).joints).all()


@pytest.mark.parametrize("kind", KINDS)
def test_what_clashes_with_an_action_stays_in_its_own_kind(kind):
    joints = visits(kind)
    assert np.abs(np.median(bone_lengths(joints), axis=1) / bone_lengths(j.REST) - 1).max() < 0.5
    torso, spine = joints[:, :, j.TORSO], joints[:, :, j.NECK] - joints[:, :, j.TORSO]
    crosses_the_room = np.ptp(torso[..., :2], axis=1).max() > 1.5
    # A tilted camera lifts a walker's torso, and guessed legs move the feet: it takes both.
    heights = torso[..., 2], torso[..., 2] - joints[:, :, 11::3, 2].min(axis=2)
    changes_height = np.ptp(heights, axis=2).min(axis=0).max() > 0.3
    bends_low = (spine[..., 2] / np.linalg.norm(spine, axis=-1)).min() < 0.5
    hand_to_head = np.minimum(*(apart(joints, j.HEAD, hand) for hand in (5, 8)))
    assert crosses_the_room == (kind == "walking")
    assert changes_height == (kind in ("sitting_down", "stooping"))
    assert bends_low == (kind == "stooping")
    assert ((hand_to_head < 0.22).mean() > 0.03) == (kind == "hand_to_head")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: perform("fly"), "high_arm_wave"),
        (lambda: perform("stop", side="up"), "left or right"),
        (lambda: perform("stop", seconds=-1), "above 0"),
        (lambda: perform("stop", rate=0), "rate"),
        (lambda: everyday(float("nan")), "above 0"),
        (lambda: everyday(5, kinds=["flying"]), "walking"),
        (lambda: everyday(5, kinds=[]), "walking"),
    ],
)
def test_bad_requests_say_what_is_possible(call, words):
    with pytest.raises(SkelActionError, match=words):
        call()
