"""Sliding-window MiniRocket on streams, behind our own cleaning and spotter.

Ten times a second, the last window of each person goes through aeon's MiniRocket and a ridge
regression that has a background class. The window is 0.6 of the median performance, and at least
a second. A third of the training people choose the ridge's penalty, the part of a performance that
counts as the action, and the spotter's threshold and hold; then everyone trains.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.linalg import solve

from skel_action_ros.body.joints import TORSO
from skel_action_ros.body.recording import Recording
from skel_action_ros.features.stream import FeatureStream, Run
from skel_action_ros.learn.evaluation.metrics import score_events, total
from skel_action_ros.learn.evaluation.protocols import labels_of, natural
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.events import Event
from skel_action_ros.recognize.model import Model
from skel_action_ros.settings.features import FeatureSettings

RATE = 10  # windows a second
LENGTH = 32  # samples in a window
WINDOWS = 12_000  # that train, drawn from all; a quarter come from the background data
VALIDATION_STREAMS = 60

PENALTIES = (3e2, 3e3, 3e4)
# The part of a span in which a window ends if it is the action.
ZONES = ((0.15, 0.6), (0.3, 0.8), (0.25, 1.0), (0.5, 1.0), (0.4, 0.7), (0.6, 0.9))
THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
HOLDS = (0.05, 0.15, 0.25, 0.45, 0.65)  # seconds


def _run(recording: Recording) -> Run:
    return FeatureStream(FeatureSettings()).run(recording.frames)


def _ticks(rows):
    """The rows at which a window ends: each track's first in every tenth of a second."""
    tick = np.floor(rows["stamp"] * RATE + 1e-6)
    return np.flatnonzero(
        (np.diff(tick, prepend=-1) != 0) | (np.diff(rows["born"], prepend=-1) != 0)
    )


def _windows(rows, ends, seconds: float):
    """(windows, 43, LENGTH) of one person at a time: the posture, and the torso's rise."""
    joints = np.delete(rows["posture"], TORSO, axis=1).reshape(len(rows), -1)
    channels = np.column_stack([joints, rows["z"]])
    times = rows["stamp"][ends, None] - np.linspace(seconds, 0, LENGTH)
    times = np.maximum(times, rows["born"][ends, None])
    windows = np.stack([np.interp(times, rows["stamp"], values) for values in channels.T], axis=1)
    windows[:, -1] -= windows[:, -1, :1]
    return windows.astype(np.float32)


class Ridge:
    """Ridge regression on standardised features, for many targets and penalties at once."""

    def __init__(self, features, targets, penalties):
        mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
        features = (features - mean) / spread
        centred = targets - targets.mean(axis=0)
        gram = features @ features.T
        weights = []
        for penalty in penalties:
            system = gram.copy()
            system.flat[:: len(gram) + 1] += penalty
            weights.append(features.T @ solve(system, centred, assume_a="pos", overwrite_a=True))
        self.weights = np.hstack(weights) / spread[:, None]
        self.bias = np.tile(targets.mean(axis=0), len(penalties)) - mean @ self.weights

    def predict(self, features):
        """(windows, penalties × targets), from 0 to 1."""
        return np.clip(features @ self.weights + self.bias, 0, 1)


class SlidingMiniRocket:
    """Fits on construction. It serves as the `Scorer` of a whole recording's rows."""

    def __init__(self, recordings: Sequence[Recording], background: Sequence[Recording]):
        from aeon.transformations.collection.convolution_based import MiniRocket

        self.labels = sorted(set().union(*map(labels_of, recordings)))
        lengths = [span.end - span.start for recording in recordings for span in recording.spans]
        self.seconds = max(1.0, 0.6 * float(np.median(lengths)))
        samples = self._draw(recordings, 0.75) + self._draw(background, 0.25)
        windows, targets, subjects = map(np.concatenate, zip(*samples, strict=True))
        self.rocket = MiniRocket(random_state=0).fit(windows)
        features = self.rocket.transform(windows)

        judges = sorted({recording.subject for recording in recordings}, key=natural)[2::3]
        kept = ~np.isin(subjects, judges)
        self.ridge = Ridge(features[kept], targets[kept].reshape(kept.sum(), -1), PENALTIES)
        judged = [recording for recording in recordings if recording.subject in judges]
        self.choice = self._choose(judged[:: -(-len(judged) // VALIDATION_STREAMS)])
        penalty, zone, *_ = self.choice
        self.ridge = Ridge(features, targets[:, zone], [PENALTIES[penalty]])

    def _draw(self, recordings, share):
        """Windows at random, with their targets (windows, zones, labels) and subjects."""
        random, samples = np.random.default_rng(0), []
        chance = share * WINDOWS / sum(len(recording.frames.ids) for recording in recordings)
        for recording in recordings:
            rows = _run(recording).rows
            ends = np.flatnonzero(random.random(len(rows)) < min(chance, 0.5))
            targets = np.zeros((len(ends), len(ZONES), len(self.labels)), np.float32)
            for span, (zone, (first, last)) in product(recording.spans, enumerate(ZONES)):
                done = (rows["stamp"][ends] - span.start) / max(span.end - span.start, 1e-3)
                targets[(first <= done) & (done <= last), zone, self.labels.index(span.label)] = 1
            subjects = np.full(len(ends), recording.subject)
            samples.append((_windows(rows, ends, self.seconds), targets, subjects))
        return samples

    def _choose(self, recordings):
        runs = [_run(recording) for recording in recordings]
        shape = (-1, len(PENALTIES), len(ZONES), len(self.labels))
        scores = [self._predict(run.rows).reshape(shape) for run in runs]

        def f1(choice):
            penalty, zone, threshold, hold = choice
            classifier, results = self._classifier(threshold, hold), []
            for recording, run, own in zip(recordings, runs, scores, strict=True):
                events = classifier.run(run, own[:, penalty, zone].copy()) + classifier.flush()
                results.append(score_events(events, recording.spans))
            return total(results).f1

        return max(product(range(len(PENALTIES)), range(len(ZONES)), THRESHOLDS, HOLDS), key=f1)

    def _predict(self, rows):
        """Each row gets the scores of the last window that has ended."""
        ends = _ticks(rows)
        windows = _windows(rows, ends, self.seconds)
        batches = np.array_split(windows, 1 + len(ends) // 1000)
        scores = np.concatenate([self.ridge.predict(self.rocket.transform(b)) for b in batches])
        return scores[np.searchsorted(ends, np.arange(len(rows)), side="right") - 1]

    def _classifier(self, threshold: float, hold: float) -> Classifier:
        levels = {"thresholds": threshold, "hold": hold, "linger": hold}
        arrays = {name: np.full(len(self.labels), level, "f4") for name, level in levels.items()}
        return Classifier(Model("fused", self.labels, FeatureSettings(), arrays), scorer=self)

    def score(self, rows, scores) -> None:
        if len(rows):
            scores[:] = self._predict(rows)

    def listen(self, recording: Recording) -> list[Event]:
        """The events of one recording."""
        classifier = self._classifier(*self.choice[2:])
        return classifier.run(_run(recording)) + classifier.flush()
