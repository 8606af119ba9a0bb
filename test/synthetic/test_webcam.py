import numpy as np

from skel_action_ros import synthetic
from skel_action_ros.body import joints as j
from skel_action_ros.synthetic.webcam import seen_by_webcam


def seen(joints, seed=0, close=False):
    return seen_by_webcam(np.random.default_rng(seed), np.arange(len(joints)) / 30, joints, close)


def test_a_raised_forearm_leans_towards_the_camera_and_keeps_its_height():
    joints = synthetic.perform("high_arm_wave")
    top = joints[:, j.RIGHT_HAND, 2].argmax()
    views = np.array([seen(joints, seed)[top] for seed in range(20)])
    true, guessed = (
        x[..., j.RIGHT_HAND, :] - x[..., j.RIGHT_ELBOW, :] for x in (joints[top], views)
    )
    assert np.median(guessed[:, 0]) < true[0] - 0.1
    assert np.allclose(guessed[:, 2], true[2], atol=0.03)


def test_the_hips_stay_in_one_place():
    hips = seen(synthetic.perform("squat"))[:, [j.LEFT_HIP, j.RIGHT_HIP]].mean(axis=1)
    assert np.ptp(hips, axis=0).max() < 1e-6


def test_missing_joints_stay_missing_and_spoil_no_others():
    joints = synthetic.perform("point")
    joints[:, j.LOWER_LEGS] = joints[10:14, j.RIGHT_HAND] = joints[20] = np.nan
    for close in (False, True):
        assert np.array_equal(np.isnan(seen(joints, close=close)), np.isnan(joints))
