"""Subsequence DTW on streams, with takes as templates, behind our own cleaning and spotter.

A frame is our normalised posture, the torso's vertical speed and, optionally, the joints' speeds.
Ten times a second each template, and its mirror image unless it is sided, is matched to the best
stretch that ends now, at half to twice its pace. Matching only the first part of a template lets
it fire in time. A label scores 1 - d / d₀ for its best template, d₀ being how near that template
comes to the synthetic everyday movement that keeps our models quiet.
"""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from skel_action_ros import synthetic
from skel_action_ros.body.joints import mirrored
from skel_action_ros.body.recording import Recording
from skel_action_ros.features.stream import Run, extract, stream_for
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.events import Event
from skel_action_ros.recognize.model import Model
from skel_action_ros.settings.features import FeatureSettings

RATE = 10  # Hz
PARTS = (0.5, 0.65, 0.8, 1.0)  # of a template
SPEEDS = (0.0, 0.3)  # seconds: the weight of speed beside posture
THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
HOLDS = (0.05, 0.25)  # seconds

_QUANTILE = 0.02  # of the distances to everyday movement


class Choice(NamedTuple):
    """What is chosen on other people."""

    speed: float
    part: int  # an index of PARTS
    threshold: float
    hold: float


@cache
def everyday(seed: int = 0) -> Run:
    """Ten minutes of synthetic everyday movement."""
    frames = synthetic.everyday(600, seed, rate=15)
    return stream_for(frames, FeatureSettings()).run(frames)


def sampled(rows, speed: float, mirror: bool = False):
    """Even times (T,) over one person's rows, and their frames (T, D)."""
    times = np.arange(rows["stamp"][0], rows["stamp"][-1], 1 / RATE)
    at = np.searchsorted(rows["stamp"], times, side="right") - 1
    postures = rows["posture"][at]
    postures = (mirrored(postures) if mirror else postures).reshape(len(at), -1)
    moving = np.column_stack([postures, rows["z"][at]])
    earlier = moving[np.maximum(np.arange(len(at)) - 2, 0)]
    speeds = (moving - earlier) * RATE / 2
    frames = np.column_stack([postures, speed * speeds[:, :-1], 0.5 * speeds[:, -1]])
    return times, frames.astype(np.float32)


def distances(template, stream):
    """(PARTS, T): the mean distance along the best path that ends at each frame of `stream`."""
    squares = np.square(template).sum(axis=1)[:, None] + np.square(stream).sum(axis=1)
    costs = np.sqrt(np.maximum(squares - 2 * template @ stream.T, 0))
    totals = np.full((len(template) + 2, len(stream) + 2), np.inf, np.float32)
    totals[1] = 0  # a path may start anywhere
    for row, cost in enumerate(costs, 2):
        best = np.minimum(totals[row - 1, 1:-1], totals[row - 1, :-2])
        totals[row, 2:] = cost + np.minimum(best, totals[row - 2, 1:-1] + costs[row - 3])
    lengths = np.ceil(np.multiply(PARTS, len(template))).astype(int)
    return totals[lengths + 1, 2:] / lengths[:, None]


class SubsequenceDtw:
    """The templates of some takes."""

    def __init__(self, takes: Sequence[Recording], sided: Collection[str], speed: float):
        self.labels = sorted({take.spans[0].label for take in takes})
        self._speed, self._templates = speed, []
        background = sampled(everyday().rows, speed)[1]
        for take in takes:
            (span,), rows = take.spans, extract(take.frames, FeatureSettings())
            for mirror in (False,) if span.label in sided else (False, True):
                times, frames = sampled(rows, speed, mirror)
                template = frames[(times >= span.start) & (times <= span.end)]
                usual = np.quantile(distances(template, background)[:, 100:], _QUANTILE, axis=1)
                self._templates.append((self.labels.index(span.label), template, usual))

    def scores(self, run: Run):
        """(PARTS, rows, labels). Each row has the scores of the last sample before it."""
        times, stream = sampled(run.rows, self._speed)
        scores = np.zeros((len(PARTS), len(times), len(self.labels)), np.float32)
        for label, template, usual in self._templates:
            own = 1 - distances(template, stream) / usual[:, None]
            scores[:, :, label] = np.maximum(scores[:, :, label], own)
        return scores[:, np.searchsorted(times, run.rows["stamp"], side="right") - 1]

    def events(self, run: Run, scores, choice: Choice) -> list[Event]:
        """The events for `scores`."""
        levels = {"thresholds": choice.threshold, "hold": choice.hold, "linger": choice.hold}
        arrays = {name: np.full(len(self.labels), level, "f4") for name, level in levels.items()}
        classifier = Classifier(Model("fused", self.labels, FeatureSettings(), arrays), scorer=self)
        return classifier.run(run, np.ascontiguousarray(scores[choice.part])) + classifier.flush()

    def score(self, rows, scores) -> None:
        """As a `Scorer` it is only ever given no rows: `events` brings the scores."""
