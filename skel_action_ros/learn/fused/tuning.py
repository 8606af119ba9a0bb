"""Choose a model's thresholds and calibration, on people whom the fit has not seen."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from skel_action_ros.arrays import F32, Array
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Span
from skel_action_ros.features.stream import Run, stream_for
from skel_action_ros.learn.evaluation import metrics
from skel_action_ros.learn.examples import APART, Example
from skel_action_ros.learn.fused import lookalikes
from skel_action_ros.learn.fused.lessons import Traits
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.scorer import Scorer, open_scorer
from skel_action_ros.settings.limits import MAX_PEOPLE

CANDIDATES = np.arange(0.15, 0.66, 0.025)
TOLERANCE = 0.015  # of F1 given up for a higher threshold: a false action is worse than a miss
CONFUSED = 0.2  # the share of a label's takes, taken for one other label, that is worth a warning
USUAL_CALIBRATION = np.array([12.0, -0.09], np.float32)
_LEAST, _CEILING = 0.19, 0.5  # of an untuned threshold
_WARINESS = 2.5  # times the square of a label's score on everyday movement
_FLOORS = ((1, 5, 12), (0.32, 0.28, _LEAST))  # labels, and the least threshold with so many
_BESIDE_TUNED = (0.25, 0.35)
_SURER = ((2, 3, 5), (0.0, 0.02, 0.04))  # takes, and what they add to a threshold
_HOLDS = (0.12, 0.4)  # seconds
_MOST_FRAMES = 40_000  # of each fold


class _Trial(NamedTuple):
    """Examples end to end, as a model that has not seen them scores them."""

    model: Model
    scorer: Scorer
    run: Run
    scores: F32
    spans: list[Span]


def with_usual_thresholds(model: Model, takes: Array, shown: Collection[str]) -> Model:
    """`model` with a threshold for each label that was not tuned on people left out.

    It is higher for an action that is like everyday movement. It is also higher where there are
    few labels, since most gestures are then unknown. Beside tuned labels it varies less: their many
    examples hold its scores down. More `takes` raise all of an action's scores, and so this too.

    `info["likeness"]` says how like everyday movement each label is that was `shown`, now or
    earlier. One that it lacks, or that has no stages, was fitted to score on another scale, and
    keeps the threshold that it came with.
    """
    listed = [*shown, *(entry.get("label") for entry in model.info.get("likeness", ()))]
    likeness, kinds = lookalikes.likeness(model)
    entries = [
        {"label": label, "score": round(score, 3), "kind": kind}
        for label, score, kind in zip(model.labels, likeness.tolist(), kinds, strict=True)
        if label in listed
    ]
    trained = np.isin(model.labels, model.info.get("tuned", []))
    kept = trained | (model.arrays["patience"] == 0) | [n not in listed for n in model.labels]
    bounds = _BESIDE_TUNED if trained.any() else (np.interp(len(kept), *_FLOORS), _CEILING)
    usual = (_LEAST + _WARINESS * likeness**2).clip(*bounds) + np.interp(takes, *_SURER)
    arrays = {"thresholds": np.where(kept, model.arrays["thresholds"], usual).astype(np.float32)}
    return replace(model, arrays=model.arrays | arrays, info=model.info | {"likeness": entries})


def hold(traits: Traits) -> float:
    """The seconds for which a label must lead: fewer for a brief action."""
    return float(np.interp(traits.seconds, (1.4, 3.2), _HOLDS))


def patience(traits: Traits) -> float:
    """The seconds over which the stages seen so far fade: longer for a long action."""
    return float(np.clip(0.6 * traits.seconds, 1.8, 3.6))


def linger(traits: Traits) -> float:
    """The seconds for which a score may dip before its action ends: longer for a long action."""
    return min((0.35 if traits.sustained else 0.12) + 0.08 * max(traits.seconds - 3, 0), 3.0)


def release(traits: Traits) -> float:
    """The share of its peak under which a score is low: less where it may swing and go on."""
    return 0.75 if traits.sustained else 0.85


def refractory(traits: Traits) -> float:
    """The seconds after a start in which a second one would be the same performance.

    An action that may go on has none, so that it is heard again after an early end. Nor has one of
    many takes: its score seldom dips midway, and some people repeat it much faster than the rest.
    """
    return min(0.55 * traits.seconds, 1.6) if traits.few and not traits.sustained else 0.0


def performed_in(examples: Iterable[Example]) -> set[str]:
    """The labels that have frames to score."""
    return {example.labels[take] for example in examples for take in example.performed()}


def tuned(model: Model, trials: Sequence[Model], folds: Sequence[Sequence[Example]]) -> Model:
    """`model` with the settings that serve each of `trials` best on the fold that it lacks.

    A label that no fold holds keeps its threshold.
    """
    tried = sorted(performed_in(chain(*folds)))
    choices = np.where(
        np.isin(model.labels, tried), CANDIDATES[:, None], model.arrays["thresholds"]
    )
    choices = choices.astype(np.float32)
    held_out = [_trial(trial, fold) for trial, fold in zip(trials, folds, strict=True)]
    outcomes = [[_outcome(trial, thresholds) for trial in held_out] for thresholds in choices]
    f1 = np.array([metrics.total(outcome).f1 for outcome in outcomes])
    chosen = np.flatnonzero(f1 >= f1.max() - TOLERANCE)[-1] if f1.any() else len(f1) // 2
    arrays = {
        "thresholds": choices[chosen],
        "calibration": _calibration(held_out) - np.array([0, CANDIDATES[chosen]], np.float32),
    }
    info = {
        "tuned": tried,
        "held_out_f1": round(float(f1[chosen]), 3),
        "confusions": _confusions(outcomes[0]),  # a high threshold may silence both of a pair
    }
    return replace(model, arrays=model.arrays | arrays, info=model.info | info)


def _trial(model: Model, examples: Sequence[Example]) -> _Trial:
    runs, spans, now, room = [], [], 0.0, _MOST_FRAMES
    for index in np.random.default_rng(0).permutation(len(examples)):
        example = examples[index].thinned(15.0)
        example = replace(example, times=example.times - example.times[0] + now)
        runs.append(example.frames())
        spans += example.spans()
        now, room = example.times[-1] + APART, room - len(example.times)
        if room <= 0:
            break
    frames = Frames.joined(runs)
    run = stream_for(frames, model.features).run(frames)
    scorer = open_scorer(model, MAX_PEOPLE)
    return _Trial(model, scorer, run, Classifier(model, scorer=scorer).score(run.rows), spans)


def _outcome(trial: _Trial, thresholds: F32) -> metrics.Score:
    model = replace(trial.model, arrays=trial.model.arrays | {"thresholds": thresholds})
    events = Classifier(model, scorer=trial.scorer).run(trial.run, trial.scores)
    return metrics.score_events(events, trial.spans)


def _calibration(trials: Sequence[_Trial]) -> F32:
    """The logistic curve from a frame's score to the chance that its action is under way."""
    scores, truths = [], []
    for model, _, run, scored, spans in trials:
        truth = np.zeros(scored.shape, bool)
        for start, end, label, _ in spans:
            during = slice(*np.searchsorted(run.rows["stamp"], (start, end + metrics.GRACE)))
            truth[during, model.labels.index(label)] = True
        scores.append(scored[scored > 0])
        truths.append(truth[scored > 0])
    score, sign = np.concatenate(scores).astype(float), 2 * np.concatenate(truths) - 1

    def loss(curve: Array) -> float:
        chance = expit(sign * curve[0] * (score - curve[1]))
        return float(-np.log(chance + 1e-9).sum() / max(len(score), 1))

    return np.asarray(minimize(loss, (10, 0.3), bounds=((4, 20), (0.1, 0.9))).x, np.float32)


def _confusions(outcomes: Sequence[metrics.Score]) -> list[tuple[str, str, float]]:
    """(performed, announced, share of the performances), the worst first."""
    takes: Counter[str] = Counter()
    mistakes: Counter[tuple[str, str]] = Counter()
    for outcome in outcomes:
        takes.update(span.label for span in (*outcome.missed, *(h.span for h in outcome.hits)))
        for span in outcome.missed:
            heard = {event.label for event in outcome.false if metrics.covers(span, event)}
            mistakes.update((span.label, label) for label in heard)
    shares = [(a, b, round(count / takes[a], 2)) for (a, b), count in mistakes.items()]
    return sorted((share for share in shares if share[2] >= CONFUSED), key=lambda s: -s[2])
