"""A label's prototypes: a few directions that its codes cluster around."""

import numpy as np

from skel_action_ros.arrays import F32, Array
from skel_action_ros.learn.augment.bones import normalised

_ROUNDS = 6


def prototypes_of(codes: Array, count: int) -> F32:
    """Spherical k-means, which scikit-learn lacks. It starts from the codes least like another."""
    directions = normalised(codes.astype(np.float32))
    chosen = [int((directions @ directions.mean(axis=0)).argmax())]
    nearest = np.full(len(directions), -1.0)
    while len(chosen) < count:
        nearest = np.maximum(nearest, directions @ directions[chosen[-1]])
        chosen.append(int(np.argsort(nearest)[len(nearest) // 10]))  # far, but no outlier
    centres = directions[chosen]
    for _ in range(_ROUNDS):
        members = (directions @ centres.T).argmax(axis=1) == np.arange(count)[:, None]
        centres = normalised(members.astype(np.float32) @ directions + 1e-3 * centres)
    return centres
