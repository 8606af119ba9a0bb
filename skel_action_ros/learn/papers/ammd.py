"""The `ammd` method on clips: the activity manifold-manifold distance between CMLP patches.

From *Skeleton-based Activity Recognition with Local Order Preserving Match of Linear Patches*:

    AMMD(R, T) = Σ_j min_i [d(R_i, T_j) + d(R_i+1, T_j+1)]
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted

from skel_action_ros.arrays import F32, F64, Array, Records
from skel_action_ros.learn.papers.parts import PipelineClassifier, Postures, choice, number_labels
from skel_action_ros.learn.papers.patches import CmlpSegmenter
from skel_action_ros.learn.papers.references import References, spread
from skel_action_ros.recognize.papers.matching import DISTANCES

MATCHINGS = ("ammd", "dtw")
VOTES = ("nearest", "ridge")
_RIDGE_REFERENCES = 64  # of each action, which keeps the fit linear in the number of clips

# The paper's method with its settings for KARD: AmmdClassifier(**PUBLISHED).
PUBLISHED: dict[str, Any] = {
    "raw": True, "bones": False, "k": 5, "delta": 1.04, "floor": 0.0, "seconds": 8.0,
    "signed": False, "vote": "nearest",
}  # fmt: skip


class AmmdDistances(TransformerMixin, BaseEstimator):
    """From `CmlpSegmenter` to (clips, references): the AMMD, divided by the number of pairs.

    distance: how MPD and MDD make d: `sum`, `product`, `root` (of their squares), `mpd` or `mdd`.
    signed: whether MDD tells a movement from its reverse.
    matching: `ammd`, or `dtw` for dynamic time warping.
    references: how many clips of each action are kept, which needs labels; None keeps all.
    """

    def __init__(
        self,
        distance: str = "sum",
        signed: bool = True,
        matching: str = "ammd",
        references: int | None = None,
    ) -> None:
        self.distance = distance
        self.signed = signed
        self.matching = matching
        self.references = references

    def fit(self, clips: Sequence[Records], labels: Any = None) -> "AmmdDistances":
        """Keep the references, in their order."""
        self.rule_ = choice("distance", self.distance, DISTANCES)
        choice("matching", self.matching, MATCHINGS)
        if self.references is not None:
            choice("references", self.references, range(1, 10**6))
            clips = [clips[i] for i in spread(number_labels(clips, labels)[1], self.references)]
        self.references_ = References.of(clips)
        return self

    def transform(self, clips: Sequence[Records]) -> F32:
        """The distance of each clip from each reference."""
        check_is_fitted(self)
        how = (self.rule_, bool(self.signed), self.matching == "dtw")
        return np.array([self.references_.costs(clip, *how).mean(axis=0) for clip in clips])


class DistanceRidge(ClassifierMixin, BaseEstimator):
    """Ridge regression on exp(-distance / mean distance): every reference has a learnt vote.

    The nearest reference alone is fooled by an action that is a fragment of another.
    """

    def __init__(self, alpha: float = 0.01) -> None:
        self.alpha = alpha

    def fit(self, distances: Array, labels: Any) -> "DistanceRidge":
        """`distances` is (clips, references)."""
        self.classes_, numbers = number_labels(distances, labels)
        self.scale_ = float(np.mean(distances)) or 1.0
        self.ridge_ = RidgeClassifier(alpha=self.alpha).fit(self._likeness(distances), numbers)
        return self

    def predict(self, distances: Array) -> Array:
        """The label with the most votes."""
        check_is_fitted(self)
        return np.asarray(self.classes_[self.ridge_.predict(self._likeness(distances))])

    def _likeness(self, distances: Array) -> F64:
        return np.asarray(np.exp(np.asarray(distances, np.float64) / -self.scale_))


class AmmdClassifier(PipelineClassifier):
    """`Postures`, `CmlpSegmenter`, `AmmdDistances` and a vote, with their parameters.

    `vote` is `nearest`, for the nearest reference, or `ridge`, for `DistanceRidge`.

    >>> AmmdClassifier().fit(clips, labels).predict(new_clips)  # doctest: +SKIP
    """

    def __init__(
        self,
        rate: float = 30.0,
        raw: bool = False,
        mirror: bool = False,
        k: int = 2,
        delta: float = 1.02,
        floor: float = 0.03,
        seconds: float = 0.5,
        bones: bool = True,
        distance: str = "sum",
        signed: bool = True,
        matching: str = "ammd",
        vote: str = "ridge",
    ) -> None:
        self.rate = rate
        self.raw = raw
        self.mirror = mirror
        self.k = k
        self.delta = delta
        self.floor = floor
        self.seconds = seconds
        self.bones = bones
        self.distance = distance
        self.signed = signed
        self.matching = matching
        self.vote = vote

    def pipeline(self) -> Any:
        """The parts, not yet fitted."""
        ridge = VOTES[choice("vote", self.vote, VOTES)] == "ridge"
        references = _RIDGE_REFERENCES if ridge else None
        return make_pipeline(
            Postures(self.rate, self.raw, self.mirror),
            CmlpSegmenter(self.k, self.delta, self.floor, self.seconds, self.bones),
            AmmdDistances(self.distance, self.signed, self.matching, references),
            DistanceRidge() if ridge else KNeighborsClassifier(1, metric="precomputed"),
        )
