"""How much each action looks like everyday movement.

The fit knows everyday movement only by its second moments, in which a rare look-alike hardly
shows. So a model also keeps typical moments of each kind, as codes, and an action that scores on
them needs a higher threshold: hands at the face must be done as taught, and a kick need not be.
"""

from collections.abc import Iterable

import numpy as np

from skel_action_ros.arrays import F32, Array
from skel_action_ros.body.synthetic import KINDS
from skel_action_ros.learn.fused.prototypes import prototypes_of
from skel_action_ros.recognize.encoder import CODE
from skel_action_ros.recognize.fused import steady_scores
from skel_action_ros.recognize.model import TRAINING, Model

ARRAY = TRAINING + "lookalikes"

_MOMENTS = 48  # of each kind
_STEP = np.float32(1 / 32)  # of a stored code
_NEAREST = 3  # moments whose scores are averaged


def stored(kinds: Iterable[F32]) -> dict[str, Array]:
    """A model's array, from the codes of each of `KINDS`."""
    moments = np.array([_typical(codes) for codes in kinds])
    return {ARRAY: np.rint(moments / _STEP).clip(-127, 127).astype(np.int8)}


def likeness(model: Model) -> tuple[F32, list[str]]:
    """For each label, its score on the moments most like it, and the kind of the likest."""
    moments = model.array(ARRAY, np.int8, (len(KINDS), _MOMENTS, CODE))
    scores = steady_scores(model, moments.reshape(-1, CODE) * _STEP)
    kinds = [KINDS[moment // _MOMENTS] for moment in scores.argmax(axis=0)]
    return np.sort(scores, axis=0)[-_NEAREST:].mean(axis=0), kinds


def _typical(codes: F32) -> F32:
    """The means of clusters, among the half of the codes that is furthest from standing about."""
    sizes = np.linalg.norm(codes, axis=1)
    codes = codes[sizes >= np.median(sizes)]
    members = (codes @ prototypes_of(codes, _MOMENTS).T).argmax(axis=1) == np.c_[:_MOMENTS]
    return np.asarray(members @ codes / members.sum(axis=1, keepdims=True).clip(1), np.float32)
