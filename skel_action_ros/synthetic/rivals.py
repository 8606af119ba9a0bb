"""Arm movements that are no signal, though most pass through the postures of one."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F64
from skel_action_ros.synthetic import habits
from skel_action_ros.synthetic.figure import HANGING, Part, arm_along, pose
from skel_action_ros.synthetic.moves import Move, both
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


def show_hand(rng: Generator) -> Move:
    """A bent arm held still below the head: a palm or a thumb shown, or a wave that never comes."""
    out, up, tip, ahead = rng.uniform((0, -88, -25, 0), (80, -50, 25, 65))
    arm = arm_along(bearing(out, up), upright(tip, ahead))
    return _sometimes_both(rng, held(rng, pose(arm)), 0.25)


def beckon(rng: Generator) -> Move:
    """The hand goes forward and back, or up and down: come, go away, slow down."""
    out, up, tip = rng.uniform((-5, -75, -25), (45, -10, 10))
    ahead, swing = rng.uniform(20, 95), spanning(rng, 8, 50)
    one, other = (
        arm_along(bearing(out, up + s / 5), upright(tip, ahead + s)) for s in (-swing, swing)
    )
    hertz = rng.uniform(1.3, 3) * (swing / 10) ** -0.4
    return _sometimes_both(rng, to_and_fro(rng, one, other, hertz, 1), 0.25)


def swipe(rng: Generator) -> Move:
    """One stroke across the body, or up or down before it."""
    up, bend = rng.uniform(-25, 12), rng.uniform(20, 90)
    ends = [straight(rng.uniform(*out), up, bend) for out in ((30, 85), (-55, -15))]
    if rng.random() < 0.25:
        ends = [straight(rng.uniform(-10, 40), up + rise, bend) for rise in (-25, 40)]
    first, last = ends[:: rng.choice((1, -1))]
    middle = straight(rng.uniform(0, 15), up + 5, bend)
    seconds = spanning(rng, 0.2, 0.7)
    stroke = (rng.uniform(0.02, 0.3), pose(first)), (seconds, pose(middle)), (seconds, pose(last))
    return gesture(rng, pose(first), then=stroke)


def draw(rng: Generator) -> Move:
    """Circles, or the straight strokes of a letter, in the air."""
    bend, size = rng.uniform(15, 115), rng.uniform(12, 45)
    centre = rng.normal((12, 12), (14, 16))
    if rng.random() < 0.5:
        turns = np.arange(rng.integers(9, 20)) * rng.choice((1, -1)) * np.pi / 4 + rng.uniform(0, 7)
        path, seconds = np.c_[np.cos(turns), np.sin(turns)], spanning(rng, 0.09, 0.35)
    else:
        path = rng.choice((-1, 0, 1), (rng.integers(3, 7), 2), p=(0.4, 0.2, 0.4))
        path, seconds = path[np.diff(path, axis=0, prepend=9).any(axis=1)], spanning(rng, 0.35, 1)
    keys = [pose(straight(out, up, bend)) for out, up in centre + size * path]
    return gesture(rng, keys[0], then=[(seconds, key) for key in keys[1:]])


def write(rng: Generator) -> Move:
    """On a wall, up to above the head: a bent arm that creeps along and never rests."""
    arm = near(rng, (0.34, 0.0, rng.uniform(-0.05, 0.36), 25), 0.05)
    creep = rng.normal(0, (0.002, 0.008, 0.004, 0))
    strokes = [np.add(near(rng, arm, 0.012), step * creep) for step in range(rng.integers(8, 24))]
    then = [(rng.uniform(0.12, 0.3), pose(tuple(stroke))) for stroke in strokes]
    return gesture(rng, pose(arm), then=then)


def throw(rng: Generator) -> Move:
    """Overarm, underarm or sideways, as in a serve or with a hammer too."""
    ways: tuple[tuple[Part, ...], ...] = (
        ((-0.05, 0.18, 0.25, 70), (0.28, 0.1, 0.42, 60), (0.52, -0.1, -0.1, 40)),
        ((0.1, 0.08, 0.2, 35), (0.38, 0.03, 0.25, 30), (0.55, -0.03, -0.05, 25)),
        ((-0.25, 0.1, -0.48, 15), (0.25, 0.05, -0.5, 15), (0.53, 0.0, 0.05, 15)),
        ((-0.1, 0.5, -0.15, 25), (0.4, 0.35, -0.1, 30), (0.35, -0.3, 0.05, 50)),
    )
    back, middle, end = (near(rng, arm, 0.05) for arm in ways[rng.integers(len(ways))])
    force, seconds = rng.random(), spanning(rng, 0.12, 0.3)
    other = near(rng, (0.35, 0.05, -0.15, 30), 0.1) if rng.random() < 0.3 else HANGING
    first = pose(back, other, (-6 * force, 0, -35 * force, 0))
    follow = pose(end, trunk=(25 * force, 0, 30 * force, 0))
    then = (rng.uniform(0.02, 0.3), first), (seconds, pose(middle)), (seconds, follow)
    return _sometimes_both(rng, gesture(rng, first, then=then), 0.2)


def punch(rng: Generator) -> Move:
    """An arm goes out straight and comes back at once, as in a push too."""
    guard = near(rng, (0.2, -0.02, -0.06, 20), 0.05)
    other = guard if rng.random() < 0.5 else HANGING
    out = straight(rng.choice((-8, -8, 70)) + rng.normal(0, 10), rng.normal(0, 10))
    seconds = spanning(rng, 0.15, 0.55)
    blow = pose(out, other, (6, 0, rng.uniform(0, 30), 0))
    loop = (seconds, blow), (1.2 * seconds, pose(guard, other))
    move = gesture(rng, pose(guard, other), loop, rng.uniform(0.3, 2))
    return _sometimes_both(rng, move, 0.2)


def reach(rng: Generator) -> Move:
    """For something high, far or to one side, which is taken with hardly a pause."""
    out, up = rng.uniform((-15, -40), (80, 75))
    trunk = (rng.uniform(0, 25) * (up < 20), 0, rng.uniform(0, 15), -up / 3)
    there = straight(out, up, rng.uniform(10, 50))
    pause = rng.uniform(0.05, 1.0 if 25 < up < 50 else 0.25)  # between a point and a raised hand
    then = [(pause, pose(near(rng, there, 0.04), trunk=trunk))]
    if rng.random() < 0.5:
        then.append((rng.uniform(0.5, 1), pose(near(rng, (0.28, -0.08, -0.2, 25), 0.05))))
    return _sometimes_both(rng, gesture(rng, pose(there, trunk=trunk), then=then), 0.25)


def offer(rng: Generator) -> Move:
    """Something is held out or taken, a hand is shaken, or the shoulders shrug: low, bent arms."""
    out, up, turn, rise = rng.uniform((-10, -88, -25, -20), (30, -52, 25, 20))
    twice = rng.random() < 0.35
    arm = arm_along(bearing(out, up), bearing(turn + twice * rng.uniform(0, 60), rise))
    move = held(rng, pose(arm, trunk=(rng.uniform(0, 12), 0, 0, 10)), 0.3, 3)
    return on_both(rng, move) if twice else move


def touch_head(rng: Generator) -> Move:
    """Scratching, telephoning, drinking, shading the eyes, or putting on a hat."""
    habit = habits.AT_THE_HEAD[rng.integers(len(habits.AT_THE_HEAD))]
    arm = near(rng, habit.arm, habit.scatter)
    other = near(rng, habit.other, habit.scatter) if habit.other else HANGING
    loop = [(0.5 / habit.hertz, pose(near(rng, arm, habit.stroke), other)) for _ in range(4)]
    return gesture(rng, pose(arm, other), loop, spanning(rng, 0.6, 4))


def hold_head(rng: Generator) -> Move:
    """Both hands go to the crown, the ears, the face or the nape, and stay."""
    ahead, out, up, swivel = rng.uniform((-0.06, -0.13, 0.1, 30), (0.18, 0.0, 0.42, 90))
    key = pose((ahead, out, up, swivel), trunk=(rng.uniform(-5, 15), 0, 0, rng.uniform(0, 20)))
    return on_both(rng, held(rng, key, 0.3, 3))


def pump(rng: Generator) -> Move:
    """Both fists beat up and down, or go round, as in cheering, drumming or rowing."""
    centre = rng.uniform((0.18, -0.05, -0.25, 20), (0.36, 0.2, 0.32, 55))
    angle, size = rng.uniform(-1.2, 0.8), rng.uniform(0.06, 0.2)
    along = size * np.array([np.sin(angle), 0, np.cos(angle), 0])
    across = size * np.array([np.cos(angle), rng.normal(0, 0.4), -np.sin(angle), 0])
    across *= rng.choice((0, 0, 1, -1))
    keys = [both(tuple(centre + offset)) for offset in (along, across, -along, -across)]
    seconds = spanning(rng, 0.1, 0.35)
    loop = [(seconds, key) for key in (*keys[1:], keys[0])]
    return on_both(rng, gesture(rng, keys[0], loop, rng.uniform(0.8, 3)))


def join_hands(rng: Generator) -> Move:
    """The hands meet and stay, to be rubbed, folded or rolled, or to hold one thing."""
    ahead, out, up = rng.uniform((0.15, -0.28, -0.38), (0.42, -0.08, 0.05))
    stroke = np.array([rng.uniform(0, 0.05), 0, rng.uniform(-0.05, 0.05), 0]) * rng.integers(2)
    one, other = (tuple(np.array([ahead, out, up, 40]) + sign * stroke) for sign in (1, -1))
    seconds = spanning(rng, 0.15, 0.5)
    loop = (seconds, pose(other, one)), (seconds, pose(one, other))
    return gesture(rng, pose(one, other), loop, spanning(rng, 0.8, 3))


def arms_out(rng: Generator) -> Move:
    """Both arms are held out, as in a T, or beat like wings."""
    out = rng.normal(85, 8) if rng.random() < 0.75 else rng.uniform(0, 70)
    up, beat, bend = rng.uniform((-35, 15, 8), (8, 42, 35))
    if rng.random() < 0.55:
        lean = (0, rng.normal(0, 8), 0, 0)
        return on_both(rng, held(rng, pose(straight(out, up, bend), trunk=lean)))
    low, high = (straight(out, up + rise, bend) for rise in (-beat, beat))
    return on_both(rng, to_and_fro(rng, low, high, spanning(rng, 0.6, 2)))


def arms_ahead(rng: Generator) -> Move:
    """Both arms lie over the knees or a table, or hold one thing out. One is a little ahead."""
    arm = straight(*rng.uniform((-25, -40, 10), (15, 5, 55)))
    return held(rng, pose(arm, near(rng, arm, 0.04), (rng.uniform(-5, 25), 0, 0, 0)), 1, 5)


def swing_arms(rng: Generator) -> Move:
    """Exercise, with no pause: stretching, jumping jacks, circling, swimming and climbing."""
    seconds, way = spanning(rng, 0.22, 0.6), rng.integers(4)
    out, bend = rng.choice((10, 85)) + rng.normal(0, 8), rng.uniform(10, 45)
    if way == 0:  # up and down once
        top = pose(straight(out, rng.uniform(0, 80), bend))
        return _sometimes_both(rng, gesture(rng, top), 0.6)
    if way == 1:
        arms = [straight(85, up, bend) for up in (-65, 0, rng.uniform(45, 85), 0)]
        legs = [(6, apart, knee, 10) for apart, knee in ((2, 30), (9, 5), (16, 28), (9, 5))]
        keys = [both(arm, leg=leg) for arm, leg in zip(arms, legs, strict=True)]
        return _round(rng, keys, rng.uniform(0.2, 0.32))
    if way == 2:
        arms = [straight(*to, bend) for to in ((30, -65), (10, 0), (40, 70), (100, 10))]
    else:
        arms = [near(rng, (0.3, 0.03, up, 30), 0.04) for up in (-0.2, 0.1, 0.35, 0.1)]
    arms, behind = arms[:: rng.choice((1, -1))], 2 if way == 3 else rng.choice((0, 2))
    return _round(rng, [pose(arm, arms[at - behind]) for at, arm in enumerate(arms)], seconds)


def step(rng: Generator) -> Move:
    """Kicking, lifting a knee, or running on the spot, with whatever the arms do for balance."""
    if rng.random() < 0.4:
        lift, pump = rng.uniform(20, 80), rng.uniform(0.03, 0.15)
        ahead, behind = ((0.2 + s, 0.0, -0.27 + s, 20) for s in (pump, -pump))
        leg = (lift, 3, 1.3 * lift, 5)
        keys = [pose(behind, ahead, leg=leg), pose(ahead, behind, other_leg=leg)]
        return _round(rng, keys, spanning(rng, 0.2, 0.6))
    leg = (rng.uniform(40, 95), 5, rng.uniform(5, 100), 5) if rng.random() < 0.6 else (8, 45, 8, 5)
    one, other = (straight(rng.uniform(20, 100), rng.uniform(-80, -35), 30) for _ in range(2))
    return held(rng, pose(one, other, (-6, rng.uniform(0, 12), 0, 4), leg), 0.1, 1)


def _round(rng: Generator, keys: list[F64], seconds: float) -> Move:
    loop = [(seconds, key) for key in (*keys[1:], keys[0])]
    return gesture(rng, keys[0], loop, rng.uniform(1.5, 4))


def _sometimes_both(rng: Generator, move: Move, share: float) -> Move:
    return on_both(rng, move) if rng.random() < share else move


_DRAWS = (
    show_hand, beckon, swipe, draw, write, throw, punch, reach, offer, touch_head, hold_head, pump,
    join_hands, arms_out, arms_ahead, swing_arms, step,
)  # fmt: skip
GESTURES: dict[str, Callable[[Generator], Move]] = {each.__name__: each for each in _DRAWS}
