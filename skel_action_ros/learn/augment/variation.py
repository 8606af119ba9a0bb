"""Vary an example as another person, day or tracker would."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from skel_action_ros.arrays import F32, Array
from skel_action_ros.body.joints import JOINT_COUNT, LOWER_LEGS, NECK, PARTS, REST, TORSO
from skel_action_ros.learn.alignment import BACKGROUND, SAME, UNSURE
from skel_action_ros.learn.augment.bones import REST_DIRECTIONS, assembled, directions, drift
from skel_action_ros.learn.examples import Example
from skel_action_ros.synthetic.webcam import seen_by_webcam

# Standard deviations.
PACE = 0.15  # of the logarithm of speed, once over seconds and once within an action
AMPLITUDE = 0.12  # of the distance from rest, as a share
BEND = 0.12  # of a bone's direction, in radians, times its entry below
TURN = 0.12  # of a whole limb's direction, in radians, likewise
JITTER = 0.008  # metres, on average

_SEATED = np.array([(1, 0.15, -0.1), (0, 0, -1), (1, -0.15, -0.1), (0, 0, -1)], "f4")
_LEGS_LEAD = 3.0  # in a kick the arms only balance, however far they swing
_BOWS = 0.12  # metres that the neck moves about the torso
_STILL = 2.0  # seconds that a frozen copy has before its take, and after it stops
_LOOP = 0.5  # seconds: the shortest stretch that may be a hold or a cycle
_UNDER_WAY = (0.2, 0.9)  # the progress within which it is sought
_SEAM = 0.25  # the largest jump where it repeats, as a share of how far the action reaches
_RATES = (30, 15, 15, 15, 10)  # Hz, to which frames are thinned
_BENDS = np.array([1.5, 0.3, 0, 0.4, 1, 1.3, 0.4, 1, 1.3, 0.2, 0.5, 0.7, 0.2, 0.5, 0.7], "f4")
_TURNS = np.array([0.4, 0.4, 0, 0, 1, 1, 0, 1, 1, 0, 0.5, 0.5, 0, 0.5, 0.5], "f4")


def varied(example: Example, rng: Generator) -> Example:
    """The same performances at another pace, size and angle, which drift from one to the next."""
    example = example.thinned(float(rng.choice(_RATES)), rng.random())
    times = example.times
    pace = np.exp(PACE * (drift(rng, times, 5) + drift(rng, times, 0.6)))

    size = 0.7 * AMPLITUDE * (drift(rng, times, 4, len(PARTS), 1) + drift(rng, times, 4, 1, 1))
    bones = directions(example.joints)
    bones += np.repeat(size, 3, axis=1) * (bones - REST_DIRECTIONS)
    bones += BEND * _BENDS[:, None] * drift(rng, times, 3, JOINT_COUNT, 3)
    turns = np.repeat(drift(rng, times, 4, len(PARTS), 3), 3, axis=1)
    bones += np.cross(TURN * _TURNS[:, None] * turns, bones)

    joints = assembled(bones, example.joints[:, TORSO])
    joints += rng.uniform(0, 2 * JITTER) * rng.standard_normal(joints.shape, dtype=np.float32)
    return replace(example, times=np.cumsum(np.diff(times, prepend=times[0]) * pace), joints=joints)


def through_webcam(example: Example, rng: Generator) -> Example:
    """The same from a tracker that guesses depth from one image."""
    joints = seen_by_webcam(rng, example.times, example.joints)
    return replace(example, joints=joints.astype(np.float32))


def uses_legs(example: Example, take: int) -> bool:
    """Whether the knees or feet move far enough to be part of the performance."""
    postures = _postures(example)[example.takes == take][:, LOWER_LEGS]
    return bool(np.linalg.norm(postures - postures[0], axis=2).max() > 0.25)


def with_other_legs(example: Example, rng: Generator, leg_labels: Collection[str]) -> Example:
    """The same above the hips, seated or with hidden legs. `leg_labels` then teach nothing."""
    if rng.random() < 0.5:
        joints = example.joints.copy()
        joints[:, LOWER_LEGS] = np.nan
    else:
        bones = directions(example.joints)
        bones[:, LOWER_LEGS] = _SEATED + 0.2 * drift(rng, example.times, 8, len(LOWER_LEGS), 3)
        joints = assembled(bones, example.joints[:, TORSO])
    needs_legs = np.array([*(label in leg_labels for label in example.labels), False])
    targets = np.where(needs_legs[example.takes], UNSURE, example.targets)
    return replace(example, joints=joints, targets=targets)


def quiet_arms(example: Example) -> list[int]:
    """The shoulders of the arms that move far less than the busiest limb, in a lone performance."""
    if len(example.labels) != 1:
        return []
    quiet = _quiet_limbs(_postures(example)[example.takes == 0])
    return [3 + 3 * arm for arm in range(2) if quiet[arm]]


def one_armed(example: Example, take: int) -> bool:
    """Whether one arm makes the performance, with little from the other or from the trunk."""
    postures = _postures(example)[example.takes == take]
    left, right, *_ = _quiet_limbs(postures)
    upright = np.linalg.norm(postures[:, NECK] - postures[0, NECK], axis=1).max() < _BOWS
    return bool(left != right and upright)


def with_other_arm(example: Example, shoulder: int, other: Example, rng: Generator) -> Example:
    """The same, with one arm drawn, now more and now less, towards whatever it does in `other`."""
    elapsed = (example.times - example.times[0] + rng.uniform(0, 20)) % np.ptp(other.times)
    theirs = directions(other.joints[np.searchsorted(other.times[:-1], other.times[0] + elapsed)])
    bones, arm = directions(example.joints), slice(shoulder + 1, shoulder + 3)
    drawn = (0.8 + 0.3 * drift(rng, example.times, 1.5, 1, 1)).clip(0, 1)
    bones[:, arm] += drawn * (theirs - bones)[:, arm]
    return replace(example, joints=assembled(bones, example.joints[:, TORSO]))


def find_loop(example: Example, take: int) -> tuple[int, int] | None:
    """Frames between which a performance holds still or goes round, away from rest."""
    under_way = (example.progress > _UNDER_WAY[0]) & (example.progress < _UNDER_WAY[1])
    frames = np.flatnonzero((example.takes == take) & (under_way | (example.targets == take)))
    if len(frames) < 4:
        return None
    frames = frames[:: 1 + len(frames) // 100]
    postures = _postures(example).reshape(len(example.times), -1)
    ahead = np.searchsorted(example.times[:-1], example.times[frames] + 0.15)
    state = np.hstack([postures[frames], postures[ahead]])
    reach = np.linalg.norm(state - np.tile(postures[np.argmax(example.takes == take)], 2), axis=1)
    apart = example.times[frames] - example.times[frames][:, None]
    seams = cdist(state, state) / (np.minimum.outer(reach, reach) + 1e-6)
    seams[(apart < _LOOP) | (apart > 4)] = np.inf
    first, last = np.unravel_index(seams.argmin(), seams.shape)
    return (int(frames[first]), int(frames[last])) if seams[first, last] < _SEAM else None


def moves(example: Example, loop: tuple[int, int]) -> bool:
    """Whether a loop goes round, and is no hold."""
    postures = _postures(example)[slice(*loop)]
    return bool(np.linalg.norm(postures - np.median(postures, axis=0), axis=2).max() > SAME)


def frozen(example: Example, take: int, rng: Generator) -> Example:
    """A take that stops dead on its way, after which it is no action."""
    stop = int(rng.choice(np.flatnonzero(example.takes == take)))
    first = np.searchsorted(example.times, example.times[example.takes == take][0] - _STILL)
    still = np.arange(1, 15 * _STILL) / 15
    frames = np.r_[first : stop + 1, np.full(len(still), stop)]
    copy = example.at(frames, np.r_[example.times[first : stop + 1], example.times[stop] + still])
    copy.takes[-len(still) :] = -1
    copy.targets[-len(still) :] = np.where(still < _LOOP, UNSURE, BACKGROUND)
    return copy


def prolonged(example: Example, loops: Collection[tuple[int, int]], rng: Generator) -> Example:
    """The same, with each of `loops` going on, and scoring, for a few seconds more."""
    order, done, targets = [], 0, example.targets.copy()
    for first, last in sorted(loops):
        repeats = 1 + int(rng.uniform(1, 8) / (example.times[last] - example.times[first]))
        order += [*range(done, last), *list(range(first, last)) * repeats]
        done, targets[first:last] = last, example.takes[first]
    frames = np.array([*order, *range(done, len(example.times))])
    times = np.cumsum(np.gradient(example.times)[frames])
    return replace(example, targets=targets).at(frames, times)


def _quiet_limbs(postures: F32) -> Array:
    """For the arms and then the legs, whether each goes far less far from rest than the busiest."""
    limbs = postures[:, 5::3] - postures[:, 3::3]
    reach = np.linalg.norm(limbs - (REST[5::3] - REST[3::3]), axis=2).max(axis=0, initial=0)
    reach[2:] *= _LEGS_LEAD
    return np.asarray(reach < 0.5 * reach.max())


def _postures(example: Example) -> F32:
    return example.joints - example.joints[:, TORSO, None]
