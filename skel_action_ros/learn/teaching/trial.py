"""What a model scores on the takes of an action."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import minimum_filter1d

from skel_action_ros.arrays import F32
from skel_action_ros.body.recording import Recording
from skel_action_ros.features.stream import extract
from skel_action_ros.learn.augment import variation
from skel_action_ros.learn.examples import Example, examples_of
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.model import Model
from skel_action_ros.settings.features import FeatureSettings

_MOST_TAKES = 6
_AROUND = 1.5  # seconds on either side of a performance


def peaks_on(model: Model, recordings: Sequence[Recording], label: str, replays: int = 0) -> F32:
    """(performances, labels): the highest score that lasts for the model's hold time.

    They are the latest of `label`: as they are, or as `replays` copies that no fit has seen.
    """
    takes = _latest(recordings, label, model.features)
    if replays and takes:
        rng = np.random.default_rng(1)
        takes = [variation.varied(takes[replay % len(takes)], rng) for replay in range(replays)]
    classifier = Classifier(model)
    peaks = np.zeros((len(takes), len(model.labels)), np.float32)
    for number, take in enumerate(takes):
        # The scorer tells people apart by when they came, so no two takes may start together.
        frames = replace(take, times=take.times - take.times[0] + number).frames()
        rows = extract(frames, model.features)
        stamps, scores = rows["stamp"], classifier.score(rows)
        hold = int(np.searchsorted(stamps, stamps[:1] + model.arrays["hold"].mean()).sum()) + 1
        peaks[number] = minimum_filter1d(scores, hold, axis=0).max(axis=0, initial=0)
    return peaks


def _latest(
    recordings: Sequence[Recording], label: str, features: FeatureSettings
) -> list[Example]:
    own = [r for r in recordings if any(span.label == label for span in r.spans)][-_MOST_TAKES:]
    return [
        example.at((example.times > span.start - _AROUND) & (example.times < span.end + _AROUND))
        for example in examples_of(own, features)
        for span in example.spans()
        if span.label == label
    ][-_MOST_TAKES:]
