"""The key poses of each action, done with the right side. `figure` says what the numbers mean."""

from typing import NamedTuple

from skel_action_ros.arrays import F64
from skel_action_ros.synthetic.figure import STRAIGHT, UPRIGHT, Part, pose

Key = tuple[float, F64]  # seconds to get there, and the pose


class Move(NamedTuple):
    """From rest through `into`, then `loop` for as long as it lasts, then `out` and to rest."""

    into: tuple[Key, ...]
    loop: tuple[Key, ...] = ()
    repeats: int = 0
    out: tuple[Key, ...] = ()
    settle: float = 0.5  # seconds from the last key to rest


def both(arm: Part, trunk: Part = UPRIGHT, leg: Part = STRAIGHT) -> F64:
    """A pose that is the same on both sides."""
    return pose(arm, arm, trunk, leg, leg)


def _held(via: Part, arm: Part, seconds: float) -> Move:
    keys = ((0.35, pose(via)), (0.35, pose(arm)))
    return Move(keys, ((0.25, pose(arm)),), round(seconds / 0.25), ((0.4, pose(via)),), 0.4)


_ASIDE = (0.06, 0.57, -0.02, 20)
_HIGH_OUT = (0.06, 0.45, 0.36, 50)
_OVERHEAD = (0.08, -0.1, 0.52, 85)
_FOREARM_UP = (0.33, 0.03, -0.25, 15)
_APART = (0.36, 0.14, -0.28, 20)
_TOGETHER = (0.4, -0.13, -0.24, 30)
_BECKON_OUT = (0.52, 0.02, -0.14, 5)
_BECKON_IN = (0.24, -0.03, 0.08, 5)
_CUP_RISING = (0.32, 0.08, -0.08, 35)
_CUP_AT_MOUTH = (0.2, -0.04, 0.2, 65)
_CUP_TIPPED = pose((0.17, -0.04, 0.29, 80), trunk=(-6, 3, 0, -12))
_RAISED = (0.14, 0.14, 0.48, 50)
_BALANCING = (0.04, 0.16, -0.54, 25)
_GUARD = (0.22, -0.05, -0.02, 10)
_BOWED = both((0.02, 0.07, -0.56, 20), (58, 0, 0, 5), (14, 2, 12, 8))
_SQUATTING = both((0.42, 0.0, -0.2, 20), (28, 0, 0, -10), (78, 12, 108, 5))

MOVES = {
    "high_arm_wave": Move(
        into=((0.55, pose(_ASIDE)), (0.25, pose(_HIGH_OUT))),
        loop=((0.5, pose(_OVERHEAD, trunk=(0, 3, 0, 0))), (0.5, pose(_HIGH_OUT))),
        repeats=2,
        out=((0.25, pose(_ASIDE)),),
        settle=0.55,
    ),
    "horizontal_arm_wave": Move(
        into=(
            (0.7, pose((0.4, -0.27, -0.15, 55), trunk=(0, 0, 6, 0))),
            (0.65, pose((0.55, 0.0, 0.05, 45))),
            (0.65, pose((0.3, 0.47, 0.08, 25), trunk=(0, 0, -6, 0))),
            (0.35, pose((0.12, 0.48, -0.3, 20))),
        ),
        settle=0.4,
    ),
    "two_hand_wave": Move(
        into=((0.55, both(_ASIDE)), (0.25, both(_HIGH_OUT))),
        loop=((0.55, both((0.08, -0.05, 0.55, 85))), (0.55, both(_HIGH_OUT))),
        repeats=2,
        out=((0.25, both(_ASIDE)),),
        settle=0.55,
    ),
    "hand_clap": Move(
        into=((0.4, both((0.24, 0.22, -0.4, 20))),),
        loop=((0.24, both(_TOGETHER)), (0.26, both(_APART))),
        repeats=3,
    ),
    "forward_kick": Move(
        into=(
            (0.35, pose(leg=(28, 4, 32, 5))),
            (0.35, pose(_BALANCING, _BALANCING, (-7, 2, 0, 4), (66, 5, 8, 5), (4, 0, 10, 8))),
            (0.4, pose(leg=(30, 4, 18, 5))),
        ),
        settle=0.35,
    ),
    "side_kick": Move(
        into=((0.7, pose((0.1, 0.1, -0.5, 30), _BALANCING, (3, 17, 0, 0), (6, 56, 6, 5))),),
        settle=0.7,
    ),
    "bend": Move(into=((0.9, _BOWED),), loop=((0.25, _BOWED),), repeats=1, settle=0.9),
    "drink": Move(
        into=((0.6, pose(_CUP_RISING)), (0.45, pose(_CUP_AT_MOUTH)), (0.4, _CUP_TIPPED)),
        loop=((0.25, _CUP_TIPPED),),
        repeats=2,
        out=((0.4, pose(_CUP_AT_MOUTH)), (0.45, pose(_CUP_RISING))),
        settle=0.6,
    ),
    "come_here": Move(
        into=((0.5, pose(_BECKON_OUT)),),
        loop=((0.35, pose(_BECKON_IN)), (0.35, pose(_BECKON_OUT))),
        repeats=3,
    ),
    "stop": _held(_FOREARM_UP, (0.5, 0.05, 0.17, 10), 1.5),
    "point": _held((0.14, 0.38, -0.36, 15), (0.08, 0.58, 0.02, 15), 1.5),
    "salute": _held((0.28, 0.18, -0.12, 35), (0.11, -0.04, 0.23, 85), 1.0),
    "squat": Move(into=((0.9, _SQUATTING),), loop=((0.25, _SQUATTING),), repeats=1, settle=0.9),
    "punch": Move(
        into=(
            (0.25, pose(_FOREARM_UP)),
            (0.25, pose(_GUARD, _FOREARM_UP, (2, 0, -12, 0))),
            (0.22, pose((0.56, -0.14, 0.03, 50), _GUARD, (8, 0, 22, 0))),
            (0.3, pose(_GUARD, _FOREARM_UP)),
            (0.25, pose(_FOREARM_UP)),
        ),
        settle=0.3,
    ),
    "wave": Move(
        into=((0.3, pose(_CUP_RISING)), (0.3, pose((0.24, 0.27, 0.14, 25)))),
        loop=((0.25, pose((0.25, 0.06, 0.2, 45))), (0.25, pose((0.24, 0.27, 0.14, 25)))),
        repeats=4,
        out=((0.3, pose(_CUP_RISING)),),
    ),
    "raise_hand": _held(_CUP_RISING, _RAISED, 1.5),
    "hands_up": Move(
        into=((0.35, both(_CUP_RISING)), (0.35, both(_RAISED))),
        loop=((0.25, both(_RAISED)),),
        repeats=6,
        out=((0.4, both(_CUP_RISING)),),
        settle=0.4,
    ),
}
