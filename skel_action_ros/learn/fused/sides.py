"""Sided actions: those whose mirror image is another action, or none.

The encoder's code cannot tell left from right, so a pair such as `left_kick` and `right_kick`
shares one row of the head, and a gate on the context picks the side.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from skel_action_ros.arrays import F32, Array
from skel_action_ros.learn.fused.evidence import Evidence
from skel_action_ros.learn.templates import Template, gaps
from skel_action_ros.recognize.fused.encoder import INPUT_COUNT
from skel_action_ros.recognize.fused.inputs import INPUTS, SIGNS, TWINS
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.model_file import TRAINING
from skel_action_ros.recognize.path_check import mirrored

MEANS = TRAINING + "means"  # of each label's contexts

_SIDE_WORD = re.compile(r"(?<![a-zA-Z])(?i:left|right)(?![a-z])|(?<=[a-z])(?:Left|Right)(?![a-z])")
_TWINS = np.r_[TWINS, TWINS + INPUT_COUNT]
_SIGNS = np.r_[SIGNS, SIGNS]
_WEIGHTS = np.tile([{"bone": 1.0, "end": 2.0, "speed": 1.0}.get(i.kind, 0.0) for i in INPUTS], 2)
ALIKE = 0.45  # a mirror image this much nearer than the action itself is the same movement
_SHRINK = 0.3  # of the mean variance


def names_a_side(label: str) -> bool:
    """Whether a label says left or right."""
    return bool(_SIDE_WORD.search(label))


def mirror_image(contexts: Array) -> Array:
    """Contexts (..., CONTEXT) as they would be for the mirrored person."""
    return np.asarray(contexts[..., _TWINS] * _SIGNS)


def paired(
    model: Model,
    known: int,
    sided: Collection[str],
    paths: Mapping[str, F32],
    earlier: Sequence[Template],
) -> Model:
    """The model with its sided labels and twins, among which those from row `known` on are new.

    Labels whose names differ only in left and right are sided. Two labels are twins if one's paths
    mirror the other's, which works in any language. One hand's two swipes are not.
    """
    labels, new = model.labels, model.labels[known:]
    stems = {label: _SIDE_WORD.split(label) for label in labels if names_a_side(label)}
    pairs = [(a, b) for b in new for a in labels[: labels.index(b)]]
    named = [(a, b) for a, b in pairs if a in stems and stems[a] == stems.get(b)]
    one_sided = {*model.sided, *sided, *chain(*named)}
    own = {
        label: np.array([t.points for t in earlier if t.name == label and t.against is None])
        for label in model.sided
    }
    own = {label: each for label, each in (own | dict(paths)).items() if len(each)}
    candidates = []
    for a, b in (pair for pair in pairs if own.keys() >= {*pair} and pair[0] in (*one_sided, *new)):
        nearness = gaps(mirrored(own[a]), own[b]).mean() / (gaps(own[a], own[b]).mean() + 1e-9)
        if nearness < (1 if (a, b) in named else ALIKE):
            candidates.append(((a, b) not in named, nearness, a, b))
    twins = list(model.twins)
    for *_, a, b in sorted(candidates):
        if {a, b}.isdisjoint(chain(*twins)):
            twins.append((a, b))
    one_sided |= {*chain(*twins)}
    return replace(model, sided=tuple(n for n in labels if n in one_sided), twins=tuple(twins))


def gated(model: Model, evidence: Evidence, known: int) -> Model:
    """The model with each label's mean context, and with gates for the sided ones."""
    means, gates = model.arrays[MEANS].copy(), model.arrays["gates"].copy()
    contexts = {label: evidence.contexts(row) for row, label in enumerate(model.labels)}
    shown = {label for label in model.labels if len(contexts[label])}
    for row, (label, own) in enumerate(contexts.items()):
        if row < known:  # its earlier takes count as much as these
            contexts[label] = np.vstack([own, np.tile(means[row], (len(own) or 1, 1))])
        means[row] = contexts[label].mean(axis=0) if len(contexts[label]) else 0
    twins = dict(model.twins) | {b: a for a, b in model.twins}
    for row, label in enumerate(model.labels):
        if label in model.sided and (shown & {label, twins.get(label)} or not gates[row].any()):
            images = [mirror_image(contexts[twins[label]])] if label in twins else []
            gates[row] = _gate(np.vstack([contexts[label], *images]))
    return replace(model, arrays=model.arrays | {MEANS: means, "gates": gates})


def _gate(contexts: F32) -> Array:
    """Weights g such that ½ + g·c is about 1.5 on `contexts` and -0.5 on their mirror images.

    Where no posture tells the two apart, as in circles with both arms, there is no gate, and the
    path check alone decides.
    """
    lopsided = (contexts - mirror_image(contexts)) / 2 * _WEIGHTS
    moments = lopsided.T @ lopsided / len(lopsided)
    moments += np.eye(len(moments)) * (
        _SHRINK * moments.trace() / np.count_nonzero(_WEIGHTS) + 1e-3
    )
    gate = np.linalg.solve(moments, lopsided.mean(axis=0))
    return np.asarray(gate * _WEIGHTS * (np.mean(lopsided @ gate) > 0.5))
