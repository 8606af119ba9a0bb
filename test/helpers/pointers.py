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
AT_THE_FLOOR, LEVEL = (0.32, 0.44, -0.22), (0.2, 0.54, 0.12)
HELD = slice(75, 165)  # the frames of `pointing` in which the arm is out


@cache
def pointing(hand=AT_THE_FLOOR, side="right", seconds=6.0, seed=0):
    """Joints at 30 Hz: rest for 1.5 s, point for `seconds`, rest."""
    arm = pose((*hand, 15))
    act = Act("point", side, seconds, Move(((0.6, arm),), ((0.25, arm),), 4))
    return script([act], seed, person=0, pause=1.5).frames.joints


def true_ray(joints, side="right"):
    """The held hand, and the line to it from a third of the way from shoulder to head."""
    root = j.RIGHT_SHOULDER if side == "right" else j.LEFT_SHOULDER
    shoulder, _, hand = joints[HELD, root : root + 3].mean(axis=0)
    line = hand - (2 * shoulder + joints[HELD, j.HEAD].mean(axis=0)) / 3
    return hand, line / np.linalg.norm(line)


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
