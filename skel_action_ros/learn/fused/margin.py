"""Refit the read-out so that it is no error to be right by a margin.

Least squares pulls a score of -0.5 on another gesture up to 0, as hard as it pushes 0.5 down. Among
many rivals, a label's own scores pay for that. The squared hinge loss does not: it is minimised by
solving again and again with each target moved out to where the score already lies beyond it.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.linalg import lapack

from skel_action_ros.arrays import F32, I64, Array
from skel_action_ros.learn.fused.batches import Batch

ROUNDS, MOMENTUM = 20, 0.8
_STEP = np.float32(1 / 70)  # of a kept code


class Margin:
    """Keeps every code, in a byte a number."""

    def __init__(self) -> None:
        self._kept: list[tuple[Array, I64, Array, Array]] = []

    def keeping(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The batches, rounded as they are kept. A solve on other codes would diverge."""
        for batch in batches:
            steps = np.rint(batch.codes / _STEP).clip(-127, 127).astype(np.int8)
            self._kept.append((steps, batch.labels, batch.wanted[:, None], batch.weights[:, None]))
            yield batch._replace(codes=steps * _STEP)

    def widened(self, head: F32, factor: F32, twins: I64) -> F32:
        """From the least-squares `head` and its Cholesky factor. `twins`: each row's, or itself."""
        rows, latest, before = np.arange(len(head)), head.T, head.T
        for done in range(ROUNDS):
            ahead = latest + min(done / (done + 3), MOMENTUM) * (latest - before)
            moments = np.zeros_like(ahead)
            for steps, labels, wanted, weights in self._kept:
                codes = steps.astype(np.float32)
                scores = codes @ (_STEP * ahead[:-1]) + ahead[-1]
                own = (labels[:, None] == rows) | (labels[:, None] == twins)
                # While an action is on its way, any score from 0 to 1 is right.
                right = np.where(wanted == 1, np.maximum(scores, 1), scores.clip(0, 1))
                moved = np.where(own, right - wanted, np.minimum(scores, 0)) * weights
                moments[:-1] += _STEP * (moved.T.astype(np.float32) @ codes).T
                moments[-1] += moved.sum(axis=0)
            before, latest = latest, head.T + lapack.spotrs(factor, moments)[0]
        return np.ascontiguousarray(latest.T, np.float32)
