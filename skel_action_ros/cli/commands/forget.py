"""`skel-action forget`"""

import argparse
from contextlib import nullcontext

from skel_action_ros.errors import SkelActionError
from skel_action_ros.paths import expanded


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", metavar="LABEL", nargs="*", help="actions to remove, with their takes")
    add(
        "--takes",
        metavar="N",
        type=int,
        nargs="+",
        action="extend",
        default=[],
        help="single takes to remove, by the numbers that `inspect` shows",
    )
    add("-o", "--output", required=True, type=expanded, help="the model to change, or to write")
    add("--base", help="a model, `bundled` or `kard` to start from; default: the output")
    add("--live", action="store_true", help="swap the result into the running recogniser")
    add("--namespace", default="", help="that of the running recogniser")
    add("--force", action="store_true", help="replace a file at the output that is not the base")


def run(arguments: argparse.Namespace) -> None:
    from skel_action_ros.cli.model_output import Output
    from skel_action_ros.cli.teaching import delivery
    from skel_action_ros.cli.terminal import Terminal
    from skel_action_ros.learn.teaching.forgetting import forget

    terminal, output, namespace = Terminal(), arguments.output, arguments.namespace
    # With no base named, replacing a file that is no model would leave nothing to start from.
    base = delivery.choose_base(arguments.base, output, arguments.force or not arguments.base)
    if base is None:
        raise SkelActionError(f"there is no model at {output}: name one, or add --base bundled")
    target, model = Output(output), forget(base, *arguments.labels, takes=arguments.takes)
    with delivery.connect(namespace) if arguments.live else nullcontext() as link:
        if link:
            delivery.check_actions(link, model.labels, namespace)
        path = delivery.save(model, target, terminal)
        if link:
            delivery.go_live(link, path, [], terminal)
        else:
            command = delivery.swap_command(path, namespace)
            terminal.say(f"A running recogniser keeps its model until: {command}")
