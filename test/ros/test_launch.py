"""The launch file under the real `launch`, where that is installed."""

import pytest

pytest.importorskip("launch_ros")

from rig import KICK, ROOT, WAVE, until

from skel_action_ros.io.recordings import write_recordings
from skel_action_ros.synthetic import script

pytest_plugins = ["rig"]

BRINGUP = """
import sys
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import PushRosNamespace

path, *words = sys.argv[1:]
arguments = dict(word.split(":=") for word in words)
source = PythonLaunchDescriptionSource(path)
include = IncludeLaunchDescription(source, launch_arguments=arguments.items())
service = LaunchService()
service.include_launch_description(
    LaunchDescription([PushRosNamespace(arguments["namespace"]), include])
)
sys.exit(service.run())
"""


def launched(rig, *arguments):
    path = ROOT / "launch" / "recognize.launch.py"
    return rig.python("-c", BRINGUP, path, f"namespace:={rig.namespace[1:]}", *arguments)


def test_a_bag_plays_under_a_bringups_namespace_and_params_file(rig, tmp_path):
    write_recordings([script([WAVE, KICK], person=0)], tmp_path / "bag")
    (tmp_path / "robot.yaml").write_text(
        "planner: {ros__parameters: {model: grid}}\n"
        f"action_classifier: {{ros__parameters: {{actions: [{KICK}]}}}}"
    )
    launch = launched(rig, f"bag:={tmp_path}/bag", "rate:=0", f"params_file:={tmp_path}/robot.yaml")
    assert launch.finish() == 0
    assert until(lambda: rig.actions) == [KICK]


def test_a_broken_model_fails_the_launch(rig):
    launch = launched(rig, f"model:={ROOT / 'LICENSE'}")
    assert launch.finish() == 1
    assert launch.output.count("is damaged or not a model") == 1
