"""Test a method under a protocol, or a fitted model, on labelled data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from skel_action_ros.body.recording import Dataset, Recording, keeping
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.clips.estimator import ActionClassifier
from skel_action_ros.learn.evaluation.cutting import Clip, cut_clips
from skel_action_ros.learn.evaluation.metrics import person_seconds, score_events
from skel_action_ros.learn.evaluation.outcomes import (
    NOTHING,
    Answer,
    ClipOutcome,
    Evaluation,
    Heard,
    StreamOutcome,
)
from skel_action_ros.learn.evaluation.parallel import run_all
from skel_action_ros.learn.evaluation.protocols import SUBSETS, Fold, labels_of, split
from skel_action_ros.learn.hearing import listen
from skel_action_ros.learn.train import train
from skel_action_ros.recognize.events import Event
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.settings.evaluation import EvaluationSettings
from skel_action_ros.text import listed

Fit = Callable[[Dataset], Model]

_BY_PERSON = ("new-person", "cross-subject")
_MOST_FOLDS = 12  # with more people than this, `auto` is cross-subject


def classify(fold: Fold[Clip], method: str) -> list[str]:
    """The labels that `ActionClassifier` gives to the fold's test clips."""
    classifier = ActionClassifier(method=method, rate=fold.train[0].rate, axes="body")
    classifier.fit([clip.joints for clip in fold.train], [clip.label for clip in fold.train])
    return list(map(str, classifier.predict([clip.joints for clip in fold.test])))


def classify_streamed(recognizer: Recognizer, clip: Clip) -> str:
    """The label whose live scores, summed over the clip, are highest against its threshold."""
    recognizer.flush()
    rows = recognizer.stream.run(clip.recording().frames).rows
    scores = recognizer.classifier.score(rows).sum(axis=0) / recognizer.classifier.thresholds
    if allowed := recognizer.classifier.spotting.actions:
        scores *= np.isin(recognizer.labels, allowed)
    return recognizer.labels[int(scores.argmax())] if scores.any() else NOTHING


def heard(recording: Recording, events: list[Event]) -> Heard:
    """`events` with their score."""
    score = score_events(events, recording.spans, person_seconds(recording.frames))
    return Heard(recording, events, score)


def clip_outcome(folds: Sequence[Fold[Clip]], labels: Sequence[Sequence[str]]) -> ClipOutcome:
    """The outcome of giving each fold's test clips its `labels`."""
    pairs = zip(folds, labels, strict=True)
    return ClipOutcome({fold.name: list(map(Answer, fold.test, own)) for fold, own in pairs})


def _streamed_fold(fit: Fit, live: dict[str, Any], fold: Fold[Clip]) -> list[str]:
    training = Dataset(fold.name, tuple(clip.recording() for clip in fold.train))
    recognizer = Recognizer(fit(training), **live)
    return [classify_streamed(recognizer, clip) for clip in fold.test]


def _event_fold(fit: Fit, live: dict[str, Any], fold: Fold[Recording]) -> list[list[Event]]:
    recognizer = Recognizer(fit(Dataset(fold.name, tuple(fold.train))), **live)
    return [listen(recognizer, recording) for recording in fold.test]


def _labels(recordings: Sequence[Recording]) -> set[str]:
    return set().union(*map(labels_of, recordings))


def _chosen(dataset: Dataset, names: Sequence[str]) -> Sequence[Recording]:
    """The recordings, less the clips and spans of actions that are not among `names`."""
    if not names:
        return dataset.recordings
    present = _labels(dataset.recordings)
    labels = {
        label
        for name in names
        for label in ([name] if name in present else SUBSETS.get(name.lower(), [name]))
    }
    if absent := labels - present:
        raise SkelActionError(
            f"{dataset.name} has no action {min(absent)!r}: use {listed(sorted(present))}"
        )
    return [r for r in keeping(dataset.recordings, labels) if r.spans or not r.trimmed]


def _trimmed(recordings: Sequence[Recording]) -> bool:
    labelled = [recording for recording in recordings if recording.spans]
    return bool(labelled) and all(recording.trimmed for recording in labelled)


def _default_protocol(recordings: Sequence[Recording]) -> str:
    subjects = {recording.subject for recording in recordings if recording.spans}
    if len(subjects) < 2 or "" in subjects:
        return "setup-b"
    return "new-person" if len(subjects) <= _MOST_FOLDS else "cross-subject"


def evaluate_method(
    dataset: Dataset,
    method: str = "fused",
    settings: EvaluationSettings | None = None,
    background: Sequence[Recording] = (),
    sided: Sequence[str] = (),
    **live: Any,
) -> Evaluation:
    """Train and test in each fold. `background` and `sided` go to `train`, `live` to `Recognizer`.

    By default clips are classified, and uncut data of held-out people is scored by events too.
    """
    settings = settings or EvaluationSettings()
    recordings = _chosen(dataset, settings.labels)
    if not _labels(recordings):
        raise SkelActionError(
            f"{dataset.name} has no labels: add a `label` column or a label table"
        )
    protocol = _default_protocol(recordings) if settings.protocol == "auto" else settings.protocol
    fit = partial(train, method=method, background=background, sided=sided)
    each = partial(run_all, cores=settings.jobs, scheduler=settings.scheduler)
    result = Evaluation(dataset, method, protocol)
    uncut = protocol in _BY_PERSON and not _trimmed(recordings)
    by_events = settings.score == "events" or (settings.score == "auto" and uncut)
    streamed = settings.score == "streamed-clips"
    given = [*live, *["background"] * bool(background), *["sided"] * bool(sided)]
    if given and not (by_events or streamed):
        raise SkelActionError(
            f"{given[0]} has no effect on the clip classifier: leave it out, or give --score "
            "streamed-clips or events"
        )

    if settings.score != "events":
        folds = split(protocol, cut_clips(recordings), settings.runs)
        work = partial(_streamed_fold, fit, live) if streamed else partial(classify, method=method)
        result = replace(result, clips=clip_outcome(folds, each(work, folds)))
    if by_events:
        parts = split(protocol, recordings, settings.runs)
        events = zip(parts, each(partial(_event_fold, fit, live), parts), strict=True)
        streams = {fold.name: list(map(heard, fold.test, own)) for fold, own in events}
        result = replace(result, streams=StreamOutcome(streams))
    return result


def evaluate_model(
    dataset: Dataset, model: Model, settings: EvaluationSettings | None = None, **live: Any
) -> Evaluation:
    """Test `model` on all of `dataset` through `Recognizer`, whose settings `live` holds."""
    settings = settings or EvaluationSettings()
    recognizer = Recognizer(model, **live)
    recordings = _chosen(dataset, settings.labels)
    present = _labels(recordings)
    known = set(recognizer.classifier.spotting.actions or model.labels)
    result = Evaluation(
        dataset,
        model.method,
        model=model.source,
        unknown=tuple(sorted(present - known)),
        trained_on=any(credit.name == dataset.name for credit in model.credits),
    )
    by_events = settings.score == "events" or (
        settings.score == "auto" and not _trimmed(recordings)
    )
    recordings = keeping(recordings, known)
    if by_events:
        if not any(person_seconds(recording.frames) for recording in recordings):
            raise SkelActionError(
                f"nobody stays in view in {dataset.name}: check it with `skel-action inspect`"
            )
        events = run_all(partial(listen, recognizer), recordings)
        return replace(result, streams=StreamOutcome({"all": list(map(heard, recordings, events))}))
    if not (clips := cut_clips(recordings)):
        raise SkelActionError(
            f"{dataset.name} holds none of the actions of {model.source}: give `--score events` "
            "to count its false events"
        )
    labels = run_all(partial(classify_streamed, recognizer), clips)
    return replace(result, clips=clip_outcome([Fold("all", [], clips)], [labels]))
