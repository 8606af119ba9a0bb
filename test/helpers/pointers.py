"""A synthetic person who points, and a small model that is taught to hear it."""

from dataclasses import replace
from functools import cache

import numpy as np

from skel_action_ros import Recognizer, teach
from skel_action_ros.body import joints as j
from skel_action_ros.body.frames import Frames
from skel_action_ros.synthetic import Act, script
from skel_action_ros.synthetic.figure import pose
from skel_action_ros.synthetic.moves import Move

# The hand from the shoulder: forward, outward and up.
AT_THE_FLOOR, LEVEL = (0.3, 0.42, -0.28), (0.2, 0.55, 0.03)
HELD = slice(75, 165)  # the frames of `pointing` in which the arm is out


@cache
def pointing(hand=AT_THE_FLOOR, side="right", seconds=6.0, seed=0):
    """Joints at 30 Hz: rest for 1.5 s, point for `seconds`, rest."""
    arm = pose((*hand, 15))
    act = Act("point", side, seconds, Move(((0.6, arm),), ((0.25, arm),), 4))
    return script([act], seed, person=0, pause=1.5).frames.joints


def true_ray(joints, side="right"):
    """The hand, and the direction to it from the shoulder, while the point is held."""
    root = j.RIGHT_SHOULDER if side == "right" else j.LEFT_SHOULDER
    shoulder, _, hand = joints[HELD, root : root + 3].mean(axis=0)
    return hand, (hand - shoulder) / np.linalg.norm(hand - shoulder)


def degrees_between(one, other):
    return np.degrees(np.arccos(np.clip(np.dot(one, other), -1, 1)))


@cache
def point_model():
    """It knows `point` alone."""
    hands = (AT_THE_FLOOR, LEVEL) * 2
    return teach("point", [pointing(h, seconds=3.0, seed=n) for n, h in enumerate(hands, 1)])


def borderline(joints):
    """`point_model` with its threshold at the best score of `joints`, so sensitivity decides."""
    model = point_model()
    recognizer = Recognizer(model)
    rows = recognizer.stream.run(Frames.of_person(np.arange(len(joints)) / 30, joints)).rows
    best = recognizer.classifier.score(rows).max(axis=0)
    return replace(model, arrays=model.arrays | {"thresholds": best})
