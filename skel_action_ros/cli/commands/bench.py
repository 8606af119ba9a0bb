"""`skel-action bench`"""

import argparse
import json
import platform
import time
from typing import Any

from skel_action_ros.settings.recognition import METHODS

_FRAMES = 6000
_PACED_FRAMES = 90
_PEOPLE = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="", help="a model file; by default the bundled one")
    parser.add_argument("--method", choices=METHODS, help="which bundled model to use")
    parser.add_argument("--json", action="store_true", help="print the figures as one object")


def run(arguments: argparse.Namespace) -> None:
    found = _measure(arguments.model, arguments.method)
    print(json.dumps(found) if arguments.json else _TEXT.format(**found, **_phrases(found)))


def _measure(name: str, method: str | None) -> dict[str, Any]:
    import numba
    import numpy as np

    from skel_action_ros.cli import stopwatch
    from skel_action_ros.io.drivers.catalog import DRIVERS
    from skel_action_ros.recognize.model import open_model
    from skel_action_ros.recognize.recognizer import Recognizer

    model = open_model(name, method)
    recognizer, joints = Recognizer(model), stopwatch.movement()
    alone = stopwatch.crowd(joints, 1, _FRAMES)
    steps = stopwatch.time_steps(recognizer, alone)
    together = stopwatch.crowd(joints, _PEOPLE, _PACED_FRAMES)
    paced = stopwatch.time_steps(recognizer, together, 1 / stopwatch.RATE)[1:].mean()
    recognizer.flush()
    began = time.perf_counter()
    recognizer.run(alone)
    offline = len(alone) / (time.perf_counter() - began)
    few = stopwatch.crowd(joints, 1, 300)
    return {
        "machine": platform.machine(),
        "python": platform.python_version(),
        "numba": numba.__version__,
        "method": model.method,
        "actions": len(model.labels),
        "step_us": round(steps.mean(), 2),
        "step_p50_us": round(np.percentile(steps, 50), 2),
        "step_p99_us": round(np.percentile(steps, 99), 2),
        "paced_people": _PEOPLE,
        "paced_frame_us": round(paced, 1),
        "paced_core_percent": round(paced * stopwatch.RATE / 1e4, 2),
        "offline_frames_per_second": round(offline),
        "decode_us": {d: round(stopwatch.time_decoding(d, few).mean(), 2) for d in DRIVERS},
    }


def _phrases(found: dict[str, Any]) -> dict[str, str]:
    return {"decoders": ", ".join(f"{name} {us:.1f}" for name, us in found["decode_us"].items())}


_TEXT = """\
{machine}, Python {python}, numba {numba}, one thread; a {method} model of {actions} actions

One person-frame   {step_us:.1f} µs from joints to events (p50 {step_p50_us:.1f}, \
p99 {step_p99_us:.1f}), in a tight loop
{paced_people} people at 30 Hz  {paced_frame_us:.0f} µs a frame, waking for each: \
{paced_core_percent:.2f}% of one core
A recording        {offline_frames_per_second:,} frames a second
Decoding, µs       {decoders}

The people are synthetic. ROS's transport comes on top: `skel-action watch` shows it live."""
