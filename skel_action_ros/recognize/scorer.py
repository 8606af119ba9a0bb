"""What a method must provide to run on a stream."""

from importlib import import_module
from typing import Protocol

from skel_action_ros.arrays import F32, Records
from skel_action_ros.recognize.model import Model

_MODULES = {"fused": "fused.scorer", "ammd": "papers.ammd", "tensor": "papers.tensor"}


class Scorer(Protocol):
    """Scores rows. It keeps state for each slot, and starts afresh when a row's `born` changes."""

    def score(self, rows: Records, scores: F32) -> None:
        """Fill `scores[i]` with a figure from 0 to 1 for each label, for rows in time order.

        Both arrays are contiguous, which nothing checks.
        """


def open_scorer(model: Model, slots: int) -> Scorer:
    """The scorer of the model's method, which checks the model's arrays."""
    module = import_module(f"skel_action_ros.recognize.{_MODULES[model.method]}")
    scorer: Scorer = getattr(module, f"{model.method.capitalize()}Scorer")(model, slots)
    return scorer
