"""`skel-action run`: the launch file's graph, with no need for `ros2 launch`."""

import argparse
import sys

from skel_action_ros.cli.flags import add_settings
from skel_action_ros.settings.graph import GRAPH_GROUPS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, *GRAPH_GROUPS)


def run(arguments: argparse.Namespace) -> None:
    from skel_action_ros.ros.installed import require_ros
    from skel_action_ros.ros.launching.graph import Graph
    from skel_action_ros.ros.launching.supervisor import supervise

    require_ros()
    supervise(Graph(vars(arguments), sys.executable))
