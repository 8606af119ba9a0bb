"""`skel-action doctor`: check a set-up, and give the remedy for each finding."""

import argparse
from collections.abc import Iterable

from skel_action_ros.cli.flags import add_settings
from skel_action_ros.errors import SkelActionError
from skel_action_ros.ros.tools.install_check import Check, check_installation
from skel_action_ros.settings.input import OF_RECORDINGS, InputSettings
from skel_action_ros.settings.recognition import METHODS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="", help="A model file; by default the bundled one.")
    parser.add_argument("--method", choices=METHODS, help="Which bundled model to check.")
    parser.add_argument("--namespace", default="", help="Where to look for the skeleton topic.")
    parser.add_argument(
        "--seconds", type=float, default=6.0, help="How long to watch the camera; 0 skips it."
    )
    add_settings(parser, InputSettings, without=OF_RECORDINGS)


def run(arguments: argparse.Namespace) -> int:
    if not 0 <= arguments.seconds <= 600:
        raise SkelActionError(f"--seconds cannot be {arguments.seconds}: give 0 to 600")
    settings = InputSettings.pick(vars(arguments))
    faults = _show(check_installation(arguments.model, arguments.method))
    if arguments.seconds and not {"numpy", "numba", "pyyaml", "ros"}.intersection(faults):
        from skel_action_ros.ros.tools.camera_check import check_camera

        faults += _show(check_camera(settings, arguments.namespace, arguments.seconds, _say))
    _say(f"\n{len(faults)} to mend." if faults else "\nNothing to mend.")
    return int(bool(faults))


def _show(checks: Iterable[Check]) -> list[str]:
    """Print each check as it is made. Returns the subjects of those that failed."""
    faults = []
    for good, subject, text in checks:
        _say(f"{'ok' if good else 'FIX':4}{subject:10}{text}")
        if not good:
            faults.append(subject)
    return faults


def _say(text: str) -> None:
    print(text, flush=True)
