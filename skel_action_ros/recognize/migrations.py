"""Bring a model file of an earlier format up to the present one, a format at a time."""

from typing import Any

import numpy as np

from skel_action_ros.arrays import Array
from skel_action_ros.recognize.fused.inputs import INPUTS

Description = dict[str, Any]
Arrays = dict[str, Array]

_DROPPED = ("patience", "release", "refractory", "calibration", "training_forgotten_")


def migrated(description: Description, arrays: Arrays) -> tuple[Description, Arrays]:
    """The same model in the present format. `arrays` may be only some of the file's, or none."""
    version, labels = description["format_version"], len(description["labels"])
    if description["method"] == "fused" and arrays:
        if version < 2:  # Format 2 added stages, which only a label's takes can supply.
            none = np.zeros((labels, 8, 513), np.float32)
            arrays = arrays | {"stages": none, "stage_sums": none.copy()}
        if version < 3:  # Format 3 gave the encoder's units a ceiling.
            arrays = arrays | {"ceiling": np.full(1, np.finfo(np.float32).max)}
    if version < 4:
        if "hidden" in arrays:  # Format 4 stores the time constants of the papers' methods.
            arrays = arrays | {"time_constants": np.array([0.2, 0.6, 1.6])}
        if "stage_sums" in arrays:  # Format 4 has simpler stages, whose scores are higher.
            gains = np.where(arrays["stage_sums"].any(axis=(1, 2)), np.float32(1.12), np.float32(1))
            arrays = arrays | {"thresholds": arrays["thresholds"] * gains}
        return _typed(description), _without_rules(_with_manner(arrays), labels)
    return description, arrays


def _typed(description: Description) -> Description:
    """Format 4 has fields where the others had a free `info`. Their bundled model was KARD's."""
    info, labels = description["info"], description["labels"]
    base = {"bundled": "kard"}.get(info.get("base"), info.get("base", ""))
    forgotten = info.get("forgotten", [])
    return {
        **description,
        **{key: info.get(key, []) for key in ("sided", "twins", "one_armed", "recordings")},
        "rivals": [],
        "credits": [[d["name"], d["credit"], d["licence"]] for d in info.get("data", [])],
        "base": base,
        "inherited": [label for label in labels if base and label not in forgotten],
    }


def _with_manner(arrays: Arrays) -> Arrays:
    """Format 4's encoder also reads the manner of each arm, which earlier models give no weight."""
    earlier = np.tile([i.kind not in ("swing", "stir", "straight") for i in INPUTS], 2)
    places = np.cumsum(earlier)[~earlier]
    axes = {"projection": 0, "gates": 1, "training_means": 1}
    return arrays | {n: np.insert(arrays[n], places, 0, axes[n]) for n in axes if n in arrays}


def _without_rules(arrays: Arrays, labels: int) -> Arrays:
    """Format 4 has both of the spotter's times for each label, and no other rules of its own."""
    arrays = {name: array for name, array in arrays.items() if not name.startswith(_DROPPED)}
    if "hold" in arrays:
        arrays["hold"] = np.broadcast_to(arrays["hold"], labels).copy()
        arrays.setdefault("linger", arrays["hold"].copy())
    return arrays
