"""Tell whether two processes, perhaps on two hosts, have read the same model."""

import zlib

from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.model_file import TRAINING


def fingerprint(model: Model) -> str:
    """A checksum of the labels and arrays that `open_model` gives."""
    checksum = zlib.crc32(repr(model.labels).encode())
    for name in sorted(name for name in model.arrays if not name.startswith(TRAINING)):
        checksum = zlib.crc32(model.arrays[name].tobytes(), checksum)
    return f"{checksum:08x}"
