"""`start` and `end`."""

import numpy as np
import pytest
from io_helpers import walk

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.cli.main import main
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.datasets import load_background
from skel_action_ros.io.playback import skeleton_messages
from skel_action_ros.io.recordings import read_frames, read_recordings, write_recordings
from skel_action_ros.settings.input import InputSettings

SPANS = (Span(100.5, 101.0, "bow"), Span(101.5, 103.0, "wave"))


@pytest.fixture(params=["r.csv", "bag"])
def path(tmp_path, request):
    write_recordings([Recording("r", walk(300, 100.0), SPANS)], tmp_path / request.param)
    return tmp_path / request.param


@pytest.mark.parametrize(
    ("start", "end", "first", "last"),
    [(102, 104, 60, 120), (2, 4, 60, 120), (0, 4, 0, 120), (108, 0, 240, 299), (99.5, 101, 0, 30)],
)
def test_every_way_of_reading_gives_the_same_stretch(path, start, end, first, last):
    settings, stamps = InputSettings(start=start, end=end), 100 + np.arange(first, last + 1) / 30
    (recording,) = read_recordings(path, settings)
    for frames in recording.frames, Frames.joined(list(read_frames(path, settings))):
        np.testing.assert_allclose(frames.stamps, stamps, atol=1e-5)
    assert len(list(skeleton_messages(path, settings))) == len(stamps)
    assert len(load_background([path], settings)[0].frames) == 300


def test_convert_cuts_frames_and_labels(path, tmp_path):
    assert main(["convert", str(path), "-o", f"{tmp_path}/cut.csv", "--start=2", "--end=4"]) == 0
    (cut,) = read_recordings(tmp_path / "cut.csv")
    assert len(cut.frames) == 61 and cut.spans == (Span(102, 103, "wave"),)


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [(4, 2, "after `start`"), (50, 60, "from 100.00 to 109.97"), (2, 104, "begins at 100.00")],
)
def test_a_stretch_that_is_empty_or_unclear_is_refused(path, start, end, cause):
    for read in read_recordings, read_frames:
        with pytest.raises(SkelActionError, match=cause):
            list(read(path, InputSettings(start=start, end=end)))
