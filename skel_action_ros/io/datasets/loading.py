"""Tell what kind of labelled data a path holds, and read it."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from skel_action_ros.body.recording import Dataset, Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.correction import corrected
from skel_action_ros.io.datasets.cad60 import CAD60
from skel_action_ros.io.datasets.g3d import G3D, G3D_CLIPS
from skel_action_ros.io.datasets.kard import KARD
from skel_action_ros.io.datasets.msr_action3d import MSR_ACTION3D
from skel_action_ros.io.datasets.msrc12 import MSRC12
from skel_action_ros.io.datasets.own import read_folder
from skel_action_ros.io.datasets.precog import PRECOG
from skel_action_ros.io.datasets.utkinect import UTKINECT
from skel_action_ros.io.recordings import is_recording, read_recordings, read_uncorrected
from skel_action_ros.paths import expanded
from skel_action_ros.settings.input import InputSettings

PUBLISHED = (KARD, CAD60, MSRC12, G3D, G3D_CLIPS, UTKINECT, MSR_ACTION3D, PRECOG)

_DEPTH = 4  # folders below the given one in which files may lie
_DEFAULTS = InputSettings()
_SHEETS = (".txt", ".xlsx", ".xls", ".ods")  # what a clip may be saved as by mistake

_log = logging.getLogger(__name__)


def _contents(folder: Path, depth: int = _DEPTH) -> Iterator[Path]:
    """The files and bags under `folder`, less the hidden ones."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        path = Path(entry.path)
        if entry.name.startswith((".", "~$", "__MACOSX")):
            continue
        if not entry.is_dir() or _is_bag(path):
            yield path
        elif depth:
            yield from _contents(path, depth - 1)


def _is_bag(folder: Path) -> bool:
    """Without `metadata.yaml`, `anna_1.mcap` and `anna_2.mcap` are two takes, not one split bag."""
    return (folder / "metadata.yaml").is_file() and is_recording(folder)


def _shown(recordings: Iterable[Recording], name: str) -> tuple[Recording, ...]:
    bar = tqdm(recordings, f"Reading {name}", unit=" files", disable=None, leave=False, delay=1)
    return tuple(bar)


def own_dataset(name: str, recordings: Iterable[Recording]) -> Dataset:
    """A user's recordings."""
    return Dataset(name, tuple(recordings))


def _load(path: Path, settings: InputSettings, labelled: bool) -> Dataset:
    name = path.resolve().name
    if not path.exists():
        raise SkelActionError(f"{path} does not exist: give a recording or a folder of them")
    if not path.is_dir() or _is_bag(path):
        return own_dataset(name, read_recordings(path, settings))
    contents = list(_contents(path))
    found = {known: own for known in PUBLISHED if (own := known.select(contents))}
    if len(found) > 1:
        names = " and ".join(known.name for known in found)
        raise SkelActionError(f"{path} holds {names}: give the folder of one")
    for known, own in found.items():
        if settings.start or settings.end:
            raise SkelActionError(f"`start` and `end` cut a recording, not {known.name}: drop them")
        seen = (recording for recording in known.read(own) if len(recording.frames.ids))
        if recordings := _shown(seen, known.name):
            return Dataset(known.name, recordings, known.credit, known.licence)
        raise SkelActionError(f"{path} holds nobody: restore {known.name} from its archive")
    if not (paths := list(filter(is_recording, contents))):
        raise SkelActionError(
            f"{path} holds no known dataset and no recordings: give a labelled CSV or bag, or a "
            "folder of LABEL/SUBJECT_TAKE.csv"
        )
    if unread := [p for p in contents if p.suffix.lower() in _SHEETS and p.parent != path]:
        _log.warning("%s and any like it are left out: save clips as .csv", unread[0])
    if labelled:
        as_written = read_folder(path, paths, settings)
    else:
        as_written = (r for one in paths for r in read_uncorrected(one, settings))
    return own_dataset(name, corrected(_shown(as_written, name), settings))


def load_dataset(path: str | Path, settings: InputSettings = _DEFAULTS) -> Dataset:
    """Read a public dataset's folder, a CSV or bag, or a folder of labelled recordings or clips.

    `settings` describe a user's own recordings. A public dataset's axes and joints are known.
    """
    return _load(expanded(path), settings, labelled=True)


def load_background(
    paths: Iterable[str | Path], settings: InputSettings = _DEFAULTS
) -> list[Recording]:
    """Everything at `paths` as movement that is no action, whatever labels it has.

    `start` and `end` cut only the data that this is the background of.
    """
    settings = settings.changed(start=0, end=0)
    datasets = (_load(expanded(path), settings, labelled=False) for path in paths)
    return [replace(r, spans=(), trimmed=False) for each in datasets for r in each.recordings]
