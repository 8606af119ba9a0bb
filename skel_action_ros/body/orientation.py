"""Tell from bodies alone whether their unit, axes and handedness are ours, and put them right.

Each body votes. A verdict needs what no person does, so that somebody who lies, bends or has their
back to the camera is left as they are. This is plain Python, which is quicker than numpy for the
one body at a time that a stream gives.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from skel_action_ros.arrays import F32, F64, Array
from skel_action_ros.body import joints as j
from skel_action_ros.body.axes import describe_axes
from skel_action_ros.body.vectors import MISSING, Vector, blend, cross, dot, known, minus, unit
from skel_action_ros.errors import SkelActionError

Axis = tuple[int, int]  # its index and its sign
Verdict = TypeVar("Verdict")

X_AHEAD, Z_UP = (0, 1), (2, 1)
IMAGE_COORDINATES = (
    "these are image coordinates, not metres: give 3D positions, such as MediaPipe's world "
    "landmarks"
)
NEVER_UPRIGHT = "nobody is ever upright: unless they are lying down, set `axes`"

_RULERS = [
    (a, b, math.dist(j.REST[a], j.REST[b]))
    for a, b in (
        (j.LEFT_SHOULDER, j.RIGHT_SHOULDER),
        (j.LEFT_SHOULDER, j.LEFT_HIP), (j.RIGHT_SHOULDER, j.RIGHT_HIP),
        (j.LEFT_SHOULDER, j.LEFT_ELBOW), (j.RIGHT_SHOULDER, j.RIGHT_ELBOW),
        (j.LEFT_ELBOW, j.LEFT_HAND), (j.RIGHT_ELBOW, j.RIGHT_HAND),
    )
]  # fmt: skip

_HIGHEST = 1.2  # metres above the origin at which somebody may lie
_FEW = 3  # bodies, fewer of which show nothing of the handedness
_LONG = 600  # frames: too many for one odd pose to fill


class Correction(NamedTuple):
    """What makes upright, right-handed metres of some joints."""

    scale: float = 1.0
    up: Axis = Z_UP  # along which people stand
    ahead: Axis = X_AHEAD  # along which the camera looks
    left_handed: bool = False

    @property
    def turn(self) -> F64:
        """The change of axes alone: upright = turn @ point."""
        ahead, up = (sign * np.eye(3)[axis] for axis, sign in (self.ahead, self.up))
        return np.array([ahead, np.cross(up, ahead) * (-1 if self.left_handed else 1), up])

    def apply(self, joints: F32) -> F32:
        """The corrected `joints` (..., 3): the same array if there is nothing to correct."""
        if self == UNCHANGED:
            return joints
        return np.asarray(joints @ (self.turn.T * self.scale).astype(np.float32))

    def notice(self, axes: F64) -> str:
        """What to tell of a change of `axes`; empty if there is none."""
        if self.up == Z_UP and not self.left_handed:
            return ""
        causes = ["people are not upright"] * (self.up != Z_UP)
        causes += ["elbows and knees bend backwards"] * self.left_handed
        other = "; if instead the tracker swaps left and right, swap them back (`swap_sides`)"
        return (
            f"{' and '.join(causes)} in the axes {describe_axes(axes)}, so `axes` is taken as "
            f"{describe_axes(self.turn @ axes)}{other * self.left_handed}"
        )


UNCHANGED = Correction()


@dataclass
class Evidence:
    """The votes of a sample of bodies. A verdict of None is not known."""

    frames: int = 0  # that the sample was drawn from
    votes: Counter[str] = field(default_factory=Counter)
    powers: Counter[int] = field(default_factory=Counter)  # of ten, by which they are too large
    along: Counter[Axis] = field(default_factory=Counter)  # the axis from feet to shoulders
    place: Vector = (0.0, 0.0, 0.0)  # the sum of where they are
    bend: float = 0.0  # the sum of how far forwards elbows and knees bend, in metres

    @classmethod
    def of(cls, joints: Array, most: int = 128) -> "Evidence":
        """From up to `most` of the bodies (n, 15, 3), evenly spread."""
        evidence = cls(len(joints))
        for body in joints[:: len(joints) // most + 1].tolist():
            evidence.add(body)
        for body in joints if not evidence.powers else ():  # somebody may be between those
            evidence.add(body.tolist())
            if evidence.powers.total() >= most:
                break
        return evidence

    def add(self, body: Sequence[Vector]) -> None:
        """Count one body's 15 joints, unless too few are there to measure it."""
        joints = [p if 0 < abs(p[0]) + abs(p[1]) + abs(p[2]) < 1e9 else MISSING for p in body]
        sizes = (math.dist(joints[a], joints[b]) / length for a, b, length in _RULERS)
        if not (measured := sorted(size for size in sizes if size > 1e-9)):
            return
        size = measured[len(measured) // 2]
        if power := math.floor(math.log10(4 * size)):  # as `clean` has it
            scale = 10.0**-power
            joints, size = [(x * scale, y * scale, z * scale) for x, y, z in joints], size * scale
        self.powers[power] += 1
        chest, hips, feet = (
            blend(joints[left], joints[j.OPPOSITE[left]], 0.5)
            for left in (j.LEFT_SHOULDER, j.LEFT_HIP, j.LEFT_FOOT)
        )
        spine = unit(minus(chest, hips) if known(hips) else minus(joints[j.HEAD], chest))
        across = unit(minus(joints[j.LEFT_SHOULDER], joints[j.RIGHT_SHOULDER]))
        forward = unit(cross(across, spine))
        if not known(forward) or math.dist(chest, hips) > size:  # twice its length: a spike
            return
        self.votes["bodies"] += 1
        self.votes["away"] += dot(forward, chest) > 0
        self.votes["image"] += _is_in_image(chest, hips, size)
        self.place = (self.place[0] + chest[0], self.place[1] + chest[1], self.place[2] + chest[2])
        self.bend += _bend(joints, spine, forward, size)
        # No bow turns the line from the feet far.
        up = unit(minus(chest, feet)) if math.dist(chest, feet) < 2 * size else spine
        axis = max(range(3), key=lambda axis: abs(up[axis]))
        if abs(up[axis]) > 0.75:
            self.along[axis, 1 if up[axis] > 0 else -1] += 1
        middle = hips if known(hips) else chest
        self.votes[_stance(middle, feet, up, across)] += 1

    def share(self, *votes: str) -> float:
        """The share of the bodies that gave one of these votes."""
        return sum(self.votes[vote] for vote in votes) / max(self.votes["bodies"], 1)

    @property
    def scale(self) -> float:
        """Metres in the input's unit."""
        return 10.0 ** -self.powers.most_common(1)[0][0] if self.powers else 1.0

    @property
    def in_image(self) -> bool:
        """Whether they are in image coordinates, which no correction mends."""
        return self.share("image") > 0.9

    @property
    def never_upright(self) -> bool:
        return bool(self.votes["bodies"]) and self.share("upright", "upright_aloft") < 0.02

    def up(self, assumed: bool) -> Axis | None:
        """The axis along which people stand. `assumed`: no format or frame has given the axes."""
        wrong = self.share("cannot_lie") + (assumed and self.never_upright) * self.share("y_up")
        if wrong > max(1 / 3, 3 * self.share("upright", "upright_aloft")) and self.along:
            axis, count = self.along.most_common(1)[0]
            return axis if count > self.votes["bodies"] / 2 else None
        return Z_UP if self.share("upright") > wrong else None

    @property
    def left_handed(self) -> bool | None:
        """Whether people are back to front, as they also are if their sides are swapped.

        People mostly face the camera, so a verdict by which they do needs less evidence.
        """
        if self.votes["bodies"] < _FEW:
            return None
        bend, away = self.bend / self.votes["bodies"], self.share("away") > 0.5
        slight, plain = (0.03, 0.06) if self.frames > _LONG else (0.06, 0.18)
        if bend < -(slight if away else plain):
            return True
        return False if bend > (slight if away else 0.01) else None

    @property
    def seems_left_handed(self) -> bool | None:
        """The same, with a suspicion that is too slight to act on."""
        if self.left_handed is None and self.share("away") > 0.5:
            return True if self.bend < -0.01 * self.votes["bodies"] else None
        return self.left_handed

    def correction(self, up: Axis | None, left_handed: bool | None) -> Correction:
        """The one that stands these bodies along `up`, in front of the camera."""
        if up is None or up == Z_UP:
            return Correction(self.scale, left_handed=bool(left_handed))
        axis = max((axis for axis in range(3) if axis != up[0]), key=lambda a: abs(self.place[a]))
        ahead = (axis, 1 if self.place[axis] >= 0 else -1)
        return Correction(self.scale, up, ahead, bool(left_handed))


def _is_in_image(chest: Vector, hips: Vector, size: float) -> bool:
    """Right of a corner and below it, with depth counted from the hips or absent.

    The image's axes have either been taken for optical ones, or been left as they are.
    """
    return (abs(hips[0]) < 0.01 * size and hips[1] < -0.05 and hips[2] < chest[2] < -0.05) or (
        abs(hips[2]) < 0.01 * size and hips[0] > 0.05 and hips[1] - 0.3 * size > chest[1] > 0.05
    )


def _stance(middle: Vector, feet: Vector, up: Vector, across: Vector) -> str:
    """The vote of a body about `middle`. The origin is a camera, the floor or its own hips."""
    x, y, z = middle
    if up[2] > 0.6:
        return "upright" if z < 1.5 * _HIGHEST else "upright_aloft"
    under_the_camera = z < -0.7 and math.hypot(x, y) < -0.7 * z
    if up[2] < -0.7 or z > _HIGHEST or under_the_camera:
        return "cannot_lie"
    if abs(up[1]) < 0.8:
        return "lying"
    if x > 0.8 and abs(y) < 1.2 * x:  # in a camera's view, so perhaps in a bed before it
        return "on_side" if abs(across[2]) > 0.7 and z > -0.5 else "lying"
    on_a_floor = up[1] > 0 and -0.1 < feet[1] < 0.2 and not -0.02 < z < 0.25  # nor on z = 0
    before_a_camera = z > 0.6 and math.hypot(x, y) < 0.7 * z
    return "y_up" if on_a_floor or before_a_camera or math.hypot(x, y, z) < 0.1 else "lying"


def _bend(joints: Sequence[Vector], spine: Vector, forward: Vector, size: float) -> float:
    """`forward` is left × up, which left-handed axes and swapped sides both turn round."""
    forearms, knees = [], []
    for elbow, knee in (j.LEFT_ELBOW, j.LEFT_KNEE), (j.RIGHT_ELBOW, j.RIGHT_KNEE):
        forearms.append(minus(joints[elbow + 1], joints[elbow]))
        knees.append(minus(joints[knee], blend(joints[knee - 1], joints[knee + 1], 0.5)))
    together = math.dist(joints[j.LEFT_HAND], joints[j.RIGHT_HAND]) < 0.25 * size
    if together and all(dot(forearm, spine) < 0 for forearm in forearms):
        forearms = []  # low hands are clasped behind the back as readily as in front
    arms, legs = (
        sum(dot(v, forward) for v in part if math.hypot(*v) < 0.5 * size)  # no spike, nor NaN
        for part in (forearms, knees)
    )
    return float(arms / 2 + legs / 4) / size


def corrections(evidence: Sequence[Evidence], assumed: bool) -> list[Correction]:
    """The correction of each of several recordings that should come from one tracker."""
    ups = _reconciled([one.up(assumed) for one in evidence])
    hands = [one.left_handed for one in evidence]
    if all(hand is None for hand in hands):
        pooled = Evidence(sum(one.frames for one in evidence))
        for one in evidence:
            pooled.votes += one.votes
            pooled.bend += one.bend
        hands = [pooled.left_handed] * len(evidence)
    return [
        one.correction(up, hand)
        for one, up, hand in zip(evidence, ups, _reconciled(hands, 0.9), strict=True)
    ]


def doubt(evidence: Sequence[Evidence], found: Sequence[Correction]) -> str:
    """What to tell if people are hardly ever upright, and no axes are sure to stand them up.

    It is refused if they look as they do to a camera on its side.
    """
    flat = [e for e, c in zip(evidence, found, strict=True) if e.never_upright and c.up == Z_UP]
    if len(flat) <= 0.8 * len(evidence):
        return ""
    if sum(one.share("on_side", "cannot_lie") > 0.5 for one in flat) > len(flat) / 2:
        raise SkelActionError(
            "people are never upright, as if the camera were on its side: set `axes`, or for a "
            "recording `camera_roll`, as `skel-action inspect` suggests"
        )
    return NEVER_UPRIGHT


def _reconciled(verdicts: list[Verdict | None], outvoted: float = 1.0) -> list[Verdict | None]:
    """Those who cannot tell follow a clear majority, and all follow one of over `outvoted`."""
    told = Counter(verdict for verdict in verdicts if verdict is not None)
    usual = next((verdict for verdict, count in told.items() if count > 0.7 * told.total()), None)
    if usual is not None and told[usual] > outvoted * told.total():
        return [usual] * len(verdicts)
    return [usual if verdict is None else verdict for verdict in verdicts]
