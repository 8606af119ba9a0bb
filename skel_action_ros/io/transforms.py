"""A small TF tree that is fed raw tf2_msgs/TFMessage bytes and never waits.

It keeps the latest transform of each frame, and does not interpolate.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from skel_action_ros.arrays import F64, I64
from skel_action_ros.io import cdr
from skel_action_ros.jit import bind, kernel

MAX_FRAMES = 4096  # in a message; and in the tree, which then forgets those long silent

_MAX_DEPTH = 256
_MAX_NAME = 256  # bytes


class Link(NamedTuple):
    """A point in `child` is rotation @ point + offset in `parent`."""

    parent: str
    child: str
    stamp: float
    rotation: F64
    offset: F64


class TransformParser:
    """Parses messages into arrays, with a row for each transform that is finite."""

    def __init__(self, ros1: bool = False) -> None:
        self.bounds: I64 = np.zeros((MAX_FRAMES, 4), dtype=np.int64)  # of the parent's, the child's
        self.numbers: F64 = np.zeros((MAX_FRAMES, 13))  # the stamp, the offset and the rotation
        self._parse = bind(_parse, (ros1, self.bounds, self.numbers), like=(b"",))

    def parse(self, data: bytes) -> int:
        """Returns the number of rows. Raises BadMessage."""
        count: int = self._parse(data)
        if count < 0:
            raise cdr.refusal(count, data)
        return count

    def names(self, data: bytes, count: int) -> list[str]:
        """The parent's and the child's name of each row of the message just parsed."""
        bounds = self.bounds[:count].reshape(-1, 2).tolist()
        return [_name(data[start:end][:_MAX_NAME]) for start, end in bounds]


class TransformTree:
    """The frames heard so far on /tf and /tf_static."""

    def __init__(self, ros1: bool = False) -> None:
        self._parser = TransformParser(ros1)
        self._moving: dict[str, Link] = {}  # by child, the least recently heard first
        self._static: dict[str, Link] = {}

    def add(self, data: bytes, static: bool = False) -> None:
        """Take in one message. Raises BadMessage."""
        self.update(self.parse(data), static)

    def parse(self, data: bytes) -> list[Link]:
        """The transforms in one message, but for any that is not finite. Raises BadMessage."""
        count = self._parser.parse(data)
        names, numbers = self._parser.names(data, count), self._parser.numbers[:count].copy()
        columns = numbers[:, 0].tolist(), numbers[:, 4:].reshape(-1, 3, 3), numbers[:, 1:4]
        return list(map(Link._make, zip(names[::2], names[1::2], *columns, strict=True)))

    def update(self, links: list[Link], static: bool = False) -> None:
        """Take in parsed transforms."""
        for link in links:
            self._moving.pop(link.child, None)
            self._static.pop(link.child, None)
            (self._static if static else self._moving)[link.child] = link
        if len(self._moving) + len(self._static) > MAX_FRAMES:
            self._forget()

    def link(self, child: str) -> Link | None:
        """The latest transform from `child` to its parent."""
        return self._moving.get(child) or self._static.get(child)

    def lookup(self, target: str, source: str) -> tuple[F64, F64] | None:
        """(rotation, offset) that take a point in `source` to `target`; None if unconnected."""
        target, source = target.lstrip("/"), source.lstrip("/")
        if (link := self.link(source)) and link.parent == target:
            return link.rotation, link.offset
        above_target = self._ancestry(target)
        common = next((frame for frame in self._ancestry(source) if frame in above_target), None)
        if common is None:
            return None
        rotation, offset = self._compose(source, common)
        if common == target:
            return rotation, offset
        back, shift = self._compose(target, common)
        return back.T @ rotation, back.T @ (offset - shift)

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame]
        while (link := self.link(frames[-1])) and len(frames) < _MAX_DEPTH:
            frames.append(link.parent)
        return frames

    def _compose(self, frame: str, ancestor: str) -> tuple[F64, F64]:
        rotation, offset = np.eye(3), np.zeros(3)
        while frame != ancestor and (link := self.link(frame)):
            rotation, offset = link.rotation @ rotation, link.rotation @ offset + link.offset
            frame = link.parent
        return rotation, offset

    def _forget(self) -> None:
        """Drop the longest silent half of the moving frames, and what is fixed to them."""
        gone = set(list(self._moving)[: len(self._moving) // 2])
        self._moving = {child: link for child, link in self._moving.items() if child not in gone}
        kept = [link for link in self._static.values() if link.parent not in gone]
        self._static = {link.child: link for link in kept[: MAX_FRAMES // 2]}


@lru_cache(maxsize=MAX_FRAMES)
def _name(text: bytes) -> str:
    return text.decode(errors="replace").lstrip("/")


@kernel
def _parse(ros1: bool, names: I64, numbers: F64, data: bytes) -> int:
    """Fill a row a transform: the bounds of both names; its stamp, offset and rotation."""
    mode = cdr.mode_of(data, ros1)
    if mode < 0:
        return mode
    at, count = cdr.sequence(data, cdr.start(mode), mode)
    kept = 0
    for _ in range(count):
        if kept == len(names):
            return cdr.CROWDED
        row = numbers[kept]
        at, row[0] = cdr.stamp(data, at, mode)
        for name in range(2):
            at, text, length = cdr.string(data, at, mode)
            names[kept, 2 * name], names[kept, 2 * name + 1] = text, text + length
        at = cdr.align(at, 8, mode) + 56
        if at > len(data):
            return cdr.MALFORMED
        for index in range(7):
            row[1 + index] = cdr.f64(data, at - 56 + 8 * index, mode)
        x, y, z, w = row[4], row[5], row[6], row[7]
        norm = x * x + y * y + z * z + w * w
        if norm > 1e-12 and abs(norm + row[1] + row[2] + row[3]) < math.inf:
            s = 2 / norm
            row[4], row[5], row[6] = (
                1 - s * (y * y + z * z),
                s * (x * y - z * w),
                s * (x * z + y * w),
            )
            row[7], row[8], row[9] = (
                s * (x * y + z * w),
                1 - s * (x * x + z * z),
                s * (y * z - x * w),
            )
            row[10], row[11] = s * (x * z - y * w), s * (y * z + x * w)
            row[12] = 1 - s * (x * x + y * y)
            kept += 1
    return kept if cdr.ends(data, at) else cdr.MALFORMED
