"""The kernel that puts bodies together from their TF links.

A frame's transforms may be spread over many messages. It is whole once every moving link of
everyone in view has been heard again; or, if someone has left, once any link is heard twice.
Sets of links are bit masks. Names are hashed, and Python explains each when it first comes.
"""

import numpy as np

from skel_action_ros.arrays import F32, F64, I64, Record, Records
from skel_action_ros.body.joints import JOINT_COUNT, LEFT_SHOULDER, OPPOSITE, RIGHT_SHOULDER
from skel_action_ros.body.layouts import map_body
from skel_action_ros.io.drivers.tf.names import LINKS, ROOT, ROS4HRI
from skel_action_ros.io.drivers.workspace import UNSETTLED
from skel_action_ros.io.transforms import MAX_FRAMES
from skel_action_ros.jit import inner, kernel

# Places in the hash table, which must never fill. It is emptied at the first new name past
# MAX_FRAMES, and the message before that and the message itself may each bring twice as many.
NAMES = 8 * MAX_FRAMES
NO_BODY, UNEXPLAINED = -1, -2  # in place of a name's body
NOT_WHOLE, NEW_NAMES, NO_STATIC = -101, -102, -103  # in place of a count

_HRI_LINKS = np.array([LINKS.index(name) if name else -1 for name in ROS4HRI])
_HRI_ALL = sum(1 << LINKS.index(name) for name in ROS4HRI if name)
_HRI_SHOULDERS = 1 << LINKS.index("l_shoulder") | 1 << LINKS.index("r_shoulder")
_HRI_WRISTS = 1 << LINKS.index("l_wrist") | 1 << LINKS.index("r_wrist")
_ALL = (1 << JOINT_COUNT) - 1
_SHOULDERS = 1 << LEFT_SHOULDER | 1 << RIGHT_SHOULDER
_OPPOSITE = np.array(OPPOSITE)
_DEPTH = 16  # links from a joint to the frame that it hangs from
_VOTES = 300  # frames over which OpenNI's sides are judged

BODY = np.dtype(
    [
        ("id", "i8"),
        ("numbered", "?"),  # a robot's link may have a joint's name, but hardly a number too
        ("used", "i8"),  # the last message that named it
        ("known", "i8"),  # links that have a transform
        ("heard", "i8"),  # moving links in the frame being gathered
        ("expected", "i8"),  # and in the last frame
        ("stamp", "f8"),
    ],
    align=True,
)
LINK = np.dtype(
    [
        ("parent", "i8"),  # another of the body's links, or -1
        ("parent_hash", "i8"),
        ("pose", "f8", (12,)),  # the offset, then the rotation by rows
    ]
)
NAME = np.dtype([("hash", "i8"), ("body", "i8"), ("link", "i8")])  # a hash of 0 is a free place
TREE = np.dtype(
    [
        ("messages", "i8"),
        ("slots", "i8"),  # bodies in use
        ("places", "i8", (MAX_FRAMES, 2)),  # in the table, of this message's parents and children
        # Of the last frame.
        ("count", "i8"),
        ("first_slot", "i8"),
        ("frame", "i8"),  # the hash of the frame that its bodies hang from
        ("hri", "?"),
        ("has_hands", "?"),
        # Settled by Python.
        ("settled", "?"),
        ("waiting", "?"),  # the last frame is gathered, but not yet mapped
        ("judges_sides", "?"),
        ("facing", "i8"),  # votes that people face the camera
    ],
    align=True,
)


@kernel
def gather(
    trees: Records,
    table: Records,
    bodies: Records,
    links: Records,
    works: Records,
    bounds: I64,
    numbers: F64,
    data: bytes,
    count: int,
    static: bool,
    first: int,
) -> int:
    """Take in `count` parsed transforms. If they end a frame, return its number of bodies."""
    tree, work = trees[0], works[0]
    if not tree.waiting:
        tree.messages += 1
        status = _look_up(tree, table, data, bounds, count)
        if status <= 0:
            return status or NOT_WHOLE
        ended = not static and _repeats(tree, table, bodies, links, count)
        if ended:
            _collect(tree, bodies, links, work, first)
        _store(tree, table, bodies, links, numbers, count, static)
        if not static and _is_whole(tree, bodies, links):
            _collect(tree, bodies, links, work, first)
        elif not ended:
            return NOT_WHOLE
        if not tree.has_hands:
            return NO_STATIC
    tree.waiting = not tree.settled
    if tree.waiting:
        return UNSETTLED
    for body in range(tree.count):
        joints = work.joints[first + body]
        map_body(work.points, body * JOINT_COUNT, JOINT_COUNT, work.sources, work.matrix, joints)
        if tree.judges_sides:
            _mend_sides(tree, joints)
    return tree.count  # type: ignore[no-any-return]


@inner
def _look_up(tree: Record, table: Records, data: bytes, bounds: I64, count: int) -> int:
    """Fill `places`. Returns how many transforms are of bodies, or NEW_NAMES."""
    found, new = 0, False
    for row in range(count):
        for side in range(2):
            start, end = bounds[row, 2 * side], bounds[row, 2 * side + 1]
            code = 0
            for at in range(start + (start < end and data[start] == ord("/")), end):
                code = (code ^ data[np.uint64(at)]) * 0x100000001B3  # FNV-1a
            code |= 1
            place = (code ^ code >> 29) >> 1 & NAMES - 1
            while table[place].hash != code and table[place].hash != 0:
                place = place + 1 & NAMES - 1
            if table[place].hash == 0:
                table[place].hash, table[place].body = code, UNEXPLAINED
            tree.places[row, side] = place
            new |= table[place].body == UNEXPLAINED
            found += side and table[place].body >= 0
    return NEW_NAMES if new else found


@inner
def _repeats(tree: Record, table: Records, bodies: Records, links: Records, count: int) -> bool:
    """ROS4HRI's root comes more often than its limbs, so it ends no frame."""
    for row in range(count):
        name = table[tree.places[row, 1]]
        slot = name.body
        again = slot >= 0 and name.link != ROOT and bodies[slot].heard >> name.link & 1 == 1
        if again and _frame_of(bodies, links, slot) != 0:
            return True
    return False


@inner
def _store(
    tree: Record,
    table: Records,
    bodies: Records,
    links: Records,
    numbers: F64,
    count: int,
    static: bool,
) -> None:
    for row in range(count):
        parent, child = table[tree.places[row, 0]], table[tree.places[row, 1]]
        if child.body < 0:
            continue
        body, link = bodies[child.body], links[child.body, child.link]
        link.parent = parent.link if parent.body == child.body else -1
        link.parent_hash = parent.hash
        for index in range(12):
            link.pose[index] = numbers[row, 1 + index]
        body.used = tree.messages
        body.known |= 1 << child.link
        if not static:
            body.heard |= 1 << child.link
            body.stamp = numbers[row, 0]


@inner
def _frame_of(bodies: Records, links: Records, slot: int) -> int:
    """The hash of the frame that a body hangs from; 0 if it is no body, or not yet."""
    known = bodies[slot].known
    hri = known >> ROOT & 1
    shoulders = _HRI_SHOULDERS if hri else _SHOULDERS
    if known & shoulders != shoulders or not (hri or bodies[slot].numbered):
        return 0
    index = ROOT if hri else LEFT_SHOULDER
    for _ in range(_DEPTH):
        if known >> index & 1 and links[slot, index].parent < 0:
            return links[slot, index].parent_hash  # type: ignore[no-any-return]
        if known >> index & 1:
            index = links[slot, index].parent
    return 0


@inner
def _is_whole(tree: Record, bodies: Records, links: Records) -> bool:
    anyone = False
    for slot in range(tree.slots):
        body = bodies[slot]
        if body.expected & ~body.heard:
            return False
        if body.heard and (body.expected or _frame_of(bodies, links, slot)):
            lacking = _HRI_ALL & ~body.known if body.known >> ROOT & 1 else _ALL & ~body.heard
            if lacking and not body.expected:
                return False
            anyone = True
    return anyone


@inner
def _collect(tree: Record, bodies: Records, links: Records, work: Record, first: int) -> None:
    """End the frame: place the bodies heard that hang from one frame, the last one's if any do."""
    frame = 0
    for slot in range(tree.slots):
        own = _frame_of(bodies, links, slot) if bodies[slot].heard else 0
        if own and (frame == 0 or (own == tree.frame and frame != own)):
            frame, tree.first_slot = own, slot
    hri = bodies[tree.first_slot].known >> ROOT & 1 == 1
    tree.settled = tree.settled and frame == tree.frame and hri == tree.hri
    tree.frame, tree.hri, tree.has_hands, tree.count = frame, hri, not hri, 0
    work.stamp = np.nan
    for slot in range(tree.slots):
        body = bodies[slot]
        alike = body.heard != 0 and (body.known >> ROOT & 1 == 1) == hri
        body.expected = body.heard if alike and _frame_of(bodies, links, slot) == frame else 0
        body.heard = 0
        if body.expected:
            for joint in range(JOINT_COUNT):
                # OpenNI places every joint afresh in each frame: one not heard is missing.
                index = _HRI_LINKS[joint] if hri else joint if body.expected >> joint & 1 else -1
                _place(
                    links, slot, body.known, index, frame, work, tree.count * JOINT_COUNT + joint
                )
            work.ids[first + tree.count] = body.id
            work.stamp = work.stamp if work.stamp > body.stamp else body.stamp
            tree.has_hands = tree.has_hands or body.known & _HRI_WRISTS != 0
            tree.count += 1


@inner
def _place(
    links: Records, slot: int, known: int, index: int, frame: int, work: Record, point: int
) -> None:
    """Write the position of link `index` in `frame`, or NaN if no chain leads there."""
    work.points[point, 0] = np.nan
    x = y = z = 0.0
    for _ in range(_DEPTH):
        if index < 0 or not known >> index & 1:
            return
        link = links[slot, index]
        pose = link.pose
        x, y, z = (
            pose[0] + pose[3] * x + pose[4] * y + pose[5] * z,
            pose[1] + pose[6] * x + pose[7] * y + pose[8] * z,
            pose[2] + pose[9] * x + pose[10] * y + pose[11] * z,
        )
        if link.parent_hash == frame:
            work.points[point, 0], work.points[point, 1], work.points[point, 2] = x, y, z
            return
        index = link.parent


@inner
def _mend_sides(tree: Record, joints: F32) -> None:
    """OpenNI calls the right side left unless its image is mirrored, and some forks mend that.

    It also takes everyone to face the camera, so sides that mostly face away are swapped.
    """
    left, right = LEFT_SHOULDER, RIGHT_SHOULDER
    turn = joints[left, 0] * joints[right, 1] - joints[left, 1] * joints[right, 0]
    if turn > 0 and tree.facing < _VOTES:
        tree.facing += 1
    elif turn < 0 and tree.facing > -_VOTES:
        tree.facing -= 1
    for joint in range(JOINT_COUNT if tree.facing < 0 else 0):
        other = _OPPOSITE[joint]
        for axis in range(3 if other > joint else 0):
            joints[joint, axis], joints[other, axis] = joints[other, axis], joints[joint, axis]
