"""The record that a decoding kernel works in, and the steps that all such kernels share.

A kernel parses a message into *groups* of points. A group is one body, or several end to end
where the message has no ids. `finish` then maps each body onto the 15 joints.
"""

import numpy as np

from skel_action_ros.arrays import Record
from skel_action_ros.body.ids import NO_ID
from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.body.layouts import CHOICES, MAX_POINTS, TERMS, map_body
from skel_action_ros.io import cdr
from skel_action_ros.jit import inner
from skel_action_ros.settings.limits import MAX_BODIES

BATCH = 2048  # bodies that can be decoded one message after another before they are taken
MAX_FRAME_ID = 256  # bytes
CAPACITY = MAX_BODIES * MAX_POINTS

UNSETTLED = -100  # the message is sound, but its frame or number of points is new
NAMED = 1 << 20  # added to a count when some ids are text, which Python must encode

WORK = np.dtype(
    [
        # Settled by Python.
        ("ros1", "?"),
        ("sparse", "?"),  # a body may lack its last points
        ("size", "i8"),  # points of one body; 0 until a layout is chosen
        ("sources", "i8", (JOINT_COUNT, CHOICES, TERMS)),
        ("matrix", "f8", (3, 3)),
        ("frame", "u1", (MAX_FRAME_ID,)),
        ("frame_size", "i8"),
        # Kept from one message to the next.
        ("older", "?"),  # the next message may well have its type's older fields
        ("origin", "f4", (3,)),  # the camera's position, where a driver betrays it
        # Of this message.
        ("stamp", "f8"),
        ("frame_at", "i8"),
        ("frame_length", "i8"),
        ("groups", "i8"),
        ("group_id", "i8", (MAX_BODIES,)),
        ("group_first", "i8", (MAX_BODIES,)),
        ("group_size", "i8", (MAX_BODIES,)),
        ("name_at", "i8", (MAX_BODIES,)),  # where a group's id is, if it is text
        ("name_length", "i8", (MAX_BODIES,)),
        ("points", "f4", (CAPACITY, 3)),
        ("ids", "i8", (BATCH + MAX_BODIES,)),
        ("joints", "f4", (BATCH + MAX_BODIES, JOINT_COUNT, 3)),
    ],
    align=True,
)


@inner
def begin(work: Record) -> None:
    """Forget the last message."""
    work.stamp = np.nan
    work.groups = 0


@inner
def read_header(data: bytes, at: int, mode: int, work: Record) -> int:
    """Note a Header's stamp and frame, and return the offset after it."""
    at, work.stamp = cdr.stamp(data, at, mode)
    at, work.frame_at, work.frame_length = cdr.string(data, at, mode)
    return at


@inner
def add_group(work: Record, person: int, first: int, size: int) -> int:
    """Open a group and return its index, or CROWDED."""
    group: int = work.groups
    if group == MAX_BODIES or first + size > CAPACITY:
        return cdr.CROWDED
    work.group_id[group], work.group_first[group], work.group_size[group] = person, first, size
    work.name_length[group] = 0
    work.groups = group + 1
    return group


@inner
def read_point(data: bytes, at: int, mode: int, work: Record, index: int) -> None:
    """Copy a geometry_msgs/Point."""
    for axis in range(3):
        work.points[index, axis] = cdr.f64(data, at + 8 * axis, mode)


@inner
def finish(data: bytes, work: Record, first: int) -> int:
    """Map the groups into `ids[first:]` and `joints[first:]`, and return how many bodies."""
    if work.groups == 0:
        return 0
    if work.size == 0 or work.frame_length != work.frame_size:
        return UNSETTLED
    for index in range(work.frame_size):
        if cdr.u8(data, work.frame_at + index) != work.frame[index]:
            return UNSETTLED
    count = named = 0
    for group in range(work.groups):
        size = work.group_size[group]
        if size % work.size and not (work.sparse and size < work.size):
            return UNSETTLED
        bodies = max(size // work.size, 1)
        if count + bodies > MAX_BODIES:
            return cdr.CROWDED
        if bodies > 1:
            work.group_id[group], work.name_length[group] = NO_ID, 0
        if work.name_length[group]:
            named = NAMED
        for body in range(bodies):
            start = work.group_first[group] + body * work.size
            joints = work.joints[first + count]
            map_body(work.points, start, size, work.sources, work.matrix, joints)
            work.ids[first + count] = work.group_id[group]
            count += 1
    return count + named
