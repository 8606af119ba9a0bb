"""Codebooks of singular values, and the term-frequency histograms of clips."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from skel_action_ros.arrays import F32, Array
from skel_action_ros.errors import SkelActionError
from skel_action_ros.jit import kernel
from skel_action_ros.learn.papers.parts import choice
from skel_action_ros.recognize.papers.words import MAX_WORDS, assign

DESCRIPTORS = ("spatial", "temporal", "both")
_SAMPLES_A_WORD = 40
_UNUSED = 1e6  # a word too far away to be chosen, where the data has too few descriptors


class Histograms(TransformerMixin, BaseEstimator):
    """From `ModeSingularValues` to one row a clip: the spatial histograms, then the temporal.

    Each tensor has a k-means codebook of its own.

    descriptor: `spatial`, `temporal` or `both`.
    words: the size of each codebook.
    softness: the width of the assignment, as a share of the descriptors' variance; 0 is hard.
    stages: the number of overlapping stretches of a clip that get a histogram beside the whole's.
    power: what the frequencies are raised to.
    """

    def __init__(
        self,
        descriptor: str = "both",
        words: int = 64,
        softness: float = 0.3,
        stages: int = 3,
        power: float = 0.5,
        random_state: Any = 0,
    ) -> None:
        self.descriptor = descriptor
        self.words = words
        self.softness = softness
        self.stages = stages
        self.power = power
        self.random_state = random_state

    def fit(self, clips: Sequence[Array], labels: Any = None) -> "Histograms":
        """Learn `words_` (tensors, dimensions, words) and `widths_` (tensors,)."""
        choice("words", self.words, range(1, MAX_WORDS + 1))
        choice("stages", self.stages, range(33))
        if not len(clips):
            raise SkelActionError("fitting needs one clip or more")
        random = check_random_state(self.random_state)
        # Every clip gives as many samples, so that long ones do not take all the words.
        count = -(-_SAMPLES_A_WORD * self.words // len(clips))
        flat = map(self._flat, clips)
        samples = np.concatenate([rows[random.randint(len(rows), size=count)] for rows in flat])
        self.words_ = np.full((*samples.shape[1:], self.words), _UNUSED, np.float32)
        for words, own in zip(self.words_, samples.swapaxes(0, 1), strict=True):
            centres, counts = np.unique(own, axis=0, return_counts=True)
            if len(centres) > self.words:
                means = KMeans(self.words, n_init=1, max_iter=20, random_state=random)
                centres = means.fit(centres, sample_weight=counts).cluster_centers_
            words[:, : len(centres)] = centres.T
        self.widths_ = (self.softness * samples.var(axis=0).sum(axis=1)).astype(np.float32)
        return self

    def transform(self, clips: Sequence[Array]) -> F32:
        """(clips, tensors × (1 + stages) × words)."""
        check_is_fitted(self)
        tensors, dimensions, words = self.words_.shape
        found = np.empty((len(clips), tensors, 1 + self.stages, words), np.float32)
        for histograms, rows in zip(found, map(self._flat, clips), strict=True):
            if rows.shape[1:] != (tensors, dimensions):
                raise SkelActionError("these descriptors differ in shape from the fitted ones")
            shares = np.empty((tensors, len(rows), words), np.float32)
            _assign_all(rows, self.words_, self.widths_, shares)
            histograms[:] = self._stage_weights(len(rows)) @ shares
        return found.reshape(len(found), -1) ** np.float32(self.power)

    def _flat(self, clip: Array) -> F32:
        """(refreshes, tensors, dimensions) of the chosen descriptors."""
        if np.ndim(clip) != 5 or not np.size(clip):
            raise SkelActionError("pass the clips through ModeSingularValues first")
        chosen = choice("descriptor", self.descriptor, DESCRIPTORS)
        clip = clip if self.descriptor == "both" else clip[:, chosen]
        return np.require(clip.reshape(len(clip), -1, 3 * clip.shape[-1]), np.float32, ["C", "W"])

    def _stage_weights(self, count: int) -> F32:
        """(1 + stages, count): flat, then a Gaussian about the middle of each stage."""
        places = (np.arange(count) + 0.5) / count * self.stages
        bells = np.exp(-2 * (places - np.arange(self.stages)[:, None] - 0.5) ** 2) + 1e-12
        weights = np.vstack([np.ones(count), bells])
        return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@kernel
def _assign_all(rows: F32, words: F32, widths: F32, shares: F32) -> None:
    for tensor in range(len(words)):
        for row in range(len(rows)):
            assign(rows[row, tensor], words[tensor], widths[tensor], shares[tensor, row])
