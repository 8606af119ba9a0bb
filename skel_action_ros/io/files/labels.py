"""Label tables: a row for each performance, with its start, end, label and perhaps person."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.csv_rows import PERSON, person_codes
from skel_action_ros.io.files.table import Table, column_name, open_table

_ENDINGS = (".labels.csv", "_labels.csv", "-labels.csv")
_LABEL = ("label", "action")
_START = tuple(f"start{end}" for end in ("", "_time", "_s", "_stamp", "_offset"))
_END = tuple(name.replace("start", "end") for name in _START)
_OTHER_UNIT = re.compile(r"[(\[]\s*(m|min(ute)?s?|h|hours?|ms(ec)?|frames?)\s*[)\]]", re.IGNORECASE)
_SLACK = 1.0  # seconds by which a span may overhang the recording
_SAME_CLOCK = 0.1  # seconds; a recording that starts this near zero has only one clock


def is_label_table(path: Path) -> bool:
    """Whether the name is that of a label table, not of a recording."""
    return f".{path.name}".lower().endswith(_ENDINGS)


def table_beside(recording: Path) -> Path | None:
    """`NAME.labels.csv` beside a recording, or `labels.csv` in a bag's folder."""
    recording = recording.absolute()
    stems = (recording.name, recording.stem)
    names = [recording.with_name(stem + ending) for stem in stems for ending in _ENDINGS]
    return next((path for path in (*names, recording / "labels.csv") if path.is_file()), None)


def read_labels(path: Path, frames: Frames) -> tuple[Span, ...]:
    """The table's spans on the clock of `frames`, which must all be stamped.

    Times are on that clock or count from the first frame, whichever fits. Columns named
    `start_stamp` or `start_offset` say which.
    """
    with open_table(path, _is_header, "start, end and label") as table:
        spans = sorted(dict.fromkeys(_spans(table, frames)), key=lambda span: span.start)
    first, last = float(frames.stamps.min()), float(frames.stamps.max())
    origins = [0.0] * ("start_offset" not in table.names) + [first] * (
        "start_stamp" not in table.names
    )
    fitting = [
        origin
        for origin in origins
        if all(first - _SLACK <= s.start + origin <= last for s in spans)
        and all(first <= s.end + origin <= last + _SLACK for s in spans)
    ]
    if not fitting:
        raise SkelActionError(
            f"{path}: its times, {spans[0].start:.2f} to {max(s.end for s in spans):.2f}, are not "
            f"within the recording: give seconds from {first:.2f} to {last:.2f}, or from 0 to "
            f"{last - first:.2f}"
        )
    if spans and abs(fitting[0] - fitting[-1]) > _SAME_CLOCK:
        raise SkelActionError(
            f"{path}: its times could be on the recording's clock, which starts at {first:.2f}, or "
            "count from there: name the columns start_stamp and end_stamp for the first, or "
            "start_offset and end_offset for the second"
        )
    spans = [s._replace(start=s.start + fitting[0], end=s.end + fitting[0]) for s in spans]
    return tuple(_attributed(path, spans, frames))


def _attributed(path: Path, spans: list[Span], frames: Frames) -> Iterator[Span]:
    """Where a span names nobody yet several are in view, it is of the one who mostly is."""
    times = np.repeat(frames.stamps, frames.counts)
    order = np.argsort(times, kind="stable")
    times, people = times[order], frames.ids[order]
    for span in spans:
        inside = slice(*np.searchsorted(times, (span.start, span.end)))
        crowded = (np.diff(times[inside]) == 0).sum()
        if span.person is not None or not crowded:
            yield span
        elif 3 * crowded < len(times[inside]):
            codes, counts = np.unique(people[inside], return_counts=True)
            person = int(codes[counts.argmax()])
            yield span._replace(person=None if person == ids.NO_ID else person)
        else:
            raise SkelActionError(
                f"{path}: several people are in view during {span.label} at {span.start:.2f}: "
                "say who acts in a `person` column (`skel-action inspect` lists the ids)"
            )


def _is_header(cells: list[str]) -> bool:
    return all(set(map(column_name, cells)) & set(names) for names in (_START, _END, _LABEL))


def _spans(table: Table, frames: Frames) -> Iterator[Span]:
    start, end = (table.column(*names) or 0 for names in (_START, _END))
    for title in (table.header[column] for column in (start, end)):
        if _OTHER_UNIT.search(title):
            raise SkelActionError(
                f"{table.path} has the column {title!r}: give its times in seconds"
            )
    people = set(np.unique(frames.ids).tolist())
    for block in table.blocks():
        labels = block.texts(table.column(*_LABEL))
        codes = person_codes(block, table.column(*PERSON)).tolist()
        for row, (first, last) in enumerate(block.numbers([start, end]).tolist()):
            if not first <= last:
                raise block.error(
                    row, "a performance needs a start, and an end that is not before it"
                )
            if codes[row] != ids.NO_ID and codes[row] not in people:
                known = ", ".join(str(ids.decode(code)) for code in sorted(people)[:10])
                raise block.error(row, f"no such person is in the recording: give one of {known}")
            if not labels[row]:
                raise block.error(row, "the row has no label: give its action, or `none`")
            yield Span(first, last, labels[row], None if codes[row] == ids.NO_ID else codes[row])
