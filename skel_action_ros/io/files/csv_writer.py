"""Write skeleton CSV."""

import csv
import io
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from skel_action_ros.body import ids
from skel_action_ros.body.joints import JOINT_COUNT, JOINTS
from skel_action_ros.body.recording import Recording
from skel_action_ros.io.files.rows import TAG
from skel_action_ros.io.files.table import BLOCK, as_cell
from skel_action_ros.io.timeline import SAME_TIME

_JOINTS = ",%.5f" * (3 * JOINT_COUNT) + "\n"


def tag_names(recordings: Iterable[Recording]) -> list[str]:
    """The tags that need a column of their own: all but a clip's take."""
    return sorted({n for r in recordings for n in r.tags if not (n == "take" and r.trimmed)})


def write_csv(
    file: BinaryIO, recordings: Iterable[Recording], tags: Sequence[str], several: bool
) -> None:
    """Write recordings that lie end to end. `several` adds the column that tells them apart."""
    extra = ["recording"] * several + [TAG + name for name in tags]
    joints = [f"{joint}_{axis}" for joint in JOINTS for axis in "xyz"]
    file.write(
        csv_line(["time", "person", "subject", "label", "take", *extra, *joints]).encode() + b"\n"
    )
    overlaps: list[str] = []
    for number, recording in enumerate(recordings, 1):
        about = [f"{number} {Path(recording.name).name}"] * several
        cells = about + [recording.tags.get(name, "") for name in tags]
        overlaps += [f"{recording.name}: {label}" for label in write_rows(file, recording, cells)]
    if overlaps:
        logging.getLogger(__name__).warning(
            "%s overlaps the performance before it, which loses those rows%s: a row has one label, "
            "whereas a bag keeps both",
            overlaps[0],
            f", and so do {len(overlaps) - 1} more" * (len(overlaps) > 1),
        )


def csv_line(cells: Iterable[str]) -> str:
    """Cells of text, which a spreadsheet keeps as text."""
    text = io.StringIO()
    csv.writer(text).writerow([*map(as_cell, cells), ""])
    return text.getvalue().removesuffix(",\r\n")


def write_rows(file: BinaryIO, recording: Recording, extra: list[str]) -> list[str]:
    """Add a recording's rows, each with the cells `extra` before its joints.

    Gives the labels of the spans that took rows from an earlier one.
    """
    frames = recording.frames
    sizes = np.maximum(frames.counts, 1)  # a frame with nobody in it is one empty row
    times, present = np.repeat(frames.stamps, sizes), np.repeat(frames.counts > 0, sizes)
    people = np.full(len(times), ids.NO_ID)
    joints = np.full((len(times), 3 * JOINT_COUNT), np.nan, np.float32)
    people[present], joints[present] = frames.ids, frames.joints.reshape(-1, 3 * JOINT_COUNT)
    names = {
        p: csv_line(["" if p == ids.NO_ID else str(ids.decode(p))]) for p in set(people.tolist())
    }

    texts = [csv_line([recording.subject, "", "", *extra])]
    chosen, order = np.zeros(len(times), np.int64), np.argsort(times, kind="stable")
    ordered, overlapping = times[order], []
    for take, span in enumerate(sorted(recording.spans, key=lambda span: span.start), 1):
        edges = np.searchsorted(ordered, (span.start - SAME_TIME, span.end + SAME_TIME))
        rows = order[slice(*edges)]
        rows = rows if span.person is None else rows[people[rows] == span.person]
        if np.count_nonzero(chosen[rows]) > 1:
            overlapping.append(span.label)
        chosen[rows] = take
        name = recording.tags.get("take", "") if recording.trimmed else str(take)
        texts.append(csv_line([recording.subject, span.label, name, *extra]))

    for start in range(0, len(times), BLOCK):
        columns = (
            column[start : start + BLOCK].tolist() for column in (times, people, chosen, joints)
        )
        lines = (
            f"{time:.6f},{names[person]},{texts[text]}" + (_JOINTS % tuple(row)).replace("nan", "")
            for time, person, text, row in zip(*columns, strict=True)
        )
        file.write("".join(lines).encode())
    return overlapping
