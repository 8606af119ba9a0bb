"""A ROS 2 bag's SQLite file.

`rosbags` is not used here, as it ignores the write-ahead log of a bag that was never closed,
and refuses a file that is cut short.
"""

import mmap
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from pathlib import Path
from tempfile import mkdtemp

from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.storage import Losses, Message

_TABLE_LEAF = 0x0D
_INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}  # by SQLite's serial type


class Db3:
    """Reading changes nothing beside the file: a log is replayed on a copy in `scratch`."""

    ros1 = False

    def __init__(self, path: Path, scratch: Path, lost: Losses) -> None:
        self._path, self._file, self._lost = path, path, lost
        logs = [log for end in ("-wal", "-journal") if (log := Path(f"{path}{end}")).is_file()]
        if logs := [log for log in logs if log.stat().st_size]:
            lost(path, "was never closed: its last messages may be missing")
            folder = mkdtemp(dir=scratch)
            self._file, *_ = [Path(shutil.copyfile(f, Path(folder, f.name))) for f in (path, *logs)]
        uri = self._file.absolute().as_uri() + ("" if logs else "?immutable=1")
        try:
            self._database = sqlite3.connect(uri, uri=True, check_same_thread=False)
            self._database.execute("PRAGMA writable_schema=ON")  # opens a file that is cut short
            rows = self._database.execute("SELECT id, name, type FROM topics").fetchall()
        except sqlite3.Error as error:
            raise SkelActionError(
                f"{path} is not a bag ({error}): copy or record it again"
            ) from error
        self._topics = {number: str(name) for number, name, _ in rows}
        self.types = {str(name): str(kind) for _, name, kind in rows}

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        names = {number: name for number, name in self._topics.items() if name in topics}
        query = (
            "SELECT id, topic_id, timestamp, data FROM messages WHERE topic_id IN ({}) ORDER BY id"
        )
        last = 0
        try:
            rows = self._database.execute(query.format(",".join("?" * len(names))), list(names))
            for last, topic, time, data in rows:  # noqa: B007
                if type(data) is not bytes or type(time) is not int:
                    raise sqlite3.DataError
                yield names[topic], time, data
        except sqlite3.DatabaseError:
            self._lost(self._path, "is cut short or damaged: only its whole messages are read")
            for topic, time, data in _salvage(self._file, last):
                if topic in names:
                    yield names[topic], time, data

    def close(self) -> None:
        self._database.close()


def _salvage(path: Path, after: int) -> Iterator[tuple[int, int, bytes]]:
    """The rows of `messages` past id `after`, found without the tree of pages above them.

    That tree is written last, so a file that is cut short holds rows that SQLite cannot reach.
    """
    with path.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as file:
        size = int.from_bytes(file[16:18], "big")
        size = size if size > 1 else 65536
        cells = {}
        for page in range(size, len(file) - size + 1, size):
            count = _number(file, page + 3, 2) if file[page] == _TABLE_LEAF else 0
            for index in range(min(count, size // 4)):
                length, at = _varint(file, page + _number(file, page + 8 + 2 * index, 2))
                row, at = _varint(file, at)
                if row > after and file[at + 1 : at + 2] == b"\0" and _is_message(file, at):
                    cells[row] = at, length
        for _, (at, length) in sorted(cells.items()):
            if record := _payload(file, at, length, size):
                topic, at = _integer(record, record[0], record[2])
                time, at = _integer(record, at, record[3])
                yield topic, time, record[at:]


def _is_message(file: mmap.mmap, at: int) -> bool:
    """Whether a record's columns after the id are two integers and a blob."""
    kind, end = _varint(file, at + 4)
    integers = all(serial in _INTEGER_SIZES for serial in file[at + 2 : at + 4])
    return integers and end == at + file[at] and kind >= 12 and kind % 2 == 0


def _payload(file: mmap.mmap, at: int, length: int, size: int) -> bytes | None:
    """A cell's record, gathered from its overflow pages; None if any of them is missing."""
    least = (size - 12) * 32 // 255 - 23
    local = length if length <= size - 35 else least + (length - least) % (size - 4)
    local = local if local <= size - 35 else least
    record, page = bytearray(file[at : at + local]), _number(file, at + local, 4)
    while len(record) < length <= len(file) and 0 < page * size <= len(file):
        start = (page - 1) * size
        record += file[start + 4 : start + size]
        page = _number(file, start, 4)
    return bytes(record[:length]) if len(record) >= length > 4 else None


def _number(data: mmap.mmap | bytes, at: int, size: int) -> int:
    return int.from_bytes(data[at : at + size], "big")


def _integer(record: bytes, at: int, serial: int) -> tuple[int, int]:
    size = _INTEGER_SIZES[serial]
    return _number(record, at, size) + (serial == 9), at + size


def _varint(file: mmap.mmap, at: int) -> tuple[int, int]:
    value = 0
    for byte in file[at : at + 9]:
        value, at = value << 7 | byte & 0x7F, at + 1
        if byte < 0x80:
            break
    return value, at
