"""`sensitivities` sets single actions apart, however it is written."""

import json
from dataclasses import replace

import numpy as np
import pytest
from pointers import borderline, pointing
from stream_helpers import bundled

from skel_action_ros import Recognizer
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording
from skel_action_ros.cli.main import main
from skel_action_ros.io.recordings import write_recordings


@pytest.fixture(scope="module")
def recognize(tmp_path_factory):
    folder, joints = tmp_path_factory.mktemp("sensitivities"), pointing()
    borderline(joints).save(folder / "model.npz")
    frames = Frames.of_person(np.arange(len(joints)) / 30, joints)
    write_recordings([Recording("point", frames, ())], folder / "point.csv")
    return ["recognize", str(folder / "point.csv"), "--model", str(folder / "model.npz"), "--json"]


@pytest.mark.parametrize(
    ("general", "own", "heard"),
    [
        ("0", "point=1", 1),
        ("0", "{point: 1.0}", 1),
        ("1", "point = 0", 0),
        ("1", "", 1),
        ("0", "", 0),
    ],
)
def test_a_labels_own_sensitivity_beats_the_general_one(recognize, capsys, general, own, heard):
    assert not main([*recognize, "--sensitivity", general, "--sensitivities", own])
    events = map(json.loads, capsys.readouterr().out.splitlines())
    assert sum(event["phase"] == "start" and bool(event["pointing"]) for event in events) == heard


@pytest.mark.parametrize(
    ("own", "words"),
    [("fly=1", "choose from point"), ("point=7", "from 0 to 1"), ("point=1,point=0", "once")],
)
def test_a_wrong_one_is_refused_in_one_line(recognize, capsys, own, words):
    assert main([*recognize, "--sensitivities", own])
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


def test_the_other_labels_keep_their_thresholds():
    labels = ("stop", "come", *bundled().labels[2:])
    model = replace(bundled(), labels=labels)
    usual = Recognizer(model).classifier.thresholds
    apart = Recognizer(model, sensitivities={"stop": 0.9, "come": 0.2}).classifier.thresholds
    assert np.sign(apart - usual).tolist() == [-1, 1] + [0] * (len(labels) - 2)
