"""Everyday movement: the background against which a model learns to stay silent."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F64
from skel_action_ros.body.frames import Frames
from skel_action_ros.errors import SkelActionError
from skel_action_ros.synthetic import figure, habits, tracker, travel
from skel_action_ros.synthetic.curves import cycles, through, wander
from skel_action_ros.synthetic.habits import Habit, Kind

KINDS = tuple(habits.KINDS)
VISIT_SECONDS = 20.0

_SEATED_THIGH = 45  # degrees forward, past which a person is off their feet


def everyday(
    seconds: float, seed: int = 0, rate: float = 30.0, kinds: Sequence[str] = KINDS
) -> Frames:
    """People who command nobody, one in every frame, as a tracker would report them.

    Every `VISIT_SECONDS` somebody else takes over, under the next id from 1, at one of `kinds`.
    Leave out those that a model has as actions: only `walking` crosses the room, only
    `sitting_down` sits down and stands up, only `stooping` bends low, and only `hand_to_head`
    eats, drinks or telephones.
    """
    if not kinds or any(name not in KINDS for name in kinds):
        raise SkelActionError(f"no everyday movement {kinds!r}: list some of {', '.join(KINDS)}")
    stamps = tracker.frame_times(seconds, rate)
    visits = np.split(stamps, np.flatnonzero(np.diff(stamps // VISIT_SECONDS)) + 1)
    pool = [habits.KINDS[name] for name in kinds]
    shares = np.cumsum([kind.share for kind in pool])
    offset = np.random.default_rng([2, seed]).random()
    runs = []
    for index, times in enumerate(visits):
        # Steps of the golden ratio give each kind its share even in a short run.
        kind = pool[np.searchsorted(shares, (offset + 0.618034 * index) % 1 * shares[-1])]
        joints = _visit(np.random.default_rng([3, seed, index]), times - times[0], kind)
        runs.append(Frames.of_person(times, joints, person=index + 1))
    return Frames.joined(runs)


def _visit(rng: Generator, times: F64, kind: Kind) -> F64:
    """One person's joints (T, 15, 3)."""
    poses = _stances(rng, times, kind)
    seated = poses[:, figure.LEGS, 0].min(axis=1) > _SEATED_THIGH
    resting = habits.LOUNGING if seated.all() else habits.RESTING
    poses[:, figure.ARMS] = busy_arms(rng, times, kind.habits, resting)
    poses += rng.uniform(0.5, 2.5) * figure.sway(rng, times)
    poses[:, figure.TRUNK] += wander(rng, times, 0.4, 4) * (1.5, 1, 4, 5) * rng.random()
    if rng.random() < 0.3:
        poses = figure.other_side(poses)

    places = travel.walk(rng, times) if kind.walks else travel.stay(rng, times, not seated.any())
    body = figure.Figure.drawn(rng, 1.0)
    stance = poses[:1] if seated.all() else poses  # on a chair, the hips stay and the feet move
    joints = body.joints(poses + travel.gait(rng, times, places, poses), places, stance)
    if not kind.walks and rng.random() < (0.5 if seated.all() else 0.15):
        joints = tracker.with_guessed_legs(rng, times, joints)
    joints = tracker.with_stray_legs(rng, times, joints, 3.0 if kind.walks else 0.3)
    joints = tracker.with_glitches(rng, times, tracker.tilted(rng, joints), rng.exponential(6))
    return tracker.jittered(rng, times, joints, rng.lognormal(np.log(0.003), 0.5))


def _stances(rng: Generator, times: F64, kind: Kind) -> F64:
    """Poses (T, 5, 4) whose trunk and legs go from one stance to the next."""
    pool = kind.stances[rng.integers(len(kind.stances))]
    moments, keys = [-rng.uniform(0, kind.restless)], [pool[rng.integers(len(pool))]]
    while moments[-1] <= times[-1]:
        stance, other = (pool[index] for index in rng.integers(len(pool), size=2).tolist())
        if abs(stance - other)[figure.LEGS, 0].max() < _SEATED_THIGH:
            stance = stance + rng.uniform(0, 0.5) * (other - stance)
        stance = stance + rng.standard_normal((5, 4)) * figure.spread(2.5, 0)
        if rng.random() < 0.5:
            stance = figure.other_side(stance)
        # Whoever lowers or raises their hips leans forward on the way, to keep their balance.
        halfway = (keys[-1] + stance) / 2
        drop = abs(stance - keys[-1])[figure.LEGS, 0].min()
        if drop > _SEATED_THIGH:
            halfway[figure.TRUNK, 0] = max(halfway[figure.TRUNK, 0], rng.uniform(20, 45))
        seconds = rng.uniform(0.8, 1.6) + drop / 150
        held = kind.restless * rng.lognormal(0, 0.6)
        moments += [moments[-1] + gap for gap in (seconds / 2, seconds, seconds + held)]
        keys += [halfway, stance, stance]
    return through(np.array(moments), np.array(keys), times)


def busy_arms(rng: Generator, times: F64, pool: Sequence[Habit], resting: Sequence[Habit]) -> F64:
    """Both arms (T, 2, 4) as they go from one habit to the next, the right one leading."""
    rest = resting[int(rng.integers(len(resting)))]
    spare = rest.other if rest.other and rng.random() < 0.6 else figure.HANGING
    moments, keys = [-rng.uniform(1, 4)], [_take_up(rng, rest, rest, spare)]
    while moments[-1] <= times[-1]:
        habit, other = (pool[index] for index in rng.integers(len(pool), size=2).tolist())
        key = _take_up(rng, habit, other, spare)
        distance = np.linalg.norm((key - keys[-1])[:, :3], axis=1, keepdims=True)
        # On a long way the hand swings clear of the body.
        halfway = (keys[-1] + key) / 2
        halfway[:, :2] += distance * rng.uniform((0.1, 0.0), (0.3, 0.15))
        seconds = (0.4 + 1.1 * distance.max()) * rng.lognormal(0, 0.25)
        held = habit.seconds * rng.lognormal(0, 0.6)
        moments += [moments[-1] + gap for gap in (seconds / 2, seconds, seconds + held)]
        keys += [halfway, key, key]

    arms = np.empty((len(times), 2, 4))
    for side, own in enumerate(np.swapaxes(keys, 0, 1)):
        when = np.array(moments) + rng.normal(0, 0.08)
        arms[:, side] = figure.swing(when, own[:, :4], times)
        hertz, roam, *axes = through(when, own[:, 4:], times).T[..., None]
        phase = cycles(times, hertz[:, 0] * (1 + 0.15 * wander(rng, times, 0.7)))[:, None]
        strokes = np.hstack(axes[:3]) * np.sin(phase) + np.hstack(axes[3:]) * np.cos(phase)
        arms[:, side, :3] += strokes * np.clip(0.9 + 0.5 * wander(rng, times, 0.6, 1), 0, 1.5)
        arms[:, side, :3] += roam * wander(rng, times, rng.uniform(1, 2.5), 3)
    return arms


def _take_up(rng: Generator, habit: Habit, other: Habit, spare: figure.Part) -> F64:
    """One way of doing `habit`, a little like `other`, as (2, 12) for the left and right arms.

    The columns are the arm's four, hertz, roam, and the two half-axes of a stroke's ellipse.
    """
    key = np.zeros((2, 12))
    key[:, :4] = (habit.other or spare, habit.arm)
    if rng.random() < 0.3:
        key[:, :4] += rng.uniform(0, 0.4) * ((other.other or spare, other.arm) - key[:, :4])
    busy = np.array([[0.6 if habit.other else 0.15], [1.0]])
    key[:, :3] += habit.scatter * busy * (rng.normal(0, 0.8, 3) + rng.normal(0, 0.6, (2, 3)))
    key[:, 3] += rng.normal(0, 10, 2)
    key[:, 4] = habit.hertz * rng.lognormal(0, 0.25)
    key[:, 5:6] = habit.roam * busy * rng.lognormal(0, 0.4)
    key[:, 6:] = habit.stroke * busy**2 * rng.normal(0, (0.6, 0.6, 0.6, 0.3, 0.3, 0.3), (2, 6))
    return key[::-1] if rng.random() < 0.15 else key
