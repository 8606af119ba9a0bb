"""Smooth functions of time, in seconds."""

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F64


def through(moments: F64, keys: F64, times: F64) -> F64:
    """The cubic through `keys` (K, ...) at rising `moments` (K,), sampled as (T, ...).

    Its slope at a key is the harmonic mean of the chords on either side, and zero where they
    disagree in sign, so it never overshoots. It holds the first and last keys beyond them.
    """
    flat = keys.reshape(len(keys), -1)
    gaps = np.diff(moments)[:, None]
    chords = np.diff(flat, axis=0) / gaps
    agreement = chords[:-1] * chords[1:]
    slopes = np.zeros_like(flat)
    np.divide(2 * agreement, chords[:-1] + chords[1:], out=slopes[1:-1], where=agreement > 0)
    at = np.clip(np.searchsorted(moments, times) - 1, 0, len(gaps) - 1)
    u = np.clip((times - moments[at])[:, None] / gaps[at], 0, 1)
    bow = (slopes[at] - chords[at]) * (1 - u) - (slopes[at + 1] - chords[at]) * u
    curve: F64 = flat[at] + gaps[at] * u * (chords[at] + (1 - u) * bow)
    return curve.reshape(len(times), *keys.shape[1:])


def wander(rng: Generator, times: F64, hertz: float, *shape: int) -> F64:
    """Smooth noise (T, *shape) of about unit spread, with `hertz` turns a second."""
    # A generator of its own, so that what follows does not depend on where `times` end.
    own = np.random.default_rng(rng.integers(2**63))
    steps = times * hertz + own.random()
    at = steps.astype(np.int64)
    knots = own.standard_normal((at[-1] + 2, *shape))
    u = (steps - at).reshape(-1, *[1] * len(shape))
    noise: F64 = knots[at] + (knots[at + 1] - knots[at]) * u * u * (3 - 2 * u)
    return noise


def cycles(times: F64, hertz: F64) -> F64:
    """The phase in radians, 2π ∫ hertz dt, of a rhythm whose frequency (T,) changes."""
    phase: F64 = 2 * np.pi * np.cumsum(hertz * np.diff(times, prepend=times[0]))
    return phase
