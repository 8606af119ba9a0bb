"""The model file: one `.npz` of arrays and a JSON description, with no pickle.

Arrays whose names begin with `TRAINING` serve teaching only, and a recogniser leaves them unread.
"""

import json
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from skel_action_ros.arrays import Array
from skel_action_ros.atomic import replacing
from skel_action_ros.errors import SkelActionError
from skel_action_ros.recognize.migrations import migrated
from skel_action_ros.settings.features import FEATURES_VERSION
from skel_action_ros.settings.limits import MAX_MODEL_BYTES

FORMAT_VERSION = 4
TRAINING = "training_"
SKELETONS = TRAINING + "skeletons_"  # the user's own recordings

_DESCRIPTION = "description"
_MAX_DESCRIPTION_BYTES = 16 * 2**20
_MAX_ARRAYS = 256
_BROKEN = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RuntimeError,
)


class _Newer(SkelActionError):
    """The file is whole, but from a later release."""


def write(path: Path, description: dict[str, Any], arrays: dict[str, Array]) -> None:
    """Write the file, whole or not at all."""
    versions = {"format_version": FORMAT_VERSION, "features_version": FEATURES_VERSION}
    described = json.dumps(versions | description | {"arrays": list(arrays)})
    members: dict[str, Any] = {_DESCRIPTION: np.frombuffer(described.encode(), np.uint8), **arrays}
    if sum(array.nbytes for array in members.values()) > MAX_MODEL_BYTES:
        raise SkelActionError(
            f"{path} would be over {MAX_MODEL_BYTES >> 20} MiB: train with --strip, "
            "which leaves the skeletons out"
        )
    with replacing(path) as file:
        np.savez(file, **members)


@contextmanager
def reading(
    path: Path, skipped: tuple[str, ...]
) -> Iterator[tuple[dict[str, Any], dict[str, Array]]]:
    """The description, and the arrays that begin with none of `skipped`, in the present format.

    Whatever the block finds malformed in them is reported as damage to the file.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > _MAX_ARRAYS or sum(m.file_size for m in members) > MAX_MODEL_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_MODEL_BYTES >> 20} MiB")
            description = _read_description(archive, path)
            wanted = [name for name in description["arrays"] if not name.startswith(skipped)]
            yield migrated(description, {name: _read_array(archive, name) for name in wanted})
    except OSError as error:
        raise SkelActionError(
            f"cannot read the model {path}: {error.strerror}; give a file from `skel-action train`"
        ) from error
    except _Newer:
        raise
    except _BROKEN as error:
        raise damaged(str(path), str(error.args[0] if error.args else "it ends early")) from error


def damaged(source: str, cause: str) -> SkelActionError:
    """The error for a file whose contents make no sense."""
    return SkelActionError(
        f"{source} is damaged or not a model ({cause}): copy it again, or run `skel-action train`"
    )


def _read_description(archive: zipfile.ZipFile, path: Path) -> Any:
    if archive.getinfo(f"{_DESCRIPTION}.npy").file_size > _MAX_DESCRIPTION_BYTES:
        raise ValueError("its description is too long")
    description = json.loads(_read_array(archive, _DESCRIPTION).tobytes())
    if (
        description["format_version"] > FORMAT_VERSION
        or description["features_version"] > FEATURES_VERSION
    ):
        raise _Newer(f"{path} is from a newer skel_action_ros: upgrade the package to use it")
    return description


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    """One array, whose header is checked against the member's size before memory is claimed."""
    member = archive.getinfo(f"{name}.npy")
    with archive.open(member) as file:
        npy.read_magic(file)
        shape, _, dtype = npy.read_array_header_1_0(file)
        if dtype.kind not in "fiub" or math.prod(shape) * dtype.itemsize > member.file_size:
            raise ValueError(f"its array {name!r} is not the numbers that it claims to be")
        file.seek(0)
        array: Array = npy.read_array(file, allow_pickle=False)
    if not name.startswith(SKELETONS) and not np.isfinite(array).all():
        raise ValueError(f"its array {name!r} holds NaN or infinity")
    return array
