"""Play a model its own takes through the real recogniser, and mend what it hears wrongly.

Each take has rest on both sides, and should give one event, of its own label.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from skel_action_ros.arrays import F32
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.features.stream import stream_for
from skel_action_ros.learn.examples import APART, Example, examples_of, with_rest
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.events import Event
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.recognize.scorer import open_scorer
from skel_action_ros.settings.limits import MAX_PEOPLE

MOST_TAKES = 20  # of each label, evenly spread
TOLERATED = 0.2  # the share of a label's takes that may go wrong: among many, some are mislabelled
ROUNDS = 3
_CLOSE = 0.8  # of the right label's score, from which another collides with it
_AROUND = 1.5  # seconds on either side of a performance
_STEP, _LONGER = 0.15, 0.3  # log-odds of a threshold and seconds of lingering, in one round


class Fault(NamedTuple):
    """What went wrong with some takes of `label`."""

    label: str
    heard: str | None  # another label; the label itself, more than once; or None for nothing
    takes: int
    of: int

    def __str__(self) -> str:
        return self.told_of(self.label)

    def told_of(self, subject: str) -> str:
        """A sentence that, for a collision, begins with this one of the two labels."""
        share = f"{self.takes} of {self.of} takes of {self.label}"
        if self.heard is None:
            return f"{share} give no event: make it larger or less usual, or add takes"
        if self.heard == self.label:
            return f"{share} give more than one event: perform it once in each take, with no pause"
        other = self.heard if subject == self.label else self.label
        return (
            f"{subject} collides with {other}: {self.heard} fires, or scores nearly as high, in "
            f"{share}; make the two differ more, or forget one"
        )


class Hearing:
    """Takes end to end, as a model scores them."""

    def __init__(self, model: Model, takes: Sequence[Example]) -> None:
        self.spans: list[Span] = []
        runs, now = [Frames.of_person(np.zeros(0), np.zeros((0, JOINT_COUNT, 3)))], 0.0
        for take in takes:
            placed = replace(take, times=take.times - take.times[0] + now)
            runs.append(placed.frames())
            self.spans += placed.spans()[:1]
            now = placed.times[-1] + APART
        frames = Frames.joined(runs)
        self._run = stream_for(frames, model.features).run(frames)
        self._scorer = open_scorer(model, MAX_PEOPLE)
        self._scores = Classifier(model, scorer=self._scorer).score(self._run.rows)

    def events(self, model: Model) -> list[list[str]]:
        """The labels that each take gives. `model` differs from the first in its levels at most."""
        events = Classifier(model, scorer=self._scorer).run(self._run, self._scores)
        starts = [event for event in events if event.phase == "start"]
        bounds = np.searchsorted(
            [event.stamp for event in starts], [(s.start, s.end + _AROUND) for s in self.spans]
        )
        return [[event.label for event in starts[first:last]] for first, last in bounds]

    def peaks(self) -> F32:
        """(takes, labels): the highest scores."""
        bounds = np.searchsorted(self._run.rows["stamp"], [span[:2] for span in self.spans])
        peaks = [self._scores[first : last + 1].max(axis=0, initial=0) for first, last in bounds]
        return np.reshape(peaks, (-1, self._scores.shape[1]))

    def faults(self, model: Model) -> list[Fault]:
        """Those that more than `TOLERATED` of a label's takes have, the commonest first."""
        takes, wrong = Counter(span.label for span in self.spans), Counter[tuple[str, str | None]]()
        labels, peaks = np.array(model.labels, object), self.peaks()
        for span, heard, peak in zip(self.spans, self.events(model), peaks, strict=True):
            # A take fits its own template best, so a label that scores as high stays unheard here.
            label, own = span.label, peak[model.labels.index(span.label)]
            close = labels[(peak > _CLOSE * own) & (peak > model.arrays["thresholds"])]
            surplus = {*heard, *close} - ({label} if heard.count(label) < 2 else set())
            wrong.update((label, other) for other in (sorted(surplus) if heard else [None]))
        faults = (Fault(*what, count, takes[what[0]]) for what, count in wrong.most_common())
        return [fault for fault in faults if fault.takes >= TOLERATED * fault.of]


def listen(recognizer: Recognizer, recording: Recording) -> list[Event]:
    """The events of one whole recording."""
    return recognizer.run(recording.frames) + recognizer.flush()


def takes_of(model: Model, recordings: Sequence[Recording]) -> list[Example]:
    """Performances of the model's labels, each alone."""
    found = defaultdict(list)
    for recording in recordings:
        for span in (span for span in recording.spans if span.label in model.labels):
            found[span.label].append((recording, span))
    chosen = (pair for own in found.values() for pair in own[:: -(-len(own) // MOST_TAKES)])
    examples = examples_of([_alone(*pair) for pair in chosen], model.features)
    return [with_rest(example).thinned(15.0) for example in examples if example.spans()]


def mended(model: Model, recordings: Sequence[Recording]) -> tuple[Model, list[Fault]]:
    """The model with the levels that hear its recordings best, and the faults that remain.

    A label that fires on another's takes gets a higher threshold, one that stays silent on its own
    a lower one, and one that fires twice lingers for longer. A label with no takes here is left.
    """
    hearing = Hearing(model, takes_of(model, recordings))
    known = np.isin(model.labels, [span.label for span in hearing.spans])
    tried = [(model, hearing.faults(model))]
    while tried[-1][1] and len(tried) <= ROUNDS:
        model, faults = tried[-1]
        silent = np.isin(model.labels, [f.label for f in faults if f.heard is None])
        twice = np.isin(model.labels, [f.label for f in faults if f.heard == f.label])
        eager = np.isin(model.labels, [f.heard for f in faults if f.heard not in (None, f.label)])
        steps = _STEP * known * (1.0 * eager - silent)
        levels = {
            "thresholds": expit(logit(model.arrays["thresholds"]) + steps).astype(np.float32),
            "linger": (model.arrays["linger"] + _LONGER * twice).astype(np.float32),
        }
        model = replace(model, arrays=model.arrays | levels)
        tried.append((model, hearing.faults(model)))
    return min(tried, key=lambda pair: sum(fault.takes for fault in pair[1]))


def _alone(recording: Recording, span: Span) -> Recording:
    others = [s for s in recording.spans if s.person == span.person and s is not span]
    first = max([span.start - _AROUND, *(s.end for s in others if s.start < span.start)])
    last = min([span.end + _AROUND, *(s.start for s in others if s.start > span.start)])
    stamps = recording.frames.stamps
    near = ~((stamps < min(first, span.start)) | (stamps > max(last, span.end)))
    return replace(recording, frames=recording.frames.where(near), spans=(span,))
