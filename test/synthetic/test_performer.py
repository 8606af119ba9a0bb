import numpy as np
import pytest

from skel_action_ros.body import joints as j
from skel_action_ros.errors import SkelActionError
from skel_action_ros.synthetic import figure, signals
from skel_action_ros.synthetic.performer import RIVALS, SIGNALS, performance
from skel_action_ros.synthetic.strokes import bearing


def hands(label):
    """For 100 draws, the leading hand at each key of the loop."""
    moves = (signals.GESTURES[label](np.random.default_rng(seed)) for seed in range(100))
    return np.array([[key[figure.RIGHT_ARM, :3] for _, key in move.loop] for move in moves])


@pytest.mark.parametrize("label", SIGNALS + RIVALS)
def test_a_performance_lies_inside_its_recording_and_is_repeatable(label):
    for seed in range(3):
        recording = performance(label, seed)
        (span,), (times, joints) = recording.spans, recording.frames.track()
        assert span.label == label
        assert times[0] <= span.start < span.end < times[-1]
        assert np.isfinite(np.delete(joints, j.LOWER_LEGS, axis=1)).all()
    assert np.array_equal(joints, performance(label, seed).frames.joints, equal_nan=True)


def test_an_unknown_label_is_refused_with_the_known_ones():
    with pytest.raises(SkelActionError, match=r"'juggle'.*raise_hand"):
        performance("juggle")


def test_an_arm_given_by_its_bones_is_built_along_them():
    rng = np.random.default_rng(0)
    body = figure.Figure.drawn(rng, 0)
    for upper, forearm in (((70, -50), (10, 70)), ((20, 10), (-40, 50)), ((85, 5), (0, 85))):
        bones = np.array([bearing(*upper), bearing(*forearm)])
        poses = figure.pose(other=figure.arm_along(*bones))[None]
        built = np.diff(body.joints(poses, np.zeros((1, 3)), poses)[0, 3:6], axis=0)
        assert np.allclose(built / np.linalg.norm(built, axis=1, keepdims=True), bones, atol=0.03)


def test_waves_run_from_small_at_the_shoulder_to_wide_overhead():
    ends = hands("wave")
    widths, heights = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1), ends[..., 2].max(axis=1)
    assert 0.02 < widths.min() < 0.07 and widths.max() > 0.4
    assert -0.05 < heights.min() < 0.05 and heights.max() > 0.5


def test_poses_are_as_the_signals_are_defined():
    assert hands("raise_hand")[..., 2].min() > 0.16
    assert np.linalg.norm(hands("point"), axis=-1).min() > 0.52


def test_posture_changes_end_as_they_are_named():
    for seed in range(8):
        sat, stood, lay = (performance(label, seed).frames.joints for label in SIGNALS[-3:])
        for joints, sign in ((sat, -1), (stood, 1)):
            height = joints[:, j.LEFT_HIP, 2] - joints[:, j.LEFT_FOOT, 2]
            assert sign * (height[-1] - height[0]) > 0.1
        spine = lay[-1, j.NECK] - lay[-1, [j.LEFT_HIP, j.RIGHT_HIP]].mean(axis=0)
        assert abs(spine[2]) < 0.55 * np.linalg.norm(spine)
