"""The messages of a bag of any kind, in any state of repair.

Only the storage files are needed: neither `metadata.yaml` nor message definitions.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.db3 import Db3
from skel_action_ros.io.bags.storage import Losses, Message, Storage, zstd
from skel_action_ros.settings.limits import MAX_MESSAGE_BYTES

_STORAGE = re.compile(r"\.(db3|mcap)(\.zstd)?$|\.bag(\.active)?$", re.IGNORECASE)
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def storage_files(path: Path) -> list[Path]:
    """The files that make up the bag at `path`, in order; none if it is no bag."""
    if path.name == "metadata.yaml":
        path = path.parent
    if not path.is_dir():
        return [path] if _STORAGE.search(path.name) else []
    files = {file for file in path.iterdir() if _STORAGE.search(file.name) and file.is_file()}
    files -= {file for file in files if file.suffix == ".zstd" and file.with_suffix("") in files}
    # The parts of a split bag differ only in their last number. Others are separate bags.
    parts = {file: re.fullmatch(r"(.*?)(?:_(\d+))?", _STORAGE.sub("", file.name)) for file in files}
    numbered = [(int(part[2] or 0), part[1], file) for file, part in parts.items() if part]
    if not (path / "metadata.yaml").is_file() and (
        len({stem for _, stem, _ in numbered}) > 1 or any(map(_is_ros1, files))
    ):
        return []
    return [file for _, _, file in sorted(numbered)]


def is_one_bag(folder: Path) -> bool:
    """A recorder names a bag's files after their folder. Others are clips that lie side by side."""
    files = storage_files(folder)
    named = all(file.name.startswith(folder.resolve().name) for file in files)
    return bool(files) and (named or (folder / "metadata.yaml").is_file())


def _is_ros1(file: Path) -> bool:
    return file.name.lower().endswith((".bag", ".bag.active"))


class Bag:
    """An open bag."""

    def __init__(self, path: Path, storages: list[Storage], ros1: bool, lost: Losses) -> None:
        self.path, self.ros1, self.lost, self._storages = path, ros1, lost, storages
        self.types = {topic: kind for part in storages for topic, kind in part.types.items()}

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """The messages on `topics`, in the order in which they were recorded."""
        for storage in self._storages:
            for message in storage.messages(topics):
                if message[2][:4] == _ZSTD_MAGIC and not self.ros1:
                    message = message[0], message[1], _unpacked(message[2])
                yield message


def _unpacked(data: bytes) -> bytes:
    """A compressed message, cut off just past the size that decoders refuse."""
    try:
        return zstd.ZstdDecompressor().decompress(data, MAX_MESSAGE_BYTES + 1)
    except zstd.ZstdError:
        return b""


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """Open a ROS 2 bag's folder, one `.db3` or `.mcap` file, or a ROS 1 `.bag`."""
    files, lost = storage_files(path), Losses()
    if not files:
        raise SkelActionError(f"{path} holds no bag, or several: give the folder or file of one")
    if path.is_dir():
        _check_metadata(path, files, lost)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="skel-action-")))
        storages = []
        for file in files:
            try:
                storages.append(_open_storage(file, scratch, lost))
                stack.callback(storages[-1].close)
            except SkelActionError:
                if len(files) == 1:
                    raise
                lost(file, "cannot be read: its part of the bag is lost")
        yield Bag(path, storages, _is_ros1(files[0]), lost)


def _open_storage(file: Path, scratch: Path, lost: Losses) -> Storage:
    if file.suffix == ".zstd":
        with zstd.open(file) as packed, (scratch / file.stem).open("wb") as plain:
            try:
                while block := packed.read1(2**16):
                    plain.write(block)
            except (EOFError, zstd.ZstdError):
                lost(file, "is cut short: it is read as far as it is whole")
        file = scratch / file.stem
    if file.suffix.lower() == ".db3":
        return Db3(file, scratch, lost)
    from skel_action_ros.io.bags.chunked import Chunked  # loads rosbags, which takes a while

    return Chunked(file, _is_ros1(file), lost)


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
