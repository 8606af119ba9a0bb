"""Fit each label's stages: ridge read-outs on the code's shortest memory.

They share the main read-out's statistics, of which they use that memory's part.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import blas, solve

from skel_action_ros.arrays import F32, Array
from skel_action_ros.learn.fused.batches import Batch
from skel_action_ros.recognize.fused.encoder import CODE, UNITS
from skel_action_ros.recognize.fused.stages import SHAPE, STAGES
from skel_action_ros.recognize.model import Model

_MIDDLES = np.linspace(0.1, 0.81, STAGES, dtype=np.float32)  # of the stages, in progress
_WIDTH = 0.048  # a standard deviation, likewise
CONTRAST = 0.3  # of the mean target of an action's stages, taken off each
_PART = np.ix_(*2 * [np.r_[:UNITS, CODE]])


def sums_of(batch: Batch, labels: int) -> F32:
    """(labels, *SHAPE): the batch's codes and a 1, summed by how much each belongs to a stage."""
    sums = np.zeros((labels, *SHAPE), np.float32)
    for label in np.unique(batch.performing[batch.performing >= 0]):
        own = batch.performing == label
        shares = np.exp(-0.5 * np.square((batch.progress[own] - _MIDDLES[:, None]) / _WIDTH))
        shares = (shares.round(4) * batch.weights[own]).astype(np.float32)
        sums[label] = np.column_stack([shares @ batch.codes[own, :UNITS], shares.sum(axis=1)])
    return sums


def fitted(
    model: Model, known: int, before: F32, gram: F32, added: F32, twins: Sequence[tuple[int, int]]
) -> dict[str, Array]:
    """The model's arrays with the sums `added`, which took its Gram matrix `before` to `gram`.

    A stage should score below 0 in the others, so that one posture does not pass for them all.
    """
    heads = model.arrays["stages"].reshape(-1, SHAPE[1])
    wanted = added - CONTRAST * added.mean(axis=1, keepdims=True)
    moments = blas.ssymm(1.0, before[_PART], heads.T).T.reshape(-1, *SHAPE) + wanted
    sums = model.arrays["stage_sums"] + added
    staged = model.arrays["stage_sums"].any(axis=(1, 2))
    staged[known:] = True  # but format 1 kept nothing to fit an action's stages from
    for totals, new in ((moments, wanted), (sums, added)):
        for a, b in (pair for pair in twins if staged[pair[0]]):
            totals[a] = totals[b] = totals[a] + new[b]
        totals[~staged] = 0
    heads = solve(gram[_PART].astype(float), moments.reshape(-1, SHAPE[1]).T, assume_a="pos").T
    return {"stages": heads.reshape(sums.shape).astype(np.float32), "stage_sums": sums}
