"""Publish joints as a driver would, through rclpy and the generated classes. Tests run it.

Arguments: a driver's name, a namespace, and a .npy file of upright joints, which it repeats.
It prints each `action/detections` that has a result.
"""

import json
import sys
import time
from itertools import count

import numpy as np
from geometry_msgs.msg import Point, TransformStamped
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import Marker, MarkerArray
from yolo_msgs.msg import Detection, DetectionArray, KeyPoint3D
from zed_msgs.msg import Object, ObjectsStamped

from skel_action_ros.body.joints import JOINTS
from skel_action_ros.body.layouts import find_layout
from skel_action_ros.io.drivers.encoders import to_points
from skel_action_ros.ros import topics
from skel_action_ros.ros.session import spinning, tool_node

PERSON = 7
RATE, SPEED = 15, 5
MOUNT = (0.5, 0.0, 1.0)  # of the ZED on base_link. It is upside down, as only TF tells.


def point(xyz):
    return Point(**dict(zip("xyz", map(float, xyz), strict=True)))


def azure(stamp, joints):
    header = Header(stamp=stamp, frame_id="depth_camera_link")
    markers = []
    for index, xyz in enumerate(to_points(joints, find_layout("azure_32"))):
        markers.append(Marker(header=header, id=100 * PERSON + index, type=Marker.SPHERE))
        markers[-1].pose.position = point(xyz)
    return MarkerArray(markers=markers)


def zed(stamp, joints):
    body = Object(label=f"Body_{PERSON}", label_id=PERSON, confidence=90.0, body_format=2)
    body.tracking_available, body.tracking_state, body.skeleton_available = True, 1, True
    points = to_points(joints * np.float32([1, -1, -1]), find_layout("zed_38"))
    for keypoint, xyz in zip(body.skeleton_3d.keypoints, points, strict=False):
        keypoint.kp = xyz
    header = Header(stamp=stamp, frame_id="zed_left_camera_frame")
    return ObjectsStamped(header=header, objects=[body])


def yolo(stamp, joints):
    person = Detection(class_name="person", score=0.9, id=str(PERSON))
    person.bbox3d.frame_id = person.keypoints3d.frame_id = "base_link"
    person.keypoints3d.data = [
        KeyPoint3D(id=index + 1, point=point(xyz), score=0.9)
        for index, xyz in enumerate(to_points(joints, find_layout("coco_17")))
    ]
    header = Header(stamp=stamp, frame_id="camera_color_optical_frame")
    return DetectionArray(header=header, detections=[person])


def link(header, child, xyz):
    transform = TransformStamped(header=header, child_frame_id=child)
    shift = transform.transform.translation
    shift.x, shift.y, shift.z = map(float, xyz)
    return transform


def tf(stamp, joints):
    header = Header(stamp=stamp, frame_id="openni_depth_frame")
    names = [f"{joint}_{PERSON}" for joint in JOINTS]
    return TFMessage(transforms=[link(header, *pair) for pair in zip(names, joints, strict=True)])


DRIVERS = {
    "azure": (azure, MarkerArray, "/body_tracking_data"),
    "zed": (zed, ObjectsStamped, "/zed/zed_node/body_trk/skeletons"),
    "yolo": (yolo, DetectionArray, "/yolo/detections_3d"),
    "tf": (tf, TFMessage, "/tf"),
}


def on_detections(message):
    for detection in message.detections:
        for result in detection.results:
            at = result.pose.pose.position
            facts = [message.header.frame_id, detection.id, result.hypothesis.class_id]
            print(json.dumps([*facts, result.hypothesis.score, [at.x, at.y, at.z]]))


def main(driver, namespace, path):
    encode, message, topic = DRIVERS[driver]
    frames = np.load(path)[:: 30 // RATE]
    with tool_node("driver", namespace) as node:
        publisher = node.create_publisher(message, topic, 100)
        mount = link(Header(frame_id="base_link"), "zed_left_camera_frame", MOUNT)
        mount.transform.rotation.x, mount.transform.rotation.w = 1.0, 0.0
        static = node.create_publisher(TFMessage, "/tf_static", topics.LATCHED)
        static.publish(TFMessage(transforms=[mount]))
        node.create_subscription(Detection3DArray, "action/detections", on_detections, 10)
        with spinning(node):
            while not publisher.get_subscription_count():
                time.sleep(0.05)
            for index in count():
                stamp = Header().stamp
                stamp.sec, stamp.nanosec = 1000 + index // RATE, index % RATE * (10**9 // RATE)
                publisher.publish(encode(stamp, frames[index % len(frames)]))
                time.sleep(1 / RATE / SPEED)


if __name__ == "__main__":
    main(*sys.argv[1:])
