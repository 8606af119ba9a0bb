"""What the readers and the writer of a bag's files have in common."""

import logging
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

Message = tuple[str, int, bytes]  # topic, log time in nanoseconds, data

CUT_SHORT = "was never closed or is cut short: it is read as far as it is whole"

_FILE_NAME = re.compile(
    r"(.*?)(?:_(\d+))?\.(db3|mcap|bag)(\.zstd|\.active|-wal|-shm|-journal)?", re.IGNORECASE
)


class FileName(NamedTuple):
    """The parts of a name such as `run_3.db3.zstd`."""

    stem: str
    number: int  # its place in a split bag
    format: str  # db3, mcap, or ROS 1's bag
    packed: bool  # compressed as a whole
    is_log: bool  # SQLite keeps it beside an open database


def parse_name(file: Path) -> FileName | None:
    """None if no recorder gives a file this name."""
    if not (match := _FILE_NAME.fullmatch(file.name)):
        return None
    end = (match[4] or "").lower()
    return FileName(match[1], int(match[2] or 0), match[3].lower(), end == ".zstd", end[:1] == "-")


class Storage(Protocol):
    """One file of a bag."""

    types: dict[str, str]  # by topic
    ros1: bool  # its messages are in ROS 1's serialisation, not CDR

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """The messages on `topics`, as far as the file is whole."""

    def close(self) -> None: ...


def type_name(name: str) -> str:
    """ROS 2's spelling of a type, which ROS 1 writes without `msg`."""
    return name.replace("/", "/msg/") if name.count("/") == 1 else name


class Losses:
    """Says what a bag has lost, once, however often it is read."""

    def __init__(self) -> None:
        self.told: list[str] = []

    def __call__(self, path: Path, what: str) -> None:
        if (text := f"{path} {what}") not in self.told:
            self.told.append(text)
            logging.getLogger(__name__).warning("%s", text)
