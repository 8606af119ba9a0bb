"""`skel-action review`"""

import argparse

from skel_action_ros.cli.flags import add_settings
from skel_action_ros.errors import SkelActionError
from skel_action_ros.paths import expanded
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.recognition import SpottingSettings, TrackingSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        metavar="SOURCE",
        nargs="?",
        type=expanded,
        help="a `keep_events` folder or a recording; with --last, a folder to save into",
    )
    add("--last", action="store_true", help="review the running recogniser's last half minute")
    add(
        "--model",
        help="the model to explain with and to correct; default: the output, or else the one that "
        "was running, or for a recording the bundled one",
    )
    add("--events-only", action="store_true", help="leave out the near misses")
    add("--html", metavar="PAGE", type=expanded, help="write one page, and ask nothing")
    add("--json", action="store_true", help="print one object for each, and ask nothing")
    add(
        "--verdicts",
        metavar="TABLE",
        type=expanded,
        help="take the verdicts from this label table, and ask nothing",
    )
    add("-o", "--output", type=expanded, help="the corrected model to write, or to add to")
    add("--live", action="store_true", help="swap it into the running recogniser")
    add("--accept-collisions", action="store_true", help="use the model even if it collides")
    add("--namespace", default="", help="that of the running recogniser")
    add("--force", action="store_true", help="replace another file at the output or the page")
    add_settings(parser, SpottingSettings, TrackingSettings, InputSettings)


def run(arguments: argparse.Namespace) -> None:
    if not (arguments.source or arguments.last):
        raise SkelActionError("give a `keep_events` folder or a recording, or else --last")
    if arguments.live and not arguments.output:
        raise SkelActionError("--live needs a file for the corrected model: add -o my.npz")
    if arguments.json and arguments.output:
        raise SkelActionError("--json only lists: leave it out to write a model")
    from skel_action_ros.cli.reviewing.review_run import review

    review(arguments)
