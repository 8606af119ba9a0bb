"""Recognise people's actions from 3D skeletons.

The exports load on first use, so that a live node never imports scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.7.0"

_EXPORTS = {
    "JOINTS": "body.joints",
    "ActionClassifier": "learn.clips.estimator",
    "ActionClient": "ros.client",
    "Event": "recognize.events",
    "Pointing": "recognize.events",
    "Recognizer": "recognize.recognizer",
    "SkelActionError": "errors",
    "forget": "learn.teaching.forgetting",
    "teach": "learn.teaching.teach",
}
__all__ = [
    "JOINTS",
    "ActionClassifier",
    "ActionClient",
    "Event",
    "Pointing",
    "Recognizer",
    "SkelActionError",
    "forget",
    "teach",
]

if TYPE_CHECKING:
    from skel_action_ros.body.joints import JOINTS
    from skel_action_ros.errors import SkelActionError
    from skel_action_ros.learn.clips.estimator import ActionClassifier
    from skel_action_ros.learn.teaching.forgetting import forget
    from skel_action_ros.learn.teaching.teach import teach
    from skel_action_ros.recognize.events import Event, Pointing
    from skel_action_ros.recognize.recognizer import Recognizer
    from skel_action_ros.ros.client import ActionClient


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)
