"""Frames and labelled recordings from a CSV of skeletons."""

import logging
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from skel_action_ros.arrays import Array
from skel_action_ros.body.clock import JUMP
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.ids import NO_ID
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.csv_rows import read_rows
from skel_action_ros.io.files.rows import TAG, Rows
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.limits import MAX_BODIES

_WILD = 60.0  # seconds from both of a frame's neighbours


def csv_frames(path: Path, settings: InputSettings) -> Iterator[Frames]:
    """The frames in chunks, in the file's order."""
    held: list[Rows] = []  # the last frame so far, which may go on in the next block
    for block in read_rows(path, settings):
        rows = Rows.joined([*held, block])
        earlier = np.flatnonzero(rows.times != rows.times[-1])
        whole = earlier[-1] + 1 if len(earlier) else 0
        held = [rows[whole:]]
        _check_crowd(path, len(held[0]))
        if whole:
            yield _frames(path, rows[:whole])
    yield from (_frames(path, rows) for rows in held)


def _frames(path: Path, rows: Rows) -> Frames:
    frames = rows.frames()
    _check_crowd(path, int(frames.counts.max()))
    if 4 * len(frames.ids) < 3 * rows.present.sum():
        raise SkelActionError(
            f"{path} has many rows with the same time and person: tell people apart in a "
            "`person` column, or give the times more decimals"
        )
    return frames


def _check_crowd(path: Path, count: int) -> None:
    if count > MAX_BODIES:
        raise SkelActionError(f"{path} has over {MAX_BODIES} rows of one time: check its times")


def csv_recordings(path: Path, settings: InputSettings) -> list[Recording]:
    """A recording for each subject, and for each fresh start of the time or of `recording`.

    One that is labelled throughout is a trimmed clip, or one clip for each of its takes.
    """
    blocks = list(read_rows(path, settings))
    parts = [
        clip
        for own in (_by_subject(_less_wild(path, Rows.joined(blocks))) if blocks else ())
        for part in _cut(own, _restarts(own) | _changes(own, "recording"))
        for clip in _takes(part[np.argsort(part.times, kind="stable")])
    ]
    recordings = []
    for number, rows in enumerate(parts, 1):
        spans, seen = _spans(rows), np.argmax(rows.present)
        first = {name: column[seen] for name, column in rows.texts.items()}
        trimmed = len(spans) == 1 and _is_all_labelled(rows)
        tags = {"take": first["take"]} if trimmed and first.get("take") else {}
        tags |= {n.removeprefix(TAG): v for n, v in first.items() if n.startswith(TAG) and v}
        name = f"{path} ({first.get('recording') or f'part {number}'})" if parts[1:] else str(path)
        subject = first.get("subject", "")
        recordings.append(Recording(name, _frames(path, rows), spans, subject, trimmed, tags))
    return recordings


def _less_wild(path: Path, rows: Rows) -> Rows:
    """One wild time costs one frame, as it does live, and neither stretches nor splits a take."""
    new = np.diff(rows.times, prepend=np.nan) != 0
    times = rows.times[new]
    if len(times) < 3:
        return rows
    before, after = np.r_[times[2], times[:-1]], np.r_[times[1:], times[-3]]
    far = np.minimum(np.abs(times - before), np.abs(times - after)) > _WILD
    wild = far & (np.abs(after - before) <= JUMP)
    if not wild.any():
        return rows
    text = "%s: frames whose time is far from their neighbours', such as %g, are left out"
    logging.getLogger(__name__).warning(text, path, times[wild][0])
    return rows[~wild[np.cumsum(new) - 1]]


def _changes(rows: Rows, *names: str) -> Array:
    """Which rows differ from the one before in any of the named columns."""
    changed = np.zeros(len(rows), bool)
    for column in (rows.texts[name] for name in names if name in rows.texts):
        changed[1:] |= column[1:] != column[:-1]
    return changed


def _cut(rows: Rows, starts: Array) -> list[Rows]:
    edges = [0, *(np.flatnonzero(starts[1:]) + 1), len(rows)]
    return [rows[start:stop] for start, stop in pairwise(edges)]


def _grouped(rows: Rows, keys: Array) -> list[Rows]:
    """The rows of each key, in the order in which the keys first appear."""
    numbers: dict[object, int] = {}
    codes = np.array([numbers.setdefault(key, len(numbers)) for key in keys.tolist()])
    if len(numbers) <= 1:
        return [rows] if numbers else []
    order = np.argsort(codes, kind="stable")
    return _cut(rows[order], np.diff(codes[order], prepend=0) != 0)


def _by_subject(rows: Rows) -> list[Rows]:
    """An empty `subject` cell repeats the one above."""
    if "subject" not in rows.texts:
        return [rows]
    given = rows.texts["subject"] != ""
    latest = np.maximum.accumulate(np.where(given, np.arange(len(rows)), np.argmax(given)))
    rows.texts["subject"] = rows.texts["subject"][latest]
    return _grouped(rows, rows.texts["subject"])


def _restarts(rows: Rows) -> Array:
    """Where the time starts afresh, as opposed to a late frame or the next person's rows."""
    step = np.diff(rows.times, prepend=-np.inf)
    same_person = np.diff(rows.ids, prepend=rows.ids[0]) == 0
    anew = _changes(rows, "take", "label") & ((step < 0) | ((step == 0) & same_person))
    returning = np.ones(len(rows), bool)
    returning[np.unique(rows.ids, return_index=True)[1]] = False
    far = (step < -JUMP) | ((step < 0) & (rows.times == rows.times[0]))
    return np.asarray(anew | (far & returning))


def _is_all_labelled(rows: Rows) -> bool:
    return "label" in rows.texts and bool((rows.texts["label"][rows.present] != "").all())


def _takes(rows: Rows) -> list[Rows]:
    alone = not (np.diff(rows.times) == 0).any()
    if "take" in rows.texts and "recording" not in rows.texts and alone and _is_all_labelled(rows):
        return _cut(rows, _changes(rows, "take", "label"))
    return [rows]


def _spans(rows: Rows) -> tuple[Span, ...]:
    """Each person's runs of one label and take."""
    if "label" not in rows.texts:
        return ()
    seen = rows[rows.present]
    alone = not ((np.diff(seen.times) == 0) & (np.diff(seen.ids) != 0)).any()
    spans = []
    for own in ([seen] if len(seen) else []) if alone else _grouped(seen, seen.ids):
        person = None if alone or own.ids[0] == NO_ID else int(own.ids[0])
        for run in _cut(own, _changes(own, "label", "take")):
            if label := run.texts["label"][0]:
                spans.append(Span(float(run.times[0]), float(run.times[-1]), label, person))
    return tuple(sorted(spans, key=lambda span: span.start))
