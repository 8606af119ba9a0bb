"""The synthetic person, toppled about their feet."""

import numpy as np
from scipy.spatial.transform import Rotation

from skel_action_ros.body import joints as j
from skel_action_ros.synthetic import script

# The axis about which somebody who faces the camera falls.
WAYS = {"back": (0, 1, 0), "front": (0, -1, 0), "left": (1, 0, 0), "right": (-1, 0, 0)}


def toppled(joints, share, way="back"):
    """`joints` (frames, 15, 3), each `share` of the way from standing to flat on the floor."""
    feet = joints[:, [j.LEFT_FOOT, j.RIGHT_FOOT]].mean(axis=1, keepdims=True)
    angles = np.broadcast_to(share, len(joints)) * np.pi / 2
    turns = Rotation.from_rotvec(np.outer(angles, WAYS[way])).as_matrix()
    return ((joints - feet) @ turns.transpose(0, 2, 1) + feet).astype(np.float32)


def at_ease(seconds, seed=0, person=1):
    return script([], seed, person=person, pause=seconds).frames.joints


def falling(seed=0, way="back", before=2.0, lasts=0.9, after=3.0, person=1):
    """Joints at 30 Hz of somebody who stands, falls ever faster, and lies."""
    joints = at_ease(before + lasts + after, seed, person)
    return toppled(joints, np.clip((np.arange(len(joints)) / 30 - before) / lasts, 0, 1) ** 2, way)
