"""The accuracy benchmark's own logic. Its figures come from running it."""

import json

import numpy as np
import pytest

from benchmarks import accuracy, running
from benchmarks.disturbances import DISTURBANCES
from skel_action_ros.synthetic import script

FIGURES = {"accuracy": 0.5, "wrong": 1, "clips": 2}


def test_kept_figures_of_a_peer_are_reused_and_ours_never(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(running, "CACHE", tmp_path)
    for who in ("ours", "MiniRocket"):
        (kept := tmp_path / "peers" / who / "clips" / "x.json").parent.mkdir(parents=True)
        kept.write_text(json.dumps(FIGURES))
    row = accuracy.Row("clips/x", "X", "99", {"ours": FIGURES | {"accuracy": 1, "wrong": 0}}.pop)
    accuracy.print_table("clips", [row], only=None, rerun_peers=False)
    line = "| X | 100.0% (0 of 2 wrong) | 50.0% (1 of 2 wrong) | 99 |"
    assert capsys.readouterr().out.splitlines()[-1] == line


@pytest.mark.parametrize("name", list(DISTURBANCES)[1:])
def test_a_disturbance_changes_a_copy_and_keeps_its_times(name):
    frames = script(["punch"]).frames
    before = frames.joints.copy()
    disturbed = DISTURBANCES[name](frames, np.random.default_rng(0))
    assert np.array_equal(frames.joints, before)
    assert not np.array_equal(disturbed.joints, before)
    assert disturbed.stamps[[0, -1]] == pytest.approx(frames.stamps[[0, -1]], abs=0.2)
    rate = float(name.removesuffix(" Hz")) if name.endswith(" Hz") else 30
    assert 1 / np.diff(disturbed.stamps).mean() == pytest.approx(rate, rel=0.03)
