"""Put the unit, axes and handedness of recordings right, or refuse them with the cause."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby

import numpy as np

from skel_action_ros.body.axes import parse_axes
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.layouts import find_layout
from skel_action_ros.body.orientation import (
    IMAGE_COORDINATES,
    Correction,
    Evidence,
    corrections,
    doubt,
)
from skel_action_ros.body.recording import Recording
from skel_action_ros.body.stream_check import LOWEST_RATE, too_slow
from skel_action_ros.errors import SkelActionError
from skel_action_ros.settings.input import InputSettings

_HELD_BODIES, _HELD_FRAMES = 2000, 100_000  # a long recording is judged by this much of its start

_BACK_TO_FRONT = (
    "people face away from the camera; if in truth they faced it, set `swap_sides`, or `axes` if "
    "they are left-handed"
)

_log = logging.getLogger(__name__)


def corrected(recordings: Iterable[Recording], settings: InputSettings) -> list[Recording]:
    """Recordings in upright, right-handed metres. Those in the same axes are judged together."""
    result = list(recordings)
    alike: dict[bytes, list[int]] = {}
    for index, recording in enumerate(result):
        alike.setdefault(recording.frames.axes.tobytes(), []).append(index)
    for indices in alike.values():
        found = _judge([result[index] for index in indices], settings, strict=True)
        for index, correction in zip(indices, found, strict=True):
            result[index] = replace(result[index], frames=_apply(correction, result[index].frames))
    return result


def corrected_chunks(
    chunks: Iterable[Frames], settings: InputSettings, name: str, strict: bool = True
) -> Iterator[Frames]:
    """The same for one recording, in bounded memory. Unless `strict`, mere doubts are let pass."""
    known: dict[bytes, Correction] = {}
    for axes, run in groupby(chunks, lambda chunk: chunk.axes.tobytes()):
        held: list[Frames] = []
        bodies = frames = 0
        for chunk in () if axes in known else run:
            held.append(chunk)
            bodies, frames = bodies + len(chunk.ids), frames + len(chunk)
            if bodies >= _HELD_BODIES or frames >= _HELD_FRAMES:
                break
        if bodies:
            (known[axes],) = _judge([Recording(name, Frames.joined(held))], settings, strict)
        correction = known.get(axes, Correction())
        yield from (_apply(correction, chunk) for chunk in chain(held, run))


def _apply(correction: Correction, frames: Frames) -> Frames:
    if correction == Correction():
        return frames
    joints, axes = correction.apply(frames.joints), correction.turn @ frames.axes
    return replace(frames, joints=joints, axes=axes, unit=correction.scale)


def _judge(
    recordings: Sequence[Recording], settings: InputSettings, strict: bool
) -> list[Correction]:
    """What the settings state is never overruled."""
    first = recordings[0].frames
    most = max(64 // len(recordings), 16)
    evidence = [
        Evidence.of(r.frames.joints, min(most, 12 + len(r.frames) // 30)) for r in recordings
    ]
    for recording, one in zip(recordings, evidence, strict=True):
        if one.in_image:
            raise SkelActionError(f"{recording.name}: {IMAGE_COORDINATES}")
    has_axes = settings.axes != "auto" or (
        settings.layout != "auto" and find_layout(settings.layout).fixed_axes
    )
    has_up = has_axes or bool(settings.camera_roll or settings.camera_pitch)
    # MediaPipe's optical axes are known, though its bodies are about their own hips.
    assumed = not first.frame_id and not np.array_equal(first.axes, parse_axes("optical"))
    found = [
        one.correction(
            None if has_up else correction.up,
            correction.left_handed and not (has_axes or settings.swap_sides),
        )
        for one, correction in zip(evidence, corrections(evidence, assumed), strict=True)
    ]
    _tell(recordings, [correction.notice(first.axes) for correction in found])
    if strict:
        try:
            _tell(recordings, ["" if has_up else doubt(evidence, found)] * len(recordings))
        except SkelActionError as error:
            raise SkelActionError(f"{recordings[0].name}: {error}") from None
        if not (has_axes or settings.swap_sides or any(c.left_handed for c in found)):
            doubts = [one.seems_left_handed for one in evidence]
            _tell(
                recordings, [_BACK_TO_FRONT * (doubts.count(True) > len(doubts) / 2)] * len(doubts)
            )
        _tell(recordings, [_slowness(recording.frames) for recording in recordings])
    return found


def _tell(recordings: Sequence[Recording], notes: Sequence[str]) -> None:
    """One line for all the recordings that have a note."""
    if told := [(r.name, note) for r, note in zip(recordings, notes, strict=True) if note]:
        more = f" and {len(told) - 1} more" * (len(told) > 1)
        _log.warning("%s%s: %s", told[0][0], more, told[0][1])


def _slowness(frames: Frames) -> str:
    """Only frames with people count, since some trackers send few while nobody is there."""
    steps = np.diff(frames.stamps[frames.counts > 0])
    steps = steps[steps > 0]
    rate = 1 / float(np.median(steps)) if len(steps) > 1 else LOWEST_RATE
    return too_slow(rate) if rate < LOWEST_RATE else ""
