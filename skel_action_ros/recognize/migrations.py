"""Bring the arrays of a model file from an earlier format up to the present one."""

import numpy as np

from skel_action_ros.arrays import Array


def migrated(version: int, method: str, arrays: dict[str, Array]) -> dict[str, Array]:
    """Arrays that answer exactly as those of format `version` did."""
    return arrays | _without_stages(arrays) if version < 2 and method == "fused" else arrays


def _without_stages(arrays: dict[str, Array]) -> dict[str, Array]:
    """Format 2 gives each label stages, which only its takes can supply, so these have none."""
    added: dict[str, Array] = {}
    for prefix in ("", "training_forgotten_"):
        if prefix + "head" in arrays:
            count = arrays[prefix + "head"].size // 2049
            added[prefix + "stages"] = np.zeros((count, 8, 513), np.float32)
            added[prefix + "stage_sums"] = np.zeros((count, 8, 513), np.float32)
            added[prefix + "patience"] = np.zeros(count, np.float32)
            added[prefix + "release"] = np.full(count, 0.65, np.float32)
    return added
