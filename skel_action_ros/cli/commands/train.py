"""`skel-action train`"""

import argparse
import sys
from typing import TYPE_CHECKING

from skel_action_ros.cli.flags import add_settings
from skel_action_ros.errors import SkelActionError
from skel_action_ros.paths import expanded
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.recognition import METHODS

if TYPE_CHECKING:
    from skel_action_ros.recognize.model import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        type=expanded,
        help="a dataset, a labelled recording, a folder of those or of LABEL/SUBJECT_TAKE.csv, "
        "or a model to fit again from the skeletons that it keeps",
    )
    parser.add_argument("-o", "--output", required=True, type=expanded, help="the model to write")
    parser.add_argument("--method", choices=METHODS, help="default: fused")
    parser.add_argument("--labels", type=expanded, help="a table of start, end and label for DATA")
    parser.add_argument(
        "--background",
        metavar="RECORDING",
        nargs="+",
        action="extend",
        default=[],
        help="further recordings, or folders of them, that hold none of the actions",
    )
    parser.add_argument(
        "--sided",
        metavar="LABEL",
        nargs="+",
        action="extend",
        default=[],
        help="actions whose mirror image must stay silent",
    )
    parser.add_argument(
        "--strip",
        action="store_true",
        help="leave the skeletons out, for sharing; a few paths of the head, hands and feet stay",
    )
    parser.add_argument(
        "--force", action="store_true", help="replace the output, unless it is an input"
    )
    add_settings(parser, InputSettings)


def run(arguments: argparse.Namespace) -> None:
    from skel_action_ros.cli.model_output import Output, check_output

    inputs = [arguments.data, arguments.labels, *arguments.background]
    check_output(arguments.output, arguments.force, inputs)
    output = Output(arguments.output)
    refitting = arguments.data.suffix.lower() == ".npz"
    if refitting and arguments.strip and arguments.data.resolve() == arguments.output.resolve():
        raise SkelActionError(f"stripping {arguments.data} would lose its skeletons: name a copy")
    output.save(_refit(arguments) if refitting else _train(arguments))


def _train(arguments: argparse.Namespace) -> "Model":
    from skel_action_ros.io.datasets import load_background, load_dataset, own_dataset
    from skel_action_ros.io.recordings import read_recordings
    from skel_action_ros.learn.train import train, warnings_about

    data, settings = arguments.data, InputSettings.pick(vars(arguments))
    if arguments.labels:
        dataset = own_dataset(data.name, read_recordings(data, settings, arguments.labels))
    else:
        dataset = load_dataset(data, settings)
    background = load_background(arguments.background, settings)
    method = arguments.method or "fused"
    model = train(dataset, method, background, arguments.sided, keep=not arguments.strip)
    for warning in warnings_about(model, dataset):
        print(f"skel-action: warning: {warning}", file=sys.stderr)
    return model


def _refit(arguments: argparse.Namespace) -> "Model":
    from skel_action_ros.io.datasets import load_background
    from skel_action_ros.learn.archive import with_recordings
    from skel_action_ros.learn.train import refit
    from skel_action_ros.recognize.model import Model

    model = Model.load(arguments.data)
    if arguments.labels:
        raise SkelActionError("--labels describes a recording, not a model: leave it out")
    if arguments.method or arguments.background or arguments.sided or not arguments.strip:
        background = load_background(arguments.background, InputSettings.pick(vars(arguments)))
        model = refit(model, arguments.method, background, arguments.sided)
    return with_recordings(model, []) if arguments.strip else model
