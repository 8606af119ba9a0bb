"""An MCAP file, read from its records, so that it needs no index or summary.

The format makes those optional, and a recorder that is killed never writes the summary. The
readers of `rosbags` and `mcap` that seek rely on them, and lose messages from valid files. The one
of `mcap` that streams does not, but it unpacks every image to list the topics, sorts only by
holding all messages, and loses a chunk that is cut short. `benchmarks.speed bag_readers` times it.
"""

import heapq
import os
import struct
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.compression import MAX_CHUNK, decompress
from skel_action_ros.io.bags.storage import CUT_SHORT, Losses, Message, type_name

_MAGIC = b"\x89MCAP0\r\n"
_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _MESSAGE_INDEX, _STATISTICS = 2, 3, 4, 5, 6, 7, 11

_RECORD = struct.Struct("<BQ")  # its kind, and the length of what follows
_MESSAGE_HEAD = struct.Struct("<H4xQ8x")  # channel, log time
_CHUNK_HEAD = struct.Struct("<Q16xI")  # earliest log time, CRC
_STATISTICS_HEAD = struct.Struct("<10xI")  # number of channels
_ID, _LENGTH = struct.Struct("<H"), struct.Struct("<I")

_RUN = 2**20  # bytes of messages outside chunks that are read at once
_DAMAGE = (struct.error, ValueError)


@dataclass
class _Block:
    """A chunk, or a run of messages outside any."""

    is_chunk: bool
    offset: int
    size: int
    start: int  # the earliest log time
    channels: set[int] = field(default_factory=set)  # empty if unknown


class Mcap:
    """Opening it skips from record to record, and unpacks no chunk unless a channel is missing."""

    def __init__(self, path: Path, lost: Losses) -> None:
        self._path, self._lost = path, lost
        self._schemas: dict[int, str] = {}
        self._channels: dict[int, tuple[str, int]] = {}  # the topic and the schema
        self._blocks: list[_Block] = []
        self._channel_count = -1  # by the file's statistics
        self.ros1 = False
        self._file = path.open("rb")
        if self._file.read(len(_MAGIC)) != _MAGIC:
            self.close()
            raise SkelActionError(f"{path} is not a bag: copy or record it again")
        self._whole = self._list_blocks()
        if not self._whole:
            lost(path, CUT_SHORT)
            for block in self._blocks[-1:]:
                block.channels.clear()  # some of its message indexes may be missing
        for block in self._blocks:
            if block.is_chunk and not self._knows_channels():
                self._read(block, {}, define=True)
        self.types = {t: self._schemas.get(schema, "") for t, schema in self._channels.values()}

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """In order of log time, as `ros2 bag play` gives them, though chunks may overlap."""
        wanted = {number: t for number, (t, _) in self._channels.items() if t in topics}
        waiting: list[tuple[int, int, Message]] = []
        serial = count()
        for block in sorted(self._blocks if wanted else [], key=lambda block: block.start):
            if block.channels and block.channels.isdisjoint(wanted):
                continue
            while waiting and waiting[0][0] <= block.start:
                yield heapq.heappop(waiting)[2]
            for message in self._read(block, wanted):
                heapq.heappush(waiting, (message[1], next(serial), message))
        yield from (message for _, _, message in sorted(waiting))

    def close(self) -> None:
        self._file.close()

    def _list_blocks(self) -> bool:
        """Go through the records outside chunks. Returns whether they end in a footer."""
        file, at, end = self._file, len(_MAGIC), os.fstat(self._file.fileno()).st_size
        try:
            while at < end:
                file.seek(at)
                kind, size = _RECORD.unpack(file.read(_RECORD.size))
                if kind in (0, _FOOTER):  # zeros are what a power cut leaves
                    return bool(kind)
                self._note(kind, at, min(size, end - at - _RECORD.size, MAX_CHUNK))
                at += _RECORD.size + size
        except _DAMAGE:
            pass
        return False

    def _note(self, kind: int, at: int, size: int) -> None:
        """Take in the record at `at`, whose content is next in the file."""
        read, blocks = self._file.read, self._blocks
        if kind == _MESSAGE:
            channel, time = _MESSAGE_HEAD.unpack(read(_MESSAGE_HEAD.size))
            if not blocks or blocks[-1].is_chunk or at > blocks[-1].offset + _RUN:
                blocks.append(_Block(False, at, 0, time))
            run = blocks[-1]
            run.size, run.start = at + _RECORD.size + size - run.offset, min(run.start, time)
            run.channels.add(channel)
        elif kind == _CHUNK:
            start, _ = _CHUNK_HEAD.unpack(read(_CHUNK_HEAD.size))
            blocks.append(_Block(True, at + _RECORD.size, size, start))
        elif kind == _MESSAGE_INDEX and blocks:
            blocks[-1].channels.update(_ID.unpack(read(_ID.size)))
        elif kind == _STATISTICS:
            (self._channel_count,) = _STATISTICS_HEAD.unpack(read(_STATISTICS_HEAD.size))
        elif kind in (_SCHEMA, _CHANNEL):
            self._define(kind, read(size))

    def _knows_channels(self) -> bool:
        named = all(not schema or schema in self._schemas for _, schema in self._channels.values())
        return named and 0 < self._channel_count <= len(self._channels)

    def _define(self, kind: int, content: bytes) -> None:
        (number,) = _ID.unpack_from(content)
        if kind == _SCHEMA:
            self._schemas[number] = type_name(_string(content, 2)[0].decode())
        else:
            topic, at = _string(content, 4)
            self._channels[number] = topic.decode(), _ID.unpack_from(content, 2)[0]
            self.ros1 |= _string(content, at)[0] == b"ros1"

    def _read(self, block: _Block, wanted: dict[int, str], define: bool = False) -> list[Message]:
        """The block's messages on the `wanted` channels, up to any damage."""
        messages, at = [], 0
        is_cut = not self._whole and block is self._blocks[-1]
        try:
            self._file.seek(block.offset)
            data = self._file.read(block.size)
            if block.is_chunk:
                data, at = _records_of(data, check=not is_cut)
            while at < len(data):
                kind, size = _RECORD.unpack_from(data, at)
                content = at + _RECORD.size
                if (at := content + size) > len(data):
                    raise ValueError("a record is longer than its chunk")
                if kind == _MESSAGE:
                    channel, time = _MESSAGE_HEAD.unpack_from(data, content)
                    if topic := wanted.get(channel):
                        messages.append((topic, time, data[content + _MESSAGE_HEAD.size : at]))
                elif define and kind in (_SCHEMA, _CHANNEL):
                    self._define(kind, data[content:at])
        except _DAMAGE as error:
            if not is_cut:
                self._lost(self._path, f"has lost a chunk's messages: {error}")
        return messages


def _records_of(chunk: bytes, check: bool) -> tuple[bytes, int]:
    """Bytes that end with a chunk's records, and where those begin."""
    _, crc = _CHUNK_HEAD.unpack_from(chunk)
    method, at = _string(chunk, _CHUNK_HEAD.size)
    (size,) = struct.unpack_from("<Q", chunk, at)
    at += 8
    # A slice of all of a bytes object is no copy.
    data, at = (
        (decompress(chunk[at : at + size], method), 0) if method else (chunk[: at + size], at)
    )
    if check and crc and zlib.crc32(memoryview(data)[at:]) != crc:
        raise ValueError("its checksum is wrong")
    return data, at


def _string(data: bytes, at: int) -> tuple[bytes, int]:
    """The bytes that follow their own length, and the offset after them."""
    end = at + _LENGTH.size + _LENGTH.unpack_from(data, at)[0]
    return data[at + _LENGTH.size : end], end
