"""A tracker's joint order, axes and unit, and how its points become the 15 joints."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from skel_action_ros.arrays import F32, F64, I64, Array
from skel_action_ros.body.axes import convention_of_frame, mounting, parse_axes
from skel_action_ros.body.joints import JOINT_COUNT, JOINTS, OPPOSITE
from skel_action_ros.errors import SkelActionError
from skel_action_ros.jit import inner, kernel
from skel_action_ros.paths import expanded
from skel_action_ros.settings.input import InputSettings

MAX_POINTS = 160  # of one body; COCO-WholeBody has 133
CHOICES, TERMS = 4, 4  # a joint is the mean of up to TERMS points, in one of CHOICES ways

_UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001}

# Where each joint comes from unless the layout's `map` says otherwise, best first.
_USUAL = {joint: [joint] for joint in JOINTS} | {
    "head": ["head", "left_ear + right_ear", "nose"],
    "neck": ["neck", "left_shoulder + right_shoulder"],
    "torso": ["torso", "left_shoulder + right_shoulder + left_hip + right_hip"],
    "left_hand": ["left_wrist", "left_hand"],
    "right_hand": ["right_wrist", "right_hand"],
    "left_foot": ["left_ankle", "left_foot"],
    "right_foot": ["right_ankle", "right_foot"],
}
_ESSENTIAL = ("left_shoulder", "right_shoulder")


def plain_name(name: str) -> str:
    """One spelling for a joint: `ShoulderLeft`, `L shoulder` and `left_shoulder` are the same."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words = re.findall(r"[^\W\d_]+|\d+", re.sub("left|right", r" \g<0> ", spaced))
    sides = {"l": "left", "left": "left", "r": "right", "right": "right"}
    return "_".join([sides[w] for w in words if w in sides] + [w for w in words if w not in sides])


@dataclass(frozen=True, eq=False)
class Layout:
    """How one tracker lists a body's points."""

    name: str
    joints: tuple[str, ...]  # the points' names in order; empty for an unused slot
    axes: F64 = field(default_factory=lambda: np.eye(3))  # upright = axes @ point
    unit: float = 1.0  # metres
    mirrored: bool = False  # the tracker sees a mirror image
    swap_sides: bool = False  # it calls the person's right side left
    map: Mapping[str, Sequence[str]] = field(default_factory=dict)
    fixed_axes: bool = False  # a frame's name does not overrule `axes`
    mount: F64 = field(default_factory=lambda: np.eye(3))  # the part of `axes` that levels it

    def __len__(self) -> int:
        return len(self.joints)

    @cached_property
    def sources(self) -> I64:
        """(15, CHOICES, TERMS): the indices of the points whose mean is each joint, then -1."""
        sources = np.full((JOINT_COUNT, CHOICES, TERMS), -1, dtype=np.int64)
        for index, joint in enumerate(JOINTS):
            choices = (_terms(choice) for choice in self.map.get(joint, _USUAL[joint]))
            usable = [terms for terms in choices if set(terms) <= set(self.joints)]
            for choice, terms in enumerate(usable):
                sources[index, choice, : len(terms)] = [self.joints.index(t) for t in terms]
        return sources[list(OPPOSITE)] if self.mirrored != self.swap_sides else sources

    @cached_property
    def matrix(self) -> F64:
        """Upright metres = matrix @ point: the axes, the unit and the mirror together."""
        mirror = np.diag([1.0, -1.0 if self.mirrored else 1.0, 1.0])
        return np.asarray(self.mount @ mirror @ self.mount.T @ self.axes * self.unit)

    def to_joints(self, points: Array) -> F32:
        """Upright joints (..., 15, 3) from `points` (..., n, 3). A point at 0, 0, 0 is missing."""
        if points.shape[-2:] != (len(self), 3):
            raise SkelActionError(
                f"the layout {self.name} has {len(self)} points of x, y, z, not {points.shape[-2:]}"
            )
        with np.errstate(over="ignore"):
            flat = np.require(points, np.float32, ["C", "W"]).reshape(-1, 3)
        joints = np.empty((len(flat) // len(self), JOINT_COUNT, 3), dtype=np.float32)
        _map_bodies(flat, len(self), self.sources, self.matrix, joints)
        return joints.reshape(*points.shape[:-2], JOINT_COUNT, 3)

    def adjusted(self, settings: InputSettings, frame_id: str = "") -> "Layout":
        """This layout as the user's settings, and failing those the frame's name, correct it."""
        named = None if self.fixed_axes else convention_of_frame(frame_id)
        convention = named if settings.axes == "auto" else settings.axes
        mount = mounting(settings.camera_roll, settings.camera_pitch)
        return replace(
            self,
            axes=mount @ (self.axes if convention is None else parse_axes(convention)),
            mount=mount,
            mirrored=self.mirrored or settings.mirrored,
            swap_sides=self.swap_sides or settings.swap_sides,
        )


@inner
def map_body(points: F32, first: int, count: int, sources: I64, matrix: F64, joints: F32) -> None:
    """Write `joints` (15, 3) from `points[first:first + count]`. Later points are missing."""
    for joint in range(JOINT_COUNT):
        x = y = z = np.nan
        for choice in range(CHOICES):
            x = y = z = 0.0
            terms = 0
            while terms < TERMS and sources[joint, choice, terms] >= 0:
                index = sources[joint, choice, terms]
                terms += 1
                if index >= count:
                    x = np.nan
                    break
                at = first + index
                a, b, c = points[at, 0], points[at, 1], points[at, 2]
                x, y, z = x + a, y + b, z + c
                if a == 0 and b == 0 and c == 0:
                    x = np.nan
            if terms and abs(x) + abs(y) + abs(z) < 1e30:
                x, y, z = x / terms, y / terms, z / terms
                break
            x = y = z = np.nan
        for axis in range(3):
            joints[joint, axis] = matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z


@kernel
def _map_bodies(points: F32, size: int, sources: I64, matrix: F64, joints: F32) -> None:
    for body in range(len(joints)):
        map_body(points, body * size, size, sources, matrix, joints[body])


@cache
def builtin_layouts() -> dict[str, Layout]:
    """The layouts that come with the package, by name."""
    entries = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    return {name: make_layout(name, entry) for name, entry in entries.items()}


def find_layout(name: str) -> Layout:
    """A built-in layout, or the one in the YAML file `name`."""
    if layout := builtin_layouts().get(name.strip().lower()):
        return layout
    path = expanded(name)
    if not path.is_file():
        raise SkelActionError(
            f"there is no layout {name!r}: give a YAML file or one of "
            + ", ".join(builtin_layouts())
        )
    try:
        entry = yaml.safe_load(path.read_bytes())
        return replace(make_layout(path.stem, entry), fixed_axes="axes" in entry)
    except (yaml.YAMLError, SkelActionError, RecursionError) as error:
        raise SkelActionError(f"{path}: {' '.join(str(error).split())}") from error


def make_layout(name: str, entry: Any) -> Layout:
    """Check one YAML entry and build its layout."""
    keys = ("joints", "axes", "unit", "mirrored", "swap_sides", "map")
    if not isinstance(entry, dict) or not isinstance(entry.get("joints"), list):
        raise SkelActionError("a layout needs `joints`, the list of the tracker's point names")
    for key in entry.keys() - set(keys):
        raise SkelActionError(f"a layout has no key {key!r}: use {', '.join(keys)}")
    if len(entry["joints"]) > MAX_POINTS or any(
        isinstance(j, list | dict) for j in entry["joints"]
    ):
        raise SkelActionError(f"`joints` must be a plain list of at most {MAX_POINTS} names")
    joints = tuple("" if joint is None else plain_name(str(joint)) for joint in entry["joints"])
    for joint in (joint for joint in joints if joint and joints.count(joint) > 1):
        raise SkelActionError(f"`joints` has {joint} twice: write null for an unused slot")
    unit = str(entry.get("unit", "m")).lower()
    if unit not in _UNITS:
        raise SkelActionError(f"unit cannot be {unit!r}: give one of {', '.join(_UNITS)}")
    sides = InputSettings.pick({key: entry.get(key) for key in ("mirrored", "swap_sides")})
    layout = Layout(
        name,
        joints,
        parse_axes(str(entry.get("axes", "body"))),
        _UNITS[unit],
        sides.mirrored,
        sides.swap_sides,
        _checked_map(entry.get("map") or {}, joints),
    )
    if any(layout.sources[JOINTS.index(joint), 0, 0] < 0 for joint in _ESSENTIAL):
        raise SkelActionError(f"{' and '.join(_ESSENTIAL)} must be among the joints")
    return layout


def _checked_map(given: Any, points: tuple[str, ...]) -> dict[str, list[str]]:
    if not isinstance(given, dict):
        raise SkelActionError("`map` must hold lines such as `neck: left_collar + right_collar`")
    checked = {}
    for key, value in given.items():
        joint, choices = plain_name(str(key)), value if isinstance(value, list) else [value]
        if joint not in JOINTS:
            raise SkelActionError(f"`map` cannot make {key!r}: the joints are {', '.join(JOINTS)}")
        if len(choices) > CHOICES or any(
            not isinstance(choice, str) or len(_terms(choice)) > TERMS for choice in choices
        ):
            raise SkelActionError(f"`map` takes up to {CHOICES} sums of {TERMS} names for {key}")
        for term in {term for choice in choices for term in _terms(choice)} - set(points):
            raise SkelActionError(f"`map` makes {key} from {term!r}, which is not in `joints`")
        checked[joint] = choices
    return checked


def _terms(choice: str) -> list[str]:
    return [plain_name(term) for term in choice.split("+")]
