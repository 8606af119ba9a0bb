"""What the scikit-learn parts of the two published methods share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Sized
from dataclasses import astuple
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from skel_action_ros.arrays import F32, I64, Array, Record
from skel_action_ros.body.joints import JOINT_COUNT, LEFT_HAND, RIGHT_HAND, mirrored
from skel_action_ros.errors import SkelActionError
from skel_action_ros.features.extract import STREAM
from skel_action_ros.features.ticks import TICK_RATE
from skel_action_ros.learn.clips.checks import check_clips, clip_rows
from skel_action_ros.learn.evaluation.cutting import resample
from skel_action_ros.settings.features import FeatureSettings

# Only the cleaned skeleton is wanted of these rows, so the rest is made as cheap as it can be.
_CLEANING = FeatureSettings(tensor_grid=4, tensor_refresh=1, cmlp_floor=1)


class ClipTransformer(TransformerMixin, BaseEstimator):
    """Turns each clip into one array, and learns nothing. Its results can be kept across folds."""

    def fit(self, clips: Sequence[Array], labels: Any = None) -> Any:
        """There is nothing to fit."""
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True


class PipelineClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A whole method: a pipeline of parts under one flat set of parameters."""

    @abstractmethod
    def pipeline(self) -> Any:
        """The parts, not yet fitted. The first two are `ClipTransformer`s."""

    def fit(self, clips: Sequence[Array], labels: Any) -> Any:
        """`clips` are upright (frames, 15, 3), NaN where a joint is missing."""
        self.classes_, numbers = number_labels(clips, labels)
        self.pipeline_ = self.pipeline().fit(clips, numbers)
        return self

    def predict(self, clips: Sequence[Array]) -> Array:
        """The label of each clip."""
        check_is_fitted(self)
        return np.asarray(self.classes_[self.pipeline_.predict(clips)])


class Postures(ClipTransformer):
    """Cleans clips as the live nodes do, and gives finite (ticks, 15, 3) postures at 30 Hz.

    They are those of the standard body, free of place, yaw and size; with `raw`, the camera's
    own coordinates. With `mirror`, a clip whose left hand is higher on average than its right is
    mirrored, as the CMLP paper does for left-handers.
    """

    def __init__(self, rate: float = 30.0, raw: bool = False, mirror: bool = False) -> None:
        self.rate = rate
        self.raw = raw
        self.mirror = mirror

    def transform(self, clips: Sequence[Array]) -> list[F32]:
        """`clips` are upright (frames, 15, 3), NaN where a joint is missing."""
        return [self._postures(index, clip) for index, clip in enumerate(check_clips(clips))]

    def _postures(self, index: int, clip: F32) -> F32:
        rows = clip_rows(clip, self.rate, _CLEANING)
        if not len(rows):
            raise SkelActionError(f"clip {index} has no frame that shows a body: leave it out")
        stamps, postures = rows["stamp"], rows["posture"]
        if self.raw:
            torso = np.column_stack([rows["x"], rows["y"], rows["z"]])[:, None]
            postures = np.where(np.isfinite(rows["joints"]), rows["joints"], torso + postures)
        ticks = np.arange(int((stamps[-1] - stamps[0]) * TICK_RATE + 1e-3) + 1) / TICK_RATE
        postures = resample(stamps, postures, stamps[0] + ticks)
        postures = postures[np.isfinite(postures[:, 0, 0])]
        if self.mirror and postures[:, LEFT_HAND, 2].mean() > postures[:, RIGHT_HAND, 2].mean():
            postures = mirrored(postures)
        return np.ascontiguousarray(postures, dtype=np.float32)


def check_postures(postures: Array) -> F32:
    """One clip from `Postures`, safe for a kernel."""
    postures = np.require(postures, np.float32, ["C", "W"])
    if postures.shape[1:] != (JOINT_COUNT, 3) or not len(postures):
        raise SkelActionError(f"postures must be (ticks, 15, 3), not {postures.shape}")
    if not np.isfinite(postures).all():
        raise SkelActionError("postures must be finite: pass the clips through Postures first")
    return postures


def number_labels(samples: Sized, labels: Any) -> tuple[Array, I64]:
    """The different labels in order, and each sample's index among them."""
    labels = np.asarray(labels)
    if labels.shape != (len(samples),) or not len(samples):
        raise SkelActionError(
            f"fitting needs one clip or more, each with one label: got {len(samples)} clips "
            f"and labels of shape {labels.shape}"
        )
    classes, numbers = np.unique(labels, return_inverse=True)
    return classes, numbers.astype(np.int64)


def choice(name: str, value: Any, choices: Sequence[Any]) -> int:
    """The index of a parameter's value among its choices."""
    if value not in choices:
        listed = (
            f"{choices[0]} to {choices[-1]}" if isinstance(choices, range) else ", ".join(choices)
        )
        raise SkelActionError(f"{name} cannot be {value!r}: choose from {listed}")
    return choices.index(value)


def config_record(**settings: Any) -> Record:
    """`FeatureSettings`, checked, as the kernels read them."""
    return np.array([astuple(FeatureSettings(**settings))], STREAM["config"])[0]
