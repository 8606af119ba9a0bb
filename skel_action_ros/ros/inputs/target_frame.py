"""The frame in which positions are given, and from which gravity is taken."""

from contextlib import suppress
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped

from skel_action_ros.arrays import F32, F64
from skel_action_ros.features.stream import FeatureStream
from skel_action_ros.io.drivers.catalog import TF_MESSAGE
from skel_action_ros.io.drivers.decoder import BadMessage, Decoder
from skel_action_ros.io.transforms import TransformTree
from skel_action_ros.ros import topics
from skel_action_ros.ros.inputs.subscription import message_class
from skel_action_ros.ros.launching.graph import view_frame
from skel_action_ros.ros.nodes.feature_message import Origin
from skel_action_ros.ros.outputs.diagnostics import WARN, Finding

_IDENTITY = np.eye(3)


class TargetFrame:
    """With a `target` frame it uses the latest TF, and never waits for one.

    Until TF connects the two frames, positions stay in the camera's, under the camera's name.
    """

    def __init__(self, node: Any, target: str, for_rviz: bool) -> None:
        self.origin = Origin("", 0, ())
        self._node, self._target = node, target.lstrip("/")
        self._axes: F64 | None = None  # upright = axes @ point in frame_id
        self._source = ""
        self._level: F32 | None = None  # turns the decoder's joints, as rows, to the target's axes
        self._looked_up: tuple[str, int] | None = None
        self._shown: Origin | None = None
        self._view = None
        if target:
            self._tree = TransformTree()
            self._listen("/tf", topics.BEST_EFFORT, static=False)
            self._listen("/tf_static", topics.LATCHED, static=True)
        if for_rviz:
            tf_message = message_class(TF_MESSAGE)
            self._view = node.create_publisher(tf_message, "/tf_static", topics.LATCHED)

    def apply(self, decoder: Decoder, joints: F32) -> None:
        """Level this frame's `joints` in place, and tell the stream where they are."""
        if self._target and self._follow(decoder):
            np.matmul(joints, self._level, out=joints)  # type: ignore[arg-type]
        elif decoder.axes is not self._axes or decoder.frame_id != self.origin.frame_id:
            self._place(decoder.frame_id, decoder.axes, 0.0)

    def serve(self, stream: FeatureStream) -> None:
        """The next frame goes to this stream."""
        self._stream, self._digest = stream, stream.features.digest
        self._axes = self._looked_up = None

    def findings(self) -> list[Finding]:
        """Whether the target frame is in use."""
        if self._level is not None or not self._source:
            return []
        text = f"TF does not connect {self._source} to the target_frame {self._target}"
        return [Finding(WARN, f"{text}, so positions stay in {self._source}")]

    def tick(self) -> None:
        """Give RViz an upright frame to look from."""
        if self._view is None or self._axes is None or not self.origin.frame_id:
            return
        if self._shown != self.origin:
            self._shown = self.origin
            link = TransformStamped(child_frame_id=view_frame(self._node.get_namespace()))
            link.header.frame_id = self.origin.frame_id
            turn = link.transform.rotation
            turn.x, turn.y, turn.z, turn.w = quaternion(self._axes.T)
            self._view.publish(self._view.msg_type(transforms=[link]))

    def _follow(self, decoder: Decoder) -> bool:
        if self._looked_up != (wanted := (decoder.frame_id, id(decoder.axes))):
            self._looked_up, self._source, self._level = wanted, decoder.frame_id, None
            if found := self._tree.lookup(self._target, decoder.frame_id):
                self._level = (found[0] @ decoder.axes.T).T.astype(np.float32)
                self._place(self._target, _IDENTITY, found[1], on_floor=True)
        return self._level is not None

    def _place(self, frame_id: str, axes: F64, offset: F64 | float, on_floor: bool = False) -> None:
        self._axes, self.origin = axes, Origin(frame_id, self._digest, tuple(axes.ravel().tolist()))
        self._stream.place(axes.T, offset, on_floor)

    def _listen(self, topic: str, qos: Any, static: bool) -> None:
        def hear(data: bytes, _: object) -> None:
            with suppress(BadMessage):
                self._tree.add(data, static)
                self._looked_up = None

        self._node.create_subscription(message_class(TF_MESSAGE), topic, hear, qos, raw=True)


def quaternion(rotation: F64) -> list[float]:
    """x, y, z, w of the rotation nearest to a matrix, by Bar-Itzhack's eigenvector method."""
    trace, skew = np.trace(rotation), (rotation - rotation.T)[(2, 0, 1), (1, 2, 0)]
    symmetric = rotation + rotation.T - trace * _IDENTITY
    matrix = np.block([[symmetric, skew[:, None]], [skew, trace]])
    return [float(part) for part in np.linalg.eigh(matrix)[1][:, -1]]
