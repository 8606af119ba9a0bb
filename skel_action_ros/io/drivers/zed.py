"""Stereolabs' ObjectsStamped, from `zed_msgs` or the older `zed_interfaces`."""

from skel_action_ros.arrays import Record, Records
from skel_action_ros.body.ids import NO_ID
from skel_action_ros.io import cdr
from skel_action_ros.io.drivers.workspace import add_group, begin, finish, read_header
from skel_action_ros.jit import inner, kernel

FORMATS = (18, 34, 38)  # points, by `body_format`
SLOTS, OLDER_SLOTS = 70, 34  # keypoints that a message has room for; 34 until March 2023

_SEARCHING = 2  # from this `tracking_state` on, the body is out of sight and only guessed


@kernel
def decode_zed(data: bytes, works: Records, first: int) -> int:
    work = works[0]
    mode = cdr.mode_of(data, work.ros1)
    if mode < 0:
        return mode
    for attempt in range(2 if work.older else 1):
        status = _parse(data, mode, work, OLDER_SLOTS if attempt else SLOTS)
        if status != cdr.MALFORMED:
            return status if status < 0 else finish(data, work, first)
    return cdr.MALFORMED


@inner
def _parse(data: bytes, mode: int, work: Record, slots: int) -> int:
    begin(work)
    status = 0
    at, count = cdr.sequence(data, read_header(data, cdr.start(mode), mode, work), mode)
    for _ in range(count):
        at, label_at, label_length = cdr.string(data, at, mode)
        at = cdr.align(at, 2, mode)
        person = _person(data, label_at, label_length, cdr.u16(data, at, mode))
        at = cdr.align(cdr.skip_string(data, at + 2, mode), 4, mode) + 4 * 13
        seen = cdr.u8(data, at + 1) < _SEARCHING
        at = cdr.align(at + 3, 4, mode) + 4 * 35  # boxes and dimensions
        available, body_format = cdr.u8(data, at), cdr.u8(data, at + 1)
        keypoints = cdr.align(at + 2, 4, mode) + 4 * 35 + 8 * slots  # the head, and skeleton_2d
        at = keypoints + 12 * slots
        if at > len(data):
            return cdr.MALFORMED
        if not (available and seen) or status < 0:
            continue
        if body_format >= len(FORMATS) or FORMATS[body_format] > slots:
            status = cdr.FOREIGN
            continue
        first, size = work.groups * SLOTS, FORMATS[body_format]
        status = add_group(work, person, first, size)
        for index in range(size if status >= 0 else 0):
            for axis in range(3):
                value = cdr.f32(data, keypoints + 12 * index + 4 * axis, mode)
                work.points[first + index, axis] = value
    return status if cdr.ends(data, at) else cdr.MALFORMED


@inner
def _person(data: bytes, at: int, length: int, label_id: int) -> int:
    """`label_id` is cut to 16 bits, so prefer the number that ends the label, `Body_<id>`."""
    number, place = 0, 1
    for index in range(at + length - 1, max(at, at + length - 18) - 1, -1):
        digit = data[index] - ord("0")
        if not 0 <= digit <= 9:
            if data[index] == ord("-"):
                return NO_ID
            break
        number, place = number + digit * place, place * 10
    if number & 0xFFFF == label_id:
        return number
    return NO_ID if label_id == 0xFFFF else label_id
