"""Read and write recordings, whatever their format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from skel_action_ros.atomic import check_writable, replacing
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import NO_ACTION, Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.reader import is_one_bag, open_bag, storage_files
from skel_action_ros.io.bags.skeletons import bag_frames
from skel_action_ros.io.bags.truth import bag_recordings, labelled_messages
from skel_action_ros.io.correction import corrected, corrected_chunks
from skel_action_ros.io.files.csv_reader import csv_frames, csv_recordings
from skel_action_ros.io.files.csv_writer import tag_names, write_csv
from skel_action_ros.io.files.json_exports import json_frames
from skel_action_ros.io.files.labels import is_label_table, read_labels, table_beside
from skel_action_ros.io.files.npy import npy_frames
from skel_action_ros.io.files.ntu import ntu_frames
from skel_action_ros.io.timeline import cut_chunks, cut_recordings, end_to_end, stamped
from skel_action_ros.paths import expanded
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.text import folded, plain_text

Reader = Callable[[Path, InputSettings], Iterator[Frames]]

IDLE_TAG = "idle"  # of a recording that had such a label, and so is known to be labelled
_DEFAULTS = InputSettings()
_FILES: dict[str, Reader] = {
    ".csv": csv_frames,
    ".tsv": csv_frames,
    ".trc": csv_frames,
    ".json": json_frames,
    ".skeleton": ntu_frames,
    ".npy": npy_frames,
}


def is_recording(path: Path) -> bool:
    """Whether `path` is, by its name or its files' names, a bag or a file that we read."""
    if not path.is_dir():
        known = path.suffix.lower() in _FILES and not is_label_table(path)
        return known or (path.name != "metadata.yaml" and bool(storage_files(path)))
    return is_one_bag(path)


def _bag_frames(path: Path, settings: InputSettings) -> Iterator[Frames]:
    with open_bag(path) as bag:
        yield from bag_frames(bag, settings)


def _reader_of(path: Path) -> Reader:
    if not path.exists():
        raise SkelActionError(f"{path} does not exist: give a bag, or a {', '.join(_FILES)} file")
    if storage_files(path):
        return _bag_frames
    if path.is_file() and path.suffix.lower() in _FILES:
        return _FILES[path.suffix.lower()]
    raise SkelActionError(
        f"{path} is not a recording: give one bag (its folder, .db3, .mcap or .bag), or a "
        f"{', '.join(_FILES)} file"
    )


def _empty(path: Path) -> SkelActionError:
    return SkelActionError(f"{path} holds no frames: record or export it again")


def read_frames(
    path: str | Path, settings: InputSettings = _DEFAULTS, strict: bool = True
) -> Iterator[Frames]:
    """The frames of one recording, in chunks of bounded size. `strict`: see `corrected_chunks`."""
    path, chunk = expanded(path), None
    chunks = corrected_chunks(_reader_of(path)(path, settings), settings, str(path), strict)
    for chunk in cut_chunks(chunks, settings, str(path)):
        yield chunk
    if chunk is None:
        raise _empty(path)


def read_recordings(
    path: str | Path, settings: InputSettings = _DEFAULTS, labels: str | Path | None = None
) -> list[Recording]:
    """All of a bag or file, every frame stamped, with the spans that it or a label table gives.

    The table is `labels`, or else one beside the recording. It replaces the recording's own.
    """
    return corrected(read_uncorrected(path, settings, labels), settings)


def read_uncorrected(
    path: str | Path, settings: InputSettings, labels: str | Path | None = None
) -> list[Recording]:
    """The same for whoever reads many files, and then has them `corrected` together."""
    path = expanded(path)
    reader = _reader_of(path)
    if reader is csv_frames:
        recordings = csv_recordings(path, settings)
    elif reader is _bag_frames:
        with open_bag(path) as bag:
            chunks = list(bag_frames(bag, settings))
            recordings = bag_recordings(bag, stamped(Frames.joined(chunks))) if chunks else []
    else:
        chunks = list(reader(path, settings))
        recordings = [Recording(str(path), Frames.joined(chunks))] if chunks else []
    if not recordings:
        raise _empty(path)
    if table := expanded(labels) if labels else table_beside(path):
        recordings = [_labelled_by(table, recordings, path)]
    return cut_recordings([_less_idle(_printable(r)) for r in recordings], settings, str(path))


def _labelled_by(table: Path, recordings: list[Recording], path: Path) -> Recording:
    if len(recordings) > 1:
        raise SkelActionError(
            f"{table} cannot label {path}, which holds {len(recordings)} recordings: remove the "
            "table, or give each recording its own file"
        )
    (only,) = recordings
    return replace(only, spans=read_labels(table, only.frames), trimmed=False)


def _printable(recording: Recording) -> Recording:
    """Labels and subjects are printed all over, so none may steer a terminal."""
    return replace(recording.relabelled(plain_text), subject=plain_text(recording.subject))


def _less_idle(recording: Recording) -> Recording:
    """Time that is labelled as no action is background, so that no model publishes `idle`."""
    spans = tuple(span for span in recording.spans if folded(span.label) not in NO_ACTION)
    if len(spans) == len(recording.spans):
        return recording
    return replace(recording, spans=spans, trimmed=False, tags={**recording.tags, IDLE_TAG: "yes"})


def check_output(path: Path, force: bool) -> None:
    """Refuse, before any work is done, an output that would fail or overwrite unasked."""
    if path.suffix.lower() != ".csv":
        from skel_action_ros.io.bags.writer import check_free  # loads rosbags

        check_free(path, force)
    elif path.is_dir():
        raise SkelActionError(f"{path} is a folder: choose another name")
    elif is_label_table(path):
        raise SkelActionError(f"{path} would be read as a label table: choose another name")
    else:
        check_writable(path, force)


def write_recordings(
    recordings: Iterable[Recording],
    path: str | Path,
    driver: str = "azure",
    layout: str = "auto",
    force: bool = False,
) -> None:
    """Write recordings end to end, with their labels and subjects, whole or not at all.

    The output is skeleton CSV if `path` ends in `.csv`, else a bag as `driver` would record it.
    """
    path, recordings = expanded(path), [r for r in recordings if len(r.frames)]
    check_output(path, force)
    if not recordings:
        raise SkelActionError(f"there are no frames to write to {path}")
    shown = tqdm(recordings, "Writing", disable=None, leave=False, delay=1)
    if path.suffix.lower() == ".csv":
        with replacing(path) as file:
            write_csv(file, end_to_end(shown), tag_names(recordings), len(recordings) > 1)
        return
    from skel_action_ros.io.bags.writer import writing_bag  # loads rosbags

    with writing_bag(path, force) as bag:
        for message in labelled_messages(end_to_end(shown), driver, layout):
            bag.write(*message)
