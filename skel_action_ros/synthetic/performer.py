"""An untrained stranger who gives one signal, or does something like one, before any tracker."""

import zlib

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F64
from skel_action_ros.body import joints as j
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.synthetic import figure, habits, postures, rivals, signals, tracker, travel
from skel_action_ros.synthetic.curves import through, wander
from skel_action_ros.synthetic.figure import ARMS, LEFT_ARM, LEGS, RIGHT_ARM, TRUNK, X, Y, Z, turned
from skel_action_ros.synthetic.living import busy_arms
from skel_action_ros.synthetic.moves import Key, Move
from skel_action_ros.synthetic.postures import TILT
from skel_action_ros.synthetic.webcam import seen_by_webcam

SIGNALS = (*signals.GESTURES, "sit_down", "stand_up", "lie_down")
RIVALS = (*rivals.GESTURES, *(name for name in postures.CHANGES if name not in SIGNALS))

_GESTURES = signals.GESTURES | rivals.GESTURES
# Shares of the performers.
_CHILDREN, _LEFT_HANDED, _SEATED, _WALKING, _BUSY_HAND = 0.25, 0.35, 0.22, 0.08, 0.35
_ARRIVING, _UNDER_WAY = 0.4, 0.25
_WEBCAM, _MOTION_CAPTURE, _NO_LEGS, _GUESSED_LEGS = 0.28, 0.15, 0.12, 0.12
_IN_ONE_HAND = (
    *habits.RESTING[3:6],
    *habits.RESTING[10:],
    habits.HANDLING[0],
    habits.AT_THE_HEAD[0],
)


def performance(label: str, seed: int = 0) -> Recording:
    """One of `SIGNALS` or `RIVALS`, with rest on each side. Each seed is another person."""
    if label not in (*SIGNALS, *RIVALS):
        raise SkelActionError(
            f"nobody performs {label!r}: use one of {', '.join(SIGNALS + RIVALS)}"
        )
    rng = np.random.default_rng([4, zlib.crc32(label.encode()), seed])
    by_arms = label in _GESTURES
    keys = _in_a_stance(rng, _GESTURES[label](rng)) if by_arms else postures.CHANGES[label](rng)
    keys = [(0, keys[0][1]), (rng.uniform(0.4, 1.3), keys[0][1]), *keys[1:]]
    keys.append((rng.uniform(0.8, 1.4) + (not by_arms), keys[-1][1]))
    moments, shapes = np.cumsum([gap for gap, _ in keys]), np.array([key for _, key in keys])
    times = tracker.frame_times(moments[-1], float(rng.choice((15, 20, 30))))
    joints = _tracked(rng, times, _moved(rng, times, moments, shapes, by_arms), by_arms)
    if rng.random() < _LEFT_HANDED:
        joints = j.mirrored(joints)
    # Some come into view with the arm already up.
    seen = times >= moments[3] * (by_arms and rng.random() < _UNDER_WAY)
    span = Span(float(max(moments[1], times[seen][0])), float(moments[-2]), label)
    frames = Frames.of_person(times[seen], joints[seen])
    return Recording(f"synthetic {label} {seed}", frames, (span,), f"synthetic {seed}")


def _in_a_stance(rng: Generator, move: Move) -> list[Key]:
    """The keys of `move` from rest to rest, for somebody standing or seated in their own way."""
    played = [*move.into, *move.loop * move.repeats, *move.out]
    gaps = np.array([0, *(gap for gap, _ in played), move.settle])
    shapes = np.array([figure.pose(), *(key for _, key in played), figure.pose()])
    on_feet = np.ptp(shapes[:, LEGS], axis=0).any()
    seated = not on_feet and rng.random() < _SEATED
    stances = habits.SEATED if seated else habits.STANDING
    pool = habits.LOUNGING[:5] if seated else habits.RESTING[:3] * 6 + habits.RESTING
    rest = pool[rng.integers(len(pool))]
    at_rest = (shapes[:, ARMS] == figure.HANGING).all(axis=-1, keepdims=True)
    # No two rounds are alike, in size or in time.
    size = np.abs(np.diff(shapes[:, ARMS], axis=0, prepend=shapes[:1, ARMS])).clip(max=0.15)
    shapes[:, ARMS] += rng.normal(0, 0.12, size.shape) * size
    shapes[:, ARMS] = np.where(at_rest, (rest.other or figure.HANGING, rest.arm), shapes[:, ARMS])
    shapes += stances[rng.integers(len(stances))] - figure.pose()
    shapes += rng.standard_normal((5, 4)) * figure.spread(2.0, 0.008)
    gaps *= rng.lognormal(0, 0.08, len(gaps))
    return list(zip(gaps.tolist(), map(postures.tilted, shapes), strict=True))


def _moved(rng: Generator, times: F64, moments: F64, shapes: F64, by_arms: bool) -> F64:
    """The true joints (T, 15, 3) of somebody who goes through `shapes` (K, 6, 4)."""
    curves = through(moments, shapes, times)
    poses, tilt = curves[:, :TILT], curves[:, TILT]
    for arm in (LEFT_ARM, RIGHT_ARM):
        poses[:, arm] = figure.swing(moments + rng.normal(0, 0.02), shapes[:, arm], times)
    if not np.ptp(shapes[:, LEFT_ARM], axis=0).any() and rng.random() < _BUSY_HAND:
        habit = _IN_ONE_HAND[rng.integers(len(_IN_ONE_HAND))]._replace(seconds=30)
        poses[:, LEFT_ARM] = busy_arms(rng, times, [habit], [habit])[:, 1]
    poses += rng.uniform(0.5, 2.0) * figure.sway(rng, times)
    poses[:, TRUNK] += wander(rng, times, 0.6, 4) * (1.5, 1, 4, 5) * rng.random()
    # The trunk gives way a little to a hand that swings sideways.
    poses[:, TRUNK, 1] += rng.uniform(0, 12) * np.diff(poses[:, ARMS, 1], axis=1)[:, 0] * by_arms

    standing = by_arms and bool(shapes[:, LEGS, 0].max() < 25)
    walks = standing and rng.random() < _WALKING
    places = travel.walk(rng, times) if walks else travel.stay(rng, times, standing)
    if not by_arms and rng.random() < _ARRIVING:
        places += _arriving_and_leaving(rng, times, moments, shapes)
    steps = travel.gait(rng, times, places, poses)
    joints = figure.Figure.drawn(rng, 1.0).joints(poses + steps, np.zeros_like(places), poses)
    # A shoulder rises with its arm.
    shrug = rng.uniform(0, 0.08) * np.clip(poses[:, ARMS, Z] + 0.25, 0, 0.75) / 0.75
    joints[:, j.LEFT_SHOULDER : j.LEFT_HIP, Z] += np.repeat(shrug, 3, axis=1)

    hips = joints[:, [j.LEFT_HIP, j.RIGHT_HIP]].mean(axis=1, keepdims=True)
    joints -= hips
    for column, axis in enumerate((Z, Y, X)):
        joints = turned(joints, axis, tilt[:, column, None])
    joints += hips
    joints[..., Z] -= np.delete(joints[..., Z], np.s_[4:9], axis=1).min(axis=1, keepdims=True)
    joints *= rng.uniform(0.62, 0.85) if rng.random() < _CHILDREN else 1.0
    joints = turned(joints, Z, places[:, 2:])
    joints += np.c_[places[:, :2], np.full(len(times), figure.ANKLE_HEIGHT)][:, None]
    return joints


def _arriving_and_leaving(rng: Generator, times: F64, moments: F64, shapes: F64) -> F64:
    """What a step and a turn add to the places (T, 3), at each end where the person stands."""
    ends = shapes[[0, -1]]
    stands = (ends[:, LEGS, 0].max(axis=1) < 25) & ~ends[:, TILT].any(axis=1)
    before, after = rng.normal(0, (0.3, 0.3, 40), (2, 3)) * stands[:, None]
    when = np.array([-0.5, moments[1] + 0.2, moments[-2] - 0.2, moments[-1] + 0.3])
    return through(when, np.array([before, 0 * before, 0 * after, after]), times)


def _tracked(rng: Generator, times: F64, joints: F64, by_arms: bool) -> F64:
    """As a webcam, motion capture or a depth camera gives them. Only arms can do without legs."""
    sensor, legs = rng.random(2)
    if sensor < _WEBCAM:
        joints = tracker.jittered(rng, times, joints, rng.uniform(0.001, 0.004))
        return seen_by_webcam(rng, times, joints, None if by_arms else False)
    if sensor < _WEBCAM + _MOTION_CAPTURE:
        return tracker.jittered(rng, times, joints, 0.0005)
    if by_arms and legs < _GUESSED_LEGS:
        joints = tracker.with_guessed_legs(rng, times, joints)
    joints = tracker.with_hidden_elbows(rng, times, joints)
    joints = tracker.with_glitches(rng, times, tracker.tilted(rng, joints), rng.exponential(10))
    joints = tracker.jittered(rng, times, joints, rng.lognormal(np.log(0.003), 0.4))
    if by_arms and legs > 1 - _NO_LEGS:
        joints[:, j.LOWER_LEGS] = np.nan
    return joints
