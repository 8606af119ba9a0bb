"""`skel-action evaluate`: measure a method or a model on labelled data."""

import argparse
import json

from skel_action_ros.cli.flags import add_settings
from skel_action_ros.errors import SkelActionError
from skel_action_ros.paths import expanded
from skel_action_ros.settings.evaluation import EvaluationSettings
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.recognition import METHODS, SpottingSettings, TrackingSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command line."""
    add = parser.add_argument
    add(
        "data",
        type=expanded,
        help="A dataset's folder, a labelled CSV or bag, or a folder of them.",
    )
    add("--method", choices=METHODS, help="The method to train and test. Default: fused.")
    add("--model", help="Test this model, or `bundled`, on all of the data, and train nothing.")
    add("--json", action="store_true", help="Print every figure as one JSON object.")
    add("--report", type=expanded, metavar="DIR", help="Write a page with plots as DIR/index.html.")
    add("--force", action="store_true", help="Let the report replace a page that is not one.")
    add(
        "--background",
        type=expanded,
        nargs="+",
        default=[],
        metavar="RECORDING",
        help="As in train.",
    )
    add("--sided", nargs="+", default=[], metavar="LABEL", help="As in train.")
    add_settings(parser, EvaluationSettings, SpottingSettings, TrackingSettings, InputSettings)


def run(arguments: argparse.Namespace) -> None:
    """Evaluate, and print the figures."""
    from skel_action_ros.io.datasets import load_background, load_dataset
    from skel_action_ros.learn.evaluation.evaluate import evaluate_method, evaluate_model
    from skel_action_ros.recognize.model import open_model

    given = vars(arguments)
    settings, source = EvaluationSettings.pick(given), InputSettings.pick(given)
    live = {
        name: declared.parse(given[name])
        for name, declared in (SpottingSettings.describe() | TrackingSettings.describe()).items()
        if given[name] is not None
    }
    model = None if arguments.model is None else open_model(arguments.model, arguments.method)
    for flag in ("protocol", "background", "sided"):
        if model and given[flag]:
            raise SkelActionError(f"--{flag} is for training, and --model trains nothing: drop one")
    if page := arguments.report:
        from skel_action_ros.plots.report import prepare_page, write_report

        page = prepare_page(page, arguments.force)

    dataset = load_dataset(arguments.data, source)
    if model:
        result = evaluate_model(dataset, model, settings, **live)
    else:
        background = load_background(arguments.background, source)
        method = arguments.method or "fused"
        result = evaluate_method(dataset, method, settings, background, arguments.sided, **live)

    lines = [result.title, *result.sentences(), *([f"report: {page}"] if page else [])]
    print(json.dumps(result.summary()) if arguments.json else "\n".join(lines), flush=True)
    if page:
        write_report(result, page, model.features if model else None)
