"""What a depth camera's tracker does to true joints (T, 15, 3)."""

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F64
from skel_action_ros.body import joints as j
from skel_action_ros.errors import SkelActionError
from skel_action_ros.settings.limits import MAX_RATE
from skel_action_ros.synthetic.curves import wander
from skel_action_ros.synthetic.figure import X, Y, turned

# The ends of limbs shake most, and depth more than the image's axes.
_SHAKE = np.outer((1, 0.6, 0.5, *(0.7, 1.2, 1.8) * 2, *(0.6, 1.3, 2) * 2), (1.3, 0.9, 0.9))
_LIMB_MIDDLES = (j.LEFT_ELBOW, j.RIGHT_ELBOW, j.LEFT_KNEE, j.RIGHT_KNEE)


def frame_times(seconds: float, rate: float) -> F64:
    """The stamps of `seconds` of frames, from 0."""
    if not 0 < rate <= MAX_RATE:
        raise SkelActionError(f"a rate of {rate} Hz: give one above 0 and up to {MAX_RATE:g}")
    if not 0 < seconds < np.inf:
        raise SkelActionError(f"a length of {seconds} s: give one above 0")
    return np.arange(max(1, round(seconds * rate)), dtype=np.float64) / rate


def jittered(rng: Generator, times: F64, joints: F64, metres: float) -> F64:
    """With noise of about `metres` on the head: part of it drifts, part is new in each frame."""
    shake = _SHAKE * metres * rng.lognormal(0, 0.25, (j.JOINT_COUNT, 1))
    drift = wander(rng, times, 4.0, j.JOINT_COUNT, 3)
    noise: F64 = shake * (drift + 0.7 * rng.standard_normal(joints.shape))
    return joints + noise


def tilted(rng: Generator, joints: F64) -> F64:
    """Seen by a camera that is not quite level, and is aimed at the person all the same."""
    centre: F64 = joints[:, j.TORSO].mean(axis=0)
    return centre + turned(turned(joints - centre, Y, rng.normal(0, 5)), X, rng.normal(0, 1.5))


def with_guessed_legs(rng: Generator, times: F64, joints: F64) -> F64:
    """Legs behind furniture: drawn towards hanging straight down, and jumping between guesses."""
    guess = np.cumsum(rng.random(int(times[-1] * 10) + 1) < rng.uniform(0.01, 0.2))
    guess = guess[(times * 10).astype(np.int64)]
    hips, knees, feet = joints[:, 9::3], joints[:, 10::3], joints[:, 11::3]
    bones = np.stack([knees - hips, feet - knees], axis=2)
    lengths = np.linalg.norm(bones, axis=-1, keepdims=True)
    bones += rng.choice([0, 0.5, 1]) * (lengths * (0, 0, -1) - bones)
    bones += rng.normal(0, 0.05, (2, 2, 3)) + 0.015 * wander(rng, times, 5.0, 2, 2, 3)
    bones += rng.normal(0, rng.uniform(0.015, 0.07), (guess[-1] + 1, 2, 2, 3))[guess]
    bones *= lengths / np.linalg.norm(bones, axis=-1, keepdims=True)
    guessed = joints.copy()
    guessed[:, 10::3], guessed[:, 11::3] = hips + bones[:, :, 0], hips + bones.sum(axis=2)
    return guessed


def with_glitches(rng: Generator, times: F64, joints: F64, per_minute: float) -> F64:
    """Now and then a limb snaps to a wrong place for a moment."""
    glitched = joints.copy()
    for _ in range(rng.poisson(per_minute * times[-1] / 60)):
        start, middle = rng.uniform(0, times[-1]), rng.choice(_LIMB_MIDDLES)
        during = slice(*np.searchsorted(times, (start, start + rng.lognormal(-1.8, 0.7))))
        glitched[during, middle : middle + 2] += np.cumsum(rng.normal(0, 0.07, (2, 3)), axis=0)
    return glitched


def with_hidden_elbows(rng: Generator, times: F64, joints: F64) -> F64:
    """An arm that points at the camera hides its elbow, which then wanders, as does the hand."""
    shoulders, hands = joints[:, 3:9:3], joints[:, 5:9:3]
    arms = hands - shoulders
    aimed = -arms[..., X] / np.linalg.norm(arms, axis=-1)
    metres = rng.uniform(0.005, 0.04) * np.clip((aimed - 0.8) / 0.15, 0, 1)[..., None]
    hidden = joints.copy()
    hidden[:, 4:9:3] += metres * wander(rng, times, 4.0, 2, 3)
    hidden[:, 5:9:3] += 0.5 * metres * wander(rng, times, 4.0, 2, 3)
    return hidden


def with_stray_legs(rng: Generator, times: F64, joints: F64, per_minute: float) -> F64:
    """Now and then a hidden leg is put on something else, and points there for a while."""
    strayed = joints.copy()
    for _ in range(rng.poisson(per_minute * times[-1] / 60)):
        start, hip = rng.uniform(0, times[-1]), rng.choice((j.LEFT_HIP, j.RIGHT_HIP))
        during = slice(*np.searchsorted(times, (start, start + rng.lognormal(-0.4, 0.8))))
        bones = np.diff(joints[during, hip : hip + 3], axis=1)
        astray = bones + rng.normal(0, 0.35, 3) + rng.normal(0, 0.25, (2, 3))
        astray *= (np.linalg.norm(bones, axis=2) / np.linalg.norm(astray, axis=2))[..., None]
        strayed[during, hip + 1 : hip + 3] = joints[during, hip, None] + astray.cumsum(axis=1)
    return strayed
