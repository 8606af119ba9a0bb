"""Write a ROS 2 bag that Humble and later can play: SQLite, with version 8 metadata.

A name that ends in `.db3` or `.mcap` gives that one file instead of a folder.
"""

import logging
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from skel_action_ros.atomic import check_writable
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.definitions import typestore
from skel_action_ros.io.bags.reader import is_one_bag
from skel_action_ros.io.bags.storage import parse_name
from skel_action_ros.io.cdr_writer import split_stamp

_NOT_IN_URIS = re.compile(r"[?#]|%[0-9a-fA-F]{2}")  # `rosbags` gives SQLite the path unquoted
_ONE_FILE = {".db3": StoragePlugin.SQLITE3, ".mcap": StoragePlugin.MCAP}


class BagWriter:
    """A bag being written."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._connections: dict[str, Connection] = {}
        self._can_save = True
        self.saved: Path | None = None  # the folder, once `save` has put something in it

    def write(self, topic: str, type_name: str, seconds: float, data: bytes) -> None:
        """Add one message of raw CDR, logged at `seconds`."""
        if topic not in self._connections:
            store = typestore(type_name.partition("/")[0])
            self._connections[topic] = self._writer.add_connection(
                topic, type_name, typestore=store
            )
        whole, nano = split_stamp(seconds)
        self._writer.write(self._connections[topic], whole * 10**9 + nano, data)

    def save(self) -> None:
        """Put what is written so far on the disk, where it outlasts a kill or a power cut."""
        if self._can_save:
            try:
                _flush(self._writer)
                self.saved = self._writer.path
            except (AttributeError, TypeError):
                self._can_save = False
                logging.getLogger(__name__).warning(
                    "this release of rosbags cannot save a bag as it grows: end the recording "
                    "with Ctrl-C, as a kill or a power cut would lose it"
                )


def _flush(writer: Any) -> None:
    """The only use of private parts of `rosbags`, which has no call for this.

    Without it a killed recorder loses all of a SQLite bag, and the last MiB of an MCAP one.
    """
    storage = writer.storage
    if hasattr(storage, "conn"):
        storage.conn.commit()
    elif storage.chunk.msgs:
        storage.close_chunk()
        storage.bio.flush()


@contextmanager
def writing_bag(path: Path, force: bool = False) -> Iterator[BagWriter]:
    """A bag appears at `path` once the block ends without an error.

    `force` replaces an earlier bag, but never another file, or a folder that holds anything else.
    Until then the bag grows in `NAME.*.partial`, which an error leaves only if the bag was saved.
    """
    check_free(path, force)
    path, bag = path.resolve(), None
    name = _NOT_IN_URIS.sub("_", path.name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(mkdtemp(prefix=f"{name[:64]}.", suffix=".partial", dir=path.parent))
        try:
            storage = _ONE_FILE.get(path.suffix, StoragePlugin.SQLITE3)
            with Writer(scratch / name, version=8, storage_plugin=storage) as writer:
                writer.set_custom_data("written_by", "skel_action_ros")
                yield (bag := BagWriter(writer))
            if path.exists():
                check_free(path, force)
                path.rename(scratch / f"_{name}"[:255])
            one_file = path.suffix in _ONE_FILE
            (writer.path / (name + path.suffix) if one_file else writer.path).rename(path)
            bag.saved = None
        finally:
            if not (bag and bag.saved):
                shutil.rmtree(scratch, ignore_errors=True)
    except (OSError, sqlite3.Error) as error:
        rescued = f"; what came before is in {bag.saved}" if bag and bag.saved else ""
        raise SkelActionError(f"cannot write {path}: {error}{rescued}") from error


def check_free(path: Path, force: bool) -> None:
    """Refuse a path at which a bag would destroy something."""
    if path.suffix.lower() in (".npy", ".json", ".npz", ".tsv"):
        raise SkelActionError(f"cannot write {path.suffix} files: name a bag, or a .csv file")
    if _NOT_IN_URIS.search(str(folder := path.resolve().parent)):
        raise SkelActionError(f"cannot write a bag under {folder}: choose a plainer name")
    files = list(path.iterdir()) if path.is_dir() else [path] if path.exists() else []
    if files and not (_parts_of_one_bag(files) and (path.is_file() or is_one_bag(path))):
        raise SkelActionError(f"{path} exists and is not just a bag: choose another name")
    if path.suffix in _ONE_FILE and (folder / "metadata.yaml").is_file():
        raise SkelActionError(
            f"{path} would become part of the bag {folder}: choose another folder"
        )
    check_writable(path, force or not files)


def _parts_of_one_bag(files: list[Path]) -> bool:
    names = [parse_name(f) if f.is_file() else None for f in files if f.name != "metadata.yaml"]
    stems = {name.stem if name and name.format != "bag" else None for name in names}
    return len(stems) == 1 and None not in stems
