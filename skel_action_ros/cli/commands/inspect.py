"""`skel-action inspect`"""

import argparse
import json
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skel_action_ros.cli.flags import add_settings
from skel_action_ros.cli.picture_output import check_picture
from skel_action_ros.errors import SkelActionError
from skel_action_ros.paths import expanded
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.recognition import BUNDLED_NAMES
from skel_action_ros.text import listed, printable

if TYPE_CHECKING:
    from skel_action_ros.io.survey import Summary

_Report = tuple[dict[str, Any], list[tuple[str, str]]]  # for JSON, and as lines for people

_TRAITS = {"sided": "sided", "one_armed": "one-armed", "rivals": "rivals"}  # fields, as shown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a recording, a model, `bundled` or `kard`")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--draw", metavar="PNG", type=expanded, help="draw some of the frames")
    parser.add_argument("--force", action="store_true", help="replace the drawing's file")
    add_settings(parser, InputSettings)


def run(arguments: argparse.Namespace) -> None:
    import zipfile

    path, picture = arguments.path, arguments.draw
    if path in BUNDLED_NAMES or path.lower().endswith(".npz") or zipfile.is_zipfile(path):
        if picture:
            raise SkelActionError(f"{path} is a model, which cannot be drawn: leave --draw out")
        facts, lines = _model(path)
    else:
        if picture:
            check_picture(picture, ".png", arguments.force)
        facts, lines = _recording(Path(path), InputSettings.pick(vars(arguments)), picture)
    if arguments.json:
        print(json.dumps(facts))
        return
    for name, text in lines:
        print(f"{name:<10} {printable(text)}")


def _model(name: str) -> _Report:
    from skel_action_ros.learn.archive import recordings_of
    from skel_action_ros.recognize.model import Model, model_path

    model = Model.load(model_path(name))
    takes: dict[str, list[int]] = {}
    for number, recording in enumerate(recordings_of(model), 1):
        for label in sorted({span.label for span in recording.spans}) or ["nothing"]:
            takes.setdefault(label, []).append(number)
    facts = {
        "kind": "model",
        "method": model.method,
        "labels": model.labels,
        "settings": asdict(model.features),
        "has_skeletons": model.has_skeletons,
        "takes": takes,
        **{key: getattr(model, key) for key in (*_TRAITS, "twins", "base")},
        "data": [credit._asdict() for credit in model.credits],
    }
    held = "none"
    if model.has_skeletons:
        held = "holds the recordings that it was trained on; `--strip` leaves them out of a copy"
    lines = [
        ("model", model.source),
        ("method", model.method),
        ("labels", listed(model.labels)),
        *((name, listed(own)) for key, name in _TRAITS.items() if (own := getattr(model, key))),
        *(("takes", f"{listed([label])}: {_ranges(numbers)}") for label, numbers in takes.items()),
        ("settings", ", ".join(f"{key} {value}" for key, value in asdict(model.features).items())),
        *(("data", "; ".join(filter(None, credit))) for credit in model.credits),
        ("skeletons", held),
    ]
    return facts, lines


def _ranges(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _recording(path: Path, settings: InputSettings, picture: Path | None) -> _Report:
    """Of a file without times, all else can still be told."""
    from skel_action_ros.io.files.timing import NoRateError

    try:
        summary = _survey(path, settings, picture)
    except NoRateError:
        if settings.start or settings.end:
            raise
        summary = _survey(path, settings.changed(file_rate=30), picture)
        findings = ["The file has no times: give its rate with --file-rate.", *summary.findings]
        summary = replace(summary, seconds=None, start=None, rate=None, findings=findings)
    return {"kind": "recording", **asdict(summary)}, [("recording", str(path)), *_lines(summary)]


def _survey(path: Path, settings: InputSettings, picture: Path | None) -> "Summary":
    from tqdm import tqdm

    from skel_action_ros.body.frames import Frames
    from skel_action_ros.io.recordings import read_frames
    from skel_action_ros.io.survey import Survey
    from skel_action_ros.io.timeline import stamped

    survey, shown, stride = Survey(), list[Frames](), 1
    with tqdm(unit=" frames", disable=None, delay=1, leave=False) as bar:
        for number, frames in enumerate(read_frames(path, settings, strict=False)):
            survey.add(frames)
            bar.update(len(frames))
            if picture and number % stride == 0 and len(frames.ids):
                shown.append(stamped(frames))
                if len(shown) > 32:
                    shown, stride = shown[::2], 2 * stride
    if picture:
        from skel_action_ros.plots.drawing import contact_sheet

        if not shown:
            raise SkelActionError(f"nobody is in {path}, so there is nothing to draw")
        contact_sheet(Frames.joined(shown), picture, path.name)
    return survey.summary()


def _lines(s: "Summary") -> list[tuple[str, str]]:
    names = ", ".join(map(str, s.people[:12])) + (", …" if s.people[12:] else "")
    missing = [f"{joint} {share:.0%}" for joint, share in s.missing.items() if share >= 0.005]
    upright = "not known" if s.tilt is None else "yes" if s.upright else "no"
    sides = {True: "yes: left and right are swapped", False: "no sign of it", None: "not known"}
    length = "" if s.seconds is None else f" in {s.seconds:.1f} s"
    gaps = f"{s.gaps} that would end an action; the longest step is {s.longest_gap:.2f} s"
    return [
        ("frames", f"{s.frames}{length}, {s.empty_frames} with nobody in view"),
        ("start", "not known" if s.start is None else f"{s.start:.3f} s"),
        ("rate", "not known" if s.rate is None else f"{s.rate:.1f} Hz"),
        ("gaps", "not known" if s.seconds is None else gaps),
        ("stamps", f"{s.out_of_order} out of order, {s.unstamped} missing"),
        ("people", f"at most {s.most_at_once} at once; ids: {names or 'none'}"),
        ("missing", ", ".join(missing) or "no joints"),
        ("axes", f"{s.axes}, in {s.unit or 'an unknown unit'}; frame: {s.frame_id or 'none'}"),
        ("upright", upright + ("" if s.tilt is None else f", leaning {s.tilt:.0f}°")),
        ("mirrored", sides[s.mirrored]),
        *(("to mend", finding) for finding in s.findings),
    ]
