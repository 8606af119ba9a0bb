"""Sided actions: those whose mirror image is another action, or none.

The encoder's code cannot tell left from right, so a pair such as `left_kick` and `right_kick`
shares one row of the head, and a gate on the context picks the side.
"""

import re
from collections.abc import Collection, Sequence

import numpy as np

from skel_action_ros.arrays import F32, Array
from skel_action_ros.recognize.fused.encoder import INPUT_COUNT
from skel_action_ros.recognize.fused.inputs import INPUTS, SIGNS, TWINS

_SIDE_WORD = re.compile(r"(?<![a-zA-Z])(?i:left|right)(?![a-z])|(?<=[a-z])(?:Left|Right)(?![a-z])")
_TWINS = np.r_[TWINS, TWINS + INPUT_COUNT]
_SIGNS = np.r_[SIGNS, SIGNS]
_WEIGHTS = np.tile([{"bone": 1.0, "end": 2.0, "speed": 1.0}.get(i.kind, 0.0) for i in INPUTS], 2)
_ALIKE = 0.3  # a mirror image this much nearer than the action itself is the same movement
_SHRINK = 0.3  # of the mean variance


def names_a_side(label: str) -> bool:
    """Whether a label says left or right."""
    return bool(_SIDE_WORD.search(label))


def mirror_image(contexts: Array) -> Array:
    """Contexts (..., CONTEXT) as they would be for the mirrored person."""
    return np.asarray(contexts[..., _TWINS] * _SIGNS)


def find_twins(
    labels: Sequence[str], means: Array, first_new: int, free: Collection[int]
) -> list[tuple[int, int]]:
    """Pairs of labels that mirror each other, the second being `first_new` or later.

    Their names differ only in left and right; or both are `free` to be paired and their mean
    contexts show it, which works in any language.
    """
    weighted = means * _WEIGHTS
    images = mirror_image(means) * _WEIGHTS
    candidates = []
    for b in range(first_new, len(labels)):
        nearness = np.linalg.norm(images[:b] - weighted[b], axis=1)
        nearness /= np.linalg.norm(weighted[:b] - weighted[b], axis=1) + 1e-9
        for a in range(b):
            named = _SIDE_WORD.split(labels[a]) == _SIDE_WORD.split(labels[b])
            if (named and names_a_side(labels[a])) or (a in free and nearness[a] < _ALIKE):
                candidates.append((not named, nearness[a], a, b))
    pairs: list[tuple[int, int]] = []
    for *_, a, b in sorted(candidates):
        if not any({a, b} & set(pair) for pair in pairs):
            pairs.append((a, b))
    return pairs


def fit_gate(contexts: F32) -> F32:
    """Weights g such that ½ + g·c is about 1.5 on `contexts` and -0.5 on their mirror images."""
    lopsided = (contexts - mirror_image(contexts)) / 2 * _WEIGHTS
    moments = lopsided.T @ lopsided / len(lopsided)
    moments += np.eye(len(moments)) * (
        _SHRINK * moments.trace() / np.count_nonzero(_WEIGHTS) + 1e-3
    )
    gate = np.linalg.solve(moments, lopsided.mean(axis=0)) * _WEIGHTS
    return np.asarray(gate, dtype=np.float32)
