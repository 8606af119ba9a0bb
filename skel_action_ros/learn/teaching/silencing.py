"""Fit a model to recordings that hold no action, until they give no event."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from skel_action_ros.body import ids
from skel_action_ros.body.recording import NOTHING, Recording, Span
from skel_action_ros.learn.evaluation.evaluate import listen
from skel_action_ros.learn.examples import examples_of, with_rest
from skel_action_ros.learn.fused.fit import fit
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.recognizer import Recognizer

_WARY = 0.65  # a sensitivity at which these takes must be silent, so that the next one is too
_ROUNDS = 4  # each gives what still fires twice the weight of the last
_AROUND = 2.0  # seconds on either side of a false event


def silenced(base: Model, recordings: Sequence[Recording]) -> tuple[Model, list[Recording]]:
    """The model, and the recordings that it adds to the base's: these, and their false moments.

    A false moment is a rival, so the path check holds back a label that fits worse than it does.
    """
    added = [*recordings, *_false_moments(base, recordings)]
    model = fit(base, added)
    for doubling in range(_ROUNDS):
        if not (stubborn := [*_false_moments(model, recordings)] * 2**doubling):
            break
        model, added = fit(model, stubborn), added + stubborn
    return model, added


def fired(model: Model, recordings: Sequence[Recording]) -> list[str]:
    """The labels that the recordings give: as they are, or with rest on both sides."""
    recognizer = Recognizer(model)
    return sorted({e.label for r in _both_ways(model, recordings) for e in listen(recognizer, r)})


def _both_ways(model: Model, recordings: Sequence[Recording]) -> Iterator[Recording]:
    """A recording that is cut short may hide an event that would come a moment later."""
    yield from recordings
    for example in examples_of(recordings, model.features):
        yield Recording("", with_rest(example).frames())


def _false_moments(model: Model, recordings: Sequence[Recording]) -> Iterator[Recording]:
    """The seconds around each event and each near one: in the recordings, or else with rest."""
    recognizer, found = Recognizer(model, sensitivity=_WARY), False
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
