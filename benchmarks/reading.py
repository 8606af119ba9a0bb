"""Time the file readers against numpy's and pandas', and the check in `Recognizer.step`.

    python -m benchmarks.reading

It uses only what release 0.6.0 has too, so the same file times that from its folder.
"""

import json
import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from skel_action_ros import Recognizer, synthetic
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording
from skel_action_ros.io.recordings import read_recordings, write_recordings
from skel_action_ros.settings.input import InputSettings

SETTINGS = InputSettings(file_rate=30)


def milliseconds(call, runs):
    """The least CPU time of some runs."""
    spent = []
    for _ in range(runs):
        start = time.process_time()
        call()
        spent.append(time.process_time() - start)
    return 1e3 * min(spent)


def movement(length):
    return np.resize(synthetic.everyday(20, 0).joints, (length, 15, 3))


def write_files(folder, joints):
    frames = Frames.of_person(np.arange(len(joints)) / 30, joints)
    write_recordings([Recording("", frames)], folder / "r.csv")
    np.save(folder / "r.npy", joints)
    order = [0, 1, 6, 7, 8, 3, 4, 5, 12, 13, 14, 9, 10, 11, 0, 0, 0, 0]
    points = (joints[:, order][..., [1, 2, 0]] * (-1, 1, -1)).astype(float).round(4).tolist()
    entries = {
        n: {"timestamp": n * 33_333_333, "body_list": [{"id": 1, "keypoint": body}]}
        for n, body in enumerate(points)
    }
    (folder / "r.json").write_text(json.dumps(entries))


def peers(folder):
    """By file, the readers that give its bare numbers."""
    table = folder / "r.csv"
    numbers = [0, *range(5, 50)]
    tables = {"loadtxt": lambda: np.loadtxt(table, delimiter=",", skiprows=1, usecols=numbers)}
    if find_spec("pandas"):
        import pandas

        tables["pandas"] = lambda: pandas.read_csv(table)
    return {
        "r.csv": tables,
        "r.npy": {"load": lambda: np.load(folder / "r.npy")},
        "r.json": {"json": lambda: json.loads((folder / "r.json").read_text())},
    }


def step_all(recognizer, joints):
    for frame, body in enumerate(joints):
        recognizer.step(frame / 30, {1: body})
    recognizer.flush()


def main():
    for length, runs in (100, 20), (50_000, 3):
        with TemporaryDirectory() as name:
            folder = Path(name)
            write_files(folder, movement(length))
            for file, others in peers(folder).items():
                calls = {
                    "ours": lambda path=folder / file: read_recordings(path, SETTINGS)
                } | others
                times = (f"{who} {milliseconds(call, runs):.2f}" for who, call in calls.items())
                print(f"{file[2:]:4} {length:6} frames, ms: {', '.join(times)}")
    recognizer, joints = Recognizer.load(), list(movement(30_000))
    spent = milliseconds(lambda: step_all(recognizer, joints), 5)
    print(f"step: {1e3 * spent / len(joints):.2f} µs a frame")


if __name__ == "__main__":
    main()
