"""The rows of a CSV of skeletons: our own format, and the exports of Kinect v2 and Azure Kinect."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from skel_action_ros.arrays import F32, F64, I64, Array
from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import JOINTS
from skel_action_ros.body.layouts import Layout, builtin_layouts, find_layout
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.table import Block, Table, column_name, open_table
from skel_action_ros.io.files.timing import assumed_rate
from skel_action_ros.settings.input import InputSettings

TAG = "tag_"  # begins the name of a column that holds one of a recording's tags
PERSON = ("person", "person_id", "track_id", "body_id")

_TIME = ("time", "timestamp", "time_stamp", "stamp", "time_s", "seconds", "t")
_TEXTS = {"label": ("label", "action"), **{n: (n,) for n in ("subject", "take", "recording")}}
_KINECT_WIDTH = 1 + 25 * 4  # ticks of 100 ns, then x, y, z and the tracking state of each joint


@dataclass(frozen=True, eq=False)
class Rows:
    """One row a person and frame. A row without any joint is a frame with nobody in it."""

    times: F64
    ids: I64
    joints: F32
    texts: dict[str, Array]  # by column: label, subject, take, recording, and any tags
    axes: F64

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, index: slice | Array) -> "Rows":
        texts = {name: column[index] for name, column in self.texts.items()}
        return Rows(self.times[index], self.ids[index], self.joints[index], texts, self.axes)

    @staticmethod
    def joined(parts: Sequence["Rows"]) -> "Rows":
        texts = {name: np.concatenate([p.texts[name] for p in parts]) for name in parts[0].texts}
        arrays = (
            np.concatenate([getattr(p, n) for p in parts]) for n in ("times", "ids", "joints")
        )
        times, people, joints = arrays
        return Rows(times, people, joints, texts, parts[0].axes)

    @property
    def present(self) -> Array:
        """Which rows hold a body."""
        return np.asarray(np.isfinite(self.joints[..., 0]).any(axis=1))

    def frames(self) -> Frames:
        """Consecutive rows of one time make a frame. A person's row that is repeated is dropped."""
        new = np.diff(self.times, prepend=np.nan) != 0
        frame, kept = np.cumsum(new) - 1, self.present
        if not new.all():
            order = np.lexsort((self.ids, frame))
            again = (np.diff(frame[order]) == 0) & (np.diff(self.ids[order]) == 0)
            kept[order[1:][again & (self.ids[order[1:]] != ids.NO_ID)]] = False
        stamps = self.times[new]
        counts = np.bincount(frame[kept], minlength=len(stamps))
        return Frames(stamps, stamps, counts, self.ids[kept], self.joints[kept], "", self.axes)


def read_rows(path: Path, settings: InputSettings) -> Iterator[Rows]:
    """The rows in blocks, in the file's order."""
    with open_table(path, _is_first_line, "time and joints, such as head_x") as table:
        if _is_kinect_row(table.header):
            yield from _kinect_rows(table, settings)
        elif "left_shoulder" in table.names:
            yield from _triple_rows(table, settings)
        else:
            yield from _skeleton_rows(table, settings)


def _is_first_line(cells: list[str]) -> bool:
    names = set(map(column_name, cells))
    ours = sum(name.endswith(("_x", "_y", "_z")) for name in names) >= 6
    return ours or {"left_shoulder", "left_elbow", "left_knee"} <= names or _is_kinect_row(cells)


def _is_kinect_row(cells: list[str]) -> bool:
    whole = len(cells) >= _KINECT_WIDTH and not "".join(cells[_KINECT_WIDTH:]).strip()
    return whole and all(re.fullmatch(r"[012]([.,]0*)?\s*", c) for c in cells[4:_KINECT_WIDTH:4])


def _kinect_rows(table: Table, settings: InputSettings) -> Iterator[Rows]:
    layout = find_layout("kinect_v2").adjusted(settings)
    for block in table.blocks(first=table.header):
        numbers = block.numbers(range(_KINECT_WIDTH))
        points = numbers[:, 1:].reshape(len(numbers), -1, 4)
        joints = layout.to_joints(np.where(points[..., 3:] > 0, points[..., :3], np.nan))
        times = _checked_times(block, numbers[:, 0] / 1e7)
        yield Rows(times, np.ones(len(times), np.int64), joints, {}, layout.axes)


def _triple_rows(table: Table, settings: InputSettings) -> Iterator[Rows]:
    """A header of joint names over cells of `x y z`, with no times."""
    columns = [index for index, name in enumerate(table.names) if _known_point(name)]
    layout = _layout_of(table.path, [table.names[index] for index in columns], settings)
    rate, done = assumed_rate(table.path, settings, 15.0), 0
    for block in table.blocks():
        triples = [row[index].split() or [""] * 3 for row in block.rows for index in columns]
        for index in (index for index, triple in enumerate(triples) if len(triple) != 3):
            raise block.error(index // len(columns), "each cell must be `x y z`, or empty")
        points = block.parse([cell for triple in triples for cell in triple])
        joints = layout.to_joints(points.reshape(len(points), -1, 3))
        times = np.arange(done, done := done + len(joints)) / rate
        yield Rows(times, np.ones(len(times), np.int64), joints, {}, layout.axes)


def _skeleton_rows(table: Table, settings: InputSettings) -> Iterator[Rows]:
    points = list(dict.fromkeys(n[:-2] for n in table.names if n.endswith(("_x", "_y", "_z"))))
    time, person = table.column(*_TIME), table.column(*PERSON)
    if time is None:
        raise SkelActionError(f"{table.path} has no column `time`: add one, in seconds")
    columns = [time]
    for name in (f"{point}_{axis}" for point in points for axis in "xyz"):
        if (column := table.column(name)) is None:
            raise SkelActionError(f"{table.path} has no column {name}: a joint needs x, y and z")
        columns.append(column)
    layout = _layout_of(table.path, points, settings)
    named = _TEXTS | {name: (name,) for name in table.names if name.startswith(TAG)}
    found = {name: table.column(*spellings) for name, spellings in named.items()}
    for block in table.blocks():
        numbers = block.numbers(columns)
        times, people = _checked_times(block, numbers[:, 0]), person_codes(block, person)
        joints = layout.to_joints(numbers[:, 1:].reshape(len(numbers), -1, 3))
        texts = {n: np.array(block.texts(c), object) for n, c in found.items() if c is not None}
        rows = Rows(times, people, joints, texts, layout.axes)
        yield rows if person is not None else replace(rows, ids=np.ones_like(people))


def person_codes(block: Block, column: int | None) -> I64:
    """The codes of a column of track ids. A spreadsheet's `3.0` is 3, and an empty cell NO_ID."""
    cells = block.texts(column)
    codes = {cell: ids.encode(re.sub(r"^(\d+)[.,]0+$", r"\1", cell)) for cell in set(cells)}
    return np.array(list(map(codes.__getitem__, cells)), dtype=np.int64)


def _checked_times(block: Block, times: F64) -> F64:
    for row in np.flatnonzero(~np.isfinite(times)).tolist():
        raise block.error(row, "the row has no time: give one in seconds, or remove the row")
    steps = np.diff(times)
    steps = steps[steps != 0]
    if (steps < 0).sum() > max(3, 0.4 * len(steps)):
        row = int(np.argmax(np.diff(times) < 0)) + 1
        raise block.error(row, "the rows are not in order of time: sort them")
    if len(steps) > 3 and (step := np.median(steps)) >= 1:
        raise block.error(1, f"the time moves by {step:g} a frame: give it in seconds")
    return np.ascontiguousarray(times)


def _known_point(name: str) -> str | None:
    """The built-in layouts' spelling of a name whose words may have run together."""
    points = (point for layout in builtin_layouts().values() for point in layout.joints if point)
    return next((p for p in points if p.replace("_", "") == name.replace("_", "")), None)


def _layout_of(path: Path, names: list[str], settings: InputSettings) -> Layout:
    """The named layout, or a built-in one with nearly these names, or else these with z up."""
    points = [_known_point(name) or name for name in names]
    if settings.layout == "auto":
        likeness = {
            layout: len({*layout.joints} & {*points}) / len({*layout.joints, *points} - {""})
            for layout in builtin_layouts().values()
        }
        base = max(likeness, key=likeness.__getitem__)
        base = base if likeness[base] > 0.85 else find_layout("skeleton")
    else:
        base = find_layout(settings.layout)
    layout = replace(base, joints=tuple(points)).adjusted(settings)
    missing = [
        joint for joint, first in zip(JOINTS, layout.sources[:, 0, 0], strict=True) if first < 0
    ]
    if arms := [joint for joint in missing if joint.endswith(("shoulder", "elbow", "hand"))]:
        raise SkelActionError(f"{path} has no columns for {', '.join(arms)}: add or rename them")
    if missing:
        logging.getLogger(__name__).warning("%s has no columns for %s", path, ", ".join(missing))
    return layout
