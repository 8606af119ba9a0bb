"""One scikit-learn estimator for all three methods."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.clips.checks import upright_clips
from skel_action_ros.settings.recognition import check_method

_MODULES = {"fused": "clips.fused", "ammd": "papers.ammd", "tensor": "papers.tensor"}


class ActionClassifier(ClassifierMixin, BaseEstimator):
    """Names the action in trimmed clips.

    A clip is (frames, 15, 3) in the order of `JOINTS`: metres, z up, NaN where a joint is missing.
    `rate` is its frames a second. `axes` says where x, y and z point, as the input setting does;
    `auto` takes z as up unless the bodies show otherwise.
    `estimator_` is the fitted method, which has further options.
    """

    def __init__(self, method: str = "fused", rate: float = 30.0, axes: str = "auto") -> None:
        self.method = method
        self.rate = rate
        self.axes = axes

    def fit(self, clips: Iterable[ArrayLike], labels: ArrayLike) -> "ActionClassifier":
        """Learn from clips and the label of each."""
        check_method(self.method)
        checked = upright_clips(clips, self.axes)
        if np.shape(labels) != (len(checked),):
            raise SkelActionError(f"{len(checked)} clips need {len(checked)} labels, one for each")
        module = import_module(f"skel_action_ros.learn.{_MODULES[self.method]}")
        estimator = getattr(module, f"{self.method.capitalize()}Classifier")(rate=self.rate)
        self.estimator_ = estimator.fit(checked, labels)
        self.classes_ = self.estimator_.classes_
        return self

    def predict(self, clips: Iterable[ArrayLike]) -> Any:
        """The label of each clip."""
        check_is_fitted(self)
        return self.estimator_.predict(upright_clips(clips, self.axes))
