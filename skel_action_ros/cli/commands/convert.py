"""`skel-action convert`"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from skel_action_ros.cli.flags import add_settings
from skel_action_ros.errors import SkelActionError
from skel_action_ros.paths import among_inputs, expanded
from skel_action_ros.settings.input import DRIVER_NAMES, InputSettings

if TYPE_CHECKING:
    from skel_action_ros.body.recording import Recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", type=expanded, help="a dataset or a recording")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=expanded,
        help="a bag's folder, or a file ending in .csv",
    )
    parser.add_argument(
        "--driver",
        choices=DRIVER_NAMES,
        default="azure",
        help="whose messages the bag holds (default: azure)",
    )
    parser.add_argument(
        "--output-layout", default="auto", help="their joint order (default: the driver's usual)"
    )
    parser.add_argument(
        "--subject", action="append", help="keep only these people, separated by commas"
    )
    parser.add_argument("--labels", type=expanded, help="a table of start, end and label for INPUT")
    parser.add_argument(
        "--splice",
        action=argparse.BooleanOptionalAction,
        help="join each subject's clips into a stream, with idle movement between them "
        "(default: for a bag, not for CSV)",
    )
    parser.add_argument(
        "--idle", type=expanded, help="data to take that movement from (default: INPUT itself)"
    )
    parser.add_argument("--force", action="store_true", help="replace an earlier output")
    add_settings(parser, InputSettings, without=["driver"])  # which here describes the output


def run(arguments: argparse.Namespace) -> None:
    from skel_action_ros.io.recordings import check_output, write_recordings

    source, output = arguments.input, arguments.output
    if among_inputs(output, [source, arguments.labels, arguments.idle]):
        raise SkelActionError(f"{output} would replace the input: choose another name")
    check_output(output, arguments.force)
    settings = InputSettings.pick(vars(arguments) | {"driver": None})
    everything = _read(source, settings, arguments.labels)
    recordings = _of_subjects(everything, arguments.subject)
    splicing = arguments.splice
    if splicing is None:
        several = sum(recording.trimmed for recording in recordings) > 1
        splicing = bool(arguments.idle) or (several and output.suffix.lower() != ".csv")
    if splicing:
        from skel_action_ros.learn.evaluation.streams import as_streams, own_idle

        at_rest = _read(arguments.idle, InputSettings()) if arguments.idle else everything
        recordings = as_streams(recordings, own_idle(at_rest))
    driver, layout = arguments.driver, arguments.output_layout
    write_recordings(recordings, output, driver, layout, arguments.force)
    frames = sum(len(recording.frames) for recording in recordings)
    spans = sum(len(recording.spans) for recording in recordings)
    print(f"Wrote {frames} frames and {spans} labelled performances to {output}")


def _read(path: Path, settings: InputSettings, labels: Path | None = None) -> "list[Recording]":
    from skel_action_ros.io.bags.reader import storage_files
    from skel_action_ros.io.datasets import load_dataset
    from skel_action_ros.io.recordings import read_recordings

    if labels or not path.is_dir() or storage_files(path):
        return read_recordings(path, settings, labels)
    return list(load_dataset(path, settings).recordings)


def _of_subjects(recordings: "list[Recording]", given: Sequence[str] | None) -> "list[Recording]":
    if not given:
        return recordings
    known = {_plain(r.subject): r.subject for r in recordings if r.subject}
    wanted = {_plain(name): name for names in given for name in names.split(",")}
    for name in (wanted[key] for key in wanted.keys() - known.keys()):
        choice = f"choose from {', '.join(known.values())}" if known else "leave --subject out"
        raise SkelActionError(f"there is no subject {name!r} in the data: {choice}")
    return [r for r in recordings if r.subject and _plain(r.subject) in wanted]


def _plain(subject: str) -> str:
    """File names write subject 7 as 07."""
    return subject.strip().lower().lstrip("0")
