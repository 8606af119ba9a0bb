"""Fit a model to recordings that hold no action, until they give no event."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from skel_action_ros.body import ids
from skel_action_ros.body.recording import NOTHING, Recording, Span
from skel_action_ros.learn.examples import examples_of, with_rest
from skel_action_ros.learn.fused.fit import fit
from skel_action_ros.learn.hearing import listen
from skel_action_ros.learn.teaching.separation import retained
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.recognizer import Recognizer

_MARGIN = 0.15  # of sensitivity, within which the next such movement should be silent too
_READ_OUTS = ("head", "stages")
_STEPS = 8  # from the base's read-outs to the fitted ones
_ROUNDS = 4  # each gives what still fires twice the weight of the last
_AROUND = 2.0  # seconds on either side of a false event


def silenced(
    base: Model, recordings: Sequence[Recording], sensitivity: float = 0.5
) -> tuple[Model, list[Recording]]:
    """The model, and the recordings that it adds to the base's: these, and their false moments.

    A false moment is a rival, so the path check holds back a label that fits worse than it does.
    A recording may mark its own, as a span of NOTHING.
    """
    wary = min(sensitivity + _MARGIN, 1.0)
    added = [*recordings, *_false_moments(base, [r for r in recordings if not r.spans], wary)]
    model = fit(base, added)
    for doubling in range(_ROUNDS):
        scoring = _less_new_rivals(model, base)
        if not (stubborn := [*_false_moments(scoring, recordings, wary)] * 2**doubling):
            break
        model, added = fit(model, stubborn), added + stubborn
    return _eased(base, model, recordings, sensitivity, wary), added


def fired(model: Model, recordings: Sequence[Recording], sensitivity: float = 0.5) -> list[str]:
    """The labels that the recordings give: as they are, or with rest on both sides."""
    recognizer = Recognizer(model, sensitivity=sensitivity)
    return sorted({e.label for r in _both_ways(model, recordings) for e in listen(recognizer, r)})


def _eased(
    base: Model, fitted: Model, recordings: Sequence[Recording], sensitivity: float, wary: float
) -> Model:
    """`fitted`, with each label's read-outs only as far from the base's as silence takes.

    The whole way would cost real performances. One false event says little of the next, so a label
    goes on until its score alone is silent with a margin. Many are their own margin: for the sake
    of it, a label with n of them gives up at most 1/n² of its response.
    """
    shares, losses = np.zeros(len(base.labels), np.float32), 1 - retained(fitted, base)
    twins = [[base.labels.index(label) for label in pair] for pair in base.twins]
    heard = Counter(label for r in recordings for label in fired(base, [r], wary))
    affordable = np.array([max(heard[label], 1) ** -2.0 for label in base.labels])
    while True:
        arrays = {}
        for name in _READ_OUTS:
            old, new = base.arrays[name], fitted.arrays[name]
            arrays[name] = old + (shares * (new - old).T).T
        model = replace(fitted, arrays=fitted.arrays | arrays)
        near = fired(_less_new_rivals(model, base), recordings, wary)
        further = np.isin(base.labels, near) & ((shares + 1 / _STEPS) * losses <= affordable)
        further |= np.isin(base.labels, fired(model, recordings, sensitivity))
        if not (further := further & (shares < 1)).any():
            return model
        for pair in twins:  # they share their read-outs
            further[pair] = further[pair].any()
        shares[further] += 1 / _STEPS


def _less_new_rivals(model: Model, base: Model) -> Model:
    """A rival holds back the very moment that it was made of, which says nothing of the next."""
    return replace(base, arrays=base.arrays | {name: model.arrays[name] for name in _READ_OUTS})


def _both_ways(model: Model, recordings: Sequence[Recording]) -> Iterator[Recording]:
    """A recording that is cut short may hide an event that would come a moment later.

    One that marks its false moment has seen it out.
    """
    yield from recordings
    for example in examples_of([r for r in recordings if not r.spans], model.features):
        yield Recording("", with_rest(example).frames())


def _false_moments(
    model: Model, recordings: Sequence[Recording], sensitivity: float
) -> Iterator[Recording]:
    """The seconds around each event: in the recordings, or else with rest."""
    recognizer, found = Recognizer(model, sensitivity=sensitivity), False
    for number, recording in enumerate(_both_ways(model, recordings)):
        if found and number == len(recordings):
            return
        events, stamps = listen(recognizer, recording), recording.frames.stamps
        ends = {event.id: event.stamp for event in events if event.phase == "end"}
        for event in (event for event in events if event.phase == "start"):
            first = max(event.start - _AROUND / 2, event.stamp - _AROUND)
            last = min(ends[event.id], event.stamp + _AROUND)
            near = (stamps > first - _AROUND) & (stamps < last + _AROUND)
            person = ids.encode(event.person) if recording.frames.counts.max() > 1 else None
            span = Span(max(first, stamps[0]), last, NOTHING, person)
            yield replace(recording, frames=recording.frames.where(near), spans=(span,))
            found = True
