"""The tensor paper's classifier: one hidden layer of sigmoids, and a sigmoid for each class."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from skel_action_ros.arrays import Array
from skel_action_ros.learn.papers.parts import number_labels


class SigmoidNetwork(ClassifierMixin, BaseEstimator):
    """Fitted on standardised features, with the L2 penalty `alpha` for each sample.

    The `iterations` are those of L-BFGS or, if `batch` is given, Adam's steps on that many samples.
    The last fifth of those are smaller, which settles the weights.
    """

    def __init__(
        self,
        hidden: int = 10,
        alpha: float = 2e-3,
        iterations: int = 300,
        batch: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.hidden = hidden
        self.alpha = alpha
        self.iterations = iterations
        self.batch = batch
        self.random_state = random_state

    def fit(self, features: Array, labels: Any) -> "SigmoidNetwork":
        """`features` is (samples, columns)."""
        self.classes_, numbers = number_labels(features, labels)
        self.scaler_ = StandardScaler().fit(features)
        batch = min(self.batch or len(numbers), len(numbers))
        passes = -(-self.iterations * batch // len(numbers))
        settling = passes // 5 if self.batch else 0
        self.network_ = MLPClassifier(
            hidden_layer_sizes=(self.hidden,),
            activation="logistic",
            solver="adam" if self.batch else "lbfgs",
            alpha=self.alpha * batch,
            batch_size=batch,
            learning_rate_init=1e-2,
            max_iter=passes - settling,
            warm_start=True,
            n_iter_no_change=passes,
            random_state=self.random_state,
        )
        # A table of ones and zeros gives sigmoid outputs, if it has two columns or more.
        targets = np.eye(max(len(self.classes_), 2), dtype=bool)[numbers]
        scaled = self.scaler_.transform(features)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the limit is meant to stop it
            self.network_.fit(scaled, targets)
            if settling:
                self.network_.set_params(learning_rate_init=1e-3, max_iter=settling)
                self.network_.fit(scaled, targets)
        return self

    def outputs(self, features: Array) -> Array:
        """(samples, classes), each from 0 to 1. They need not add up to 1."""
        check_is_fitted(self)
        outputs = self.network_.predict_proba(self.scaler_.transform(features))
        return np.asarray(outputs[:, : len(self.classes_)])

    def predict(self, features: Array) -> Array:
        """The class of the largest output."""
        largest = self.outputs(features).argmax(axis=1)
        return np.asarray(self.classes_[largest])

    def layers(self) -> tuple[Array, Array]:
        """The hidden and output layers for unscaled features: a row a unit, its bias last."""
        check_is_fitted(self)
        (first, second), (first_bias, second_bias) = self.network_.coefs_, self.network_.intercepts_
        first = first / self.scaler_.scale_[:, None]
        hidden = np.column_stack([first.T, first_bias - self.scaler_.mean_ @ first])
        return hidden, np.column_stack([second.T, second_bias])[: len(self.classes_)]
