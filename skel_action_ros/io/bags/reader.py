"""The messages of a bag of any kind, in any state of repair.

Only the storage files are needed: neither `metadata.yaml` nor message definitions.
"""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.compression import ZSTD_MAGIC, decompress, decompress_file
from skel_action_ros.io.bags.db3 import Db3
from skel_action_ros.io.bags.mcap import Mcap
from skel_action_ros.io.bags.storage import FileName, Losses, Message, Storage, parse_name
from skel_action_ros.settings.limits import MAX_MESSAGE_BYTES


def storage_files(path: Path) -> list[Path]:
    """The files that make up the bag at `path`, in order; none if it is no bag."""
    return list(_named_files(path))


def _named_files(path: Path) -> dict[Path, FileName]:
    if path.name == "metadata.yaml":
        path = path.parent
    files = {file for file in path.iterdir() if file.is_file()} if path.is_dir() else {path}
    found = sorted(
        (name.number, file, name)
        for file in files
        if (name := parse_name(file)) and not name.is_log
        if not (name.packed and file.with_suffix("") in files)
    )
    # The parts of a split ROS 2 bag differ only in their last number. Others are separate bags.
    names = [name for _, _, name in found]
    several = len({name.stem for name in names}) > 1 or any(n.format == "bag" for n in names)
    if several and path.is_dir() and not (path / "metadata.yaml").is_file():
        return {}
    return {file: name for _, file, name in found}


def is_one_bag(folder: Path) -> bool:
    """A recorder names a bag's files after their folder. Others are clips that lie side by side."""
    files = storage_files(folder)
    named = all(file.name.startswith(folder.resolve().name) for file in files)
    return bool(files) and (named or (folder / "metadata.yaml").is_file())


class Bag:
    """An open bag."""

    def __init__(self, path: Path, storages: list[Storage], lost: Losses) -> None:
        self.path, self.lost, self._storages = path, lost, storages
        self.ros1 = any(part.ros1 for part in storages)
        self.types = {topic: kind for part in storages for topic, kind in part.types.items()}

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """The messages on `topics`, in the order in which they were recorded."""
        for storage in self._storages:
            for message in storage.messages(topics):
                if message[2][:4] == ZSTD_MAGIC and not self.ros1:
                    message = message[0], message[1], _unpacked(message[2])
                yield message


def _unpacked(data: bytes) -> bytes:
    """A compressed message, cut off just past the size that decoders refuse."""
    try:
        return decompress(data, b"zstd", MAX_MESSAGE_BYTES + 1)
    except ValueError:
        return b""


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """Open a ROS 2 bag's folder, one `.db3` or `.mcap` file, or a ROS 1 `.bag`."""
    files, lost = _named_files(path), Losses()
    if not files:
        raise SkelActionError(f"{path} holds no bag, or several: give the folder or file of one")
    if path.is_dir():
        _check_metadata(path, list(files), lost)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="skel-action-")))
        storages = []
        for file, name in files.items():
            try:
                storages.append(_open_storage(file, name, scratch, lost))
                stack.callback(storages[-1].close)
            except SkelActionError:
                if len(files) == 1:
                    raise
                lost(file, "cannot be read: its part of the bag is lost")
        yield Bag(path, storages, lost)


def _open_storage(file: Path, name: FileName, scratch: Path, lost: Losses) -> Storage:
    if name.packed:
        if not decompress_file(file, scratch / file.stem):
            lost(file, "is cut short: it is read as far as it is whole")
        file = scratch / file.stem
    if name.format == "db3":
        return Db3(file, scratch, lost)
    if name.format == "mcap":
        return Mcap(file, lost)
    from skel_action_ros.io.bags.ros1 import Ros1Bag  # loads rosbags, which takes a while

    return Ros1Bag(file, lost)


def _check_metadata(folder: Path, files: list[Path], lost: Losses) -> None:
    try:
        metadata = yaml.safe_load((folder / "metadata.yaml").read_bytes())
        listed = [
            Path(name) for name in metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        ]
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        lost(folder, "has no usable metadata.yaml: if it was never closed, its end may be lost")
        return
    present = {file.name.removesuffix(".zstd") for file in files}
    for name in (file.name for file in listed if file.name.removesuffix(".zstd") not in present):
        lost(folder, f"lacks {name}: that part of the bag is lost")
