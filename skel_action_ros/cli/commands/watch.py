"""`skel-action watch`: a live view in the terminal, which works over SSH."""

import argparse
from contextlib import suppress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", default="", help="The recogniser's namespace.")


def run(arguments: argparse.Namespace) -> None:
    from skel_action_ros.ros.installed import require_ros

    require_ros()
    from skel_action_ros.ros.tools.screen import watch

    with suppress(KeyboardInterrupt):
        watch(arguments.namespace)
