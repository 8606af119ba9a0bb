"""A synthetic person who stands before the camera and performs named actions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F32, F64
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.synthetic import figure
from skel_action_ros.synthetic.curves import through
from skel_action_ros.synthetic.moves import MOVES, Key, Move
from skel_action_ros.synthetic.tracker import frame_times, jittered

ACTIONS = tuple(MOVES)


class Act(NamedTuple):
    """One performance in a script."""

    action: str
    side: str = "right"
    seconds: float | None = None  # in all: a held or repeated action goes on, a brief one slows
    move: Move | None = None  # in place of the action's usual one


def perform(
    action: str,
    seed: int = 0,
    rate: float = 30.0,
    *,
    side: str = "right",
    seconds: float | None = None,
    person: int | None = None,
    pause: float = 0.3,
) -> F32:
    """One performance as upright joints (frames, 15, 3), with `pause` seconds of rest each side."""
    act = Act(action, side, seconds)
    return script([act], seed, rate, person=person, pause=pause).frames.joints


def script(
    actions: Sequence[str | Act],
    seed: int = 0,
    rate: float = 30.0,
    *,
    person: int | None = None,
    pause: float = 2.0,
) -> Recording:
    """One person who rests for `pause` seconds before, between and after `actions`.

    `person` seeds their build and style, and `seed` these performances and where they stand.
    Without `person`, each seed is somebody else. The movement does not depend on `rate`.
    """
    person = seed if person is None else person
    style, rng = np.random.default_rng([0, person]), np.random.default_rng([1, person, seed])
    body = figure.Figure.drawn(style, 0.6)
    tempo = style.uniform(0.85, 1.15)
    stance = style.standard_normal((5, 4)) * figure.spread(1.2, 0.008)
    accents = style.standard_normal((len(ACTIONS), 5, 4)) * figure.spread(1.2, 0.018)

    rest: Key = (max(pause, 1e-3), figure.pose())
    keys, spans = [(0.0, figure.pose()), rest], []
    clock = rest[0]
    for entry in actions:
        act = Act(entry) if isinstance(entry, str) else entry
        played = _keys(act, rng, tempo, accents)
        seconds = sum(gap for gap, _ in played)
        spans.append(Span(clock, clock + seconds, act.action))
        keys += [*played, rest]
        clock += seconds + rest[0]

    times = frame_times(clock, rate)
    moments, shapes = np.cumsum([gap for gap, _ in keys]), np.array([key for _, key in keys])
    poses = through(moments, shapes, times)
    for arm in (figure.LEFT_ARM, figure.RIGHT_ARM):
        poses[:, arm] = figure.swing(moments, shapes[:, arm], times)
    poses += stance + figure.sway(rng, times)
    place = rng.uniform((2.2, -0.4, 168), (2.9, 0.4, 192), (1, 3))
    joints = jittered(rng, times, body.joints(poses, place, poses), 0.002)
    frames = Frames.of_person(times, joints)
    for index, span in enumerate(spans):
        first, last = np.searchsorted(times[:-1], span[:2])
        spans[index] = Span(float(times[first]), float(times[last]), span.label)
    return Recording(f"synthetic {seed}", frames, tuple(spans), subject=f"synthetic {person}")


def _keys(act: Act, rng: Generator, tempo: float, accents: F64) -> list[Key]:
    """The keys of one performance, ending at rest. No two performances are quite alike."""
    move = act.move or MOVES.get(act.action)
    if move is None:
        raise SkelActionError(f"no synthetic action {act.action!r}: use one of {', '.join(MOVES)}")
    if act.side not in ("left", "right"):
        raise SkelActionError(f"no side {act.side!r}: use left or right")
    if act.seconds is not None and not 0 < act.seconds < np.inf:
        raise SkelActionError(f"{act.action} cannot last {act.seconds} s: give a length above 0")
    repeats = move.repeats
    if act.seconds and move.loop:
        once = move.settle + sum(gap for gap, _ in move.into + move.out)
        repeats = max(1, round((act.seconds - once) / sum(gap for gap, _ in move.loop)))
    table = move.into + move.loop * repeats + move.out
    gaps = np.array([*(gap for gap, _ in table), move.settle])
    gaps *= rng.lognormal(0, 0.06) * rng.lognormal(0, 0.06, len(gaps)) / tempo
    if act.seconds:
        gaps *= act.seconds / gaps.sum()
    shapes = (
        np.array([key for _, key in table]) + accents[0 if act.move else ACTIONS.index(act.action)]
    )
    shapes += rng.standard_normal((5, 4)) * figure.spread(0.8, 0.012)
    shapes += rng.standard_normal(shapes.shape) * figure.spread(0.3, 0.005)
    if act.side == "left":
        shapes = figure.other_side(shapes)
    return list(zip(gaps.tolist(), [*shapes, figure.pose()], strict=True))
