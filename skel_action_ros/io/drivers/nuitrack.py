"""nuitrack_msgs/Skeletons, of the ros2-nuitrack driver.

It has no header. Its joints are in millimetres, with x right, y up and z forward. They are given
here as that driver gives its point cloud: in metres, with x forward, y left and z up.
"""

import numpy as np

from skel_action_ros.arrays import Records
from skel_action_ros.io import cdr
from skel_action_ros.io.drivers.workspace import add_group, begin, finish
from skel_action_ros.jit import kernel

SLOTS = 25  # values of a joint's `type`
PER_METRE = 1000


@kernel
def decode_nuitrack(data: bytes, works: Records, first: int) -> int:
    work = works[0]
    mode = cdr.mode_of(data, work.ros1)
    if mode < 0:
        return mode
    begin(work)
    at, count = cdr.sequence(data, cdr.start(mode), mode)
    for _ in range(count):
        person, start = cdr.i32(data, at, mode), work.groups * SLOTS
        at, joints = cdr.sequence(data, at + 4, mode)
        if at + 17 * joints > len(data):
            return cdr.MALFORMED
        if add_group(work, person, start, SLOTS) < 0:
            return cdr.CROWDED
        for slot in range(SLOTS):
            work.points[start + slot, 0] = np.nan
        for _ in range(joints):
            slot, at = cdr.u8(data, at), cdr.align(at + 1, 4, mode)
            # A joint that is out of sight keeps a guessed position, with no confidence.
            if slot < SLOTS and cdr.f32(data, at, mode) > 0 and cdr.u32(data, at + 4, mode) == 3:
                work.points[start + slot, 0] = cdr.f32(data, at + 16, mode) / PER_METRE
                work.points[start + slot, 1] = -cdr.f32(data, at + 8, mode) / PER_METRE
                work.points[start + slot, 2] = cdr.f32(data, at + 12, mode) / PER_METRE
            at += 4
            for _ in range(3):  # real, projection and orientation
                at = cdr.skip_sequence(data, at, 4, 4, mode)
            if at > len(data):
                return cdr.MALFORMED
    return finish(data, work, first) if cdr.ends(data, at) else cdr.MALFORMED
