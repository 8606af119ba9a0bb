"""A pointing ray as a raw PoseStamped."""

import math

from skel_action_ros.io.cdr_writer import CdrWriter, split_stamp
from skel_action_ros.recognize.events import Pointing


def pose_stamped(stamp: float, frame_id: str, ray: Pointing) -> bytes:
    """A pose at the hand, whose x axis is the ray. It has yaw and pitch, and no roll."""
    x, y, z = ray.direction
    half_yaw, half_pitch = math.atan2(y, x) / 2, math.atan2(-z, math.hypot(x, y)) / 2
    sin_yaw, cos_yaw = math.sin(half_yaw), math.cos(half_yaw)
    sin_pitch, cos_pitch = math.sin(half_pitch), math.cos(half_pitch)
    turn = -sin_yaw * sin_pitch, cos_yaw * sin_pitch, sin_yaw * cos_pitch, cos_yaw * cos_pitch
    seconds, nanoseconds = split_stamp(stamp)
    writer = CdrWriter().put("2I", seconds % 2**32, nanoseconds).string(frame_id)
    return bytes(writer.put("7d", *ray.origin, *turn))
