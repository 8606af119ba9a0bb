"""The rows of a table of skeletons, in each of the forms that trackers and scripts write."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from skel_action_ros.arrays import F64, I64, Array
from skel_action_ros.body.axes import parse_axes
from skel_action_ros.body.layouts import MAX_POINTS, Layout, find_layout, plain_name
from skel_action_ros.body.orientation import Z_UP, Evidence
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files import columns
from skel_action_ros.io.files.columns import CONFIDENCE, coordinate, point_named, squashed
from skel_action_ros.io.files.points import confident, named_layout, numbered_layout
from skel_action_ros.io.files.rows import TAG, Rows, person_codes
from skel_action_ros.io.files.table import BLOCK, Block, Table, open_table
from skel_action_ros.io.files.timing import RowTimes
from skel_action_ros.settings.input import InputSettings

Form = Callable[[Table, InputSettings], Iterator[Rows]]
Points = dict[str | int, dict[str, int]]  # each point's columns, by the value that they hold

_TEXTS = {"label": columns.LABEL, "subject": columns.SUBJECT}
_TEXTS |= {name: (name,) for name in ("take", "recording")}
_KINECT_WIDTH = 1 + 25 * 4  # ticks of 100 ns, then x, y, z and the tracking state of each joint
_UNITS_LINE = r"(?!.*nan)\D*"
_NUMBER = re.compile(r"\s*([-+−]?[\d.,]+(e[-+]?\d+)?|nan)?\s*", re.IGNORECASE)


def read_rows(path: Path, settings: InputSettings) -> Iterator[Rows]:
    """The rows in blocks, in the file's order."""
    form_of = partial(_form_of, settings=settings)
    wanted = "joints, such as head_x (bare numbers need `layout`)"
    with open_table(path, lambda cells: form_of(cells) is not None, wanted) as table:
        if form := form_of(table.header):
            table.skip_line(_UNITS_LINE)
            yield from form(table, settings)


def _form_of(cells: list[str], settings: InputSettings) -> Form | None:
    """The reader of a table whose first line has these cells, if it is a first line."""
    if len(cells) < 4:
        return None
    filled = sum(map(bool, map(str.strip, cells)))
    # One bad cell must not make a title of the first row.
    if sum(not _NUMBER.fullmatch(cell) for cell in cells) < filled / 2:
        is_bare = settings.layout != "auto" and filled >= 3 * len(find_layout(settings.layout))
        return _kinect_rows if _is_kinect_row(cells) else _bare_rows if is_bare else None
    found = [one for one in map(coordinate, cells) if one and one.value != CONFIDENCE]
    names = list(map(squashed, cells))
    if sum(one.point != "" for one in found) >= 6:
        return _wide_rows
    if len(found) >= 3 and {*names} & {*map(squashed, columns.JOINT)}:
        return _long_rows
    if {"left_shoulder", "left_elbow", "right_elbow"} <= set(map(point_named, cells)):
        is_trc = names[:2] == ["frame", "time"] and not names[3]
        return _trc_rows if is_trc else _triple_rows
    return None


def _wide_rows(table: Table, settings: InputSettings) -> Iterator[Rows]:
    """A column for each coordinate of each joint, by its name or its number."""
    points = _point_columns(table, settings)
    points.pop("", None)
    layout, clock = None, None
    for block in table.blocks():
        values = _values(block, points)
        layout = layout or _layout_of(table.path, list(points), values, settings)
        clock = clock or RowTimes(table, settings)
        times = clock.seconds(block, clock.read(block))
        joints = layout.to_joints(confident(values))
        yield Rows(times, _people(block), joints, _texts(block), layout.axes)


def _long_rows(table: Table, settings: InputSettings) -> Iterator[Rows]:
    """A row for each joint, in any order. The whole table is read before any body is known."""
    place: Points = {"": _point_columns(table, settings)[""]}
    joint, frame = table.column(*columns.JOINT), table.column(*columns.FRAME)
    clock = RowTimes(table, settings)
    if clock.column is None:
        raise SkelActionError(f"{table.path} has a row a joint: add a column `time` or `frame`")
    bodies: dict[tuple[object, ...], int] = {}
    names: dict[str, int] = {}
    parts = []
    for block in table.blocks():
        times, people, texts = clock.read(block), _people(block), _texts(block)
        moments = times.tolist() if frame is None else block.texts(frame)
        keys = zip(moments, people.tolist(), *texts.values(), strict=True)
        body = np.array([bodies.setdefault(key, len(bodies)) for key in keys])
        point = np.array([names.setdefault(name, len(names)) for name in block.texts(joint)])
        if len(names) > MAX_POINTS:
            raise block.error(0, f"there are over {MAX_POINTS} joints: keep only the body's")
        parts.append((body, point, _values(block, place)[:, 0], times, people, *texts.values()))
    if not parts:
        return
    body, point, values, *of_rows = map(np.concatenate, zip(*parts, strict=True))
    if len(np.unique(body * MAX_POINTS + point)) < 0.75 * len(body):
        raise SkelActionError(
            f"{table.path} has many joints twice at one time: add a `person` column"
        )
    points = [int(name) if name.isdecimal() else _point(name) for name in names]
    grid = np.full((len(bodies), len(points), values.shape[1]), np.nan, np.float32)
    grid[body, point] = values
    if all(isinstance(point, int) for point in points):
        grid = grid[:, np.argsort(points)]
    layout = _layout_of(table.path, points, grid, settings)
    first = np.unique(body, return_index=True)[1]
    times, people, *words = (column[first] for column in of_rows)
    joints, texts = layout.to_joints(confident(grid)), dict(zip(texts, words, strict=True))
    rows = Rows(clock.seconds(block, times), people, joints, texts, layout.axes)
    yield from (rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK))


def _bare_rows(table: Table, settings: InputSettings) -> Iterator[Rows]:
    """Points in the order of `layout`, perhaps after a time, under no header or 0, 1, 2, …"""
    size, cells = len(find_layout(settings.layout)), [cell.strip() for cell in table.header]
    width = len(cells) - (not cells[-1])
    each, timed = divmod(width, size)
    if each not in (3, 4) or timed > 1:
        raise SkelActionError(
            f"{table.path} has {width} unnamed columns, and {settings.layout} {size} joints: give "
            "x, y, z of each, after a time if there is one, or name the columns"
        )
    is_counted = cells[1:width] in ([str(n + base) for n in range(width - 1)] for base in (0, 1, 2))
    header = ["time"] * timed + [f"{n}{value}" for n in range(size) for value in "xyzc"[:each]]
    header += [""] * (len(cells) - width)
    yield from _wide_rows(table.renamed(header, keep=not is_counted), settings)


def _trc_rows(table: Table, settings: InputSettings) -> Iterator[Rows]:
    """Motion capture: each marker's name is over its three columns, and a line of X1, Y1, Z1."""
    last = max(index for index, cell in enumerate(table.header) if cell.strip())
    markers = table.header[2 : last + 1 : 3]
    header = ["frame", "time", *(f"{marker}_{axis}" for marker in markers for axis in "xyz")]
    table.skip_line(r"\s*(x\d+[^\n]*)?\s*")
    blocks = _wide_rows(table.renamed(header), settings)
    if (first := next(blocks, None)) is None:
        return
    # OpenSim has y up, and some capture systems z.
    along = Evidence.of(first.joints @ first.axes).along
    is_y_up = settings.axes == "auto" and along[Z_UP] <= along.total() / 2
    for rows in chain([first], blocks):
        if is_y_up:
            axes = parse_axes("kinect")
            joints = rows.joints @ (rows.axes @ axes.T).astype(np.float32)
            rows = replace(rows, joints=joints, axes=axes)
        yield rows


def _is_kinect_row(cells: list[str]) -> bool:
    whole = len(cells) >= _KINECT_WIDTH and not "".join(cells[_KINECT_WIDTH:]).strip()
    return whole and all(re.fullmatch(r"[012]([.,]0*)?\s*", c) for c in cells[4:_KINECT_WIDTH:4])


def _kinect_rows(table: Table, settings: InputSettings) -> Iterator[Rows]:
    """The export of Kinect v2, which has no header."""
    layout = find_layout("kinect_v2").adjusted(settings)
    table = table.renamed(["time_ticks", *[""] * (len(table.header) - 1)], keep=True)
    clock = RowTimes(table, settings)
    for block in table.blocks():
        points = block.numbers(range(1, _KINECT_WIDTH)).reshape(len(block), -1, 4)
        joints = layout.to_joints(np.where(points[..., 3:] > 0, points[..., :3], np.nan))
        yield Rows(clock.seconds(block, clock.read(block)), _people(block), joints, {}, layout.axes)


def _triple_rows(table: Table, settings: InputSettings) -> Iterator[Rows]:
    """A header of joint names over cells of `x y z` or `(x, y, z)`."""
    named = {i: point for i, cell in enumerate(table.header) if (point := point_named(cell))}
    layout = named_layout(table.path, list(named.values()), settings)
    clock = RowTimes(table, settings)
    for block in table.blocks():
        triples = [_triple(row[index]) for row in block.rows for index in named]
        for index in (index for index, triple in enumerate(triples) if len(triple) != 3):
            raise block.error(index // len(named), "each cell must be `x y z`, or empty")
        points = block.parse(list(chain.from_iterable(triples)))
        joints = layout.to_joints(points.reshape(len(points), -1, 3))
        times = clock.seconds(block, clock.read(block))
        yield Rows(times, _people(block), joints, _texts(block), layout.axes)


def _triple(cell: str) -> list[str]:
    return cell.strip("()[]<> ").replace(", ", " ").split() or [""] * 3


def _point(name: str) -> str:
    return point_named(name) or plain_name(name)


def _point_columns(table: Table, settings: InputSettings) -> Points:
    """The named points, or else the first whole series of numbered ones, in order."""
    own = () if settings.layout == "auto" else find_layout(settings.layout).joints
    found = {}
    for index, (cell, name) in enumerate(zip(table.header, table.names, strict=True)):
        if name[:-2] and name[:-2] in own and name[-2:] in ("_x", "_y", "_z"):
            found[index] = columns.Coordinate(name[:-2], name[-1], "", False)
        elif one := coordinate(cell):
            found[index] = one
    if sum(one.in_world for one in found.values()) >= len(found) / 4:
        found = {i: one for i, one in found.items() if one.in_world or one.value == CONFIDENCE}
    named = {i: one for i, one in found.items() if isinstance(one.point, str)}
    if len(named) < 6 <= len(found) - len(named):
        numbered = {i: one for i, one in found.items() if i not in named}
        sizes = Counter(one.series for one in numbered.values())
        series = next((s for s, n in sizes.items() if 36 <= n <= 4 * MAX_POINTS), min(sizes))
        chosen = [(i, one) for i, one in numbered.items() if one.series == series]
        named = dict(sorted(chosen, key=lambda pair: pair[1].point))
    points: Points = {}
    for index, one in named.items():
        first = points.setdefault(one.point, {}).setdefault(one.value, index)
        if first != index and one.value != CONFIDENCE:
            names = f"{table.header[first]} and {table.header[index]}"
            raise SkelActionError(f"{table.path} has two columns for one value, {names}: keep one")
    points = {point: own for point, own in points.items() if own.keys() != {CONFIDENCE}}
    for point, axis in (
        (p, axis) for p, own in points.items() for axis in "xyz" if axis not in own
    ):
        name = f"{point}_{axis}".lstrip("_")
        raise SkelActionError(f"{table.path} has no column {name}: a joint needs x, y and z")
    return points


def _values(block: Block, points: Points) -> F64:
    """(rows, points, 3), or 4 where each point has a confidence."""
    places = block.numbers([own[axis] for own in points.values() for axis in "xyz"])
    places = places.reshape(len(places), -1, 3)
    if not all(CONFIDENCE in own for own in points.values()):
        return places
    indices = [own[CONFIDENCE] for own in points.values()]
    try:
        confidences = block.numbers(indices)
    except SkelActionError:  # Kinect's states, in words
        words = [[squashed(row[index]) for index in indices] for row in block.rows]
        confidences = np.array(words) != "nottracked"
    return np.dstack([places, confidences])


def _layout_of(
    path: Path, points: list[str | int], values: Array, settings: InputSettings
) -> Layout:
    if all(isinstance(point, int) for point in points):
        return numbered_layout(path, values, settings)
    return named_layout(path, list(map(str, points)), settings)


def _people(block: Block) -> I64:
    column = block.table.column(*columns.PERSON)
    return np.ones(len(block), np.int64) if column is None else person_codes(block, column)


def _texts(block: Block) -> dict[str, Array]:
    named = _TEXTS | {name: (name,) for name in block.table.names if name.startswith(TAG)}
    found = {name: block.table.column(*spellings) for name, spellings in named.items()}
    return {name: np.array(block.texts(c), object) for name, c in found.items() if c is not None}
