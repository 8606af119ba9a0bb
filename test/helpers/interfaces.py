"""Real generated message types for the packages that ROS wheels lack.

The definitions hold the fields of the published packages, in order. They are built once with
rosidl and CMake, and kept beside the numba cache. A package that is installed is used as it is.
"""

import fcntl
import hashlib
import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from skel_action_ros.jit import cache_folder

PACKAGES = {
    "tf2_msgs": {"TFMessage": "geometry_msgs/TransformStamped[] transforms"},
    "vision_msgs": {
        "Detection3DArray": "std_msgs/Header header; Detection3D[] detections",
        "Detection3D": "std_msgs/Header header; ObjectHypothesisWithPose[] results;"
        "BoundingBox3D bbox; string id",
        "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis;"
        "geometry_msgs/PoseWithCovariance pose",
        "ObjectHypothesis": "string class_id; float64 score",
        "BoundingBox3D": "geometry_msgs/Pose center; geometry_msgs/Vector3 size",
    },
    "zed_msgs": {
        "ObjectsStamped": "std_msgs/Header header; Object[] objects",
        "Object": "string label; int16 label_id; string sublabel; float32 confidence;"
        "float32[3] position; float32[6] position_covariance; float32[3] velocity;"
        "bool tracking_available; int8 tracking_state; int8 action_state;"
        "BoundingBox2Di bounding_box_2d; BoundingBox3D bounding_box_3d; float32[3] dimensions_3d;"
        "bool skeleton_available; int8 body_format; BoundingBox2Df head_bounding_box_2d;"
        "BoundingBox3D head_bounding_box_3d; float32[3] head_position;"
        "Skeleton2D skeleton_2d; Skeleton3D skeleton_3d",
        "BoundingBox2Di": "Keypoint2Di[4] corners",
        "BoundingBox2Df": "Keypoint2Df[4] corners",
        "BoundingBox3D": "Keypoint3D[8] corners",
        "Skeleton2D": "Keypoint2Df[70] keypoints",
        "Skeleton3D": "Keypoint3D[70] keypoints",
        "Keypoint2Di": "uint32[2] kp",
        "Keypoint2Df": "float32[2] kp",
        "Keypoint3D": "float32[3] kp",
    },
    "yolo_msgs": {
        "DetectionArray": "std_msgs/Header header; Detection[] detections",
        "Detection": "int32 class_id; string class_name; float64 score; string id;"
        "BoundingBox2D bbox; BoundingBox3D bbox3d; Mask mask;"
        "KeyPoint2DArray keypoints; KeyPoint3DArray keypoints3d",
        "BoundingBox2D": "Pose2D center; Vector2 size",
        "Pose2D": "Point2D position; float64 theta",
        "Point2D": "float64 x; float64 y",
        "Vector2": "float64 x; float64 y",
        "BoundingBox3D": "geometry_msgs/Pose center; geometry_msgs/Vector3 size; string frame_id",
        "Mask": "int32 height; int32 width; Point2D[] data",
        "KeyPoint2DArray": "KeyPoint2D[] data",
        "KeyPoint2D": "int32 id; Point2D point; float64 score",
        "KeyPoint3DArray": "KeyPoint3D[] data; string frame_id",
        "KeyPoint3D": "int32 id; geometry_msgs/Point point; float64 score",
    },
}

MANIFEST = """<package format="3"><name>{name}</name><version>0.0.0</version>
<description>For tests</description><license>Apache-2.0</license>
<maintainer email="nobody@example.com">nobody</maintainer>
<member_of_group>rosidl_interface_packages</member_of_group></package>"""

# The wheels' targets name include folders of the machine that built them.
# Python needs no C++ types.
PROJECT = """cmake_minimum_required(VERSION 3.21)
project({name})
foreach(needed ament_cmake rosidl_default_generators geometry_msgs std_msgs)
  find_package(${{needed}} REQUIRED)
endforeach()
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "generator_py$")
set_target_properties(${{imported}} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
rosidl_generate_interfaces({name} {files} DEPENDENCIES geometry_msgs std_msgs)
set_target_properties({name}__rosidl_generator_c PROPERTIES UNITY_BUILD OFF)
ament_package()
"""


def environment():
    """The variables with which a new process can import all of PACKAGES."""
    with (cache_folder() / "interfaces.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # workers share one build
        prefixes = [_built(name) for name in PACKAGES if find_spec(name) is None]
    folders = {"PYTHONPATH": "python", "LD_LIBRARY_PATH": "lib", "AMENT_PREFIX_PATH": ""}
    return {
        variable: os.pathsep.join(
            filter(None, [*(str(p / folder) for p in prefixes), os.environ.get(variable)])
        )
        for variable, folder in folders.items()
    }


def _built(name):
    key = hashlib.sha256(repr((PACKAGES[name], PROJECT, sys.prefix)).encode()).hexdigest()[:12]
    prefix = cache_folder() / f"{name}-{key}"
    if prefix.is_dir():
        return prefix
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        source = Path(folder)
        (source / "msg").mkdir()
        for message, fields in PACKAGES[name].items():
            lines = (field.strip() + "\n" for field in fields.split(";"))
            (source / "msg" / f"{message}.msg").write_text("".join(lines))
        files = " ".join(f"msg/{message}.msg" for message in PACKAGES[name])
        (source / "package.xml").write_text(MANIFEST.format(name=name))
        (source / "CMakeLists.txt").write_text(PROJECT.format(name=name, files=files))
        ros = os.environ.get("AMENT_PREFIX_PATH") or sys.prefix
        options = {
            "CMAKE_INSTALL_PREFIX": source / "install",
            "CMAKE_UNITY_BUILD": "ON",
            "PYTHON_INSTALL_DIR": "python",
            "Python3_EXECUTABLE": sys.executable,
        }
        for arguments in (
            ["-B", "build", *(f"-D{option}={value}" for option, value in options.items())],
            ["--build", "build", "--target", "install", "--parallel", "2"],
        ):
            done = subprocess.run(
                ["cmake", *arguments],
                cwd=source,
                env=os.environ | {"AMENT_PREFIX_PATH": ros, "CMAKE_PREFIX_PATH": ros},
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, done.stdout + done.stderr
        (source / "install").rename(prefix)
    return prefix
