"""Real trackers' output, and one real performance as every tracker would send it."""

import pytest

from skel_action_ros.body.layouts import builtin_layouts
from skel_action_ros.io.datasets import load_dataset
from skel_action_ros.io.drivers.catalog import DRIVERS
from skel_action_ros.io.recordings import read_frames, read_recordings, write_recordings
from skel_action_ros.io.survey import survey
from skel_action_ros.learn.evaluation.streams import as_streams, own_idle
from skel_action_ros.recognize.model import open_model
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.settings.input import InputSettings

FILES = {  # frames, rate
    "azure_kinect_ros1/body_tracking_data.bag": (933, 15),
    "azure_kinect_csv/26_07_15_56_53.csv": (309, 15),
    "azure_kinect_csv/bodyweight_squat_side_view.csv": (326, 15),
    "kinect_v2/Ges01_wavehand.csv": (154, 30),
    "kinect_v2/Ges04_comehere.csv": (172, 30),
    "kinect_v2/Ges06_chickenwing.csv": (160, 30),
    "zed_body18/bodies.json": (75, 8.5),
    "zed_body18/bodies2.json": (79, 8.5),
}


@pytest.mark.parametrize("name", FILES)
def test_every_drivers_file_is_upright_and_unmirrored(public_data, name):
    path = public_data("drivers") / name
    settings = InputSettings(file_rate=15)  # Azure's CSV has no times
    frames = read_recordings(path, settings)[0].frames
    summary = survey(frames)
    assert (summary.frames, summary.rate) == pytest.approx(FILES[name], rel=0, abs=2)
    assert summary.frames == FILES[name][0]
    assert (summary.unit, summary.upright, summary.mirrored) == ("m", True, False)
    assert (frames.joints[:, 1, 0] > 0).mean() > 0.9  # in front of the camera
    swapped = read_recordings(path, settings.changed(swap_sides=True))[0].frames
    assert survey(swapped).mirrored


@pytest.fixture(scope="module")
def performance(public_data):
    wanted = ("high_arm_wave", "forward_kick", "hand_clap", "bend", "drink")
    recordings = [r for r in load_dataset(public_data("kard")).recordings if r.subject == "1"]
    clips = [r for r in recordings if r.tags["take"] == "1" and r.spans[0].label in wanted]
    return as_streams(clips, own_idle(recordings))[0]


WAYS = [(name, layout) for name, d in DRIVERS.items() if not d.generic for layout in d.layouts]
WAYS += [(name, layout) for name, d in DRIVERS.items() if d.generic for layout in builtin_layouts()]


@pytest.mark.parametrize(("driver", "layout"), WAYS)
def test_one_performance_gives_the_same_labels_from_every_tracker(
    tmp_path, performance, driver, layout
):
    write_recordings([performance], tmp_path / "bag", driver, layout)
    # NiTE's order has the size of ours, and only a setting tells them apart.
    settings = InputSettings(layout="openni" if layout == "openni" else "auto")
    recognizer = Recognizer(open_model("kard"))
    events = [
        e for frames in read_frames(tmp_path / "bag", settings) for e in recognizer.run(frames)
    ]
    assert [e.label for e in events if e.phase == "start"] == [s.label for s in performance.spans]
