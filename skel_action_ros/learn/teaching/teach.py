"""Add actions to a model from a few takes, and silence false events."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from skel_action_ros import synthetic
from skel_action_ros.body import ids
from skel_action_ros.body.recording import NO_ACTION, NOTHING, Recording, keeping
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.timeline import stamped
from skel_action_ros.learn.archive import recordings_of, with_recordings
from skel_action_ros.learn.fused import blank, sides
from skel_action_ros.learn.fused.fit import fit, labels_of
from skel_action_ros.learn.hearing import Fault, Hearing, mended, takes_of
from skel_action_ros.learn.teaching.agreement import GROUP, disagree
from skel_action_ros.learn.teaching.separation import retained, separation
from skel_action_ros.learn.teaching.silencing import fired, silenced
from skel_action_ros.learn.teaching.sources import Source, originals, recordings_in, takes_in
from skel_action_ros.learn.teaching.takes import cut_takes
from skel_action_ros.learn.templates import templates_of
from skel_action_ros.recognize.model import STRIPPED, Credit, Model, check_labels, model_path
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.recognition import BUNDLED_NAMES
from skel_action_ros.text import Spellings, listed

Base = Model | str | Path | None

OWN_TAKES = Credit("taught takes")

_HARMED = 0.75  # the share of its response under which an action may be missed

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
    label the takes are no action, and stop firing. `base` is a model, its path, "bundled", "kard",
    or None for no actions. A `sided` action is silent for its mirror image; by default a new one is
    if its label says left or right. `settings` are any of `InputSettings`. A collision, or a take
    that is left out, is logged as a warning.
    """
    model = open_base(base)
    labels = [] if label is None else clean_labels([label], model.labels)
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


def open_base(base: Base) -> Model:
    """The model to teach, which knows what it grew from."""
    if base is None:
        return blank.load()
    model = base if isinstance(base, Model) else Model.load(model_path(base))
    if model.method != "fused":
        raise SkelActionError(
            f"{model.source} uses the {model.method} method, and only fused models can be taught "
            "or forget: use `skel-action train`"
        )
    if model.has_skeletons or not labels_of(model):
        return model
    if model.base in BUNDLED_NAMES and OWN_TAKES not in model.credits:
        return model  # it has only forgotten
    path = Path(model.source).resolve()
    name = next((name for name in BUNDLED_NAMES if model_path(name).resolve() == path), STRIPPED)
    return replace(model, base=name, inherited=model.labels)


def clean_labels(labels: Iterable[str], known: Sequence[str] = ()) -> list[str]:
    """The labels as typed, less repeats and spaces at their ends.

    One that differs from a `known` one only in letter case, spacing or encoding is that one.
    """
    spellings = Spellings(known)
    checked = [spellings.of(check_labels([label])[0].strip()) for label in labels]
    for label in (label for label in checked if label.lower() in NO_ACTION):
        raise SkelActionError(
            f"{label!r} is no action: teach --nothing adds such takes, and forget --takes "
            "removes them"
        )
    return list(check_labels(list(dict.fromkeys(checked))))


def names_a_side(label: str, base: Model) -> bool:
    """Whether a new label says left or right, so that its mirror image would be a wrong event."""
    return label not in labels_of(base) and sides.names_a_side(label)


def add_takes(base: Model, takes: Sequence[Recording], sided: bool) -> Taught:
    """Teach `base`, from `open_base`, the takes of one action, and judge the result."""
    label = takes[0].spans[0].label
    kept = [r for r in recordings_of(base) if [span.label for span in r.spans] == [label]]
    # A kept take counts again only where the fit must change: to learn a side, or a path.
    settled = any(t.name == label and t.against is None for t in templates_of(base))
    settled = settled and (not sided or label in base.sided)
    model, mixed = base, ""
    if fresh := originals(takes, kept if settled else ()):
        model = _keeping(fit(base, fresh, [label] if sided else []), base, fresh)
        mixed = _mixed(model, base, fresh, kept)
    model, faults = mended(model, recordings_of(model))
    own = [fault for fault in faults if label in (fault.label, fault.heard)]
    found = separation(model, takes, base, [fault.told_of(label) for fault in own])
    others = [str(fault) for fault in _new(faults, base) if fault not in own]
    return Taught(model, str(found), [*filter(None, (mixed, *found.troubles, *others))])


def add_nothing(base: Model, recordings: Sequence[Recording], sensitivity: float = 0.5) -> Taught:
    """Teach `base` that the recordings hold no action, and play them to the result."""
    check_has_actions(base)
    shown = [Recording(r.name, stamped(r.frames), r.spans) for r in keeping(recordings, [NOTHING])]
    model, added = silenced(base, shown, sensitivity)
    model = _keeping(model, base, added)
    before, after = fired(base, shown, sensitivity), fired(model, shown, sensitivity)
    report = f"It fired {listed(before)}" if before else "It did not fire before"
    report += f", and now fires {listed(after)}" if after else ", and is now silent"
    if not before:
        report += ". If something does fire, these takes may not show it"
    faults = Hearing(model, takes_of(model, recordings_of(base))).faults(model)
    harmed = {*after, *(fault.label for fault in _new(faults, base))}
    troubles = [
        f"{label} collides with what was shown as nothing, and may now be missed: add takes of it"
        + _undoing(model, base)
        for label, share in zip(model.labels, retained(model, base), strict=True)
        if share < _HARMED or label in harmed
    ]
    return Taught(model, report, troubles)


def rehearse() -> None:
    """Load every kernel that teaching needs, so that the first real takes do not wait for one."""
    add_takes(open_base("bundled"), [synthetic.script(["punch"], pause=0.5)], sided=False)


def check_has_actions(base: Model) -> None:
    """Raise for the blank model, which has no false events to silence."""
    if not labels_of(base):
        raise SkelActionError(
            "there is no action to silence: give the model that fired as the base"
        )


def _mixed(model: Model, base: Model, takes: Sequence[Recording], kept: Sequence[Recording]) -> str:
    """A warning if these takes, with the `kept` ones of their label, show two different things."""
    label = takes[0].spans[0].label
    earlier: list[Recording] = []
    for recording in kept[-GROUP:]:
        with suppress(SkelActionError):  # `train` also keeps clips in which nobody is seen
            earlier += cut_takes(recording, label)
    sided = label in model.sided
    if not disagree([*earlier, *takes], sided) or disagree(earlier, sided):
        return ""
    question = f"are they all one action{', on one side' if sided else ''}?"
    if not earlier:
        return f"the takes of {label} are unlike each other: {question}"
    undoing = _undoing(model, base)
    return f"the new takes of {label} are unlike its earlier ones: check that they show it{undoing}"


def _undoing(model: Model, base: Model) -> str:
    """The end of a sentence that says how to take out what `model` has added, where that works."""
    if model.base == STRIPPED:
        return ""
    before, after = (len(each.recordings) for each in (base, model))
    numbers = " ".join(map(str, range(before + 1, after + 1)))
    return f"; in the new model, `forget --takes {numbers}` undoes this"


def _keeping(model: Model, base: Model, added: Sequence[Recording]) -> Model:
    credits = tuple(dict.fromkeys([*model.credits, OWN_TAKES]))
    return with_recordings(replace(model, credits=credits), [*recordings_of(base), *added])


def _new(faults: Sequence[Fault], base: Model) -> list[Fault]:
    """Those that `base` did not have already."""
    if not faults or not base.has_skeletons:
        return list(faults)
    earlier = Hearing(base, takes_of(base, recordings_of(base))).faults(base)
    return [fault for fault in faults if fault[:2] not in {old[:2] for old in earlier}]
