"""Write frames as each driver would send them, in raw CDR."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from skel_action_ros.arrays import F32, I64, U8
from skel_action_ros.body import joints as body
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.ids import NO_ID
from skel_action_ros.body.layouts import Layout, find_layout
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.cdr_writer import CdrWriter, split_stamp
from skel_action_ros.io.drivers import cloud, nuitrack, zed
from skel_action_ros.io.drivers.catalog import DRIVERS
from skel_action_ros.io.drivers.markers import IDS_PER_BODY
from skel_action_ros.settings.input import InputSettings

MAX_ID = (2**31 - 1) // IDS_PER_BODY - 1  # the largest that every type can carry

# The joints between which a point that we do not track is put, by the words in its name.
_STAND_INS = (
    ("wrist|hand|thumb|index|middle|pinky", ("{}_hand",)),
    ("ankle|foot|toe|heel", ("{}_foot",)),
    ("eye|ear|nose|mouth", ("head",)),
    ("neck|clavicle|collar|shoulder", ("neck",)),
    ("pelvis|hip|base|waist", ("left_hip", "right_hip")),
    ("", ("torso",)),
)


def to_points(joints: F32, layout: Layout) -> F32:
    """Points (..., n, 3) that `layout` maps back onto `joints` (..., 15, 3), as far as it can."""
    own: dict[int, list[int]] = {}
    for joint in np.argsort((layout.sources[:, 0] >= 0).sum(axis=1), kind="stable"):
        for point in layout.sources[joint, 0]:
            own.setdefault(int(point), [int(joint)])
    points = np.zeros((*joints.shape[:-2], len(layout), 3), dtype=np.float32)
    for index, name in enumerate(layout.joints):
        if name:
            points[..., index, :] = joints[..., own.get(index) or _stand_in(name), :].mean(axis=-2)
    return np.asarray(points @ np.linalg.inv(layout.matrix).T, dtype=np.float32)


def _stand_in(name: str) -> list[int]:
    names = next(names for words, names in _STAND_INS if re.search(words, name))
    side = "right" if name.startswith("right") else "left"
    return [body.JOINTS.index(joint.format(side)) for joint in names]


def encode_frames(frames: Frames, driver: str = "azure", layout: str = "auto") -> Iterator[bytes]:
    """One message a frame, of the first type of `DRIVERS[driver]`, in its usual frame and axes.

    Ids must be numbers up to MAX_ID. Where a type needs ids and there are none, bodies are
    numbered in their order.
    """
    known = DRIVERS[driver]
    chosen = find_layout(known.layouts[0] if layout == "auto" else layout)
    if not known.generic and chosen.name not in known.layouts:
        raise SkelActionError(f"{driver} has no layout {layout}: use {', '.join(known.layouts)}")
    chosen = chosen.adjusted(known.adapted(InputSettings()), known.frame_id)
    encode = _ENCODERS[driver]
    for chunk in frames.chunks(1024):
        points, first = to_points(chunk.joints, chosen), 0
        for stamp, count in zip(chunk.stamps.tolist(), chunk.counts.tolist(), strict=True):
            bodies = slice(first, first := first + count)
            # A stamp of zero would read as none at all.
            yield encode(stamp or 1e-9, known.frame_id, chunk.ids[bodies], points[bodies])


def _numbered(ids: I64) -> I64:
    return np.where(ids == NO_ID, np.arange(1, len(ids) + 1), ids)


@lru_cache(maxsize=16)
def _blank_markers(count: int, frame_id: str) -> tuple[U8, I64]:
    """An array of spheres, and for each the offsets of the bytes of its stamp, id and position."""
    writer, places = CdrWriter().put("I", count), []
    for _ in range(count):
        stamp = writer.put("2i", 0, 0).offset - 8
        number = writer.string(frame_id).string("").put("3i", 0, 2, 0).offset - 12
        pose = writer.put("10d", 0, 0, 0, 0, 0, 0, 1, 0.05, 0.05, 0.05).offset - 80
        writer.put("4f", 0.2, 0.6, 1, 1).put("2i", 0, 250_000_000).put("B", 0).put("2I", 0, 0)
        writer.string("").header(0, "").string("").blob(b"").put("I", 0)
        writer.string("").string("").string("").blob(b"").put("B", 0)
        places += [*range(stamp, stamp + 8), *range(number, number + 4), *range(pose, pose + 24)]
    return np.frombuffer(bytes(writer), np.uint8), np.array(places, dtype=np.int64)


def _markers(stamp: float, frame_id: str, ids: I64, points: F32) -> bytes:
    if points.shape[1] > IDS_PER_BODY:
        raise SkelActionError(f"markers can number {IDS_PER_BODY} joints: use point_cloud")
    values = np.empty(points.shape[:2], [("stamp", "<i4", 2), ("id", "<i4"), ("at", "<f8", 3)])
    values["stamp"], values["at"] = split_stamp(stamp), points
    values["id"] = _numbered(ids)[:, None] * IDS_PER_BODY + np.arange(points.shape[1])
    blank, places = _blank_markers(values.size, frame_id)
    message = blank.copy()
    message[places] = values.reshape(-1).view(np.uint8)
    return message.tobytes()


def _poses(stamp: float, frame_id: str, ids: I64, points: F32) -> bytes:
    poses = np.zeros((points.size // 3, 7))
    poses[:, :3], poses[:, 6] = points.reshape(-1, 3), 1
    writer = CdrWriter().header(stamp, frame_id).put("I", len(poses))
    return bytes(writer.put(f"{poses.size}d", *poses.ravel().tolist()) if len(poses) else writer)


def _cloud(stamp: float, frame_id: str, ids: I64, points: F32) -> bytes:
    values = np.empty(points.shape[:2], [("at", "<f4", 3), ("person", "<i4")])
    values["at"], values["person"] = points, ids[:, None]
    writer = CdrWriter().header(stamp, frame_id).put("3I", 1, values.size, 4)
    for index, name in enumerate(("x", "y", "z", "person")):
        kind = cloud.FLOAT32 if index < 3 else cloud.UINT32 - 1
        writer.string(name).put("I", 4 * index).put("B", kind).put("I", 1)
    writer.put("B", 0).put("2I", values.itemsize, values.nbytes)
    return bytes(writer.blob(values.tobytes()).put("B", 0))


def _zed(stamp: float, frame_id: str, ids: I64, points: F32) -> bytes:
    writer = CdrWriter().header(stamp, frame_id).put("I", len(ids))
    for person, own in zip(ids.tolist(), points, strict=True):
        writer.string(f"Body_{person}").put("H", person & 0xFFFF).string("")
        writer.put("f", 99).zeros("f", 12).put("3B", 1, 1, 0).zeros("f", 35)
        writer.put("2B", 1, zed.FORMATS.index(len(own))).zeros("f", 35 + 2 * zed.SLOTS)
        writer.put(f"{own.size}f", *own.ravel().tolist()).zeros("f", 3 * zed.SLOTS - own.size)
    return bytes(writer)


def _yolo(stamp: float, frame_id: str, ids: I64, points: F32) -> bytes:
    writer = CdrWriter().header(stamp, frame_id).put("I", len(ids))
    for person, own in zip(ids.tolist(), points, strict=True):
        seen = np.flatnonzero(np.isfinite(own).all(axis=1)).tolist()
        writer.put("i", 0).string("person").put("d", 1).string("" if person < 0 else str(person))
        writer.zeros("d", 11).put("4d", 1, 0, 0, 0).string(frame_id).put(
            "5I", 0, 0, 0, 0, len(seen)
        )
        for index in seen:
            writer.put("i", index + 1).put("4d", *own[index].tolist(), 1)
        writer.string(frame_id)
    return bytes(writer)


def _nuitrack(stamp: float, frame_id: str, ids: I64, points: F32) -> bytes:
    writer = CdrWriter().put("I", len(ids))
    for person, own in zip(_numbered(ids).tolist(), points * nuitrack.PER_METRE, strict=True):
        writer.put("i", person).put("I", len(own))
        for slot, (x, y, z) in enumerate(np.nan_to_num(own).tolist()):
            writer.put("B", slot).put("f", 0.75 if x or y or z else 0)
            writer.put("I", 3).put("3f", -y, z, x).put("I", 3).zeros("f", 3)
            writer.put("I", 9).put("9f", 1, 0, 0, 0, 1, 0, 0, 0, 1)
    return bytes(writer)


def _transforms(stamp: float, frame_id: str, ids: I64, points: F32) -> bytes:
    seen = np.isfinite(points).all(axis=2)
    writer = CdrWriter().put("I", int(seen.sum()))
    people = _numbered(ids)
    for index, joint in np.argwhere(seen).tolist():
        writer.header(stamp, frame_id).string(f"{body.JOINTS[joint]}_{people[index]}")
        writer.put("7d", *points[index, joint].tolist(), 0, 0, 0, 1)
    return bytes(writer)


_ENCODERS: dict[str, Callable[[float, str, I64, F32], bytes]] = {
    "azure": _markers,
    "zed": _zed,
    "yolo": _yolo,
    "nuitrack": _nuitrack,
    "tf": _transforms,
    "pose_array": _poses,
    "marker_array": _markers,
    "point_cloud": _cloud,
}
