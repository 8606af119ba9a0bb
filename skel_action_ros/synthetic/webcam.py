"""What a tracker that sees one image, such as MediaPipe Pose, does to true joints (T, 15, 3).

It is steady and right across the image, and guesses depth. Each function takes the camera to be
roughly where the person faces, so it suits joints in a room's axes and in the person's own.
"""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from skel_action_ros.arrays import F64, Array
from skel_action_ros.body import joints as j
from skel_action_ros.synthetic.curves import wander
from skel_action_ros.synthetic.figure import Z
from skel_action_ros.synthetic.tracker import with_guessed_legs

_ELBOWS, _HANDS = [j.LEFT_ELBOW, j.RIGHT_ELBOW], [j.LEFT_HAND, j.RIGHT_HAND]
_SHOULDERS, _HIPS = [j.LEFT_SHOULDER, j.RIGHT_SHOULDER], [j.LEFT_HIP, j.RIGHT_HIP]
_OUTWARD = (j.NECK, j.HEAD, *range(j.TORSO + 1, j.JOINT_COUNT))
_UP = np.array([0.0, 0.0, 1.0])
_CLOSE = 0.35  # the share of people whose legs are below the image


def seen_by_webcam(rng: Generator, times: F64, joints: Array, close: bool | None = None) -> F64:
    """With all such a tracker's traits but its rate, 10 to 20 Hz. Missing joints stay missing.

    Somebody `close` has guessed legs, so that with the fixed hips nothing shows them sitting down.
    By default that is drawn.
    """
    times, seen = times - times[0], joints.astype(np.float64)
    if rng.random() < _CLOSE if close is None else close:
        seen = with_guessed_legs(rng, times, seen)
    seen = leaning(rng, times, with_guessed_depth(rng, times, seen))
    return with_fixed_hips(smoothed(rng, times, seen))


def with_guessed_depth(rng: Generator, times: F64, joints: F64) -> F64:
    """Each bone's depth is drawn towards a guess: that a lifted forearm points at the camera.

    The guess drifts, and now and then a forearm flips to the far side for a frame or two.
    """
    ahead = _towards_camera(rng, joints)
    bones = joints - joints[:, j.PARENT]
    lengths = np.linalg.norm(bones, axis=-1)
    depth = bones @ ahead
    lifted = np.nan_to_num(np.clip(1.2 + bones[:, _HANDS, Z] / lengths[:, _HANDS], 0, 1))
    across = np.nan_to_num(np.abs(bones[:, _HANDS] @ np.cross(_UP, ahead)) / lengths[:, _HANDS])
    guess = 0.05 * wander(rng, times, 1.0, j.JOINT_COUNT)
    guess[:, j.HEAD] += rng.uniform(0, 0.3)
    guess[:, _ELBOWS] += rng.uniform(0, 0.5) * lifted * (1 - across**2)
    guess[:, _HANDS] += rng.uniform(0, 0.3, 2) + rng.uniform(0.2, 1.0) * lifted * (1 - across**2)
    guessed = rng.uniform(0.55, 1.0) * depth + guess * lengths
    for start in rng.uniform(0, times[-1], rng.poisson(times[-1] / 30)):
        during = slice(*np.searchsorted(times, (start, start + rng.uniform(0.05, 0.15))))
        guessed[during, rng.choice(_HANDS)] *= -1
    moved = np.nan_to_num(guessed - depth)
    for joint in _OUTWARD:
        moved[:, joint] += moved[:, j.PARENT[joint]]
    return joints + moved[..., None] * ahead


def leaning(rng: Generator, times: F64, joints: F64) -> F64:
    """Sheared towards the camera, the trunk and the legs each by an angle that drifts."""
    degrees = rng.uniform((-2, -8), (16, 20)) + rng.uniform(1, 4) * wander(rng, times, 0.8, 2)
    height = np.nan_to_num(joints[..., Z] - joints[:, _HIPS, Z].mean(axis=1, keepdims=True))
    is_leg = np.arange(j.JOINT_COUNT) >= j.LEFT_HIP
    shear = height * np.tan(np.radians(degrees))[:, is_leg.astype(np.int64)]
    leant: F64 = joints + shear[..., None] * _towards_camera(rng, joints)
    return leant


def smoothed(rng: Generator, times: F64, joints: F64) -> F64:
    """Through the tracker's filter, which takes out jitter and shrinks a quick, small movement."""
    frames = rng.uniform(0.02, 0.05) * len(times) / max(np.ptp(times), 1e-3)
    smooth = gaussian_filter1d(joints, min(frames, len(times)), axis=0, mode="nearest")
    return np.where(np.isnan(smooth), joints, smooth)


def with_fixed_hips(joints: F64) -> F64:
    """With the middle of the hips kept in one place, as world landmarks have it."""
    hips = joints[:, _HIPS].mean(axis=1, keepdims=True)
    seen = hips[np.isfinite(hips).all(axis=(1, 2))]
    return joints - np.nan_to_num(hips - seen[0]) if len(seen) else joints


def _towards_camera(rng: Generator, joints: F64) -> F64:
    """A level unit vector, near the way that the person mostly faces."""
    x, y, _ = np.nansum(-np.diff(joints[:, _SHOULDERS], axis=1), axis=(0, 1))
    angle = np.arctan2(-x, y) + rng.normal(0, 0.15)
    return np.array([np.cos(angle), np.sin(angle), 0.0])
