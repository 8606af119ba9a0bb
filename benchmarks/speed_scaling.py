"""How time grows with people, classes, references, rate and length, and each driver's share."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import data
from benchmarks.rows import row
from benchmarks.speed_inputs import best_seconds, real_frames, write_bag
from skel_action_ros import Recognizer
from skel_action_ros.cli.stopwatch import RATE, time_decoding, time_steps
from skel_action_ros.io.drivers.catalog import DRIVERS
from skel_action_ros.io.recordings import write_recordings
from skel_action_ros.learn.fused.fit import PER_LABEL
from skel_action_ros.recognize.model import open_model

EACH = "µs a person-frame"


def _mean(model, frames):
    steps = time_steps(Recognizer(model, max_people=max(frames.counts[0], 32)), frames)
    return steps.sum() / len(frames.ids)


def people(scale):
    for count in (1, 2, 6, 16, 32, 64):
        frames = real_frames(max(18_000 / count, 600) * scale, count)
        yield row(f"{count} in view", _mean(open_model(""), frames), unit=EACH)


def classes(scale):
    """KARD's actions over and over, so that ten times as many also answer at once."""
    model, frames = open_model("kard"), real_frames(18_000 * scale)
    for count in (2, 18, 60, 180):
        taken = np.arange(count) % len(model.labels)
        arrays = {name: a[taken] if name in PER_LABEL else a for name, a in model.arrays.items()}
        del arrays["templates"]
        grown = replace(model, labels=tuple(map(str, range(count))), arrays=arrays, one_armed=())
        yield row(f"{count} classes", _mean(grown, frames), unit=EACH)


def references(scale):
    model, frames = open_model("", "ammd"), real_frames(9000 * scale)
    patches, starts, hidden = (model.arrays[name] for name in ("patches", "starts", "hidden"))
    for times in (1, 3, 10):
        arrays = {
            "patches": np.tile(patches, times),
            "starts": np.r_[0, np.cumsum(np.tile(np.diff(starts), times))],
            "hidden": np.hstack([np.tile(hidden[:, :-1] / times, times), hidden[:, -1:]]),
        }
        what = f"ammd, {len(arrays['starts']) - 1} references"
        yield row(what, _mean(replace(model, arrays=model.arrays | arrays), frames), unit=EACH)


def rates(scale):
    for rate in (5, 15, 30, 90, 300):
        each = _mean(open_model(""), real_frames(300 * rate * scale, rate=rate))
        yield row(f"{rate} Hz", each * rate, unit="µs a person-second")


def drivers(scale):
    for driver in DRIVERS:
        for count in (1, 10):
            each = time_decoding(driver, real_frames(500 * scale, count)).mean() / count
            yield row(f"decoding {driver}, {count} in view", each, unit="µs a body")


def _python(*words):
    """What Python prints, run in this checkout."""
    command, checkout = [sys.executable, *map(str, words)], Path(__file__).parents[1]
    return subprocess.run(command, check=True, capture_output=True, text=True, cwd=checkout).stdout


def _command(*words):
    _python("-m", "skel_action_ros", *words)


def commands(scale):
    """The wall time of each offline command, start-up included."""
    for word in ("--help", "warm", "bench"):
        yield row(f"skel-action {word}", best_seconds(_command, word, runs=1), unit="s")
    kard = data.dataset("kard").recordings
    with tempfile.TemporaryDirectory() as name:
        for times in (1, 10):
            folder, minutes = Path(name, str(times)), 2 * times * scale
            bag = write_bag(real_frames(minutes * 60 * RATE), folder / "bag")
            labels = sorted({clip.spans[0].label for clip in kard})[: 1 + times]
            clips = [clip for clip in kard if clip.spans[0].label in labels]
            clips = clips[:: len(clips) // (15 * times)][: 15 * times]
            own = [clip for clip in clips if clip.spans[0].label == labels[0]]
            takes = [folder / f"take{number}.csv" for number in range(times)]
            for take, path in zip(own, takes, strict=False):
                write_recordings([take], path)
            write_recordings(clips, table := folder / "clips.csv")
            model, length, size = folder / "model.npz", f"{minutes:g} min", f"{len(clips)} clips"
            for what, *words in (
                (length, "recognize", bag),
                (length, "inspect", bag),
                (length, "review", bag, "--html", folder / "review.html"),
                (length, "convert", bag, "-o", folder / "bag.csv"),
                (f"{length} of CSV", "recognize", folder / "bag.csv"),
                (size, "train", table, "-o", model),
                (size, "evaluate", table, "--protocol", "cross-subject"),
                (size, "forget", labels[0], "--base", model, "-o", folder / "less.npz"),
                (f"takes: {times}", "teach", "new", "--from", *takes, "-o", folder / "new.npz"),
            ):
                seconds = best_seconds(_command, *words, runs=1)
                yield row(f"skel-action {words[0]}, {what}", seconds, unit="s")


def _peak_megabytes(*words):
    """The command reads its own peak, since `ru_maxrss` starts from that of its parent."""
    code = (
        "import sys; from skel_action_ros.cli.main import main; status = main(sys.argv[1:]); "
        "print(open('/proc/self/status').read()); sys.exit(status)"
    )
    return int(_python("-c", code, *words).partition("VmHWM:")[2].split()[0]) * 1024e-6


def memory(scale):
    """`train` on KARD's clips under 100 labels, and on three hours of MSRC-12."""
    clips = enumerate(data.dataset("kard").recordings[:500])
    many = [clip.relabelled(lambda _, n=number: f"action_{n // 5}") for number, clip in clips]
    streams = data.dataset("msrc12").recordings
    long = streams[: np.searchsorted(np.cumsum([len(s.frames) for s in streams]), 3 * 3600 * RATE)]
    with tempfile.TemporaryDirectory() as folder:
        for what, recordings in (("100 labels", many), ("3 hours", long)):
            write_recordings(recordings, table := Path(folder, f"{len(recordings)}.csv"))
            peak = _peak_megabytes("train", table, "-o", table.with_suffix(".npz"))
            yield row(f"train on {what}", peak, unit="MB", target="700")


PARTS = (memory, people, classes, references, rates, drivers, commands)
