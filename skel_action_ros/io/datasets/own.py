"""A user's own data: labelled recordings, and clips laid out as `LABEL/SUBJECT_TAKE`."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from skel_action_ros.body.recording import NO_ACTION, Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.recordings import IDLE_TAG, read_uncorrected
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.text import Spellings, listed, plain_text

_PERFORMER = 2  # times as many frames as anyone else in a clip


def _named(path: Path, recording: Recording, subjects: Spellings) -> Recording:
    """With the subject and take that the file's name gives, unless the file says them itself."""
    subject, _, take = (path.name if path.is_dir() else path.stem).rpartition("_")
    tags = {"take": take, **recording.tags} if subject else recording.tags
    return replace(
        recording, subject=subjects.of(recording.subject or plain_text(subject)), tags=tags
    )


def _as_clip(recording: Recording, label: str) -> Recording:
    frames, person = recording.frames, None
    if not np.isfinite(frames.joints).any():
        raise SkelActionError(f"{recording.name} holds nobody: remove it, or record it again")
    if frames.counts.max() > 1:
        people, seen = np.unique(frames.ids, return_counts=True)
        if len(people) < 2 or seen.max() < _PERFORMER * np.sort(seen)[-2]:
            raise SkelActionError(
                f"{recording.name} holds several people: say who performs in a label table with "
                "start, end, label and person"
            )
        person = int(people[seen.argmax()])
    stamps, _ = frames.track(person)
    span = Span(float(stamps.min()), float(stamps.max()), plain_text(label), person)
    return replace(recording, spans=(span,), trimmed=True)


def read_folder(root: Path, paths: Sequence[Path], settings: InputSettings) -> Iterator[Recording]:
    """The recordings at `paths`, which lie under `root`, yet to be `corrected`.

    A file with no labels takes its folder's name, and is refused where that would be a guess.
    """
    spellings, subjects = Spellings(), Spellings()
    guessed: dict[str, set[Path]] = defaultdict(set)  # the folders that gave each label
    for folder, inside in groupby(sorted(paths, key=lambda p: p.parent), lambda p: p.parent):
        files = {
            path: [
                _named(path, r, subjects).relabelled(spellings.of)
                for r in read_uncorrected(path, settings)
            ]
            for path in inside
        }
        labels = {path: {s.label for r in own for s in r.spans} for path, own in files.items()}
        is_label = folder != root and set().union(*labels.values()) <= {folder.name}
        for path, recordings in files.items():
            idle = any(IDLE_TAG in recording.tags for recording in recordings)
            if labels[path] or idle or folder.name.lower() in NO_ACTION:
                yield from recordings
            elif is_label:
                guessed[folder.name].add(folder)
                yield from (_as_clip(recording, folder.name) for recording in recordings)
            else:
                raise SkelActionError(
                    f"{path} has no labels: add a `label` column or a label table, or put it in a "
                    "folder named for its action, or `background`, and give the folder above"
                )
    if any(len(folders) > 1 for folders in guessed.values()):
        logging.getLogger(__name__).warning(
            "clips are labelled by their own folder, as %s: if those are people, lay them out as "
            "LABEL/SUBJECT_TAKE.csv",
            listed(guessed),
        )
