"""`skel-action teach`"""

import argparse

from skel_action_ros.cli.flags import add_settings
from skel_action_ros.errors import SkelActionError
from skel_action_ros.paths import expanded
from skel_action_ros.settings.input import InputSettings

_MOST_TAKES = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", metavar="LABEL", nargs="*", help="actions to add, or to add takes to")
    add("-o", "--output", required=True, type=expanded, help="the model to write, or to add to")
    add(
        "--base",
        help="a model, `bundled` or `kard`; default: the output, or else no actions",
    )
    add(
        "--from",
        dest="recordings",
        metavar="RECORDING",
        nargs="+",
        action="extend",
        help="recordings of one take each, labelled recordings, or folders of them; default: live",
    )
    add("--nothing", action="store_true", help="in place of labels: show what must not fire")
    sides = parser.add_mutually_exclusive_group()
    sides.add_argument(
        "--sided",
        metavar="LABEL",
        nargs="*",
        action="extend",
        help="these labels, or all, are silent for their mirror image; default: ask, or with no "
        "terminal those that say left or right",
    )
    sides.add_argument("--either-side", action="store_true", help="no new label is sided")
    add(
        "--person",
        help="the teacher's track id; default: whoever is near, faces the camera and acts",
    )
    add("--takes", type=int, help="live takes of each label; default: 3, or 1 of --nothing")
    add("--countdown", type=float, default=3.0, help="seconds before a live take; default: 3")
    add("--live", action="store_true", help="with --from, swap it into the running recogniser")
    add(
        "--accept-collisions",
        action="store_true",
        help="use the model even if it collides",
    )
    add("--namespace", default="", help="that of the running recogniser")
    add("--force", action="store_true", help="replace a file at the output that is not the base")
    add_settings(parser, InputSettings)


def run(arguments: argparse.Namespace) -> None:
    if bool(arguments.labels) == arguments.nothing:
        raise SkelActionError("give the labels to teach, or else --nothing")
    if arguments.takes is not None and not 1 <= arguments.takes <= _MOST_TAKES:
        raise SkelActionError(f"--takes cannot be {arguments.takes}: give 1 to {_MOST_TAKES}")
    if not 0 <= arguments.countdown <= 60:
        raise SkelActionError(f"--countdown cannot be {arguments.countdown}: give 0 to 60 seconds")
    if not arguments.recordings and InputSettings.pick(vars(arguments)) != InputSettings():
        raise SkelActionError(
            "live takes come through the running recogniser: give it the input settings instead"
        )
    from skel_action_ros.cli.teaching.teach_run import TeachRun

    teaching = TeachRun(arguments)
    if arguments.recordings:
        teaching.from_recordings()
    else:
        teaching.live()
