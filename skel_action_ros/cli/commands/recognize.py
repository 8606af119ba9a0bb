"""`skel-action recognize`"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from skel_action_ros.cli.flags import add_settings
from skel_action_ros.cli.picture_output import check_picture
from skel_action_ros.paths import expanded
from skel_action_ros.recognize.events import Event
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.recognition import METHODS, SpottingSettings, TrackingSettings
from skel_action_ros.text import listed, printable

if TYPE_CHECKING:
    from skel_action_ros.body.frames import Frames
    from skel_action_ros.recognize.recognizer import Recognizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", metavar="RECORDING", type=expanded, help="a bag or a file")
    parser.add_argument("--model", default="", help="a model file; by default the bundled one")
    parser.add_argument("--method", choices=METHODS, help="which bundled model to use")
    parser.add_argument("--json", action="store_true", help="print each start and end as JSON")
    parser.add_argument("--render", metavar="GIF", type=expanded, help="also write an animation")
    parser.add_argument("--force", action="store_true", help="replace the animation's file")
    add_settings(parser, SpottingSettings, TrackingSettings, InputSettings)


def run(arguments: argparse.Namespace) -> None:
    from skel_action_ros.io.recordings import read_frames
    from skel_action_ros.recognize.model import open_model
    from skel_action_ros.recognize.recognizer import Recognizer

    given = vars(arguments)
    settings = asdict(SpottingSettings.pick(given)) | asdict(TrackingSettings.pick(given))
    recognizer = Recognizer(open_model(arguments.model, arguments.method), **settings)
    chunks = read_frames(arguments.recording, InputSettings.pick(given))
    events: Iterable[Event]
    if arguments.render:
        from skel_action_ros.plots.render import render

        check_picture(arguments.render, ".gif", arguments.force)
        events = render(chunks, recognizer, arguments.render)
    else:
        events = _events(chunks, recognizer)
    found = False
    for event in events:
        found = True
        if arguments.json:
            print(event.to_json())
        elif event.end is not None:
            print(printable(_line(event)))
    _report_faults(recognizer.stream.counts())
    if not found and sys.stdout.isatty():
        known = settings["actions"] or recognizer.classifier.model.labels
        print(f"No action found. Looked for: {listed(known)}")


def _events(chunks: "Iterable[Frames]", recognizer: "Recognizer") -> Iterator[Event]:
    from tqdm import tqdm

    hidden = sys.stdout.isatty() or None  # events on a terminal show progress by themselves
    with tqdm(unit=" frames", disable=hidden, delay=1, leave=False) as bar:
        for frames in chunks:
            yield from recognizer.run(frames)
            bar.update(len(frames))
    yield from recognizer.flush()


def _line(event: Event) -> str:
    details = f"person {event.person}, {event.side}, score {event.score:.2f}"
    return f"{event.start:9.2f} to {event.end:9.2f} s  {event.label}  ({details})"


def _report_faults(counts: dict[str, int]) -> None:
    """Say what kept the recogniser from seeing a tenth or more of the recording."""
    remedies = {
        "late": "frames repeat an earlier stamp or precede it",
        "time_jump": "frames are over a second from the one before: is the time in seconds?",
        "too_fast": "frames come faster than the limit: is the time in seconds?",
        "over_limit": "bodies are beyond --max-people",
        "unusable": "bodies have too few joints: check --layout",
        "frozen": "bodies repeat exactly, as from a frozen tracker",
        "not_upright": "bodies are never upright: check --axes and --camera-roll",
    }
    for cause, text in remedies.items():
        if counts[cause] > 0.1 * counts[text.split()[0]]:
            print(f"skel-action: {counts[cause]} {text}", file=sys.stderr)
