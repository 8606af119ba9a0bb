"""The fused method on trimmed clips: `clip_features`, then ridge regression."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import Ridge
from sklearn.utils.validation import check_is_fitted

from skel_action_ros.arrays import F32, Array, Records
from skel_action_ros.body.joints import REST
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.clips.checks import check_clips, clip_rows
from skel_action_ros.learn.clips.features import PARTS, ClipDescriber
from skel_action_ros.learn.fused.sides import names_a_side
from skel_action_ros.settings.features import FeatureSettings

_OTHER_SIDE = 0.25  # by which the mirror image must score higher to be believed
_SAMPLE = 100  # clips on which the units are standardised


class FusedClassifier(ClassifierMixin, BaseEstimator):
    """Classifies clips, whichever side performs them, unless a label's name says left or right.

    `alpha` is ridge's penalty on a description whose main part has unit variance, and `without`
    names kinds of input to leave out, for an ablation.
    """

    def __init__(
        self,
        rate: float = 30.0,
        alpha: float = 0.03,
        without: Collection[str] = (),
        random_state: int = 0,
    ) -> None:
        self.rate = rate
        self.alpha = alpha
        self.without = without
        self.random_state = random_state

    def fit(self, clips: Iterable[ArrayLike], labels: ArrayLike) -> "FusedClassifier":
        """Learn from labelled clips. Those in which nobody can be made out are passed over."""
        checked = check_clips(clips)
        sample = [self._rows(clip) for clip in checked[:: 1 + len(checked) // _SAMPLE]]
        sample = [rows for rows in sample if len(rows)] or [self._rows(REST[None])]
        self.describer_ = ClipDescriber(sample, self.random_state, self.without)
        sizes, shares = [size for size, _ in PARTS], [share for _, share in PARTS]
        described = np.empty((len(checked), sum(sizes)), np.float32)
        seen: list[int] = []
        for index, clip in enumerate(checked):
            if len(rows := self._rows(clip)):
                described[len(seen)] = self.describer_.describe(rows, images=1)[0]
                seen.append(index)
        if not seen:
            raise SkelActionError("no clip shows a body: give at least the shoulders or the hips")
        described = described[: len(seen)]
        variances = np.split(described.var(axis=0), np.cumsum(sizes)[:-1])
        gains = np.divide(shares, [part.sum() + 1e-6 for part in variances])
        self.scales_ = np.sqrt(np.repeat(gains, sizes), dtype=np.float32)
        described *= self.scales_
        self.classes_, indices = np.unique(np.asarray(labels), return_inverse=True)
        targets = np.eye(len(self.classes_), dtype=np.float32)[indices[seen]]
        self.ridge_ = Ridge(self.alpha, copy_X=False, solver="cholesky").fit(described, targets)
        return self

    def decision_function(self, clips: Iterable[ArrayLike]) -> Array:
        """(clips, classes): near 1 for the right class. A clip that shows no body gets zeros."""
        check_is_fitted(self)
        handicap = [np.inf if names_a_side(str(name)) else _OTHER_SIDE for name in self.classes_]
        weights = np.atleast_2d(self.ridge_.coef_) * self.scales_
        checked = check_clips(clips)
        scores = np.zeros((len(checked), len(self.classes_)))
        for index, clip in enumerate(checked):
            if len(rows := self._rows(clip)):
                own, image = self.describer_.describe(rows) @ weights.T + self.ridge_.intercept_
                scores[index] = np.maximum(own, image - handicap)
        return scores

    def predict(self, clips: Iterable[ArrayLike]) -> Any:
        """The label of each clip."""
        best = self.decision_function(clips).argmax(axis=1)
        return self.classes_[best]

    def _rows(self, clip: F32) -> Records:
        return clip_rows(clip, self.rate, FeatureSettings())
