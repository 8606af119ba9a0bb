"""People and their actions as vision_msgs. Importing this fails where that is not installed."""

from collections.abc import Mapping, Sequence
from typing import Any

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import Header
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

from skel_action_ros.io.cdr_writer import split_stamp
from skel_action_ros.ros import topics

_TORSO_SIZE = 0.5  # metres


class Detections:
    """One detection a person. Its one result is their open action; with none, it has no result."""

    def __init__(self, node: Any) -> None:
        self._publisher = node.create_publisher(Detection3DArray, topics.DETECTIONS, 10)

    @property
    def wanted(self) -> bool:
        """Whether anyone subscribes."""
        return bool(self._publisher.get_subscription_count())

    def publish(self, stamp: float, frame_id: str, people: Sequence[Mapping[str, Any]]) -> None:
        """`people` are those of `Classifier.people`."""
        header = Header(frame_id=frame_id)
        seconds, header.stamp.nanosec = split_stamp(stamp)
        header.stamp.sec = (seconds + 2**31) % 2**32 - 2**31
        message = Detection3DArray(header=header)
        for person in people:
            detection = Detection3D(header=header, id=str(person["person"]))
            x, y, z = person["position"]
            detection.bbox.center.position = Point(x=x, y=y, z=z)
            detection.bbox.size = Vector3(x=_TORSO_SIZE, y=_TORSO_SIZE, z=_TORSO_SIZE)
            if label := person["action"]:
                result = ObjectHypothesisWithPose()
                result.hypothesis.class_id, result.hypothesis.score = label, person["scores"][label]
                result.pose.pose = detection.bbox.center
                detection.results = [result]
            message.detections.append(detection)
        self._publisher.publish(message)
