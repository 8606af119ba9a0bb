"""Time the per-frame path on synthetic people, for `skel-action bench` and the benchmarks."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from skel_action_ros.arrays import F32, F64
from skel_action_ros.body.frames import Frames
from skel_action_ros.io.drivers.catalog import DRIVERS, open_decoder
from skel_action_ros.io.drivers.encoders import encode_frames
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.synthetic import ACTIONS, everyday, script

RATE = 30.0  # Hz
_ROW, _SPACING = 8, 1.5  # people side by side, and the metres between them


def movement(rate: float = RATE) -> F32:
    """One person's joints (frames, 15, 3): some actions, then everyday movement."""
    acted = script(list(ACTIONS)[:6], rate=rate, pause=1.0).frames
    return np.concatenate([acted.joints, everyday(20, rate=rate).joints])


def crowd(joints: F32, people: int, length: int, rate: float = RATE) -> Frames:
    """`length` frames of people who stand apart and go through `joints` out of step, to and fro."""
    loop, each = np.concatenate([joints, joints[-2:0:-1]]), np.arange(people)
    places = _SPACING * np.column_stack([each // _ROW, each % _ROW, 0 * each]).astype(np.float32)
    moments = np.add.outer(np.arange(length), each * (len(loop) // people)) % len(loop)
    bodies = (loop[moments] + places[:, None]).reshape(-1, *joints.shape[1:])
    stamps = 1 + np.arange(length) / rate
    return Frames(stamps, stamps, np.full(length, people), np.tile(each + 1, length), bodies)


def time_calls(
    call: Callable[..., object], inputs: Iterable[Sequence[Any]], pause: float = 0
) -> F64:
    """The microseconds of `call(*each)`. A `pause` between calls lets the caches go cold."""
    clock, spent = time.perf_counter, []
    for each in inputs:
        if pause:
            time.sleep(pause)
        began = clock()
        call(*each)
        spent.append(clock() - began)
    return np.multiply(spent, 1e6)


def time_steps(recognizer: Recognizer, frames: Frames, pause: float = 0) -> F64:
    """The microseconds of `Recognizer.step` for each frame."""
    inputs = [
        (frame.stamps.item(), dict(zip(frame.ids.tolist(), frame.joints, strict=True)))
        for frame in frames.chunks(1)
    ]
    recognizer.flush()
    return time_calls(recognizer.step, inputs, pause)


def time_decoding(driver: str, frames: Frames) -> F64:
    """The microseconds that decoding takes for each frame, as `driver` sends it."""
    decoder = open_decoder(DRIVERS[driver].types[0], InputSettings(driver=driver))
    messages = [(message,) for message in encode_frames(frames, driver)]
    return time_calls(decoder.decode, messages)[1:]  # the first one settles the layout
