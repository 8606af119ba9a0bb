"""Random units, as the fused method uses them on clips and on streams."""

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import Array


def sparse_links(rng: Generator, watched: Array, fan_in: int) -> Array:
    """(inputs, units): about `fan_in` for each unit, among the inputs that it has `watched`."""
    return np.asarray(watched & (rng.random(watched.shape) * watched.sum(axis=0) < fan_in))


def standardised(
    rng: Generator, weights: Array, sample: Array, bias: tuple[float, float], floor: float
) -> tuple[Array, Array]:
    """The weights, scaled so that each unit varies by 1 over `sample`, and a bias for each unit.

    `bias` is the mean and spread of the units' means. `floor` is added to each unit's deviation.
    """
    drive = sample @ weights
    spread = drive.std(axis=0) + floor
    return weights / spread, rng.normal(*bias, len(spread)) - drive.mean(axis=0) / spread
