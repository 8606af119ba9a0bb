"""Ridge regression that can take more examples later, without the earlier ones.

With codes X (a last column of ones), weights w and targets Y, the head H solves P·Hᵀ = XᵀwY for
the precision P = λI + XᵀwX. Since P·Hᵀ gives the right-hand side back, P and H are all that
must be kept. P is stored as its Cholesky factor in 8 bits a number, which keeps it positive
definite; rounding only changes how firmly old answers are held, not the answers.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from skel_action_ros.arrays import F32, Array
from skel_action_ros.errors import SkelActionError
from skel_action_ros.recognize.fused.encoder import CODE
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.model_file import TRAINING

SIZE = CODE + 1


@dataclass
class Sums:
    """XᵀwX (upper triangle) and XᵀwY."""

    gram: F32  # (SIZE, SIZE), Fortran order
    moments: F32  # (SIZE, labels)

    @classmethod
    def empty(cls, labels: int, penalty: float = 0.0) -> "Sums":
        """No examples, and the penalty λ."""
        gram = np.zeros((SIZE, SIZE), np.float32, order="F")
        np.fill_diagonal(gram, penalty)
        return cls(gram, np.zeros((SIZE, labels), np.float32))

    @classmethod
    def restored(cls, model: Model, head: F32) -> "Sums":
        """The sums behind a model's stored factor, for which `head` is the solution."""
        packed = model.array(TRAINING + "factor", np.int8, (SIZE * (SIZE + 1) // 2,))
        factor, _ = lapack.stpttr(SIZE, packed.astype(np.float32))
        factor *= model.array(TRAINING + "factor_scales", np.float32, (SIZE,))[:, None]
        np.fill_diagonal(factor, model.array(TRAINING + "factor_diagonal", np.float32, (SIZE,)))
        # UᵀU is LAPACK's LᵀL, with the rows and columns of both reversed.
        flipped, _ = lapack.slauum(factor[::-1, ::-1], lower=True, overwrite_c=True)
        return cls(np.asfortranarray(flipped[::-1, ::-1]), factor.T @ (factor @ head.T))

    def add(self, codes: F32, weights: Array, targets: Array) -> None:
        """Take in `codes` (n, CODE) with `weights` (n,) and `targets` (n, labels)."""
        if not len(codes):
            return
        roots = np.sqrt(weights, dtype=np.float32)[:, None]
        rows = np.hstack([codes * roots, roots])
        self.gram = blas.ssyrk(1.0, rows.T, 1.0, self.gram, overwrite_c=True)
        self.moments += rows.T @ (targets * roots).astype(np.float32)

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.gram + other.gram, self.moments + other.moments)

    def factor(self) -> F32:
        """The upper Cholesky factor of the Gram matrix."""
        factor, failed = lapack.spotrf(self.gram)
        if failed:
            raise SkelActionError("the model's statistics are damaged: train it again")
        return np.asarray(factor)

    def solve(self, factor: F32) -> F32:
        """The head (labels, SIZE), whose last column is the offset."""
        return np.ascontiguousarray(lapack.spotrs(factor, self.moments)[0].T)


def stored(factor: F32) -> dict[str, Array]:
    """A Cholesky factor as a model's arrays."""
    diagonal = factor.diagonal().copy()
    rest = factor.copy(order="F")
    np.fill_diagonal(rest, 0)
    scales = np.maximum(np.maximum(rest.max(axis=1), -rest.min(axis=1)), 1e-12) / np.float32(127)
    rest /= scales[:, None]
    return {
        TRAINING + "factor": np.rint(lapack.strttp(rest)[0]).astype(np.int8),
        TRAINING + "factor_scales": scales,
        TRAINING + "factor_diagonal": diagonal,
    }
