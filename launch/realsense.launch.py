"""A whole bringup to run or copy: a RealSense, yolo_ros for its skeletons, and the recogniser.

It takes every argument of recognize.launch.py too.
"""

from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription

CAMERA = {"align_depth.enable": "true"}
YOLO = {
    "model": LaunchConfiguration("yolo_model"),
    "device": LaunchConfiguration("yolo_device"),
    "use_3d": "True",
    "target_frame": "camera_link",
    "input_image_topic": "/camera/camera/color/image_raw",
    "input_depth_topic": "/camera/camera/aligned_depth_to_color/image_raw",
    "input_depth_info_topic": "/camera/camera/aligned_depth_to_color/camera_info",
}


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("yolo_model", default_value="yolov8m-pose.pt"),
            DeclareLaunchArgument("yolo_device", default_value="cuda:0", description="Or cpu."),
            apart(include("realsense2_camera", "rs_launch.py"), CAMERA),
            apart(include("yolo_bringup", "yolo.launch.py"), YOLO),
            include("skel_action_ros", "recognize.launch.py"),
        ]
    )


def include(package, name):
    path = PathJoinSubstitution([FindPackageShare(package), "launch", name])
    return IncludeLaunchDescription(PythonLaunchDescriptionSource(path))


def apart(action, arguments):
    """It gets these arguments alone, and keeps its own: yolo_ros also has a `namespace`."""
    return GroupAction([action], forwarding=False, launch_configurations=arguments)
