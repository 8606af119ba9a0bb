"""How much each action looks like everyday movement.

The fit knows everyday movement only by its second moments, in which a rare look-alike hardly
shows. So the package also keeps the episodes of synthetic everyday movement that are most like
gestures, and plays them to a model.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from skel_action_ros import synthetic
from skel_action_ros.arrays import I64, Array, Records
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import JOINT_COUNT, TORSO
from skel_action_ros.features.stream import extract
from skel_action_ros.learn.examples import APART, PLACE, Example
from skel_action_ros.learn.fused import blank
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.fused.encoder import UNITS
from skel_action_ros.recognize.model import BUNDLED, Model
from skel_action_ros.settings.features import FeatureSettings

PATH = BUNDLED / "everyday.npz"

# Minutes to search of each kind: the most of those that gestures are taken for.
_MINUTES = {
    "standing": 7, "talking": 11, "handling": 18, "working": 7, "reaching": 29, "seated": 7,
    "hand_to_head": 39, "walking": 29, "sitting_down": 19, "stooping": 19,
}  # fmt: skip
_EPISODES = 500
_BEFORE, _FRAMES = 20, 45  # frames of an episode: up to its most striking one, and in all
_UNIT = 1 / 80  # metres of a stored joint
_LASTS = 3  # frames for which a score must hold
_NEAREST = 10  # episodes whose scores are averaged


@dataclass(frozen=True, eq=False)
class _Fit:
    """A model, equal to any that differs in its levels alone: each fit makes a new head."""

    model: Model

    def __hash__(self) -> int:
        return id(self.model.arrays["head"])

    def __eq__(self, other: object) -> bool:
        return hash(self) == hash(other)


def scores(model: Model) -> tuple[Array, list[str]]:
    """For each label, its score on the episodes most like it, and the kind of the nearest."""
    return _scores(_Fit(model))


@lru_cache(1)  # teaching asks twice: for the thresholds, and for its report
def _scores(fit: _Fit) -> tuple[Array, list[str]]:
    model = fit.model
    rows, starts, kinds = _episodes(model.features)
    lasting = minimum_filter1d(Classifier(model).score(rows), _LASTS, axis=0)
    peaks = np.maximum.reduceat(lasting, starts)
    nearest = [synthetic.KINDS[kind] for kind in kinds[peaks.argmax(axis=0)]]
    return np.sort(peaks, axis=0)[-_NEAREST:].mean(axis=0), nearest


def build(model: Model) -> dict[str, Any]:
    """The arrays of `PATH`: episodes end to end, chosen with the encoder of `model`."""
    found = sorted(_candidates(model), key=lambda candidate: -candidate[0])[:_EPISODES]
    times = np.array([episode.times for _, _, episode in found])
    joints = np.array([e.joints - e.joints[0, TORSO] for _, _, e in found])
    return {
        "stamps": np.diff(times, prepend=times[:, :1] - APART).cumsum().astype(np.float32),
        "joints": np.rint(joints / _UNIT).clip(-127, 127).astype(np.int8),
        "kinds": np.array([kind for _, kind, _ in found], np.int8),
    }


@lru_cache(1)
def _episodes(features: FeatureSettings) -> tuple[Records, I64, Array]:
    """The rows of all episodes, the first row of each, and its kind."""
    with np.load(PATH) as file:
        stamps, joints, kinds = file["stamps"].astype(float), file["joints"], file["kinds"]
    joints = joints.reshape(-1, JOINT_COUNT, 3) * _UNIT + PLACE
    rows = extract(Frames.of_person(stamps, joints), features)
    return rows, np.searchsorted(rows["stamp"], stamps[::_FRAMES]), kinds


def _candidates(model: Model) -> Iterator[tuple[float, int, Example]]:
    """Episodes around moments that are far both from standing about and from the seconds before."""
    for kind, name in enumerate(synthetic.KINDS):
        rng = np.random.default_rng(kind)
        frames = synthetic.everyday(60 * _MINUTES[name], 200 + kind, 15, [name])
        for example, picked, codes in blank.encoded(model, [frames], rng, every=1):
            recent, past = codes[:, UNITS : 2 * UNITS], codes[:, -UNITS:]
            striking = np.linalg.norm(recent, axis=1) * np.linalg.norm(recent - past, axis=1)
            for peak in np.flatnonzero(striking == maximum_filter1d(striking, 2 * _FRAMES - 1)):
                first = picked[peak] - _BEFORE
                if 0 <= first <= len(example.times) - _FRAMES:
                    yield striking[peak], kind, example.at(slice(first, first + _FRAMES))
