"""Takes from what a user hands over: files, folders of them, or arrays."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from skel_action_ros.arrays import Array
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.correction import corrected
from skel_action_ros.io.recordings import is_recording, read_uncorrected
from skel_action_ros.learn.clips.checks import check_clips
from skel_action_ros.learn.teaching.agreement import odd_takes
from skel_action_ros.learn.teaching.takes import cut_takes, find_take
from skel_action_ros.paths import expanded
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.limits import MAX_RATE
from skel_action_ros.text import Spellings, listed

Source = str | PathLike[str] | Array | Frames | Recording

_log = logging.getLogger(__name__)


def recordings_in(
    sources: Source | Iterable[Source], settings: InputSettings, rate: float = 30.0
) -> list[Recording]:
    """An array is upright joints (frames, 15, 3), at `rate`."""
    if not 1 < rate <= MAX_RATE:
        raise SkelActionError(f"rate cannot be {rate}: give the takes' frames a second")
    alone = isinstance(sources, str | PathLike | Frames | Recording)
    given: Any = [sources] if alone or getattr(sources, "ndim", 0) == 3 else sources
    given = list(given)
    if settings != InputSettings() and not any(isinstance(s, str | PathLike) for s in given):
        raise SkelActionError("input settings describe files: give arrays upright, in metres")
    found: list[Recording] = []
    for number, source in enumerate(given, 1):
        if isinstance(source, str | PathLike):
            found += _read(expanded(source), settings)
        elif isinstance(source, Recording):
            found.append(source)
        elif isinstance(source, Frames):
            found.append(Recording(f"take {number}", source))
        else:
            (joints,) = check_clips([source])
            frames = Frames.of_person(np.arange(len(joints)) / rate, joints)
            found.append(Recording(f"take {number}", frames))
    if not found:
        raise SkelActionError("there are no takes: give at least one recording")
    ready = all(isinstance(source, Frames | Recording) for source in given)
    return found if ready else corrected(found, settings)


def takes_in(
    recordings: Sequence[Recording], labels: Sequence[str], person: int | None = None
) -> dict[str, list[Recording]]:
    """The takes of each label, less any that is clearly unlike the others.

    A recording gives the performances that it labels so. For a single label, an unlabelled one is
    a take; so is one of a single performance, where all share one other label.
    """
    takes: dict[str, list[Recording]] = {label: [] for label in labels}
    spellings = Spellings(labels)
    recordings = [recording.relabelled(spellings.of) for recording in recordings]
    there = sorted({span.label for recording in recordings for span in recording.spans})
    renaming = len(there) == 1 and there != list(labels)
    for recording in recordings:
        named = [label for label in labels if any(s.label == label for s in recording.spans)]
        if named and not recording.trimmed:
            for label in named:
                takes[label] += cut_takes(recording, label)
        elif named or (len(labels) == 1 and len(recording.spans) <= int(renaming)):
            label = (named or labels)[0]
            takes[label].append(find_take(recording.frames, label, recording.name, person))
        elif not recording.spans:
            raise SkelActionError(
                f"{recording.name} does not say which action it holds: teach one label at a time"
            )
    for label in (label for label, own in takes.items() if not own):
        raise SkelActionError(f"nothing is labelled {label!r}: choose from {listed(there)}")
    return {label: agreeing(own) for label, own in takes.items()}


def agreeing(takes: Sequence[Recording]) -> list[Recording]:
    """One action's takes, less copies and any that is clearly unlike the others, which it logs."""
    takes = originals(takes)
    odd, label = odd_takes(takes, clearly=True), takes[0].spans[0].label
    for index in odd:
        _log.warning("%s is left out: it is unlike the other takes of %s", takes[index].name, label)
    return [take for index, take in enumerate(takes) if index not in odd]


def originals(takes: Sequence[Recording], kept: Sequence[Recording] = ()) -> list[Recording]:
    """The takes that are no copy of an earlier or a `kept` one. It logs the others."""
    seen, fresh = {recording.frames.joints.tobytes(): recording for recording in kept}, []
    for take in takes:
        if (first := seen.setdefault(take.frames.joints.tobytes(), take)) is take:
            fresh.append(take)
        else:
            _log.warning("%s is left out: it is the same take as %s", take.name, first.name)
    return fresh


def _read(path: Path, settings: InputSettings) -> Iterator[Recording]:
    paths = [path]
    if path.is_dir() and not is_recording(path):
        paths = sorted(filter(is_recording, path.glob("[!.]*")))
        if not paths:
            raise SkelActionError(
                f"{path} holds no recordings itself: give those of one action, as bags or CSV files"
            )
    for one in paths:
        yield from read_uncorrected(one, settings)
