"""Feature rows as a PointCloud2 with one point a person, written and read as raw CDR.

A point's bytes are a `ROW`. One more field overlays the first, and its name carries the hash of
the feature settings, the frame's axes, and any ids too long for a row. Between the stamp and the
points, messages differ only in who is there, so rclpy handles that part once, and later frames
copy or compare it.
"""

import math
import re
import struct
from functools import cache, lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import numpy as np
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import PointCloud2, PointField

from skel_action_ros.arrays import Records
from skel_action_ros.body import ids
from skel_action_ros.errors import SkelActionError
from skel_action_ros.features.row import ROW
from skel_action_ros.io.cdr_writer import split_stamp
from skel_action_ros.settings.limits import MAX_PEOPLE

STALE = 1 << 31  # a row's flag: the frame reached the feature node late

_HEAD = struct.Struct("<4sII")
_LITTLE_ENDIAN = b"\0\1\0\0"
_FIRST_STAMP = struct.Struct("<d")
_DESCRIPTION = re.compile(
    r"settings=([0-9a-f]{8}) axes=((?:-?\d\.\d+,){8}-?\d\.\d+)(?: people=(\S+))?"
)
_DATATYPES = {
    "f4": PointField.FLOAT32,
    "f8": PointField.FLOAT64,
    "i4": PointField.INT32,
    "u4": PointField.UINT32,
    "i8": PointField.UINT32,  # as two words
}
_MAX_BYTES = MAX_PEOPLE * (ROW.itemsize + 12 * ids.MAX_SENT) + 2**14  # with every id quoted


class Origin(NamedTuple):
    """Where rows come from."""

    frame_id: str
    digest: int  # of the feature settings
    axes: tuple[float, ...]  # (3, 3) row by row: upright = axes @ point in frame_id


class ForeignFeatures(SkelActionError):
    """A message that cannot be used."""


def pack(stamp: float, origin: Origin, rows: Records) -> bytes:
    """One frame's message."""
    seconds, nanoseconds = split_stamp(stamp)
    head = _HEAD.pack(_LITTLE_ENDIAN, seconds & 0xFFFFFFFF, nanoseconds)
    middle = _middle(origin, len(rows), ids.long_names(rows["person"]))
    return b"".join((head, middle, rows.tobytes(), b"\0"))


class FeatureReader:
    """Reads what `pack` writes, and refuses anything else."""

    def __init__(self) -> None:
        self._rows = np.zeros(MAX_PEOPLE, ROW)
        self._bytes = self._rows.view(np.uint8).data
        self._slots = self._rows["slot"].view(np.uint32)
        self._known: dict[int, tuple[bytes, Origin, Records]] = {}

    def read(self, data: bytes) -> tuple[float, Origin, Records]:
        """What `pack` was given. The rows are valid until the next call."""
        known = self._known.get(len(data))
        if known is None or not data.startswith(known[0], _HEAD.size):
            if len(self._known) > 4 * MAX_PEOPLE:
                self._known.clear()
            known = self._known[len(data)] = self._learn(data)
        middle, origin, rows = known
        start, size = _HEAD.size + len(middle), rows.nbytes
        if not size:
            _, seconds, nanoseconds = _HEAD.unpack_from(data)
            return seconds + nanoseconds * 1e-9, origin, rows
        self._bytes[:size] = memoryview(data)[start : start + size]
        (stamp,) = _FIRST_STAMP.unpack_from(data, start)
        if max(self._slots[: len(rows)].tolist()) >= MAX_PEOPLE or not math.isfinite(stamp):
            raise ForeignFeatures("a feature message is damaged")
        return stamp, origin, rows

    def _learn(self, data: bytes) -> tuple[bytes, Origin, Records]:
        try:
            cloud = deserialize_message(data, PointCloud2) if len(data) <= _MAX_BYTES else None
        except (RuntimeError, MemoryError, UnicodeError):
            cloud = None
        described = cloud and cloud.fields and _DESCRIPTION.fullmatch(cloud.fields[-1].name)
        if cloud is None or not described:
            raise ForeignFeatures("something other than features is on the features' topic")
        sizes = _sizes(len(cloud.data) // ROW.itemsize)
        end = data.rfind(sizes, 0, len(data) - len(cloud.data))
        if cloud.fields[:-1] != _fields() or sizes != _sizes(cloud.width) or end < 0:
            raise ForeignFeatures(
                "the feature node is from another release: install the same one on both hosts"
            )
        axes = tuple(map(float, described[2].split(",")))
        origin = Origin(cloud.header.frame_id, int(described[1], 16), axes)
        for name in (described[3] or "").split(","):
            ids.encode(unquote(name))
        rows = self._rows[: cloud.width]
        return data[_HEAD.size : end + len(sizes)], origin, rows


@lru_cache(maxsize=2 * MAX_PEOPLE)
def _middle(origin: Origin, count: int, people: tuple[str, ...]) -> bytes:
    axes = ",".join(f"{value:.6f}" for value in origin.axes)
    name = f"settings={origin.digest:08x} axes={axes}"
    if people:
        name += " people=" + ",".join(quote(person, "", errors="replace") for person in people)
    fields = [*_fields(), PointField(name=name, datatype=PointField.UINT8, count=1)]
    cloud = PointCloud2(height=1, width=count, fields=fields, point_step=ROW.itemsize)
    cloud.header.frame_id = origin.frame_id
    data: bytes = serialize_message(cloud)
    return data[_HEAD.size : data.rindex(_sizes(0))] + _sizes(count)


def _sizes(count: int) -> bytes:
    """point_step, row_step and the length of data: the last bytes before the points."""
    size = min(count, MAX_PEOPLE) * ROW.itemsize
    return struct.pack("<3I", ROW.itemsize, size, size)


@cache
def _fields() -> list[Any]:
    fields = []
    for name, (dtype, offset, *_) in (ROW.fields or {}).items():
        kind = dtype.base.str[1:]
        count = math.prod(dtype.shape) * (2 if kind == "i8" else 1)
        fields.append(PointField(name=name, offset=offset, datatype=_DATATYPES[kind], count=count))
    return fields
