"""Bring the arrays of a model file from an earlier format up to the present one."""

import numpy as np

from skel_action_ros.arrays import Array

_PREFIXES = ("", "training_forgotten_")  # of the arrays that have a row for each label


def migrated(version: int, method: str, arrays: dict[str, Array]) -> dict[str, Array]:
    """Arrays that answer exactly as those of format `version` did."""
    if method != "fused" or not arrays:
        return arrays
    arrays = arrays | _without_stages(arrays) if version < 2 else arrays
    return arrays | _without_bounds(arrays) if version < 3 else arrays


def _without_stages(arrays: dict[str, Array]) -> dict[str, Array]:
    """Format 2 gives each label stages, which only its takes can supply, so these have none."""
    added: dict[str, Array] = {}
    for prefix, count in _counts(arrays).items():
        added[prefix + "stages"] = np.zeros((count, 8, 513), np.float32)
        added[prefix + "stage_sums"] = np.zeros((count, 8, 513), np.float32)
        added[prefix + "patience"] = np.zeros(count, np.float32)
        added[prefix + "release"] = np.full(count, 0.65, np.float32)
    return added


def _without_bounds(arrays: dict[str, Array]) -> dict[str, Array]:
    """Format 3 gives the encoder's units a ceiling, and each label a refractory time."""
    added = {p + "refractory": np.zeros(count, np.float32) for p, count in _counts(arrays).items()}
    return added | {"ceiling": np.full(1, np.finfo(np.float32).max)}


def _counts(arrays: dict[str, Array]) -> dict[str, int]:
    return {p: arrays[p + "head"].size // 2049 for p in _PREFIXES if p + "head" in arrays}
