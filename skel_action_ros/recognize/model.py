"""A fitted recogniser: its arrays, and a typed description of them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from skel_action_ros.arrays import Array
from skel_action_ros.errors import SkelActionError
from skel_action_ros.paths import expanded
from skel_action_ros.recognize import model_file
from skel_action_ros.recognize.model_file import TRAINING
from skel_action_ros.settings.features import FeatureSettings
from skel_action_ros.settings.limits import MAX_LABEL_LENGTH, MAX_LABELS
from skel_action_ros.settings.recognition import BUNDLED_NAMES, check_method

BUNDLED = Path(__file__).parents[1] / "models"
STRIPPED = "stripped"  # the base of a model that grew from one without skeletons


class Credit(NamedTuple):
    """Data that a model was fitted on."""

    name: str
    credit: str = ""
    licence: str = ""


@dataclass(frozen=True, eq=False)
class Model:
    """What a model file holds."""

    method: str
    labels: tuple[str, ...]
    features: FeatureSettings
    arrays: dict[str, Array]
    sided: tuple[str, ...] = ()  # labels that are silent for their mirror image
    twins: tuple[tuple[str, str], ...] = ()  # pairs of labels that are each other's mirror image
    one_armed: tuple[str, ...] = ()  # labels that are silent while both arms do the same
    rivals: tuple[str, ...] = ()  # movements that have templates, and are never published
    credits: tuple[Credit, ...] = ()
    recordings: tuple[dict[str, Any], ...] = ()  # the index of the skeletons that it keeps
    base: str = ""  # the bundled model that it grew from, or STRIPPED
    inherited: tuple[str, ...] = ()  # the labels that it has from that base
    source: str = "the model"  # for messages

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", check_labels(self.labels))
        check_method(self.method)

    @property
    def has_skeletons(self) -> bool:
        """Whether the file holds recordings of people."""
        return bool(self.recordings)

    def array(self, name: str, dtype: Any, shape: Sequence[int | None]) -> Array:
        """An array that is safe for a kernel to index. None in `shape` allows any size."""
        found = self.arrays.get(name)
        fits = found is not None and found.dtype == np.dtype(dtype) and found.ndim == len(shape)
        if found is None or not fits or not all(map(_allows, shape, found.shape)):
            raise self.damaged(f"its array {name!r} is missing or has the wrong shape")
        return np.require(found, requirements=("C", "W"))

    def damaged(self, cause: str) -> SkelActionError:
        """The error for a file whose contents make no sense."""
        return model_file.damaged(self.source, cause)

    def save(self, path: str | Path) -> None:
        """Write the file, whole or not at all."""
        description = {name: getattr(self, name) for name in _DESCRIBED}
        description["settings"] = asdict(self.features)
        model_file.write(expanded(path), description, self.arrays)

    @classmethod
    def load(cls, path: str | Path, training: bool = True) -> "Model":
        """Read and check a model file. Without `training`, only what recognition needs."""
        return _read(expanded(path), skipped=() if training else (TRAINING,))


_DESCRIBED = [f.name for f in fields(Model) if f.name not in ("features", "arrays", "source")]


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
    """The file that a `model` setting names. Empty is `bundled`.

    The papers' methods have one bundled model each, of KARD's actions.
    """
    if name not in ("", *BUNDLED_NAMES):
        return expanded(name)
    if method in (None, "", "fused"):
        return BUNDLED / ("kard.npz" if name == "kard" else "signals.npz")
    return BUNDLED / f"{method}.npz"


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
    with model_file.reading(path, skipped) as (described, arrays):
        labels = check_labels(_listed(described["labels"], str))
        twins = tuple((a, b) for a, b in _listed(described["twins"], list))
        named = {key: _listed(described[key], str) for key in ("sided", "one_armed", "inherited")}
        if not {*labels}.issuperset(label for own in (*twins, *named.values()) for label in own):
            raise ValueError("its description names labels that it lacks")
        if described["base"] not in ("", STRIPPED, *BUNDLED_NAMES):
            raise ValueError("its base is unknown")
        return Model(
            described["method"],
            labels,
            FeatureSettings().changed(**described["settings"]),
            arrays,
            sided=named["sided"],
            twins=twins,
            one_armed=named["one_armed"],
            rivals=_listed(described["rivals"], str),
            credits=tuple(Credit(*_listed(c, str)) for c in _listed(described["credits"], list)),
            recordings=_listed(described["recordings"], dict),
            base=described["base"],
            inherited=named["inherited"],
            source=str(path),
        )


def _listed(entries: Any, kind: type) -> tuple[Any, ...]:
    if not isinstance(entries, list) or not all(isinstance(entry, kind) for entry in entries):
        raise ValueError("its description has a list of the wrong kind")
    return tuple(entries)


def _allows(wanted: int | None, size: int) -> bool:
    return wanted is None or wanted == size
