"""Postures as bone vectors and back, and slow random curves to bend them with."""

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F32, F64, Array
from skel_action_ros.body.joints import HEAD, JOINT_COUNT, NECK, PARENT, REST, TORSO

_OUTWARD = (NECK, HEAD, *range(TORSO + 1, JOINT_COUNT))
_LENGTHS = np.linalg.norm(REST - REST[list(PARENT)], axis=1, keepdims=True)


def directions(postures: Array) -> F32:
    """Each joint's direction from its parent, (..., 15, 3). The torso's is zero."""
    return normalised(postures - postures[..., PARENT, :])


def normalised(vectors: Array) -> F32:
    """Unit vectors along the last axis."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.asarray(vectors / (lengths + np.float32(1e-9)), dtype=np.float32)


def assembled(bones: Array, torso: Array) -> F32:
    """The standard body (T, 15, 3) whose bones point along `bones`, its torso at `torso`."""
    joints: F32 = normalised(bones) * _LENGTHS
    joints[:, TORSO] = torso
    for joint in _OUTWARD:
        joints[:, joint] += joints[:, PARENT[joint]]
    return joints


def drift(rng: Generator, times: F64, seconds: float, *shape: int) -> F32:
    """Smooth noise (T, *shape) of unit variance, which takes a new value every `seconds`."""
    place = (times - times[0]) / seconds + rng.random()
    knot = place.astype(np.int64)
    knots = rng.standard_normal((knot[-1] + 2, *shape), dtype=np.float32)
    angle = (np.pi / 4 * (1 - np.cos(np.pi * (place - knot)))).astype(np.float32)
    angle = angle.reshape(-1, *(1 for _ in shape))
    return np.asarray(knots[knot] * np.cos(angle) + knots[knot + 1] * np.sin(angle))


REST_DIRECTIONS = directions(REST)
