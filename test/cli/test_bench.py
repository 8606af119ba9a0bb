"""`skel-action bench` and `warm`, and what a first compile says."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from skel_action_ros.cli import stopwatch
from skel_action_ros.cli.main import main
from skel_action_ros.io.drivers.catalog import DRIVERS
from skel_action_ros.recognize.recognizer import Recognizer

COLD_KERNELS = """
import re
from importlib import import_module
from pathlib import Path
import skel_action_ros
from skel_action_ros.cli.main import main

main(["warm"])
root = Path(skel_action_ros.__file__).parent
for path in sorted(root.rglob("*.py")):
    for name in re.findall(r"^@kernel\\ndef (\\w+)", path.read_text(encoding="utf-8"), re.M):
        module = ".".join(path.relative_to(root.parent).with_suffix("").parts)
        print(name, len(getattr(import_module(module), name).entry.signatures))
"""


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code],
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[2],
        env=os.environ | environment,
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr("skel_action_ros.cli.commands.bench._PACED_FRAMES", 4)


def test_bench_gives_its_figures_as_json(brief, capsys):
    assert main(["bench", "--json", "--method", "tensor"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["method"] == "tensor" and set(found["decode_us"]) == set(DRIVERS)
    assert found["step_us"] > 0 and 0 < found["step_p50_us"] <= found["step_p99_us"]


def test_bench_speaks_to_people_and_names_a_missing_model(brief, capsys):
    assert main(["bench"]) == 0
    assert "One person-frame" in capsys.readouterr().out
    assert main(["bench", "--model", "nowhere.npz"]) == 1
    assert "nowhere.npz" in capsys.readouterr().err


def test_everyone_in_the_timed_crowd_is_tracked_and_acts():
    recognizer = Recognizer.load(max_people=12)
    frames = stopwatch.crowd(stopwatch.movement(), 12, 1500)
    assert {event.person for event in recognizer.run(frames)} == set(range(1, 13))
    counts = recognizer.stream.counts()
    assert counts["bodies"] == len(frames.ids) and counts["over_limit"] == counts["late"] == 0
    assert np.isfinite(stopwatch.time_steps(recognizer, frames)).sum() == len(frames)


def test_warm_reaches_every_kernel():
    lines = python(COLD_KERNELS).stdout.splitlines()[1:]
    assert len(lines) > 10
    assert [line for line in lines if not line.endswith(" 1")] == []


def test_only_a_first_compile_says_so_and_only_once(tmp_path):
    code = """
from skel_action_ros.io.drivers.decoded import DecodedDecoder
from skel_action_ros.body.layouts import find_layout
import numpy
DecodedDecoder(), find_layout("skeleton").to_joints(numpy.ones((15, 3)))
"""
    first, second = (python(code, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert first.stderr.count("compiling kernels") == 1 and not first.stdout
    assert not second.stderr
