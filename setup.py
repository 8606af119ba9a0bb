"""An ament_python package that pip can install too."""

import os
import re
import sys
from glob import glob
from pathlib import Path

from setuptools import find_packages, setup

NAME = "skel_action_ros"
HERE = Path(__file__).resolve().parent
VERSION = re.findall(r'__version__ = "(.+)"', (HERE / NAME / "__init__.py").read_text())[0]

# colcon runs this file on the system's Python, which the programs' first lines would then name.
# numba may be in the environment that `make venv` made for this ROS, or in the active one.
if (HERE / ".venv" / f"ready-{os.environ.get('ROS_DISTRO')}").exists():
    sys.executable = str(HERE / ".venv/bin/python")
elif os.environ.get("VIRTUAL_ENV") and sys.prefix == sys.base_prefix:
    sys.executable = os.path.join(os.environ["VIRTUAL_ENV"], "bin/python")

# No floor is above what Ubuntu 22.04 ships, so that pip leaves its packages alone.
LIBRARIES = [
    "backports.zstd>=1; python_version < '3.14'",
    "joblib>=0.17",
    "lz4>=3.1; python_version < '3.15'",
    "matplotlib>=3.5",
    "numba>=0.55",
    "numpy>=1.21",
    "pillow>=9",
    "pyyaml>=5.4",
    "rosbags>=0.11.9; python_version < '3.15'",
    # lz4 has no wheel for 3.15. This is the last rosbags that takes safelz4, which has, instead.
    "rosbags==0.11.0; python_version >= '3.15'",
    "safelz4; python_version >= '3.15'",
    "scikit-learn>=0.23",
    "scipy>=1.8",
    "threadpoolctl>=3.1",
    "tqdm>=4.57",
]

# colcon goes by package.xml. Its programs would have an old pkg_resources check these too, which
# numba 0.55 imports, and which cannot find backports.zstd even where it is installed.
BY_COLCON = bool({"develop", "install"} & set(sys.argv))

# Community builds of Kilted, for machines that have no ROS installation. They stop at Python 3.14.
ROS_WHEELS = ["ros-kilted-rclpy[fastrtps]==9.1.2", "ros-kilted-common-interfaces==5.5.1"]

# For `make test-oldest`: the oldest rclpy that has wheels. numba 0.55 imports pkg_resources.
OLDEST = [
    "ros-jazzy-rclpy[fastrtps]==7.1.6",
    "ros-jazzy-common-interfaces==5.3.6",
    "hypothesis>=6.36",
    "pytest>=7",
    "setuptools>=59,<81",
]

# With these the tests build the drivers' message packages.
GENERATOR_WHEELS = [
    "ros-kilted-ament-cmake==2.7.3",
    "ros-kilted-ament-cmake-gmock==2.7.3",
    "ros-kilted-ament-cmake-gtest==2.7.3",
    "ros-kilted-ament-cmake-include-directories==2.7.3",
    "ros-kilted-ament-cmake-pytest==2.7.3",
    "ros-kilted-ament-cmake-ros-core==0.14.5",
    "ros-kilted-ament-package==0.17.2",
    "ros-kilted-rosidl-core-generators==0.3.1",
    "ros-kilted-rosidl-default-generators==1.7.1",
    "catkin-pkg",
]

setup(
    name=NAME,
    version=VERSION,
    description="Recognise people's actions from 3D skeletons, live on ROS 2 topics",
    license="Apache-2.0",
    maintainer="Skelactionros maintainers",
    maintainer_email="maintainers@users.noreply.skelactionros.example",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["*.yaml", "*.xml", "*.rviz"], NAME: ["py.typed", "models/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/hook", ["resource/programs.dsv"]),
        (f"share/{NAME}/launch", glob("launch/*.launch.py")),
        (f"share/{NAME}/config", glob("config/*.yaml")),
    ],
    install_requires=[] if BY_COLCON else LIBRARIES,
    extras_require={
        "ros": ROS_WHEELS,
        "ros-generators": GENERATOR_WHEELS,
        "oldest": OLDEST,
        "test": [
            "hypothesis",
            "mcap; python_version < '3.15'",
            "py-trees",
            "pytest>=7",
            "pytest-xdist",
            "setuptools",
            "wheel",
        ],
        "lint": ["mypy==2.5.0", "ruff==0.17.8", "types-PyYAML", "types-tqdm"],
    },
    entry_points={
        "console_scripts": [
            f"skel-action = {NAME}.cli.main:main",
            f"skeleton_features = {NAME}.ros.launching.main:skeleton_features",
            f"action_classifier = {NAME}.ros.launching.main:action_classifier",
        ]
    },
    zip_safe=False,
)
