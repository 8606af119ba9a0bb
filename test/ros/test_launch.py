"""The launch file under the real `launch`, where that is installed."""

import os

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
    files = f"bag:={tmp_path}/bag", f"params_file:={tmp_path}/robot.yaml"
    launch = launched(rig, "model:=kard", "rate:=0", *files)
    assert launch.finish() == 0
    assert until(lambda: rig.actions) == [KICK]


def test_a_broken_model_fails_the_launch(rig):
    launch = launched(rig, f"model:={ROOT / 'LICENSE'}")
    assert launch.finish() == 1
    assert launch.output.count("is damaged or not a model") == 1


# Like the drivers' launch files, it leaves its arguments in scope. It starts nothing.
DRIVER = """
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction

def say(context):
    print("driver:", *(context.launch_configurations[name] for name in DEFAULTS))

def declare(context):
    arguments = [DeclareLaunchArgument(n, default_value=v) for n, v in DEFAULTS.items()]
    return [*arguments, OpaqueFunction(function=say)]

def generate_launch_description():
    return LaunchDescription([OpaqueFunction(function=declare)])
"""
YOLO = {"namespace": "yolo", "model": "yolov8m.pt", "target_frame": "base_link"}
YOLO["input_depth_info_topic"] = "/info"
DRIVERS = {
    "yolo_bringup/launch/yolo.launch.py": YOLO,
    "realsense2_camera/launch/rs_launch.py": {"log_level": "info", "align_depth.enable": "false"},
}
OWN_BRINGUP = """
import sys
from launch import LaunchDescription, LaunchService
from launch.actions import *
from launch.substitutions import LaunchConfiguration

def including(path):
    return lambda **given: IncludeLaunchDescription(path, launch_arguments=given.items())

yolo, camera, ours, example = map(including, sys.argv[1:5])
BAG, NAMESPACE = sys.argv[5:7]
service = LaunchService()
service.include_launch_description(LaunchDescription([{}]))
sys.exit(service.run())
"""
PLAY = "bag=BAG, rate='0', single_process='true'"


@pytest.fixture
def bringup(rig, tmp_path):
    """A function that launches these actions, with the drivers' packages installed."""
    share = tmp_path / "share"
    (index := share / "ament_index/resource_index/packages").mkdir(parents=True)
    for name, defaults in DRIVERS.items():
        (share / name).parent.mkdir(parents=True)
        (share / name).write_text(f"DEFAULTS = {defaults}{DRIVER}")
    (share / "skel_action_ros").symlink_to(ROOT)
    for package in "yolo_bringup", "realsense2_camera", "skel_action_ros":
        (index / package).touch()
    prefixes = filter(None, [str(tmp_path), rig.environment.get("AMENT_PREFIX_PATH")])
    rig.environment["AMENT_PREFIX_PATH"] = os.pathsep.join(prefixes)
    write_recordings([script(["hand_clap"], person=0)], tmp_path / "bag", driver="yolo")
    ours = [ROOT / f"launch/{name}.launch.py" for name in ("recognize", "realsense")]
    words = [*(share / name for name in DRIVERS), *ours, tmp_path / "bag", rig.namespace]
    return lambda actions: rig.python("-c", OWN_BRINGUP.format(actions), *words)


@pytest.mark.parametrize(
    ("actions", "strays"),
    [
        ("yolo(), ours()", "namespace:=yolo model:=yolov8m.pt target_frame:=base_link"),
        ("yolo(), ours(model='bundled', target_frame='')", "namespace:=yolo"),
        ("yolo(), TimerAction(period=0.0, actions=[ours(model='', namespace='')])", "base_link"),
        (
            "DeclareLaunchArgument('namespace', default_value=''), yolo(namespace='vision'), "
            "ours(model='', target_frame='')",
            "namespace:=vision",
        ),
    ],
)
def test_a_drivers_arguments_fail_the_launch_by_name(bringup, actions, strays):
    launch = bringup(actions)
    assert launch.finish() == 1
    assert f"{strays}, which" in launch.output and "GroupAction" in launch.output


@pytest.mark.parametrize(
    "actions",
    [
        "DeclareLaunchArgument('namespace', default_value=NAMESPACE), camera(), "
        f"yolo(namespace=LaunchConfiguration('namespace')), ours({PLAY}, model='', "
        "target_frame='')",
        "SetLaunchConfiguration('namespace', NAMESPACE), GroupAction([yolo()]), "
        f"TimerAction(period=0.0, actions=[ours({PLAY})])",
    ],
)
def test_a_bringups_own_arguments_reach_us_past_a_driver(rig, bringup, actions):
    assert bringup(actions).finish() == 0
    assert until(lambda: rig.actions) == ["hand_clap"]


def test_the_realsense_bringup_keeps_each_files_arguments_apart(rig, bringup):
    launch = bringup(f"example({PLAY}, namespace=NAMESPACE, model='bundled', log_level='warn')")
    assert launch.finish() == 0
    assert "driver: info true" in launch.output
    assert "driver: yolo yolov8m-pose.pt camera_link /camera/camera/aligned" in launch.output
    assert until(lambda: rig.actions) == ["hand_clap"]
