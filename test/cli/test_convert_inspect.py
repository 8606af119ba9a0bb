"""`convert` and `inspect`, and the survey behind the latter."""

import json
from dataclasses import replace

import numpy as np
import pytest
from io_helpers import walk

from skel_action_ros import synthetic
from skel_action_ros.body import joints as j
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.cli.main import main
from skel_action_ros.io.recordings import read_recordings, write_recordings
from skel_action_ros.io.survey import Survey, survey
from skel_action_ros.learn.archive import with_recordings
from skel_action_ros.recognize.model import open_model


def run(*words):
    return main(list(map(str, words)))


@pytest.fixture
def clips(tmp_path):
    recordings = []
    for seed, subject in enumerate(("1", "1", "2")):
        joints = synthetic.perform(synthetic.ACTIONS[seed], seed)
        frames = Frames.of_person(np.arange(len(joints)) / 30, joints)
        spans = (Span(0, frames.stamps[-1], synthetic.ACTIONS[seed]),)
        recordings.append(Recording("clip", frames, spans, subject, trimmed=True))
    write_recordings(recordings, tmp_path / "clips.csv")
    return tmp_path / "clips.csv"


def test_clips_become_a_stream_in_a_bag(tmp_path, clips):
    assert run("convert", clips, "-o", tmp_path / "bag", "--subject", "01", "--driver", "zed") == 0
    (stream,) = read_recordings(tmp_path / "bag")
    assert (stream.subject, stream.trimmed) == ("1", False)
    assert stream.frames.frame_id == "zed_left_camera_frame"
    first, second = stream.spans
    assert {first.label, second.label} == set(synthetic.ACTIONS[:2])
    stamps, joints = stream.frames.track()
    pause = joints[(stamps > first.end) & (stamps < second.start)]
    steps = np.abs(np.diff(pause, axis=0)).max(axis=(1, 2))
    assert len(pause) > 30 and np.median(steps) > 0 and steps.max() < 0.1


@pytest.mark.parametrize(("name", "flags"), [("out.csv", []), ("bag", ["--no-splice"])])
def test_clips_can_stay_clips(tmp_path, clips, name, flags):
    assert run("convert", clips, "-o", tmp_path / name, *flags) == 0
    before, after = (
        [(r.subject, r.trimmed, r.spans[0].label, len(r.frames)) for r in read_recordings(path)]
        for path in (clips, tmp_path / name)
    )
    assert before == after and len(after) == 3


def test_convert_refuses_in_one_line_and_changes_nothing(tmp_path, clips, capsys):
    other = tmp_path / "notes.csv"
    other.write_text("mine")
    for words, cause in [
        ((clips, "-o", clips, "--force"), "replace the input"),
        ((clips, "-o", other), "--force"),
        ((clips, "-o", tmp_path / "a.npy"), "name a bag"),
        ((clips, "-o", tmp_path / "a", "--subject", "9"), "choose from 1, 2"),
        ((clips, "-o", tmp_path / "a", "--no-splice", "--output-layout", "zed_18"), "azure_32"),
        ((tmp_path / "absent", "-o", tmp_path / "a"), "does not exist"),
    ]:
        assert run("convert", *words) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert cause in line
    assert set(tmp_path.iterdir()) == {clips, other} and other.read_text() == "mine"


def test_inspect_a_recording(tmp_path, capsys):
    frames = walk(60)
    frames.stamps[30:] += 2
    frames.joints[:15, j.LEFT_FOOT] = np.nan
    bag, picture = tmp_path / "bag", tmp_path / "a.png"
    write_recordings([Recording("r", frames)], bag)
    assert run("inspect", bag, "--json", "--draw", picture) == 0
    facts = json.loads(capsys.readouterr().out)
    expected = {"frames": 60, "gaps": 1, "people": [1], "axes": "right,down,forward", "unit": "m"}
    expected |= {"upright": True, "mirrored": False, "findings": []}
    assert {name: facts[name] for name in expected} == expected
    assert facts["rate"] == pytest.approx(30) and facts["missing"]["left_foot"] == 0.25
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert run("inspect", bag, "--draw", picture) == 1
    assert run("inspect", bag) == 0
    assert "left_foot 25%" in capsys.readouterr().out


def test_inspect_a_model_says_whether_it_holds_skeletons(tmp_path, capsys):
    model = open_model("")
    assert run("inspect", "bundled", "--json") == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["labels"] == list(model.labels) and facts["has_skeletons"] is False
    with_recordings(model, [synthetic.script(["stop"])]).save(tmp_path / "mine.npz")
    assert run("inspect", tmp_path / "mine.npz") == 0
    assert "holds the recordings" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        (lambda p: p * (1, -1, -1), "`camera_roll` to 180"),
        (lambda p: p[..., [0, 2, 1]] * (1, 1, -1), "`camera_roll` to 90"),
        (lambda p: p[..., [1, 2, 0]] * (-1, -1, 1), "`axes` to optical"),
        (lambda p: p[..., [1, 2, 0]], "`axes` to kinect"),
        (lambda p: p[:, j.OPPOSITE], "`swap_sides`"),
        (lambda p: p * (1, -1, 1), "`swap_sides`"),
        (lambda p: np.roll(p, 4, axis=1), "`layout`"),
        (lambda p: p * 100, "`unit`"),
    ],
)
def test_the_survey_names_the_remedy(change, remedy):
    frames = walk()
    assert remedy in survey(replace(frames, joints=change(frames.joints))).findings[0]


def test_the_survey_of_odd_input():
    frames = walk()
    assert survey(replace(frames, joints=frames.joints * 1000)).unit == "mm"
    assert "fps:=30" in survey(replace(frames, stamps=frames.stamps * 6)).findings[0]
    assert survey(replace(frames, joints=frames.joints * np.nan)).upright is None
    assert survey(replace(frames, stamps=frames.stamps * np.nan)).rate == pytest.approx(30)
    assert "Nobody" in Survey().summary().findings[0]


def test_the_survey_is_the_same_in_chunks():
    frames = walk(5000)
    frames = replace(frames, arrivals=frames.stamps + 7000, stamps=frames.stamps.copy())
    frames.stamps[:150] = frames.stamps[1000:1300] = np.nan
    parts = Survey()
    for chunk in frames.chunks(100):
        parts.add(chunk)
    whole, summary = survey(frames), parts.summary()
    assert (summary.gaps, summary.out_of_order, summary.unstamped) == (0, 0, 450)
    for name in "start", "seconds", "rate", "tilt":
        assert getattr(summary, name) == pytest.approx(getattr(whole, name), rel=1e-3)
