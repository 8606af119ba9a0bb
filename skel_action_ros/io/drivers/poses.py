"""geometry_msgs/PoseArray: one pose a joint, body after body, with no ids."""

from skel_action_ros.arrays import Records
from skel_action_ros.body.ids import NO_ID
from skel_action_ros.io import cdr
from skel_action_ros.io.drivers.workspace import add_group, begin, finish, read_header, read_point
from skel_action_ros.jit import kernel

_POSE = 56  # bytes


@kernel
def decode_poses(data: bytes, works: Records, first: int) -> int:
    work = works[0]
    mode = cdr.mode_of(data, work.ros1)
    if mode < 0:
        return mode
    begin(work)
    at = read_header(data, cdr.start(mode), mode, work)
    if not cdr.ends(data, cdr.skip_sequence(data, at, _POSE, 8, mode)):
        return cdr.MALFORMED
    at, count = cdr.sequence(data, at, mode)
    if count and add_group(work, NO_ID, 0, count) < 0:
        return cdr.CROWDED
    for index in range(count):
        read_point(data, cdr.align(at, 8, mode) + index * _POSE, mode, work, index)
    return finish(data, work, first)
