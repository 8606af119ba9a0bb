"""Frames that are decoded already, as a std_msgs/UInt8MultiArray.

The player sends this in place of a type that the local ROS may lack, and for files. The one
dimension's label is the frame's name, and below it any ids too long for their codes, one a line.
The data is HEAD, then one BODY a person.
"""

import numpy as np

from skel_action_ros.arrays import F32, F64, I64
from skel_action_ros.body.ids import encode, long_names
from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.io import cdr
from skel_action_ros.io.cdr_writer import CdrWriter
from skel_action_ros.io.drivers.decoder import Decoder
from skel_action_ros.jit import kernel
from skel_action_ros.settings.limits import MAX_BODIES

DECODED_TYPE = "std_msgs/msg/UInt8MultiArray"

HEAD = np.dtype([("stamp", "<f8"), ("axes", "<f8", (3, 3))])
BODY = np.dtype([("id", "<i8"), ("joints", "<f4", (JOINT_COUNT, 3))])


def encode_decoded(stamp: float, frame_id: str, axes: F64, ids: I64, joints: F32) -> bytes:
    """One frame as a message."""
    bodies = np.empty(len(ids), BODY)
    bodies["id"], bodies["joints"] = ids, joints
    content = np.array((stamp, axes), HEAD).tobytes() + bodies.tobytes()
    label = "\n".join((frame_id, *long_names(ids)))
    writer = CdrWriter().put("I", 1).string(label).put("3I", len(content), len(content), 0)
    return bytes(writer.blob(content))


class DecodedDecoder(Decoder):
    """The player has applied the input settings, so none is applied here."""

    def __init__(self) -> None:
        super().__init__()
        _locate(b"")

    def decode(self, data: bytes, first: int = 0) -> int:
        at, size, name_at, name_length = _locate(data)
        if at < 0:
            raise cdr.refusal(at, data)
        count, rest = divmod(size - HEAD.itemsize, BODY.itemsize)
        if rest or not 0 <= count <= MAX_BODIES:
            raise cdr.refusal(cdr.FOREIGN, data)
        head = np.frombuffer(data, HEAD, 1, at)[0]
        bodies = np.frombuffer(data, BODY, count, at + HEAD.itemsize)
        self._stamp[0] = head["stamp"]
        label = data[name_at : name_at + name_length].decode(errors="replace")
        self.frame_id, *people = label.split("\n", MAX_BODIES)
        for person in people:
            encode(person)
        if head["axes"].tobytes() != self.axes.tobytes():
            self.axes = head["axes"].copy()
        self.ids[first : first + count] = bodies["id"]
        self.joints[first : first + count] = bodies["joints"]
        return count


@kernel
def _locate(data: bytes) -> tuple[int, int, int, int]:
    """The offset and size of the data, then of the label; or a refusal first."""
    mode = cdr.mode_of(data, False)
    if mode < 0:
        return mode, 0, 0, 0
    at, dimensions = cdr.sequence(data, cdr.start(mode), mode)
    at, name_at, name_length = cdr.string(data, at, mode)
    at, size = cdr.sequence(data, cdr.align(at, 4, mode) + 12, mode)
    whole = dimensions == 1 and cdr.ends(data, at + size)
    return at if whole else cdr.MALFORMED, size, name_at, name_length
