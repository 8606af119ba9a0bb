"""Add actions to a model from a few takes, silence false events, and forget actions."""

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from skel_action_ros.arrays import Array
from skel_action_ros.body import ids, synthetic
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import NO_ACTION, Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.timeline import stamped
from skel_action_ros.learn.archive import recordings_of, with_recordings
from skel_action_ros.learn.evaluation.evaluate import listen
from skel_action_ros.learn.fused import everyday, sides
from skel_action_ros.learn.fused.fused_model import labels_of, only, retained
from skel_action_ros.learn.teaching import lineage
from skel_action_ros.learn.teaching.separation import separation
from skel_action_ros.learn.teaching.shown import Source, recordings_in, takes_in
from skel_action_ros.recognize.model import Model, check_labels, model_path
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.settings.input import InputSettings

Base = Model | str | Path | None

_WARY = 0.65  # a sensitivity at which nothing takes must be silent, so that the next one is too
_ROUNDS = 4  # each gives what still fires twice the weight of the last
_AROUND = 3.0  # seconds on either side of a false event
_HARMED = 0.88  # the share of its read-out under which an action may be missed
_OWN_TAKES = {"name": "taught takes", "credit": "", "licence": ""}

_log = logging.getLogger(__name__)


class Taught(NamedTuple):
    """A model, a report on it, and what the user should hear of before it goes live."""

    model: Model
    report: str
    troubles: list[str]


def teach(
    label: str | None,
    takes: Source | Iterable[Source],
    base: Base = None,
    *,
    sided: bool | None = None,
    rate: float = 30.0,
    person: ids.Person | None = None,
    **settings: Any,
) -> Model:
    """`base` with the action `label`, or with more takes of it. Save it with `.save(path)`.

    A take is a recording's path, or upright joints (frames, 15, 3) at `rate`. With None as the
    label the takes are no action, and stop firing. `base` is a model, its path, "bundled", or
    None for no actions. A `sided` action is silent for its mirror image; by default a new one is
    if its label says left or right. `settings` are any of `InputSettings`. A collision, or a take
    that is left out, is logged as a warning.
    """
    labels = [] if label is None else clean_labels([label])
    model = open_base(base)
    recordings = recordings_in(takes, InputSettings().changed(**settings), rate)
    if labels:
        found = takes_in(recordings, labels, None if person is None else ids.encode(person))
        sided = names_a_side(labels[0], model) if sided is None else sided
        taught = add_takes(model, found[labels[0]], sided)
    else:
        taught = add_nothing(model, recordings)
    _log.info("%s", taught.report)
    for text in taught.troubles:
        _log.warning("%s", text)
    return taught.model


def forget(model: Model | str | Path, *labels: str) -> Model:
    """The model without these actions and their takes. The rest is fitted again, if it is kept."""
    model, gone = open_base(model), set(clean_labels(labels))
    for label in sorted(gone - set(model.labels)):
        raise SkelActionError(
            f"{model.source} has no action {label!r}: choose from {', '.join(model.labels)}"
        )
    if gone == set(model.labels):
        raise SkelActionError(
            f"{model.source} would have no action left: delete the file to start afresh, "
            "or teach another action first"
        )
    kept = [rest for r in recordings_of(model) if (rest := _cut_out(r, gone))]
    info: dict[str, Any] = model.info | {"taught": True}
    if info.get("base") == lineage.STRIPPED:
        return with_recordings(lineage.without(replace(model, info=info), gone), kept)
    if info.get("base") == lineage.BUNDLED:
        info["forgotten"] = sorted({*info.get("forgotten", ()), *gone})
    info["data"] = [source for source in info.get("data", ()) if kept or source != _OWN_TAKES]
    return lineage.refit(only(replace(model, info=info), {*model.labels} - gone), kept)


def open_base(base: Base) -> Model:
    """The model to teach, which knows what it grew from."""
    if base is None:
        return everyday.blank()
    model = base if isinstance(base, Model) else Model.load(model_path(base))
    if model.method != "fused":
        raise SkelActionError(
            f"{model.source} uses the {model.method} method, and only fused models can be taught "
            "or forget: use `skel-action train`"
        )
    if model.has_skeletons or not labels_of(model):
        return model
    bundled = Path(model.source).resolve() == model_path(lineage.BUNDLED).resolve()
    if model.info.get("base") == lineage.BUNDLED and _OWN_TAKES not in model.info.get("data", ()):
        bundled = True  # it has only forgotten
    grown = lineage.BUNDLED if bundled else lineage.STRIPPED
    return replace(model, info=model.info | {"base": grown})


def clean_labels(labels: Iterable[str]) -> list[str]:
    """The labels as typed, less repeats and spaces at their ends."""
    checked = [check_labels([label])[0].strip() for label in labels]
    for label in (label for label in checked if label.lower() in NO_ACTION):
        raise SkelActionError(f"{label!r} is no action: to silence a movement, teach --nothing")
    return list(check_labels(list(dict.fromkeys(checked))))


def names_a_side(label: str, base: Model) -> bool:
    """Whether a new label says left or right, so that its mirror image would be a wrong event."""
    return label not in labels_of(base) and sides.names_a_side(label)


def add_takes(base: Model, takes: Sequence[Recording], sided: bool) -> Taught:
    """Teach `base`, from `open_base`, the takes of one action, and judge the result."""
    label = takes[0].spans[0].label
    model = _keeping(lineage.fit(base, takes, [label] if sided else []), base, takes)
    found = separation(model, label, takes, base)
    return Taught(model, str(found), [found.trouble] if found.trouble else [])


def add_nothing(base: Model, recordings: Sequence[Recording]) -> Taught:
    """Teach `base` that the recordings hold no action, firmly enough that they stay silent."""
    check_has_actions(base)
    shown = [Recording(r.name, stamped(r.frames)) for r in recordings]
    before = _fired(base, shown)
    model, added = lineage.fit(base, shown), list(shown)
    for doubling in range(_ROUNDS):
        if not (stubborn := _false_moments(model, shown) * 2**doubling):
            break
        model, added = lineage.fit(model, stubborn), added + stubborn
    after = _fired(model, shown)
    report = f"That fired {', '.join(before) or 'nothing'}, and now {', '.join(after) or 'nothing'}"
    troubles = [
        f"{label} collides with what was shown as nothing, and may now be missed: add takes of it"
        for label, share in zip(model.labels, retained(model, base), strict=True)
        if share < _HARMED or label in after
    ]
    return Taught(_keeping(model, base, added), report, troubles)


def rehearse() -> None:
    """Load every kernel that teaching needs, so that the first real takes do not wait for one."""
    add_takes(open_base(lineage.BUNDLED), [synthetic.script(["punch"], pause=0.5)], sided=False)


def check_has_actions(base: Model) -> None:
    """Raise for the blank model, which has no false events to silence."""
    if not labels_of(base):
        raise SkelActionError(
            "there is no action to silence: give the model that fired as the base"
        )


def _keeping(model: Model, base: Model, added: Sequence[Recording]) -> Model:
    data = [source for source in model.info.get("data", ()) if source != _OWN_TAKES]
    info = model.info | {"taught": True, "data": [*data, _OWN_TAKES]}
    return with_recordings(replace(model, info=info), [*recordings_of(base), *added])


def _fired(model: Model, recordings: Sequence[Recording]) -> list[str]:
    recognizer = Recognizer(model)
    return sorted({event.label for r in recordings for event in listen(recognizer, r)})


def _false_moments(model: Model, recordings: Sequence[Recording]) -> list[Recording]:
    """The seconds around each event, and around each that nearly fires."""
    recognizer, moments = Recognizer(model, sensitivity=_WARY), []
    for recording in recordings:
        stamps, near = recording.frames.stamps, np.zeros(len(recording.frames), bool)
        for event in listen(recognizer, recording):
            near |= (stamps > event.start - _AROUND) & (stamps < event.stamp + _AROUND)
        if near.any():
            moments.append(replace(recording, frames=_frames_at(recording.frames, near)))
    return moments


def _cut_out(recording: Recording, labels: Collection[str]) -> Recording | None:
    """The recording without the performances of `labels`, which must not become background."""
    spans = tuple(span for span in recording.spans if span.label not in labels)
    if spans == recording.spans:
        return recording
    if not spans:
        return None
    stamps, kept = recording.frames.stamps, np.ones(len(recording.frames), bool)
    for span in sorted(recording.spans, key=lambda span: span in spans):
        kept[(stamps >= span.start) & (stamps <= span.end)] = span in spans
    return replace(recording, frames=_frames_at(recording.frames, kept), spans=spans)


def _frames_at(frames: Frames, chosen: Array) -> Frames:
    bodies = np.repeat(chosen, frames.counts)
    per_frame = {name: getattr(frames, name)[chosen] for name in ("stamps", "arrivals", "counts")}
    return replace(frames, **per_frame, ids=frames.ids[bodies], joints=frames.joints[bodies])
