"""yolo_ros's DetectionArray, from `yolo_msgs` or the older `yolov8_msgs`."""

import numpy as np

from skel_action_ros.arrays import Record, Records
from skel_action_ros.body.ids import NO_ID
from skel_action_ros.io import cdr
from skel_action_ros.io.drivers.workspace import add_group, begin, finish, read_header, read_point
from skel_action_ros.jit import inner, kernel

_FACE = 5  # COCO's first points, which may well share a pixel


@kernel
def decode_yolo(data: bytes, works: Records, first: int) -> int:
    work = works[0]
    mode = cdr.mode_of(data, work.ros1)
    if mode < 0:
        return mode
    begin(work)
    size = max(work.size, 17)
    at, count = cdr.sequence(data, read_header(data, cdr.start(mode), mode, work), mode)
    for _ in range(count):
        at = cdr.skip_string(data, cdr.align(at, 4, mode) + 4, mode)  # the class
        at, name_at, name_length = cdr.string(data, cdr.align(at, 8, mode) + 8, mode)
        at = cdr.skip_string(data, cdr.align(at, 8, mode) + 8 * 15, mode)  # both boxes
        at = cdr.skip_sequence(data, cdr.align(at, 4, mode) + 8, 16, 8, mode)  # the mask
        at, keypoints = cdr.sequence(data, at, mode)
        if keypoints:  # in 2D: an id, then three doubles. Only the first one's padding varies.
            at = cdr.align(at + 4, 8, mode) + 24 + (keypoints - 1) * (28 if work.ros1 else 32)
        at, keypoints = cdr.sequence(data, at, mode)
        if at + 36 * keypoints > len(data):
            return cdr.MALFORMED
        if keypoints == 0:
            at = cdr.skip_string(data, at, mode)
            continue
        start = work.groups * size
        group = add_group(work, NO_ID, start, size)
        if group < 0:
            return group
        work.name_at[group], work.name_length[group] = name_at, name_length
        for index in range(size):
            work.points[start + index, 0] = np.nan
        for _ in range(keypoints):
            index = cdr.i32(data, at, mode) - 1
            at = cdr.align(at + 4, 8, mode)
            if 0 <= index < size:
                read_point(data, at, mode, work, start + index)
            at += 32
        at, work.frame_at, work.frame_length = cdr.string(data, at, mode)
        _drop_depth_holes(work, start, size)
    return finish(data, work, first) if cdr.ends(data, at) else cdr.MALFORMED


@inner
def _drop_depth_holes(work: Record, first: int, size: int) -> None:
    """A pixel without depth puts its joint at the camera, wherever that is in the target frame.

    Two joints in the very same place give the camera away. The place is kept, so that from then
    on a single joint there is dropped as well.
    """
    points, origin = work.points, work.origin
    for a in range(first + _FACE, first + size):
        x, y, z = points[a, 0], points[a, 1], points[a, 2]
        for b in range(first, a):
            if points[b, 0] == x and points[b, 1] == y and points[b, 2] == z:
                origin[0], origin[1], origin[2] = x, y, z
    for a in range(first, first + size):
        if points[a, 0] == origin[0] and points[a, 1] == origin[1] and points[a, 2] == origin[2]:
            points[a, 0] = np.nan
