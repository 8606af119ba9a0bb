"""The JSON of the ZED SDK's body-tracking exporters, and of Azure Kinect's offline processor.

ZED's is an object of frames, keyed by time. Azure's has a list of them under `frames`.
"""

import json
import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np

from skel_action_ros.body.axes import parse_axes
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.body.layouts import Layout, find_layout
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.rows import person_code
from skel_action_ros.io.files.timing import runs_backwards
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.limits import MAX_BODIES, MAX_MESSAGE_BYTES


class _Export(NamedTuple):
    """The keys of one exporter's frames and bodies."""

    tracker: str  # as in the names of its layouts
    usual_size: int
    axes: str
    stamp: str
    stamps_a_second: float
    bodies: str
    person: str
    points: str


_ZED = _Export("zed", 18, "opengl", "timestamp", 1e9, "body_list", "id", "keypoint")
_AZURE = _Export(
    "azure", 32, "optical", "timestamp_usec", 1e6, "bodies", "body_id", "joint_positions"
)
_GUESSED = (
    "SEARCHING",
    "TERMINATE",
    "2",
    "3",
    "2.0",
    "3.0",
)  # ZED's states of a body that is out of sight

# What stands before a value: the start of Azure's list, a key, or a comma in that list.
_BEFORE = re.compile(r'\s*(?:\]\s*)?[{,]\s*(?:"frames"\s*:\s*\[\s*|"[^"]*"\s*:\s*)?')
_CHUNK = 64  # frames
_BLOCK = 2**18  # characters


def json_frames(path: Path, settings: InputSettings) -> Iterator[Frames]:
    """The frames in chunks."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            entries = _entries(path, file)
            while chunk := list(islice(entries, _CHUNK)):
                yield _frames(chunk, _AZURE if _AZURE.stamp in chunk[0] else _ZED, settings)
    except UnicodeDecodeError as error:
        raise SkelActionError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise SkelActionError(
            f"{path} is not a body-tracking export ({error}): give that of the ZED SDK, with "
            "`timestamp` and `body_list`, or of Azure Kinect's offline processor, with `frames`"
        ) from error


def _entries(path: Path, file: TextIO) -> Iterator[Any]:
    """The frames one at a time, as a long export is far too big to load."""
    text, at, decoder, anything = "", 0, json.JSONDecoder(), False
    while True:
        before = _BEFORE.match(text, at)
        try:
            entry, end = decoder.raw_decode(text, before.end() if before else len(text))
        except json.JSONDecodeError:
            entry, end = None, len(text)
        # A value that touches the end of the text, or a key, is only the start of something.
        if text[end : end + 64].lstrip()[:1] in (",", "]", "}"):
            at = end
            if isinstance(entry, dict):
                anything = True
                yield entry
        elif len(text) - at <= MAX_MESSAGE_BYTES and (more := file.read(_BLOCK)):
            text, at = text[at:] + more, 0
        else:
            break
    if isinstance(entry, dict):
        yield entry
    elif not anything:
        raise ValueError("it holds no frame")
    if "".join(text[at:].split()) not in ("}", "]}"):
        logging.getLogger(__name__).warning(
            "%s is cut short or damaged: it is read as far as it is whole", path
        )


@cache
def _layout(export: _Export, size: int, settings: InputSettings) -> Layout:
    name = f"{export.tracker}_{size}" if settings.layout == "auto" else settings.layout
    layout = find_layout(name)
    axes = layout.axes if layout.fixed_axes else parse_axes(export.axes)
    return replace(layout, axes=axes).adjusted(settings)


def _frames(entries: list[Any], export: _Export, settings: InputSettings) -> Frames:
    seen = [
        [
            body
            for body in (entry.get(export.bodies) or [])[:MAX_BODIES]
            if body.get(export.points) and str(body.get("tracking_state")) not in _GUESSED
        ]
        for entry in entries
    ]
    bodies = [body for own in seen for body in own]
    joints = np.empty((len(bodies), JOINT_COUNT, 3), np.float32)
    sizes = np.array([len(body[export.points]) for body in bodies])
    for size in set(sizes.tolist()):
        points = [body[export.points] for body in bodies if len(body[export.points]) == size]
        joints[sizes == size] = _layout(export, size, settings).to_joints(np.array(points, float))
    stamps = np.array([float(entry[export.stamp]) / export.stamps_a_second for entry in entries])
    if runs_backwards(stamps):
        raise ValueError("its frames are not in order of time")
    people = np.array([person_code(str(body.get(export.person, ""))) for body in bodies], np.int64)
    counts = np.array([len(own) for own in seen], dtype=np.int64)
    axes = _layout(export, export.usual_size, settings).axes
    return Frames(stamps, stamps, counts, people, joints, "", axes)
