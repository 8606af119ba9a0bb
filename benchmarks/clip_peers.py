"""aeon's classifiers on trimmed clips, each with its own defaults.

A clip is resampled to a fixed length, in one of two forms: the cleaned `posture` that our own
features start from, or plain joints centred on the torso and scaled by the body's size.
"""

from functools import cache

import numpy as np

from skel_action_ros.body.joints import PARENT, REST, TORSO
from skel_action_ros.learn.clips.checks import clip_rows
from skel_action_ros.learn.evaluation.cutting import Clip, resample
from skel_action_ros.learn.evaluation.protocols import Fold
from skel_action_ros.settings.features import FeatureSettings

FORMS = ("posture", "centred")
LENGTHS = {"MiniRocket": 64, "DTW": 32}


def _size(joints):
    return np.linalg.norm(joints - joints[..., PARENT, :], axis=-1).sum(axis=-1)


@cache
def series(clip: Clip, form: str, length: int):
    """(42, length)"""
    if form == "posture":
        joints = clip_rows(clip.joints, clip.rate, FeatureSettings())["posture"]
    else:
        joints = clip.joints[np.isfinite(clip.joints).all(axis=(1, 2))]
        joints = (joints - joints[:, [TORSO]]) * _size(REST) / np.median(_size(joints))
    joints = joints if len(joints) else REST[None]
    joints = resample(np.linspace(0, 0.1, len(joints)), joints, np.linspace(0, 0.1, length))
    return np.delete(joints, TORSO, axis=1).reshape(length, -1).T


def classify(fold: Fold[Clip], peer: str, form: str) -> list[str]:
    """The labels that a peer gives to the fold's test clips."""
    from aeon.classification.convolution_based import MiniRocketClassifier
    from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier

    if peer == "DTW":
        classifier = KNeighborsTimeSeriesClassifier(n_neighbors=1, distance="dtw")
    else:
        classifier = MiniRocketClassifier(random_state=0)
    train, test = (
        np.stack([series(clip, form, LENGTHS[peer]) for clip in clips])
        for clips in (fold.train, fold.test)
    )
    return classifier.fit(train, np.array([c.label for c in fold.train])).predict(test).tolist()
