"""Choose the subcommand, and turn its errors into one line.

A subcommand's module has `add_arguments(parser)` and `run(arguments)`. It imports anything
heavy inside `run`, so that `--help` is instant.
"""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from skel_action_ros import __version__
from skel_action_ros.errors import SkelActionError
from skel_action_ros.ros.stops import handling_stops
from skel_action_ros.text import printable
from skel_action_ros.threads import use_one_thread

COMMANDS = {
    "run": "recognise live, from a topic or a bag, without ros2 launch",
    "watch": "show people, scores and latency in the terminal",
    "recognize": "print the events in a bag or file",
    "teach": "add actions by showing them, live or from recordings",
    "review": "see why an action fired or did not, and correct the model",
    "forget": "remove actions or takes from a model",
    "train": "fit a model to labelled data",
    "evaluate": "measure a method or a model on labelled data",
    "record": "save the skeletons on a topic",
    "convert": "turn a dataset or recording into a bag or skeleton CSV",
    "inspect": "describe a model or a recording",
    "doctor": "check the installation and the camera",
    "bench": "time this device",
    "warm": "compile the kernels now, so that the first start is quick",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see `{self.prog} --help`\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run `skel-action`, and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(prog="skel-action", description="Recognise actions from 3D skeletons.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = import_module(f"skel_action_ros.cli.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments, unknown = parser.parse_known_args(words)
    if unknown:
        commands.choices.get(words[0], parser).error(_unrecognized(unknown))
    return _run(arguments)


def _unrecognized(words: list[str]) -> str:
    message = f"unrecognized arguments: {' '.join(words)}"
    if any(":=" in word for word in words):
        message += " (name:=value is for ros2 launch; here it is --name value)"
    return message


def _run(arguments: argparse.Namespace) -> int:
    import logging

    class Warnings(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            return f"skel-action: warning: {printable(record.getMessage())}"

    handler = logging.StreamHandler()
    handler.setFormatter(Warnings())
    logging.basicConfig(handlers=[handler])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a terminal that lacks a letter
    use_one_thread()
    try:
        # Every stop unwinds as Ctrl-C does, which removes partial files and ends workers.
        with handling_stops(signal.default_int_handler):
            return int(arguments.run(arguments) or 0)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (SkelActionError, OSError) as error:
        cause = " ".join(str(error).splitlines())
    except ModuleNotFoundError as error:
        cause = f"{sys.executable} lacks {error.name}: install it, as in the README"
    except MemoryError:
        cause = "out of memory: give less data at a time, and check that its times are in seconds"
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    print("skel-action:", printable(cause), file=sys.stderr)
    return 1
