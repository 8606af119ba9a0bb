"""visualization_msgs/MarkerArray, with the fields of Humble and later, or of Foxy and ROS 1.

A body is either one marker a joint, with `id` = 100 × body + joint as Azure Kinect numbers
them, or one marker that lists its points, with `id` = body. Where that makes the body 0, a
namespace is its id. Lines and text are decoration, and are skipped.
"""

import numpy as np

from skel_action_ros.arrays import Record, Records
from skel_action_ros.body.layouts import MAX_POINTS
from skel_action_ros.io import cdr
from skel_action_ros.io.drivers.workspace import add_group, begin, finish, read_point
from skel_action_ros.jit import inner, kernel

IDS_PER_BODY = 100

_ADD = 0
_CYLINDER, _CUBE_LIST, _POINTS = 3, 6, 8  # types 0 to 3 are single shapes, 6 to 8 lists of them

# Markers that only draw skeletons: this package's own, and those of yolo_ros's debug node.
_DRAWINGS = tuple(cdr.word_of(name) for name in ("skel_action", "yolo_3d", "yolov8_3d"))


@kernel
def decode_markers(data: bytes, works: Records, first: int) -> int:
    work = works[0]
    mode = cdr.mode_of(data, work.ros1)
    if mode < 0:
        return mode
    for _ in range(2):
        status = _parse(data, mode, work)
        if status != cdr.MALFORMED:
            return status if status < 0 else finish(data, work, first)
        work.older = not work.older
    return cdr.MALFORMED


@inner
def _parse(data: bytes, mode: int, work: Record) -> int:
    begin(work)
    status = shown = 0
    at, count = cdr.sequence(data, cdr.start(mode), mode)
    for _ in range(count):
        at, stamp = cdr.stamp(data, at, mode)
        at, frame_at, frame_length = cdr.string(data, at, mode)
        at, name_at, name_length = cdr.string(data, at, mode)
        at = cdr.align(at, 4, mode)
        number, kind = cdr.i32(data, at, mode), cdr.u32(data, at + 4, mode)
        adds = cdr.u32(data, at + 8, mode) == _ADD
        pose = cdr.align(at + 12, 8, mode)
        listed = pose + 105  # after the pose, scale, colour, lifetime and frame_locked
        at = _skip_rest(data, listed, mode, work.older)
        if at > len(data):
            return cdr.MALFORMED
        if work.groups == 0:
            work.stamp, work.frame_at, work.frame_length = stamp, frame_at, frame_length
        if name_length and cdr.word(data, name_at, name_length) in _DRAWINGS:
            status = cdr.FOREIGN
        if not adds or status < 0:
            continue
        shown += 1
        if kind <= _CYLINDER and number >= 0:
            status = _add_joint(data, pose, mode, work, number, name_at, name_length)
        elif _CUBE_LIST <= kind <= _POINTS:
            status = _add_list(data, listed, mode, work, number, name_at, name_length)
    if not cdr.ends(data, at):
        return cdr.MALFORMED
    return cdr.FOREIGN if status == 0 and shown and work.groups == 0 else status


@inner
def _skip_rest(data: bytes, at: int, mode: int, older: bool) -> int:
    """Skip from `points` to the end of the marker."""
    at = cdr.skip_sequence(data, at, 24, 8, mode)
    at = cdr.skip_sequence(data, at, 16, 4, mode)  # colors
    if not older:
        at = cdr.align(cdr.skip_string(data, at, mode), 4, mode) + 8  # to the texture's frame_id
        for _ in range(3):
            at = cdr.skip_string(data, at, mode)
        at = cdr.skip_sequence(data, at, 8, 4, mode)  # uv_coordinates
    for _ in range(2 if older else 4):  # text, mesh_resource, and the two fields of mesh_file
        at = cdr.skip_string(data, at, mode)
    return at + 1


@inner
def _add_joint(
    data: bytes, pose: int, mode: int, work: Record, number: int, name_at: int, name_length: int
) -> int:
    body, joint = number // IDS_PER_BODY, number % IDS_PER_BODY
    group = _group_of(data, work, body, name_at, name_length)
    if group < 0:
        return group
    first = work.group_first[group]
    for skipped in range(work.group_size[group], joint):
        work.points[first + skipped, 0] = np.nan
    work.group_size[group] = max(work.group_size[group], joint + 1)
    read_point(data, pose, mode, work, first + joint)
    return 0


@inner
def _add_list(
    data: bytes, at: int, mode: int, work: Record, body: int, name_at: int, name_length: int
) -> int:
    at, count = cdr.sequence(data, at, mode)
    if count == 0:
        return 0
    if count > MAX_POINTS:
        return cdr.FOREIGN
    group = _group_of(data, work, body, name_at, name_length)
    if group < 0:
        return group
    work.group_size[group] = count
    for index in range(count):
        point = cdr.align(at, 8, mode) + 24 * index
        read_point(data, point, mode, work, work.group_first[group] + index)
    return 0


@inner
def _group_of(data: bytes, work: Record, body: int, name_at: int, name_length: int) -> int:
    """The group of this body, which is opened if it is new."""
    length = 0 if body else name_length
    for group in range(work.groups - 1, -1, -1):
        same = work.group_id[group] == body and work.name_length[group] == length
        for index in range(length if same else 0):
            same &= data[work.name_at[group] + index] == data[name_at + index]
        if same:
            return group
    group = add_group(work, body, work.groups * MAX_POINTS, 0)
    if group >= 0:
        work.name_at[group], work.name_length[group] = name_at, length
    return group
