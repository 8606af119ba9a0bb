"""The kinematic body: from poses to joints.

A pose is (5, 4), a row for each of `joints.PARTS`. Angles are degrees, and a limb's row reads
the same on either side.

    trunk  bend forward, lean to the left, twist to the left, nod
    arm    the hand from the shoulder: forward, outward, up (metres, on a body the size of
           `joints.REST`); then how far the elbow is swung out, from 0 (down) through 90 (out)
    leg    thigh forward, thigh outward, knee bend, knee turned out
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F64
from skel_action_ros.body import joints as j
from skel_action_ros.synthetic.curves import through, wander

Part = tuple[float, float, float, float]

TRUNK, LEFT_ARM, RIGHT_ARM, LEFT_LEG, RIGHT_LEG = range(5)
ARMS, LEGS = slice(1, 3), slice(3, 5)
X, Y, Z = range(3)

UPRIGHT: Part = (0, 0, 0, 0)
HANGING: Part = (0.06, 0.07, -0.57, 15)
STRAIGHT: Part = (2, 2, 6, 8)

ANKLE_HEIGHT = -0.93  # the camera is 1 m above the floor
_SIDES = np.array([(1, 1, 1), (1, -1, 1)])
_UPPER_ARM, _FOREARM, _THIGH, _SHIN = 0.285, 0.3, 0.43, 0.41


def pose(
    arm: Part = HANGING,
    other: Part = HANGING,
    trunk: Part = UPRIGHT,
    leg: Part = STRAIGHT,
    other_leg: Part = STRAIGHT,
) -> F64:
    """A pose led by the right side."""
    return np.array([trunk, other, arm, other_leg, leg], dtype=np.float64)


def arm_along(upper: F64, forearm: F64) -> Part:
    """The arm whose two bones have these unit directions: forward, outward, up."""
    hand = _UPPER_ARM * upper + _FOREARM * forearm
    line = hand / np.linalg.norm(hand)
    sides = np.array([(0.0, 1, 0), (0, 0, -1)])
    sides -= np.outer(sides @ line, line + np.array([1, 0, 0])) / (line[X] + 1)
    # A straight arm has no side of its own, and gets the usual one.
    out, down = sides @ upper + (0.005, 0.01)
    return hand[X], hand[Y], hand[Z], float(np.degrees(np.arctan2(out, down)))


def other_side(poses: F64) -> F64:
    """The mirror image of `poses` (..., 5, 4)."""
    image = poses[..., [TRUNK, RIGHT_ARM, LEFT_ARM, RIGHT_LEG, LEFT_LEG], :]
    image[..., TRUNK, 1:3] *= -1
    return image


def spread(degrees: float, metres: float) -> F64:
    """A (5, 4) scale for noise on a pose: `degrees` for the trunk and legs, `metres` for hands."""
    arm = (metres, metres, metres, 200 * metres)
    leg = (degrees, 0.6 * degrees, degrees, 3 * degrees)
    return pose(arm, arm, (degrees, 0.6 * degrees, 1.5 * degrees, 2 * degrees), leg, leg)


def swing(moments: F64, keys: F64, times: F64) -> F64:
    """One arm (T, 4) through `keys` (K, 4). Reach is a curve of its own, so hands move in arcs."""
    curve = through(moments, np.c_[keys, np.linalg.norm(keys[:, :3], axis=1)], times)
    curve[:, :3] *= curve[:, 4:] / np.linalg.norm(curve[:, :3], axis=1, keepdims=True)
    return curve[:, :4]


def sway(rng: Generator, times: F64) -> F64:
    """What a person who stands still adds to their pose: (T, 5, 4)."""
    drift = wander(rng, times, 0.5, 5, 4) * spread(0.6, 0.005)
    drift[:, LEGS, 1] = wander(rng, times, 0.35, 1) * (0.7, -0.7)
    return drift


def turned(points: F64, axis: int, degrees: F64 | float) -> F64:
    """`points` (..., 3) turned about `axis` by `degrees`, which broadcasts against (...)."""
    a, b = (axis + 1) % 3, (axis + 2) % 3
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    result = points.copy()
    result[..., a] = cos * points[..., a] - sin * points[..., b]
    result[..., b] = sin * points[..., a] + cos * points[..., b]
    return result


@dataclass(frozen=True, eq=False)
class Figure:
    """One person's build, as one tracker would place their joints."""

    size: float  # 1 is 1.7 m tall
    trunk: F64  # (15, 3) from the pelvis, upright; the limbs' ends are not used
    forearm: float  # trackers put the hand anywhere from the wrist to the fingers
    leg: float  # relative to the rest of the body

    @classmethod
    def drawn(cls, rng: Generator, variety: float) -> "Figure":
        """A random build. `variety` 1 covers adults under any tracker; 0 is `joints.REST`."""
        size, shoulders, slope, hips, waist, belly, chin, forearm, leg = variety * rng.uniform(
            (-0.13, -0.03, -0.09, -0.03, -0.08, -0.03, -0.02, -0.06, -0.06),
            (0.13, 0.03, 0.0, 0.02, 0.06, 0.03, 0.06, 0.03, 0.06),
        )
        trunk = j.REST.astype(np.float64) - (0, 0, j.REST[j.LEFT_HIP, Z])
        trunk[[j.LEFT_SHOULDER, j.RIGHT_SHOULDER]] += _SIDES * (0, shoulders, slope)
        trunk[[j.LEFT_HIP, j.RIGHT_HIP]] += _SIDES * (0, hips, 0)
        trunk[j.TORSO] += (belly, 0, waist)
        trunk[j.HEAD] += (chin, 0, slope / 2)
        return cls(1 + size, trunk, 1 + forearm / _FOREARM, 1 + leg)

    def joints(self, poses: F64, places: F64, stance: F64) -> F64:
        """Upright joints (T, 15, 3) for `poses` (T, 5, 4), with the lower foot on the floor.

        `places` (T, 3) holds x and y of where the person stands, and their heading in degrees.
        The hips move so as to keep the feet of `stance`, poses (T or 1, 5, 4), on that place.
        """
        bend, lean, twist, nod = poses[:, TRUNK].T[..., None]
        body = np.tile(self.trunk, (len(poses), 1, 1))
        body[:, :1] = body[:, 1:2] + turned(body[:, :1] - body[:, 1:2], Y, nod)
        elbows, hands = self._arms(poses[:, ARMS], bend)
        body[:, 4:9:3], body[:, 5:9:3] = body[:, 3:9:3] + elbows, body[:, 3:9:3] + hands
        # The spine curves: the torso follows a little less than the shoulders do.
        share = np.where(np.arange(9) == j.TORSO, 0.85, 1.0)
        upper = turned(turned(body[:, :9], Z, twist), X, -lean * share)
        body[:, :9] = turned(upper, Y, bend * share)
        body[:, 9::3] = turned(turned(body[:, 9::3], Z, 0.3 * twist), X, -0.3 * lean)
        knees, feet = self._legs(poses[:, LEGS])
        body[:, 10::3], body[:, 11::3] = body[:, 9::3] + knees, body[:, 9::3] + feet

        planted = self._legs(stance[:, LEGS])[1]
        weight = np.exp(-planted[..., Z:] / 0.08)
        body[..., :Z] -= ((planted * weight).sum(axis=1) / weight.sum(axis=1))[:, None, :Z]
        body[..., Z] -= body[:, 11::3, Z].min(axis=1, keepdims=True)
        body = turned(body * self.size, Z, places[:, 2:])
        body[..., :Z] += places[:, None, :2]
        body[..., Z] += ANKLE_HEIGHT
        return body

    def _arms(self, arms: F64, bend: F64) -> tuple[F64, F64]:
        """Elbows and hands (T, 2, 3) from the shoulders, by two-bone inverse kinematics."""
        distance = np.linalg.norm(arms[..., :3], axis=-1, keepdims=True)
        line = arms[..., :3] / distance
        reach = np.clip(distance, 0.15, 0.998 * (_UPPER_ARM + _FOREARM))
        # The elbow's side is set for an arm held forward, and carried along the shortest arc.
        swivel = np.radians(arms[..., 3])
        side = np.stack([np.zeros_like(swivel), np.sin(swivel), -np.cos(swivel)], axis=-1)
        halfway = line + np.array([1, 0, 0])
        side -= halfway * (side * line).sum(axis=-1, keepdims=True) / halfway[..., :1]
        along = (reach**2 + _UPPER_ARM**2 - _FOREARM**2) / (2 * reach)
        elbows = line * along + side * np.sqrt(_UPPER_ARM**2 - along**2)
        hands = elbows + (line * reach - elbows) * self.forearm
        # A low arm hangs by gravity when the trunk bends; a raised one goes with the trunk.
        droop = -bend * np.clip(-arms[..., Z] / 0.4, 0, 1)
        return turned(elbows, Y, droop) * _SIDES, turned(hands, Y, droop) * _SIDES

    def _legs(self, legs: F64) -> tuple[F64, F64]:
        """Knees and feet (T, 2, 3) from the hips."""
        forward, outward, knee, turn = np.moveaxis(legs, -1, 0)[..., None]
        bones = np.zeros((len(legs), 2, 2, 3))
        bones[..., Z] = (-_THIGH * self.leg, -_SHIN * self.leg)
        bones = turned(turned(bones, Y, np.maximum(knee, 0) * (0, 1)), Z, turn)
        bones = turned(turned(bones, X, outward), Y, -forward)
        return bones[:, :, 0] * _SIDES, bones.sum(axis=2) * _SIDES
