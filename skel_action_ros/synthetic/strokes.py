"""The parts from which arm gestures are drawn at random. Angles are degrees."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F64
from skel_action_ros.synthetic.figure import ARMS, HANGING, Part, arm_along, pose
from skel_action_ros.synthetic.moves import Key, Move

_REACH = 0.57  # metres


def bearing(outward: float, up: float) -> F64:
    """A direction, turned `outward` from straight ahead and raised from level."""
    turn, rise = np.radians((outward, up))
    return np.array([np.cos(rise) * np.cos(turn), np.cos(rise) * np.sin(turn), np.sin(rise)])


def upright(outward: float, forward: float) -> F64:
    """A direction, tipped from straight up."""
    side, ahead = np.radians((outward, forward))
    return np.array([np.sin(ahead), np.cos(ahead) * np.sin(side), np.cos(ahead) * np.cos(side)])


def straight(outward: float, up: float, bend: float = 12.0) -> Part:
    """An arm held along a `bearing`, with the elbow low."""
    return arm_along(bearing(outward + bend / 5, up - bend / 2), bearing(outward, up + bend / 2))


def near(rng: Generator, arm: Part, metres: float) -> Part:
    """`arm` with the hand about `metres` away along each axis."""
    ahead, out, up, swivel = np.add(arm, rng.normal(0, metres, 4) * (1, 1, 1, 150))
    return ahead, out, up, swivel


def spanning(rng: Generator, least: float, most: float) -> float:
    """A number that is as likely to lie in one doubling as in another."""
    return float(least * (most / least) ** rng.random())


def on_both(rng: Generator, move: Move) -> Move:
    """`move` by both arms, which are never quite alike."""
    apart = rng.normal(0, (0.025, 0.02, 0.025, 6))

    def doubled(keys: tuple[Key, ...]) -> tuple[Key, ...]:
        copies = tuple((seconds, key.copy()) for seconds, key in keys)
        for _, key in copies:
            key[ARMS] = key[ARMS][1] + np.outer((0.5, -0.5), apart)
        return copies

    return move._replace(into=doubled(move.into), loop=doubled(move.loop), out=doubled(move.out))


def gesture(
    rng: Generator,
    first: F64,
    loop: Sequence[Key] = (),
    seconds: float = 0,
    then: Sequence[Key] = (),
) -> Move:
    """Up to the pose `first`, round `loop` for about `seconds`, through `then`, and down."""
    repeats = max(round(seconds / sum(gap for gap, _ in loop)), 1) if loop else 0
    rise, fall = spanning(rng, 0.3, 1.1), spanning(rng, 0.5, 1.2)
    last = (first, *(key for _, key in (*loop, *then)))[-1]
    tucked, wide = rng.random(), max(rng.uniform(-0.6, 0.45), 0)
    into = (0.55 * rise, _halfway(first, tucked, wide)), (0.45 * rise, first)
    out = *then, (0.45 * fall, _halfway(last, tucked, wide))
    return Move(into, tuple(loop), repeats, out, 0.55 * fall)


def held(rng: Generator, key: F64, least: float = 0.7, most: float = 4.0) -> Move:
    """A pose that is kept for some seconds."""
    return gesture(rng, key, [(0.25, key)], spanning(rng, least, most))


def to_and_fro(rng: Generator, one: Part, other: Part, hertz: float, least: float = 2.0) -> Move:
    """At least `least` rounds between two places, from either."""
    start, turn = (pose(one), pose(other))[:: rng.choice((1, -1))]
    seconds = max(spanning(rng, 1.0, 4.0), least / hertz)
    return gesture(rng, start, [(0.5 / hertz, turn), (0.5 / hertz, start)], seconds)


def _halfway(key: F64, tucked: float, wide: float) -> F64:
    """Between rest and `key`. From 0 to 1, the arms swing out straight or bend and come in.

    On its way above the shoulder, a hand also passes `wide` metres further to the side.
    """
    halfway = (key + pose()) / 2
    for arm, goal in zip(halfway[ARMS], key[ARMS], strict=True):
        if tuple(goal) != HANGING:
            arm[:3] += np.array([0.08, 0, 0]) + 0.1 * tucked * np.array([1, -goal[1], 0])
            reach = np.linalg.norm(goal[:3])
            arm[:3] *= (reach + tucked * (min(reach, 0.33) - reach)) / np.linalg.norm(arm[:3])
            arm[1] += wide * (goal[2] > 0)
            arm[:3] *= min(_REACH / np.linalg.norm(arm[:3]), 1)
    return halfway
