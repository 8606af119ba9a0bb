"""The private topics on which a bag is played without loss.

Each skeleton message travels in an envelope with its type and the time at which it was recorded,
so results are those of the offline recogniser at any speed. Each node reports how many messages
it has taken and passed on, and the player never runs further ahead than a queue is deep.
"""

import json
import struct
from collections.abc import Callable
from typing import Any

from std_msgs.msg import String, UInt8MultiArray

from skel_action_ros.io.cdr_writer import CdrWriter
from skel_action_ros.ros import topics

SKELETONS, FEATURES, PROGRESS = "skeletons", "features", "progress"
ENVELOPE = UInt8MultiArray
WINDOW = 24  # messages that a node may be behind

_REPORT_EVERY = WINDOW // 3
_HEAD = struct.Struct("<IIIdH")  # no dimensions, data_offset, the size, then ours: time, name size


def wrap(seconds: float, type_name: str, data: bytes) -> bytes:
    """An envelope, as raw CDR."""
    name = type_name.encode()
    content = struct.pack("<dH", seconds, len(name)) + name + data
    return bytes(CdrWriter().put("2I", 0, 0).blob(content))


def unwrap(envelope: bytes) -> tuple[float, str, bytes]:
    """What `wrap` was given."""
    _, _, size, seconds, length = _HEAD.unpack_from(envelope, 4)
    name = 4 + _HEAD.size
    return seconds, envelope[name : name + length].decode(), envelope[name + length : 16 + size]


class Progress:
    """One node's side: it counts the node's private messages, and reports to the player."""

    def __init__(self, node: Any, prefix: str) -> None:
        self.taken = self.passed = 0
        self._node, self._prefix = node, prefix
        self._reports = node.create_publisher(String, f"{prefix}/{PROGRESS}", topics.RELIABLE)
        self._outputs: list[Any] = []
        self._inputs: dict[str, Any] = {}

    def subscribe(self, message: Any, topic: str, callback: Callable[[bytes, Any], None]) -> None:
        """Take a private topic's raw messages. A second call only replaces the callback."""

        def counted(data: bytes, info: Any) -> None:
            callback(data, info)
            self.taken += 1
            if self.taken % _REPORT_EVERY == 0:
                self.report()

        if topic not in self._inputs:
            self._inputs[topic] = self._node.create_subscription(
                message, f"{self._prefix}/{topic}", counted, topics.RELIABLE, raw=True
            )
        self._inputs[topic].callback = counted

    def publisher(self, message: Any, topic: str) -> Callable[[bytes], None]:
        """A function that publishes raw messages on a private topic."""
        output = self._node.create_publisher(message, f"{self._prefix}/{topic}", topics.RELIABLE)
        self._outputs.append(output)

        def publish(data: bytes) -> None:
            output.publish(data)
            self.passed += 1

        return publish

    def report(self) -> None:
        """Tell the player the counts, and whether the node is active and matched."""
        matched = all(output.get_subscription_count() for output in self._outputs)
        ready = self._node.state == "active" and matched
        report = [self._node.get_name(), ready, self.taken, self.passed]
        self._reports.publish(String(data=json.dumps(report)))
