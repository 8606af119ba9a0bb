"""Recognise actions from a camera's skeletons or from a bag.

The graph itself is `skel_action_ros.ros.launching.graph`, which `skel-action run` shares.
"""

import signal
import sys
from pathlib import Path

from launch.actions import DeclareLaunchArgument, EmitEvent, GroupAction, OpaqueFunction
from launch.events.process import SignalProcess
from launch_ros.actions import Node

from launch import LaunchDescription
from skel_action_ros.ros.launching.graph import RESPAWN_DELAY, Graph, Next
from skel_action_ros.ros.launching.includes import refuse_strays
from skel_action_ros.settings.graph import GRAPH_GROUPS
from skel_action_ros.settings.nodes import declarations

SETTINGS = declarations(*GRAPH_GROUPS)


def generate_launch_description():
    # An empty argument is one that was not given, so that params_file can decide.
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=declared.summary)
        for name, declared in SETTINGS.items()
    ]
    # The group keeps these arguments from an including launch file's own.
    group = GroupAction([*arguments, OpaqueFunction(function=start)])
    return LaunchDescription([OpaqueFunction(function=refuse_strays), group])


def python():
    """The Python that colcon's programs name. `ros2` runs on the system's, which may lack numba."""
    program = Path(__file__).parent.parent.parent.parent / "lib/skel_action_ros/skel-action"
    return program.read_text().splitlines()[0][2:] if program.is_file() else sys.executable


def start(context):
    given = {name: context.launch_configurations[name] or None for name in SETTINGS}
    graph = Graph(given, python(), within=context.launch_configurations.get("ros_namespace") or "")
    running = {}

    def on_exit(event, context):
        process = running.get(event.action)
        if process is None or context.is_shutdown:
            return None
        following = process.after(event.returncode)
        if following is Next.FAIL:
            running.clear()
            raise graph.failure(process, event.returncode)  # the only way to a non-zero exit
        if following is Next.FINISH:
            # Only our own processes stop. The launch ends by itself if there are no others.
            others = running.keys() - {event.action}
            running.clear()
            stop = SignalProcess(signal_number=signal.SIGINT, process_matcher=others.__contains__)
            return [EmitEvent(event=stop)]
        return None

    for process in graph.processes:
        node = Node(
            executable=process.command[0],
            arguments=process.command[1:],
            exec_name=process.name,
            namespace=graph.namespace,
            output="screen",
            respawn=process.after_failure is Next.RESPAWN,
            respawn_delay=RESPAWN_DELAY,
            on_exit=on_exit,
        )
        running[node] = process
    return list(running)
