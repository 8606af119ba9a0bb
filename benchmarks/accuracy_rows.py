"""What each row of the accuracy benchmark measures. Each function gives one contender's figures."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from benchmarks import data, natural
from benchmarks.contenders import KARD, Listener, classifiers, listener
from benchmarks.disturbances import DISTURBANCES
from skel_action_ros.body.recording import Dataset, Recording, keeping
from skel_action_ros.learn.evaluation.cutting import cut_clips
from skel_action_ros.learn.evaluation.evaluate import (
    clip_outcome,
    evaluate_method,
    heard,
    listen,
)
from skel_action_ros.learn.evaluation.metrics import Score, covers, total
from skel_action_ros.learn.evaluation.outcomes import ClipOutcome
from skel_action_ros.learn.evaluation.parallel import run_all
from skel_action_ros.learn.evaluation.protocols import labels_of, split
from skel_action_ros.learn.fused.sides import names_a_side
from skel_action_ros.learn.teaching.forgetting import cut_out
from skel_action_ros.learn.train import train
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.settings.evaluation import EvaluationSettings

RUNS = 3  # of a protocol that draws a sample
ROBUSTNESS_STEP = 5  # every fifth test stream is disturbed
_SAME = {"bow": "bend"}  # MSRC-12's gestures that KARD has under another name


@cache
def _clips(name: str):
    return cut_clips(data.dataset(name).recordings)


def _clip_figures(outcome: ClipOutcome) -> dict:
    return {name: outcome.summary()[name] for name in ("accuracy", "wrong", "clips")}


def clips(name: str, protocol: str, who: str) -> dict:
    """Accuracy on trimmed clips. A peer gets the better of its two forms of input."""
    folds = split(protocol, _clips(name), RUNS)
    outcomes = (clip_outcome(folds, run_all(classify, folds)) for classify in classifiers(who))
    return _clip_figures(max(outcomes, key=lambda outcome: outcome.accuracy))


def streamed_clips(name: str, protocol: str, who: str) -> dict:
    """Accuracy on trimmed clips through the streaming recogniser."""
    settings = EvaluationSettings(protocol=protocol, score="streamed-clips", jobs=1)
    return _clip_figures(evaluate_method(data.dataset(name), "fused", settings).clips)


def _score(fitted: Listener, recordings: Sequence[Recording]) -> Score:
    recordings = keeping(recordings, fitted.labels)
    return total([s.score for s in map(heard, recordings, run_all(fitted.listen, recordings))])


def _tested(name: str, odd_train: bool = True) -> list[Recording]:
    (fold,) = split("cross-subject", data.dataset(name).recordings)
    return fold.test if odd_train else fold.train


def uncut(name: str, both_ways: bool, who: str) -> dict:
    """Events on the even people's streams; with `both_ways`, on the odd ones' too."""
    ways = (True, False) if both_ways else (True,)
    return total([_score(listener(who, name, odd), _tested(name, odd)) for odd in ways]).summary()


def false_events(model: str, who: str) -> dict:
    """Events in natural movement."""
    tally = natural.tallies(listener(who, model, True).listen, "test")[-1]
    rates = {"false_per_hour": tally.per_hour, "bound": tally.upper_bound}
    return rates | {"false": tally.false.total(), "hours": tally.hours}


def unknown_gestures(who: str) -> dict:
    """KARD's model on the performances of MSRC-12's test people that are none of its actions."""
    fitted, fired = listener(who, KARD, True), []
    for stream in _tested("msrc12"):
        spans = [s for s in stream.spans if _SAME.get(s.label, s.label) not in fitted.labels]
        starts = [event for event in fitted.listen(stream) if event.phase == "start"]
        fired += [any(covers(span, event) for event in starts) for span in spans]
    return {"share": np.mean(fired), "fired": sum(fired), "performances": len(fired)}


def scores(name: str, who: str) -> dict:
    """How many events are right, by their score, where half of the gestures are unknown."""
    recordings = data.dataset(name).recordings
    known = sorted({span.label for recording in recordings for span in recording.spans})[::2]
    sided = [*filter(names_a_side, known)]
    training = [rest for r in _tested(name, False) if (rest := cut_out(r, labels_of(r) - {*known}))]
    recognizer = Recognizer(train(Dataset(name, tuple(training)), sided=sided))
    score = _score(Listener(known, partial(listen, recognizer)), _tested(name))
    right = np.array([event.score for event, _ in score.hits])
    false = np.array([event.score for event in score.false])
    figures = {}
    for band, low, high in (("high", 0.9, 2), ("middle", 0.7, 0.9), ("low", 0, 0.7)):
        hits, others = (int(((each >= low) & (each < high)).sum()) for each in (right, false))
        figures[band] = f"{hits / max(hits + others, 1):.0%} of {hits + others}"
    return figures


def shared_classes(name: str, who: str) -> dict:
    """KARD's model on another dataset's streams. Clips of its actions are spliced."""
    fitted, recordings = listener(who, KARD, True), data.dataset(name).recordings
    if recordings[0].trimmed:
        recordings = data.spliced(name, fitted.labels)
    return _score(fitted, recordings).summary()


def robustness(disturbance: str, who: str) -> dict:
    """Events on some of MSRC-12's test streams, disturbed."""
    disturb, random = DISTURBANCES[disturbance], np.random.default_rng(0)
    streams = _tested("msrc12")[::ROBUSTNESS_STEP]
    disturbed = [replace(stream, frames=disturb(stream.frames, random)) for stream in streams]
    return _score(listener(who, "msrc12", True), disturbed).summary()
