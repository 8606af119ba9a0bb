"""Weights laid out for speed, and applied. A robot's caches are cold at each frame: bytes count."""

from typing import Any

import numpy as np

from skel_action_ros.arrays import F32, Array, Records
from skel_action_ros.jit import inner

_LINE = 64  # bytes of a cache line


def aligned_zeros(count: int, fields: "np.dtype[Any]") -> Records:
    """Records that start on a cache line, so that no vector load spans two."""
    spare = np.zeros(count * fields.itemsize + _LINE, np.uint8)
    return spare[-spare.ctypes.data % _LINE :][: count * fields.itemsize].view(fields)


def narrowed(weights: Array) -> tuple[Array, F32]:
    """16-bit integers, and a scale for each row of them, whose product is `weights`.

    The error is about 2⁻¹⁶ of a row's largest weight.
    """
    wide = weights.astype(np.float32)
    scales = np.maximum(np.abs(wide).max(axis=-1) / np.float32(32767), np.float32(1e-30))
    wide /= scales[..., None]
    return np.rint(wide, out=wide).astype(np.int16), scales


@inner
def along(weights: Array, code: F32) -> np.float32:
    """The dot product of a row of weights with as much of `code`."""
    total = np.float32(0)
    for i in range(len(weights)):
        total += np.float32(weights[i]) * code[i]
    return total


@inner
def share(value: float) -> float:
    """The value, kept from 0 to 1. NaN gives 0."""
    return min(value, 1.0) if value > 0 else 0.0
