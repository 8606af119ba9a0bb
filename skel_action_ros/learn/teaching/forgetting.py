"""Remove actions, or single takes, from a model."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from skel_action_ros.body.recording import Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.archive import recordings_of, with_recordings
from skel_action_ros.learn.fused.fit import only
from skel_action_ros.learn.teaching.refit import refit
from skel_action_ros.learn.teaching.teach import OWN_TAKES, clean_labels, open_base
from skel_action_ros.recognize.model import STRIPPED, Model, read_description
from skel_action_ros.text import listed


def forget(model: Model | str | Path, *labels: str, takes: Collection[int] = ()) -> Model:
    """The model without these actions and their takes. The rest is fitted again, if it is kept.

    `takes` are single ones to remove, by the numbers that `skel-action inspect` shows. An action
    goes with its last take, unless it is a bundled one.
    """
    if not labels and not takes:
        raise SkelActionError("there is nothing to forget: give labels, or the numbers of takes")
    model = open_base(model)
    gone = set(clean_labels(labels, model.labels) if labels else ())
    for label in sorted(gone - set(model.labels)):
        raise SkelActionError(
            f"{model.source} has no action {label!r}: choose from {listed(model.labels)}"
        )
    recordings = _other_than(takes, model)
    if takes:
        gone |= set(model.labels) - _founded(model, recordings)
    if gone == set(model.labels):
        raise SkelActionError(
            f"{model.source} would have no action left: delete the file to start afresh, "
            "or teach another action first"
        )
    kept = [rest for r in recordings if (rest := cut_out(r, gone))]
    credits = tuple(credit for credit in model.credits if kept or credit != OWN_TAKES)
    model = only(replace(model, credits=credits), {*model.labels} - gone)
    return with_recordings(model, kept) if model.base == STRIPPED else refit(model, kept)


def _other_than(takes: Collection[int], model: Model) -> list[Recording]:
    recordings = dict(enumerate(recordings_of(model), 1))
    if takes and model.base == STRIPPED:
        raise SkelActionError(
            f"{model.source} cannot be fitted again without a take: forget the whole action"
        )
    for number in (number for number in takes if number not in recordings):
        raise SkelActionError(
            f"{model.source} has no take {number}: `skel-action inspect` lists those that it has"
        )
    return [recording for number, recording in recordings.items() if number not in takes]


def _founded(model: Model, recordings: Collection[Recording]) -> set[str]:
    """The labels that the recordings, or the model's base, have examples of."""
    labels = {span.label for recording in recordings for span in recording.spans}
    return labels | {*model.inherited} & {*read_description(model.base).labels}


def cut_out(recording: Recording, labels: Collection[str]) -> Recording | None:
    """The recording without the performances of `labels`, which must not become background."""
    spans = tuple(span for span in recording.spans if span.label not in labels)
    if spans == recording.spans:
        return recording
    if not spans:
        return None
    stamps, kept = recording.frames.stamps, np.ones(len(recording.frames), bool)
    for span in sorted(recording.spans, key=lambda span: span in spans):
        kept[(stamps >= span.start) & (stamps <= span.end)] = span in spans
    return replace(recording, frames=recording.frames.where(kept), spans=spans)
