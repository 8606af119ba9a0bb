"""A ROS 1 bag: through `rosbags` when whole, else record by record.

The index is at the end, where a recorder that was killed never wrote it, and `rosbags` needs it.
"""

import io
import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from rosbags.rosbag1 import Reader

from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.compression import MAX_CHUNK, decompress
from skel_action_ros.io.bags.storage import CUT_SHORT, Losses, Message, type_name

_Typed = tuple[str, str, int, bytes]  # a Message with its type after the topic

_MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _CHUNK, _CONNECTION = b"\x02", b"\x05", b"\x07"


class Ros1Bag:
    """On damaged bytes `rosbags` raises whatever its parsers and decompressors do."""

    ros1 = True

    def __init__(self, path: Path, lost: Losses) -> None:
        self._path, self._lost = path, lost
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise SkelActionError(f"{path} is not a bag: copy or record it again")
        self._reader: Reader | None = Reader(path)
        try:
            self._reader.open()
            self.types = {c.topic: c.msgtype for c in self._reader.connections}
        except Exception:
            lost(path, CUT_SHORT)
            self._reader = None
            self.types = {topic: kind for topic, kind, _, _ in self._salvage()}

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        if self._reader is None:
            yield from ((t, time, data) for t, _, time, data in self._salvage() if t in topics)
        elif connections := [c for c in self._reader.connections if c.topic in topics]:
            try:
                for connection, time, data in self._reader.messages(connections):
                    yield connection.topic, time, data
            except Exception as error:
                self._lost(self._path, f"is damaged ({error}): what follows that is lost")

    def close(self) -> None:
        if self._reader is not None:
            self._reader.close()

    def _salvage(self) -> Iterator[_Typed]:
        damage = (struct.error, EOFError, KeyError, ValueError, RecursionError)
        with self._path.open("rb") as file, suppress(*damage):
            file.seek(len(_MAGIC))
            yield from _scan(file, {})


def _scan(file: IO[bytes], connections: dict[bytes, tuple[str, str]]) -> Iterator[_Typed]:
    while file.read(1):
        file.seek(-1, io.SEEK_CUR)
        header = _fields(_sized(file))
        data = _sized(file, whole=header[b"op"] != _CHUNK)
        if header[b"op"] == _CONNECTION:
            kind = type_name(_fields(data)[b"type"].decode())
            connections[header[b"conn"]] = header[b"topic"].decode(), kind
        elif header[b"op"] == _MESSAGE:
            whole, nano = struct.unpack("<II", header[b"time"])
            yield *connections[header[b"conn"]], whole * 10**9 + nano, data
        elif header[b"op"] == _CHUNK:
            method = header[b"compression"]
            if not data and method != b"none":  # its size was never filled in
                data = file.read(MAX_CHUNK)
            yield from _scan(io.BytesIO(decompress(data, method)), connections)


def _sized(file: IO[bytes], whole: bool = True) -> bytes:
    """The bytes that follow their own length."""
    (size,) = struct.unpack("<I", file.read(4))
    data = file.read(min(size, MAX_CHUNK))
    if whole and len(data) < size:
        raise EOFError
    return data


def _fields(header: bytes) -> dict[bytes, bytes]:
    file, fields = io.BytesIO(header), {}
    while file.tell() < len(header):
        name, _, fields[name] = _sized(file).partition(b"=")
    return fields
