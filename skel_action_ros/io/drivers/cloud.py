"""sensor_msgs/PointCloud2: one point a joint, body after body.

The fields `x`, `y` and `z` are needed. A field `person`, `body_id` or `track_id` gives ids.
"""

import numpy as np

from skel_action_ros.arrays import Records
from skel_action_ros.body.ids import NO_ID
from skel_action_ros.io import cdr
from skel_action_ros.io.drivers.workspace import CAPACITY, add_group, begin, finish, read_header
from skel_action_ros.jit import inner, kernel

UINT8, UINT16, UINT32, FLOAT32, FLOAT64 = 2, 4, 6, 7, 8  # each signed type is one less

_X, _Y, _Z = (cdr.word_of(name) for name in "xyz")
_PERSON = tuple(cdr.word_of(name) for name in ("person", "body_id", "track_id"))
_OUR_FEATURES = cdr.word_of("posture")
_ABSENT = (0, 0)  # a field is its offset and its type


@kernel
def decode_cloud(data: bytes, works: Records, first: int) -> int:
    work = works[0]
    mode = cdr.mode_of(data, work.ros1)
    if mode < 0:
        return mode
    begin(work)
    at = cdr.align(read_header(data, cdr.start(mode), mode, work), 4, mode)
    height, width = cdr.u32(data, at, mode), cdr.u32(data, at + 4, mode)
    at, fields = cdr.sequence(data, at + 8, mode)
    x = y = z = person = _ABSENT
    ours = False
    for _ in range(fields):
        at, name_at, name_length = cdr.string(data, at, mode)
        at = cdr.align(at, 4, mode)
        name = cdr.word(data, name_at, name_length)
        field = (cdr.u32(data, at, mode), cdr.u8(data, at + 4))
        at = cdr.align(at + 5, 4, mode) + 4
        if at > len(data):
            return cdr.MALFORMED
        x = field if name == _X else x
        y = field if name == _Y else y
        z = field if name == _Z else z
        person = field if name in _PERSON else person
        ours |= name == _OUR_FEATURES
    order = cdr.BIG if cdr.u8(data, at) else cdr.LITTLE
    at = cdr.align(at + 1, 4, mode)
    step, row_step = cdr.u32(data, at, mode), cdr.u32(data, at + 4, mode)
    at, size = cdr.sequence(data, at + 8, mode)
    if not cdr.ends(data, at + size + 1):
        return cdr.MALFORMED
    if ours:
        return cdr.FOREIGN
    if height == 0 or width == 0:
        return 0
    if max(height, width) > CAPACITY or height * width > CAPACITY:
        return cdr.CROWDED
    if min(x[1], y[1], z[1]) == 0:
        return cdr.FOREIGN
    reach = max(_end(x), _end(y), _end(z), _end(person))
    if reach > step or (height - 1) * row_step + width * step > size:
        return cdr.MALFORMED
    for index in range(height * width):
        point = at + index // width * row_step + index % width * step
        number = _read(data, point, person, order)
        body = int(number) if 0 <= number < 2.0**53 else NO_ID
        new = index == 0 or body != work.group_id[work.groups - 1]
        if new and add_group(work, body, index, 0) < 0:
            return cdr.CROWDED
        work.group_size[work.groups - 1] += 1
        work.points[index, 0] = _read(data, point, x, order)
        work.points[index, 1] = _read(data, point, y, order)
        work.points[index, 2] = _read(data, point, z, order)
    return finish(data, work, first)


@inner
def _size(kind: int) -> int:
    return 8 if kind == FLOAT64 else min(1 << (max(kind - 1, 0) >> 1 & 3), 4)


@inner
def _end(field: tuple[int, int]) -> int:
    return field[0] + _size(field[1])


@inner
def _read(data: bytes, point: int, field: tuple[int, int], order: int) -> float:
    """A field's value; NaN if it is absent or of an unknown type."""
    at, kind = point + field[0], field[1]
    if kind == FLOAT32:
        return float(cdr.f32(data, at, order))
    if kind == FLOAT64:
        return float(cdr.f64(data, at, order))
    if not 0 < kind <= UINT32:
        return np.nan
    if kind > UINT16:
        value = cdr.u32(data, at, order)
    else:
        value = cdr.u16(data, at, order) if kind > UINT8 else cdr.u8(data, at)
    sign = (kind & 1) << (8 * _size(kind) - 1)
    return float((value ^ sign) - sign)
