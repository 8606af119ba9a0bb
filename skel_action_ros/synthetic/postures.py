"""Changes of posture: sitting down, standing up, lying down, and the stoops that are like them.

Each is a list of keys from one posture to another. A key has a row more than `figure`'s poses,
for the whole body: how far it is spun to the left, then tipped forward, then tipped to the right.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F64
from skel_action_ros.synthetic import habits
from skel_action_ros.synthetic.figure import ARMS, HANGING, LEGS, TRUNK, Part, spread
from skel_action_ros.synthetic.moves import Key, both
from skel_action_ros.synthetic.strokes import near, spanning

TILT = 5  # the row

_PROPPED = (-0.15, 0.15, -0.52, 20)
_AHEAD = (0.5, 0.05, -0.15, 20)
_BY_THE_HEAD = (0.08, 0.1, 0.15, 70)


def tilted(key: F64, spin: float = 0, forward: float = 0, right: float = 0) -> F64:
    """A pose with the row for the whole body."""
    return np.vstack([key, (spin, forward, right, 0)])


def sit_down(rng: Generator) -> list[Key]:
    """On a chair, a sofa or a stool, with the hands free, on the knees or on armrests."""
    seats = (*habits.SEATED[:4] * 3, habits.SEATED[4], habits.SEATED[7], habits.ON_A_STOOL[0])
    seated = _with_arms(rng, seats[rng.integers(len(seats))], habits.LOUNGING[:5])
    standing = _standing(rng)
    landing = (standing + 3 * seated) / 4
    landing[LEGS, 0], landing[LEGS, 2] = 0.9 * seated[LEGS, 0], seated[LEGS, 0] + 8
    landing[TRUNK, 0] = rng.uniform(15, 50)
    if rng.random() < 0.4:
        landing[ARMS] = near(rng, (0.15, 0.1, -0.48, 30), 0.1)
    seconds = spanning(rng, 0.6, 1.4)
    return [(0, standing), (seconds, landing), (seconds * rng.uniform(0.5, 0.9), seated)]


def stand_up(rng: Generator) -> list[Key]:
    """The same way back."""
    return _reversed(sit_down(rng))


def lie_down(rng: Generator) -> list[Key]:
    """On the back, the front or the side; on the floor, or on a bed from its edge."""
    knees, way = rng.uniform(0, 55), rng.integers(4)
    arm = near(rng, (HANGING, (0.15, -0.1, -0.35, 50), _BY_THE_HEAD)[rng.integers(3)], 0.04)
    flat = both(arm, (rng.uniform(0, 12), 0, 0, 10), (knees, 5, 1.9 * knees, 8))
    curled = both(
        near(rng, (0.3, -0.05, -0.05, 20), 0.06), (10, 0, 0, 10), (knees, 0, knees + 20, 0)
    )
    crouched = tilted(both((0.2, 0.1, -0.5, 20), (35, 0, 0, 10), (100, 12, 135, 5)))
    sitting = tilted(both(_PROPPED, (35, 0, 0, 10), (70, 10, 80, 5)), rng.normal(0, 15), -50)
    if way == 0:
        keys = [_standing(rng), crouched, sitting, tilted(flat, 0, -88)]
    elif way == 1:
        kneeling = tilted(both(_AHEAD, leg=(85, 6, 100, 0)), 0, 75)
        prone = tilted(both(near(rng, _BY_THE_HEAD, 0.06), (-8, 0, 0, -15)), 0, 88)
        keys = [_standing(rng), crouched, kneeling, prone]
    elif way == 2:
        leaning = tilted(both(_AHEAD, (15, 15, 0, 0), (75, 0, 110, 0)), 0, 0, 55)
        keys = [_standing(rng), crouched, leaning, tilted(curled, 0, 0, 85)]
    else:
        end = tilted(curled, 0, 0, 85) if rng.random() < 0.5 else tilted(flat, 0, -85)
        keys = [sit_down(rng)[-1][1], end]
    keys = keys[rng.integers(2) if len(keys) > 2 else 0 :]
    seconds = spanning(rng, 0.7, 1.5) * (1.7 if way == 3 else 1)
    return [(seconds * rng.uniform(0.8, 1.2), _varied(rng, key)) for key in keys]


def get_up(rng: Generator) -> list[Key]:
    """From lying."""
    return _reversed(lie_down(rng))


def stoop(rng: Generator) -> list[Key]:
    """Down and up again: a bow, a squat, a crouch, a lunge, or picking something up."""
    standing, way = _standing(rng), rng.integers(4)
    arm = near(rng, HANGING if rng.random() < 0.6 else _AHEAD, 0.07)
    if way == 0:
        knee = rng.uniform(5, 40)
        low = both(arm, (rng.uniform(30, 105), 0, 0, 5), (10 + knee / 2, 3, knee, 8))
    elif way == 1:
        thigh = rng.uniform(50, 110)
        low = both(arm, (rng.uniform(15, 50), 0, 0, 0), (thigh, 14, 1.35 * thigh, 5))
    elif way == 2:
        thigh = rng.uniform(45, 105)
        low = both(
            near(rng, HANGING, 0.07), (rng.uniform(45, 80), 0, 10, 5), (thigh, 12, 1.25 * thigh, 5)
        )
    else:
        low = both(arm, (rng.uniform(0, 45), 0, 0, 5), (rng.uniform(55, 90), 5, 90, 5))
        low[LEGS][0] = (rng.uniform(-25, 15), 4, rng.uniform(40, 105), 5)
    low, seconds = _varied(rng, tilted(low)), spanning(rng, 0.55, 1.5)
    return [(0, standing), (seconds, low), (spanning(rng, 0.05, 2), low), (seconds, standing)]


def _standing(rng: Generator) -> F64:
    return _with_arms(
        rng, habits.STANDING[rng.integers(5)], habits.RESTING[:3] * 4 + habits.RESTING
    )


def _with_arms(rng: Generator, stance: F64, pool: Sequence[habits.Habit]) -> F64:
    habit, key = pool[int(rng.integers(len(pool)))], tilted(stance)
    arms: tuple[Part, Part] = habit.other or HANGING, habit.arm
    key[ARMS] = arms
    return _varied(rng, key)


def _varied(rng: Generator, key: F64) -> F64:
    return key + tilted(rng.standard_normal((5, 4)) * spread(3.5, 0.02))


def _reversed(keys: list[Key]) -> list[Key]:
    gaps = [0.0, *(gap for gap, _ in keys[:0:-1])]
    return [(gap, key) for gap, (_, key) in zip(gaps, keys[::-1], strict=True)]


CHANGES: dict[str, Callable[[Generator], list[Key]]] = {
    change.__name__: change for change in (sit_down, stand_up, lie_down, get_up, stoop)
}
