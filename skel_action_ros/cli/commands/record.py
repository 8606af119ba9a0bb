"""`skel-action record`: save the skeletons on a topic, and nothing else."""

import argparse
import math

from skel_action_ros.cli.flags import add_settings
from skel_action_ros.errors import SkelActionError
from skel_action_ros.paths import expanded
from skel_action_ros.settings.input import OF_RECORDINGS, InputSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=expanded, required=True, help="A folder for a bag, or a .csv file."
    )
    parser.add_argument(
        "--seconds", type=float, default=math.inf, help="Stop after this long, not at Ctrl-C."
    )
    parser.add_argument("--force", action="store_true", help="Replace an earlier recording.")
    parser.add_argument("--namespace", default="", help="Where to look for the skeleton topic.")
    add_settings(parser, InputSettings, without=OF_RECORDINGS)


def run(arguments: argparse.Namespace) -> None:
    from skel_action_ros.ros.installed import require_ros

    if not arguments.seconds > 0:
        raise SkelActionError(f"--seconds cannot be {arguments.seconds}: give a positive number")
    settings, path = InputSettings.pick(vars(arguments)), arguments.output
    require_ros()
    from skel_action_ros.ros.tools.recorder import record

    count = record(path, settings, arguments.namespace, arguments.seconds, arguments.force)
    print(f"saved {count} messages to {path}")
