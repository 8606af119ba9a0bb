"""What to tell a user whose camera sends no skeletons, from the topics that can be seen."""

from collections.abc import Mapping, Sequence

_IMAGE = "sensor_msgs/msg/Image"
_DETECTIONS = {"yolo_msgs/msg/DetectionArray", "yolov8_msgs/msg/DetectionArray"}
_YOLO = "yolo_ros with use_3d:=True and a pose model, such as model:=yolov8m-pose.pt"


def missing_tracker(published: Mapping[str, Sequence[str]]) -> str:
    """The remedy, given the types of each published topic."""
    depth = sorted(t for t, types in published.items() if _IMAGE in types and "depth" in t)
    if any(_DETECTIONS.intersection(types) for types in published.values()):
        return f"there are detections with no 3D joints: start {_YOLO}"
    if not depth:
        return "start the camera's driver and its body tracker, with the same ROS_DOMAIN_ID"
    if zed := [topic for topic in depth if "zed" in topic]:
        return f"{zed[0]} is a ZED with body tracking off: set body_tracking.bt_enabled: true"
    if azure := [topic for topic in depth if "depth_to_rgb" in topic or "k4a" in topic]:
        return (
            f"{azure[0]} is an Azure Kinect or Femto with body tracking off: build its driver "
            "with the Body Tracking SDK, and give body_tracking_enabled:=true"
        )
    return f"{depth[0]} has depth images, but nothing finds people in them: start {_YOLO}"
