"""Which message types carry skeletons, and the decoder for each."""

from collections.abc import Callable
from dataclasses import dataclass

from skel_action_ros.arrays import Records
from skel_action_ros.body.axes import parse_axes
from skel_action_ros.body.proportions import mostly_human
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.drivers.cloud import decode_cloud
from skel_action_ros.io.drivers.decoded import DECODED_TYPE, DecodedDecoder
from skel_action_ros.io.drivers.decoder import BadMessage, Decoder, KernelDecoder
from skel_action_ros.io.drivers.markers import decode_markers
from skel_action_ros.io.drivers.nuitrack import decode_nuitrack
from skel_action_ros.io.drivers.poses import decode_poses
from skel_action_ros.io.drivers.tf.decoder import NO_STATIC, TfDecoder
from skel_action_ros.io.drivers.yolo import decode_yolo
from skel_action_ros.io.drivers.zed import decode_zed
from skel_action_ros.settings.input import InputSettings

MARKER_ARRAY = "visualization_msgs/msg/MarkerArray"
POSE_ARRAY = "geometry_msgs/msg/PoseArray"
POINT_CLOUD = "sensor_msgs/msg/PointCloud2"
TF_MESSAGE = "tf2_msgs/msg/TFMessage"


@dataclass(frozen=True)
class Driver:
    """A kind of tracker. Where we write its messages, the first of each list is used."""

    types: tuple[str, ...]
    topic: str  # its usual one
    frame_id: str  # likewise
    layouts: tuple[str, ...]  # those that are known by their size alone
    kernel: Callable[[bytes, Records, int], int] | None
    generic: bool = False  # its type may carry any layout, or no skeleton at all
    headerless: bool = False  # it has no stamp or frame; the kernel gives `frame_id`'s body axes

    def adapted(self, settings: InputSettings) -> InputSettings:
        """With the axes that the kernel's points have, unless the user has given others."""
        turned = self.headerless and settings.axes == "auto"
        return settings.changed(axes="body") if turned else settings


DRIVERS = {
    "azure": Driver(
        (MARKER_ARRAY,),
        "/body_tracking_data",
        "depth_camera_link",
        ("azure_32", "azure_26"),
        decode_markers,
    ),
    "zed": Driver(
        ("zed_msgs/msg/ObjectsStamped", "zed_interfaces/msg/ObjectsStamped"),
        "/zed/zed_node/body_trk/skeletons",
        "zed_left_camera_frame",
        ("zed_38", "zed_34", "zed_18"),
        decode_zed,
    ),
    "yolo": Driver(
        ("yolo_msgs/msg/DetectionArray", "yolov8_msgs/msg/DetectionArray"),
        "/yolo/detections_3d",
        "base_link",
        ("coco_17",),
        decode_yolo,
    ),
    "nuitrack": Driver(
        ("nuitrack_msgs/msg/Skeletons",),
        "/nuitrack/skeletons",
        "camera_depth_frame_",  # as the driver names its point cloud's
        ("nuitrack",),
        decode_nuitrack,
        headerless=True,
    ),
    "tf": Driver(
        (TF_MESSAGE, "tf/msg/tfMessage"), "/tf", "openni_depth_frame", ("skeleton",), None
    ),
    "pose_array": Driver(
        (POSE_ARRAY,), "/skeletons", "camera_link", ("skeleton",), decode_poses, generic=True
    ),
    "marker_array": Driver(
        (MARKER_ARRAY,),
        "/skeletons",
        "camera_link",
        ("skeleton", "azure_32", "azure_26"),
        decode_markers,
        generic=True,
    ),
    "point_cloud": Driver(
        (POINT_CLOUD,), "/skeletons", "camera_link", ("skeleton",), decode_cloud, generic=True
    ),
}

# Later entries win, so a MarkerArray from an unnamed driver may have any layout.
_BY_TYPE = {name: driver for driver in DRIVERS.values() for name in driver.types}


def message_types(driver: str = "auto") -> tuple[str, ...]:
    """The types in which `driver`, or any, sends skeletons."""
    return tuple(_BY_TYPE) if driver == "auto" else DRIVERS[driver].types


def is_ours(topic: str) -> bool:
    """Whether this package publishes `topic`, in any namespace."""
    return f"/{topic}".endswith(("/action/markers", "/skeleton/features"))


def open_decoder(type_name: str, settings: InputSettings, ros1: bool = False) -> Decoder:
    """A decoder, compiled and ready, for messages in CDR or in ROS 1's serialisation."""
    if type_name == DECODED_TYPE:
        return DecodedDecoder()
    if type_name not in (types := message_types(settings.driver)):
        raise SkelActionError(
            f"{type_name} is not a skeleton type for driver {settings.driver}: "
            f"choose a topic of {' or '.join(types)}"
        )
    if settings.axes != "auto":
        parse_axes(settings.axes)
    driver = DRIVERS.get(settings.driver, _BY_TYPE[type_name])
    if driver.kernel is None:
        return TfDecoder(settings, ros1)
    return KernelDecoder(
        driver.kernel,
        driver.adapted(settings),
        driver.layouts,
        driver.generic,
        driver.frame_id if driver.headerless else "",
        ros1=ros1,
        older=ros1 or type_name != driver.types[0],
        sparse=type_name == MARKER_ARRAY and settings.layout != "auto",
    )


def shows_people(decoder: Decoder, data: bytes) -> bool | None:
    """Whether a topic's next message is a skeleton: True, False, or None if it shows nobody.

    Keep one decoder for each topic in question, and ask again after None. A tracker can send an
    odd body, so False rules out this message and not its topic.
    """
    try:
        count = decoder.decode(data)
    except BadMessage as error:
        return error.cause == NO_STATIC
    if not count:
        return None
    return mostly_human(decoder.joints[:count])
