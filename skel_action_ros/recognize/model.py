"""The model file: one `.npz` of arrays and a JSON description, with no pickle.

Arrays whose names begin with `TRAINING` serve teaching only, and a recogniser leaves them unread.
"""

import json
import math
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from skel_action_ros.arrays import Array
from skel_action_ros.atomic import replacing
from skel_action_ros.errors import SkelActionError
from skel_action_ros.paths import expanded
from skel_action_ros.recognize.migrations import migrated
from skel_action_ros.settings.features import FEATURES_VERSION, FeatureSettings
from skel_action_ros.settings.limits import MAX_LABEL_LENGTH, MAX_LABELS, MAX_MODEL_BYTES
from skel_action_ros.settings.recognition import check_method

FORMAT_VERSION = 3
TRAINING = "training_"
SKELETONS = TRAINING + "skeletons_"  # the user's own recordings
BUNDLED = Path(__file__).parents[1] / "models"

_DESCRIPTION = "description"
_MAX_DESCRIPTION_BYTES = 16 * 2**20
_MAX_ARRAYS = 256
_INFO_LISTS = {
    "data": dict, "recordings": dict, "twins": list, "sided": str, "tuned": str, "forgotten": str,
    "likeness": dict, "one_armed": str,
}  # fmt: skip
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


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted recogniser. `info` is free JSON: the training data, its licences and so on."""

    method: str
    labels: tuple[str, ...]
    features: FeatureSettings
    arrays: dict[str, Array]
    info: dict[str, Any] = field(default_factory=dict)
    source: str = "the model"  # for messages

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", check_labels(self.labels))
        check_method(self.method)

    @property
    def has_skeletons(self) -> bool:
        """Whether the file holds recordings of people."""
        return bool(self.info.get("recordings"))

    def array(self, name: str, dtype: Any, shape: Sequence[int | None]) -> Array:
        """An array that is safe for a kernel to index. None in `shape` allows any size."""
        found = self.arrays.get(name)
        fits = found is not None and found.dtype == np.dtype(dtype) and found.ndim == len(shape)
        if found is None or not fits or not all(map(_allows, shape, found.shape)):
            raise self.damaged(f"its array {name!r} is missing or has the wrong shape")
        return np.require(found, requirements=("C", "W"))

    def damaged(self, cause: str) -> SkelActionError:
        """The error for a file whose contents make no sense."""
        return _damaged(self.source, cause)

    def save(self, path: str | Path) -> None:
        """Write the file, whole or not at all."""
        description = {
            "format_version": FORMAT_VERSION,
            "method": self.method,
            "labels": self.labels,
            "features_version": FEATURES_VERSION,
            "settings": asdict(self.features),
            "arrays": list(self.arrays),
            "info": self.info,
        }
        text = np.frombuffer(json.dumps(description).encode(), np.uint8)
        if text.nbytes + sum(a.nbytes for a in self.arrays.values()) > MAX_MODEL_BYTES:
            raise SkelActionError(
                f"{path} would be over {MAX_MODEL_BYTES >> 20} MiB: train with --strip, "
                "which leaves the skeletons out"
            )
        arrays: dict[str, Any] = {_DESCRIPTION: text, **self.arrays}
        with replacing(expanded(path)) as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, path: str | Path, training: bool = True) -> "Model":
        """Read and check a model file. Without `training`, only what recognition needs."""
        return _read(expanded(path), skipped=() if training else (TRAINING,))


def check_labels(labels: Sequence[str]) -> tuple[str, ...]:
    """Labels are any printable text within the limits."""
    for label in labels:
        if not (isinstance(label, str) and label.strip() and label.isprintable()):
            raise SkelActionError(f"{label!r} cannot be a label: give one line of text")
        if len(label) > MAX_LABEL_LENGTH:
            raise SkelActionError(
                f"the label {label[:20]!r}… is too long: the limit is {MAX_LABEL_LENGTH} characters"
            )
    if not 0 < len(labels) <= MAX_LABELS or len(set(labels)) < len(labels):
        raise SkelActionError(f"a model needs 1 to {MAX_LABELS} different labels")
    return tuple(map(str, labels))


def model_path(name: str | Path, method: str | None = None) -> Path:
    """The file that a `model` setting names. Empty or `bundled` is the package's own."""
    if name not in ("", "bundled"):
        return expanded(name)
    path = BUNDLED / f"{method or 'fused'}.npz"
    if not path.is_file():
        raise SkelActionError(
            f"no {path.stem} model is bundled, as it would hold dataset frames: run "
            f"`skel-action train DATA --method {path.stem} -o model.npz` and give it as the model"
        )
    return path


def open_model(name: str | Path, method: str | None = None) -> Model:
    """What recognition needs of the model that `name` gives, which must be of `method` if set."""
    return _of_method(Model.load(model_path(name, method), training=False), method)


def read_description(name: str | Path, method: str | None = None) -> Model:
    """As `open_model`, with no arrays at all."""
    return _of_method(_read(model_path(name, method), skipped=("",)), method)


def _of_method(model: Model, method: str | None) -> Model:
    if method and model.method != method:
        raise SkelActionError(
            f"{model.source} uses the {model.method} method, not {method}: leave the method out"
        )
    return model


def _read(path: Path, skipped: tuple[str, ...]) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > _MAX_ARRAYS or sum(m.file_size for m in members) > MAX_MODEL_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_MODEL_BYTES >> 20} MiB")
            description = _read_description(archive, path)
            wanted = [name for name in description["arrays"] if not name.startswith(skipped)]
            arrays = {name: _read_array(archive, name) for name in wanted}
            return Model(
                description["method"],
                tuple(description["labels"]),
                FeatureSettings().changed(**description["settings"]),
                migrated(description["format_version"], description["method"], arrays),
                _checked_info(description["info"], description["labels"]),
                str(path),
            )
    except OSError as error:
        raise SkelActionError(
            f"cannot read the model {path}: {error.strerror}; give a file from `skel-action train`"
        ) from error
    except _Newer:
        raise
    except _BROKEN as error:
        raise _damaged(str(path), str(error.args[0] if error.args else "it ends early")) from error


class _Newer(SkelActionError):
    """The file is whole, but from a later release."""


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


def _checked_info(info: Any, labels: Sequence[str]) -> dict[str, Any]:
    """The free part of a description, in which the lists that commands read are well formed."""
    for key, kind in _INFO_LISTS.items():
        entries = info.get(key, [])
        if not isinstance(entries, list) or not all(isinstance(e, kind) for e in entries):
            raise ValueError(f"its {key!r} is not a list of the right kind")
    if not all(len(pair) == 2 and {*pair} <= {*labels} for pair in info.get("twins", [])):
        raise ValueError("its 'twins' are not pairs of its labels")
    return dict(info)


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


def _allows(wanted: int | None, size: int) -> bool:
    return wanted is None or wanted == size


def _damaged(source: str, cause: str) -> SkelActionError:
    return SkelActionError(
        f"{source} is damaged or not a model ({cause}): copy it again, or run `skel-action train`"
    )
