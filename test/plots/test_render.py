"""The animation of a recording shows what the recogniser decides."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from pointers import LEVEL, point_model, pointing

from skel_action_ros.body.frames import Frames
from skel_action_ros.errors import SkelActionError
from skel_action_ros.plots.render import render
from skel_action_ros.plots.replay import MAX_SECONDS, replay
from skel_action_ros.recognize.model import open_model
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.synthetic import script

KICK = script(["side_kick"], pause=1.2).frames


def without_ids(events):
    return [replace(event, id="") for event in events]


def test_the_label_shows_as_plain_text_while_the_action_lasts(tmp_path):
    model = open_model("kard")
    model = replace(model, labels=tuple(rf"$\{label}$ é" for label in model.labels))
    start, end = render(KICK.chunks(50), Recognizer(model), tmp_path / "a.gif")
    assert start.label == r"$\side_kick$ é"
    with Image.open(tmp_path / "a.gif") as gif:
        period, shown = gif.info["duration"] / 1000, []
        for index in range(gif.n_frames):
            gif.seek(index)
            shown.append(np.asarray(gif.convert("L"))[45:80, 370:].min() < 200)
    assert len(shown) * period == pytest.approx(KICK.stamps[-1], abs=0.1)
    assert np.flatnonzero(shown)[[0, -1]] * period == pytest.approx(
        (start.stamp, end.stamp), abs=2 * period
    )


def test_a_replay_gives_the_recognisers_own_events():
    tipped = replace(KICK, frame_id="camera", axes=np.eye(3)[[2, 0, 1]])
    recognizer = Recognizer.load("kard")
    expected = recognizer.run(tipped) + recognizer.flush()
    moments, events = replay([tipped], Recognizer.load("kard"), 0.1)
    assert without_ids(events) == without_ids(expected) != []
    assert np.allclose(moments[0].joints[0], KICK.joints[0], atol=1e-5)


def test_a_gap_in_time_is_cut_short():
    stamps = KICK.stamps + 1e6 * (KICK.stamps > 2)
    moments, _ = replay([Frames.of_person(stamps, KICK.joints)], Recognizer.load("kard"), 0.1)
    assert len(moments) * 0.1 == pytest.approx(KICK.stamps[-1] + 1, abs=0.3)


@pytest.mark.parametrize(
    ("count", "words"), [(0, "nobody"), (5, "nobody"), (MAX_SECONDS * 3, "cut")]
)
def test_what_cannot_be_drawn_is_refused_and_leaves_no_file(tmp_path, count, words):
    frames = Frames.of_person(np.arange(count) / 2, np.full((count, 15, 3), np.nan))
    with pytest.raises(SkelActionError, match=words):
        render(frames, Recognizer.load("kard"), tmp_path / "a.gif")
    assert not list(tmp_path.iterdir())


def picture_at(path, moment):
    with Image.open(path) as gif:
        gif.seek(round(moment * 1000 / gif.info["duration"]))
        return np.asarray(gif.convert("RGB")).astype(int)


def coloured(picture):
    """Where the first label's teal is."""
    return (picture == (0x00, 0x89, 0x7B)).all(axis=-1)


def test_a_point_has_its_ray_and_the_threshold_is_where_the_setting_puts_it(tmp_path):
    joints, heights = pointing(LEVEL, seconds=3.0), []
    frames = Frames.of_person(np.arange(len(joints)) / 30, joints)
    for sensitivity in (0.4, 0.7):
        render(frames, Recognizer(point_model(), sensitivity=sensitivity), tmp_path / "a.gif")
        idle, acting = (coloured(picture_at(tmp_path / "a.gif", at)) for at in (0.5, 3.5))
        heights.append(np.flatnonzero(idle[:, 600:].any(axis=1)).mean())
        assert not idle[:, :320].any() and np.ptp(np.nonzero(acting[:, :320])[1]) > 50
    assert heights[1] > heights[0] + 5  # rows count downwards
