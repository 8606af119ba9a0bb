"""Label tables: a row for each performance, with its start, end, label and perhaps person."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.columns import END, LABEL, PERSON, START, TIME_UNITS, squashed
from skel_action_ros.io.files.rows import person_codes
from skel_action_ros.io.files.table import Table, column_name, open_table

_WORDS = (".labels", "_labels", "-labels", " labels", ".label", ".annotations", "_annotations")
_SUFFIXES = (".csv", ".tsv", ".txt")
_ENDINGS = tuple(word + suffix for word in _WORDS for suffix in _SUFFIXES)
# Each is tried, since listing a folder of many clips for each of them would take too long.
_TYPED = [
    word + suffix
    for word in (case(word) for word in _WORDS for case in (str.lower, str.title, str.upper))
    for suffix in (*_SUFFIXES, *map(str.upper, _SUFFIXES))
]
_OTHER_UNIT = re.compile(r"[(\[]\s*(m|min(ute)?s?|h|hours?|frames?)\s*[)\]]", re.IGNORECASE)
_SLACK = 1.0  # seconds by which a span may overhang the recording
_SAME_CLOCK = 0.1  # seconds; a recording that starts this near zero has only one clock


def is_label_table(path: Path) -> bool:
    """Whether the name is that of a label table, not of a recording."""
    return f".{path.name}".lower().endswith(_ENDINGS)


def table_beside(recording: Path) -> Path | None:
    """`NAME.labels.csv` beside a recording, or `labels.csv` in a bag's folder."""
    recording = recording.absolute()
    stems = {str(recording), str(recording.with_name(recording.stem))}
    names = [stem + ending for stem in sorted(stems) for ending in _TYPED]
    if recording.is_dir():
        names += [f"{recording}/{ending[1:]}" for ending in _TYPED if ending[0] == "."]
    found = [Path(name) for name in names if os.access(name, os.F_OK) and os.path.isfile(name)]
    for other in (path for path in found[1:] if not path.samefile(found[0])):
        raise SkelActionError(f"{found[0]} and {other.name} both label {recording.name}: keep one")
    return found[0] if found else None


def read_labels(path: Path, frames: Frames) -> tuple[Span, ...]:
    """The table's spans on the clock of `frames`, which must all be stamped.

    Times are on that clock or count from the first frame, whichever fits. Columns named
    `start_stamp` or `start_offset` say which.
    """
    with open_table(path, _is_header, "start, end and label") as table:
        rows = _rows(table, set(np.unique(frames.ids).tolist()))
        spans = sorted(dict.fromkeys(span for _, span in rows), key=lambda span: span.start)
    first, last = float(frames.stamps.min()), float(frames.stamps.max())
    title = table.names[table.time_column(*START)[0] or 0]
    origins = [0.0] * ("offset" not in title) + [first] * ("stamp" not in title)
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


def read_spans(path: Path) -> list[tuple[str, Span]]:
    """The rows of a table for many recordings, as written, each with its `recording` if any."""
    with open_table(path, _is_header, "start, end and label") as table:
        return list(dict.fromkeys(_rows(table, None)))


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
    found = {squashed(column_name(cell)) for cell in cells}
    found |= {name.removesuffix(unit) for name in found for unit in TIME_UNITS}
    return all(found & set(map(squashed, names)) for names in (START, END, LABEL))


def _rows(table: Table, people: set[int] | None) -> Iterator[tuple[str, Span]]:
    found = [table.time_column(*names) for names in (START, END)]
    (start, end), units = (column or 0 for column, _ in found), [unit or 1 for _, unit in found]
    for title in (table.header[column] for column in (start, end)):
        if _OTHER_UNIT.search(title):
            raise SkelActionError(
                f"{table.path} has the column {title!r}: give its times in seconds"
            )
    for block in table.blocks():
        labels, names = (block.texts(table.column(*own)) for own in (LABEL, ["recording"]))
        codes = person_codes(block, table.column(*PERSON)).tolist()
        for row, (first, last) in enumerate((block.numbers([start, end]) * units).tolist()):
            if not first <= last:
                raise block.error(
                    row, "a performance needs a start, and an end that is not before it"
                )
            if people is not None and codes[row] != ids.NO_ID and codes[row] not in people:
                known = ", ".join(str(ids.decode(code)) for code in sorted(people)[:10])
                raise block.error(row, f"no such person is in the recording: give one of {known}")
            if not labels[row]:
                raise block.error(row, "the row has no label: give its action, or `none`")
            person = None if codes[row] == ids.NO_ID else codes[row]
            yield names[row], Span(first, last, labels[row], person)
