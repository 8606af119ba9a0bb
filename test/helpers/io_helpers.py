"""Bodies, and messages built by `rosbags` and rclpy rather than by the package's own encoders."""

from functools import cache

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import REST
from skel_action_ros.body.layouts import find_layout
from skel_action_ros.io.bags.definitions import driver_definitions
from skel_action_ros.io.drivers.catalog import MARKER_ARRAY, open_decoder
from skel_action_ros.io.drivers.encoders import to_points
from skel_action_ros.settings.input import InputSettings

ZED, YOLO = "zed_msgs/msg/ObjectsStamped", "yolo_msgs/msg/DetectionArray"


def person(seed=0, y=0.0):
    """Someone 2.5 m from the camera, facing it, with their hands a little in front."""
    noise = np.random.RandomState(seed).normal(0, 0.005, REST.shape)
    return (REST * (-1, -1, 1) + (2.5, y, 0.1) + noise).astype(np.float32)


def points_of(layout, seed=0, y=0.0):
    return to_points(person(seed, y), find_layout(layout))


def walk(count=40, start=100.0):
    """One person at 30 Hz, every frame different."""
    joints = person() + np.arange(count)[:, None, None] * (0, 0.001, 0)
    return Frames.of_person(start + np.arange(count) / 30, joints)


def decoder_for(type_name, ros1=False, **settings):
    return open_decoder(type_name, InputSettings(**settings), ros1)


@cache
def store(name="ROS2_JAZZY", zed_slots=70):
    types = get_typestore(Stores[name])
    texts = driver_definitions() | {
        "tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms"
    }
    parsed = {}
    for type_name, text in texts.items():
        parsed |= get_types_from_msg(text.replace("[70]", f"[{zed_slots}]"), type_name)
    types.register(parsed)
    return types


def build(types, name, values=None):
    """A message from nested dicts and lists, with zeros wherever they are silent."""
    fields = types.fielddefs[name][1]
    assert set(values or {}) <= {field for field, _ in fields}
    return types.types[name](*(_field(types, kind, (values or {}).get(f)) for f, kind in fields))


def _field(types, kind, value):
    node, detail = kind
    if node == Nodetype.BASE:
        return value if value is not None else "" if detail[0] == "string" else 0
    if node == Nodetype.NAME:
        return build(types, detail, value)
    element, size = detail
    items = list(value if value is not None else [])
    items += [None] * (size - len(items) if node == Nodetype.ARRAY else 0)
    items = [_field(types, element, item) for item in items]
    return np.array(items, element[1][0]) if element[0] == Nodetype.BASE else items


def serialised(name, values, wire="little", types=None):
    """`wire` is little, big, foxy or ros1."""
    types = types or store({"foxy": "ROS2_FOXY", "ros1": "ROS1_NOETIC"}.get(wire, "ROS2_JAZZY"))
    message = build(types, name, values)
    if wire == "ros1":
        return bytes(types.serialize_ros1(message, name))
    return bytes(types.serialize_cdr(message, name, little_endian=wire != "big"))


def header(frame="camera_link", stamp=12.25):
    return {"stamp": {"sec": int(stamp), "nanosec": round(stamp % 1 * 1e9)}, "frame_id": frame}


def xyz(point):
    return dict(zip("xyz", map(float, point), strict=True))


def spheres(points, /, body=1, frame="depth_camera_link", **more):
    return [
        {"header": header(frame), "id": 100 * body + index, "type": 2, "pose": {"position": xyz(p)}}
        | more
        for index, p in enumerate(points)
    ]


def marker_array(markers, wire="little"):
    return serialised(MARKER_ARRAY, {"markers": markers}, wire)


def pose_array(points, frame="camera_link"):
    return {"header": header(frame), "poses": [{"position": xyz(point)} for point in points]}


def cloud(values, height=1, frame="camera_link"):
    """A PointCloud2 of a structured array."""
    codes = ["i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"]
    fields = [
        {"name": name, "offset": offset, "datatype": codes.index(kind.str[1:]) + 1, "count": 1}
        for name, (kind, offset) in values.dtype.fields.items()
    ]
    return {
        "header": header(frame),
        "height": height,
        "width": len(values) // height,
        "fields": fields,
        "is_bigendian": values.dtype["x"].byteorder == ">",
        "point_step": values.itemsize,
        "row_step": values.nbytes // height,
        "data": list(values.tobytes()),
    }


def zed_object(points, number=3, **more):
    return {
        "label": f"Body_{number}",
        "label_id": (number + 2**15) % 2**16 - 2**15,
        "tracking_state": 1,
        "skeleton_available": True,
        "body_format": (18, 34, 38).index(len(points)),
        "skeleton_3d": {"keypoints": [{"kp": point} for point in points]},
    } | more


def detection(points, name="7", frame="base_link", **more):
    seen = [(index + 1, point) for index, point in enumerate(points) if np.isfinite(point).all()]
    keypoints = [{"id": number, "point": xyz(point)} for number, point in seen]
    return {"id": name, "keypoints3d": {"data": keypoints, "frame_id": frame}} | more


def transform(parent, child, offset=(0, 0, 0), rotation=(0, 0, 0, 1), stamp=12.25):
    turn = dict(zip("xyzw", map(float, rotation), strict=True))
    return {
        "header": header(parent, stamp),
        "child_frame_id": child,
        "transform": {"translation": xyz(offset), "rotation": turn},
    }


def tf_message(transforms, wire="little"):
    return serialised("tf2_msgs/msg/TFMessage", {"transforms": transforms}, wire)
