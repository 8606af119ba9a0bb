"""The signals that people give with their arms, each drawn from the ways in which they do it."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from skel_action_ros.synthetic.figure import HANGING, Part, Y, Z, arm_along, pose
from skel_action_ros.synthetic.moves import Move
from skel_action_ros.synthetic.strokes import (
    bearing,
    gesture,
    held,
    near,
    on_both,
    spanning,
    straight,
    to_and_fro,
    upright,
)

_HEAD = np.array([0.02, -0.17, 0.22])  # from the shoulder


def wave(rng: Generator, least: float = 5.0, inmost: float = -1.0) -> Move:
    """From the wrist, which only rocks the forearm by `least` degrees, to the whole arm."""
    if rng.random() < 0.75:
        out, up, tip, ahead = rng.uniform((0, -80, -30, 0), (85, 10, 20, 45))
        swing = spanning(rng, least, 38)
        follows = rng.uniform(-0.3, 0.4)
        hertz = rng.uniform(1.8, 3.6) * (swing / 8) ** -0.3
        one, other = (
            arm_along(bearing(out + follows * s, up - follows * s / 2), upright(tip + s, ahead))
            for s in (-swing, swing)
        )
    else:
        tip, ahead, bend = rng.uniform((5, 5, 5), (40, 45, 45))
        swing, follows = spanning(rng, least + 3, 50), rng.uniform(0.3, 0.9)
        hertz = rng.uniform(1.4, 3.0) * (swing / 10) ** -0.45
        one, other = (
            arm_along(upright(tip + bend + follows * s, ahead + 5), upright(tip - 10 + s, ahead))
            for s in (-swing, swing)
        )
    if max(one[Z], other[Z]) < -0.04 or min(one[Y], other[Y]) < inmost:
        return wave(rng, least, inmost)
    return to_and_fro(rng, one, other, hertz)


def two_hand_wave(rng: Generator) -> Move:
    """The hands mirror each other or, less often, go the same way."""
    if rng.random() < 0.2:  # wide, so that the hands meet or cross before or above the face
        inner = near(rng, (0.24, -0.17, rng.uniform(0.2, 0.46), 60), 0.04)
        outer = near(rng, (0.14, 0.42, inner[Z] - 0.12, 45), 0.04)
        return on_both(rng, to_and_fro(rng, inner, outer, spanning(rng, 0.7, 2.2)))
    move = on_both(rng, wave(rng, 9.0, -0.02))  # hands that come any nearer clap
    if rng.random() < 0.2:
        (_, one), (_, other) = move.loop
        one[1], other[1] = other[1].copy(), one[1].copy()
    return move


def raise_hand(rng: Generator) -> Move:
    """From a hand beside the head to an arm stretched up."""
    return held(rng, pose(_raised(rng), trunk=(0, rng.uniform(0, 6), 0, 0)))


def hands_up(rng: Generator) -> Move:
    """As in surrender, straight up, or in a Y."""
    wide = arm_along(*(upright(rng.uniform(25, 50) + bend, rng.uniform(0, 20)) for bend in (8, -4)))
    return on_both(rng, held(rng, pose(wide if rng.random() < 0.3 else _raised(rng))))


def point(rng: Generator) -> Move:
    """Most often level, and straight ahead or to the side."""
    out = (rng.normal(-5, 12), rng.normal(82, 12), rng.uniform(-30, 100))[rng.integers(3)]
    up = rng.normal(2, 9) if rng.random() < 0.45 else rng.uniform(-45, 22)
    trunk = (rng.uniform(-2, 6), 0, rng.uniform(0, 0.25) * (60 - out), -up / 3)
    return held(rng, pose(straight(out, up, spanning(rng, 6, 45)), trunk=trunk), 1.0)


def hand_clap(rng: Generator) -> Move:
    """From small and quick to wide and slow, with both hands moving or one beating the other."""
    ahead, up, swivel = rng.uniform((0.22, -0.32, 15), (0.54, 0.02, 55))
    apart = spanning(rng, 0.06, 0.6)
    hertz = rng.uniform(2.2, 4.0) * (apart / 0.07) ** -0.5
    shut = (ahead, rng.uniform(-0.16, -0.11), up, swivel)
    lift = rng.uniform(-0.2, 0.5) * min(apart, 0.2)
    wide = (ahead * (1 - 2 * apart**2), shut[1] + apart, up + lift, swivel - 10)
    share = 1.0 if rng.random() < 0.7 + apart else rng.uniform(0.2, 0.8)
    opened = pose(wide, tuple(np.add(shut, share * np.subtract(wide, shut))))
    loop = (0.45 / hertz, pose(shut, shut)), (0.55 / hertz, opened)
    if rng.random() < apart:  # once
        return gesture(rng, opened, then=(loop[0], (rng.uniform(0.05, 0.3), loop[0][1])))
    return gesture(rng, opened, loop, max(spanning(rng, 0.9, 3.5), 2 / hertz))


def _raised(rng: Generator) -> Part:
    """An arm with the hand at the head's height or above, and clear of it."""
    arm = HANGING
    while arm[Z] < 0.17 or np.linalg.norm(arm[:3] - _HEAD) < 0.3:
        out, up, tip, ahead = rng.uniform((15, -25, -22, -5), (90, 85, 20, 32))
        arm = arm_along(bearing(out, up), upright(tip, ahead))
    return arm


_DRAWS = (wave, two_hand_wave, raise_hand, hands_up, point, hand_clap)
GESTURES: dict[str, Callable[[Generator], Move]] = {draw.__name__: draw for draw in _DRAWS}
