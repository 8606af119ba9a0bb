"""Skeletons, labels, pointing rays and CMLP boundaries as a raw MarkerArray for RViz."""

import math
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from visualization_msgs.msg import Marker

from skel_action_ros.arrays import Records
from skel_action_ros.body import ids
from skel_action_ros.body.joints import BONES, HEAD, LEFT_HAND, RIGHT_HAND
from skel_action_ros.io.cdr_writer import CdrWriter
from skel_action_ros.recognize.events import Event, Pointing
from skel_action_ros.recognize.pointing import rays_of

_BONES = np.array(BONES)
_IDLE, _ACTING = (0.75, 0.78, 0.82, 1.0), (0.2, 0.9, 0.4, 1.0)
_BOUNDARY = (1.0, 0.65, 0.1, 0.8)
_RAY = (0.2, 0.75, 1.0, 1.0)
_RAY_LENGTH = 2.0  # metres, for a ray that meets no floor
_BOUNDARIES = 6  # shown for each person
_ABOVE = 1.6  # the label's distance from the torso, over the head's
_LIFETIME = 1  # seconds


class _Shape(NamedTuple):
    name: str
    slot: int
    kind: int
    size: float | tuple[float, float, float]  # metres
    colour: Sequence[float]
    points: Sequence[float] = ()  # x, y, z, x, y, z, ...
    position: Sequence[float] = (0.0, 0.0, 0.0)
    text: str = ""
    action: int = Marker.ADD


@dataclass
class _Trail:
    """Where one person's hands were when their last patches closed."""

    patches: int
    hands: deque[float] = field(default_factory=lambda: deque(maxlen=6 * _BOUNDARIES))


class Drawing:
    """Each message replaces the one before. Markers have no stamp, so RViz takes the latest TF."""

    def __init__(self) -> None:
        self._trails: dict[tuple[int, float], _Trail] = {}

    def markers(self, frame_id: str, rows: Records, starts: Collection[Event]) -> bytes:
        """One frame's people, with the labels of their open actions."""
        labels, rays = {event.person: event.label for event in starts}, rays_of(starts, rows)
        shapes = [_Shape("all", 0, Marker.ARROW, 1.0, _IDLE, action=Marker.DELETEALL)]
        trails, self._trails = self._trails, {}
        facts = rows[["slot", "born", "person", "patch_count", "x", "y", "z"]].tolist()
        for joints, (slot, born, code, patches, *torso) in zip(rows["joints"], facts, strict=True):
            trail = self._trails[slot, born] = trails.get((slot, born)) or _Trail(patches)
            seen = np.isfinite(joints[:, 0])
            if patches != trail.patches:
                trail.patches = patches
                hands = [hand for hand in (LEFT_HAND, RIGHT_HAND) if seen[hand]]
                trail.hands.extend(joints[hands].ravel().tolist())
            person = ids.decode(code)
            colour = _ACTING if person in labels else _IDLE
            head = joints[HEAD].tolist() if seen[HEAD] else torso
            above = [t + _ABOVE * (h - t) for t, h in zip(torso, head, strict=True)]
            text = f"{person}: {labels[person]}" if person in labels else str(person)
            shapes.append(
                _Shape("label", slot, Marker.TEXT_VIEW_FACING, 0.15, colour, (), above, text)
            )
            if bones := joints[_BONES[seen[_BONES].all(axis=1)]].ravel().tolist():
                shapes.append(_Shape("skeleton", slot, Marker.LINE_LIST, 0.03, colour, bones))
            if trail.hands:
                shapes.append(
                    _Shape("cmlp", slot, Marker.SPHERE_LIST, 0.06, _BOUNDARY, trail.hands)
                )
            if person in rays:
                shapes += _pointing(slot, rays[person])
        writer = CdrWriter().put("I", len(shapes))
        for shape in shapes:
            _write(writer, frame_id, shape)
        return bytes(writer)


def _pointing(slot: int, ray: Pointing) -> Iterator[_Shape]:
    """An arrow from the hand, and a disc where it meets the floor."""
    ends = (*ray.origin, *(ray.floor or ray.at(_RAY_LENGTH)))
    yield _Shape(
        "ray", slot, Marker.ARROW, (0.02, 0.07, 0.12), _RAY, ends
    )  # shaft, head, its length
    if ray.floor:
        yield _Shape("floor", slot, Marker.CYLINDER, (0.3, 0.3, 0.01), _RAY, (), ray.floor)


def _write(writer: CdrWriter, frame_id: str, shape: _Shape) -> None:
    """One Marker, in the layout of Humble and later. The decoders know ours by its `ns`."""
    writer.header(math.nan, frame_id).string(f"skel_action/{shape.name}")
    writer.put("3i", shape.slot, shape.kind, shape.action)
    scale = shape.size if isinstance(shape.size, tuple) else (shape.size,) * 3
    writer.put("10d", *shape.position, 0, 0, 0, 1, *scale).put("4f", *shape.colour)
    writer.put("4I", _LIFETIME, 0, 0, len(shape.points) // 3)  # then frame_locked, padded
    if shape.points:
        writer.put(f"{len(shape.points)}d", *shape.points)
    # No colours, texture or texture coordinates. An empty string is 1, then a padded NUL.
    writer.put("11I", 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0)
    writer.string(shape.text).put("5I", 1, 0, 1, 0, 0).put("?", False)  # and no mesh
