"""Models and recordings from each released format still open whole. Never rebuild the fixtures.

They hold synthetic movement only. `starts.json` has what each model heard in the first format's
recording. A later format has only the files that it changed.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import teach_helpers
from stream_helpers import heard, starts
from teach_helpers import shown

from skel_action_ros import Recognizer, forget, synthetic, teach
from skel_action_ros.io.recordings import read_recordings
from skel_action_ros.learn.archive import recordings_of, with_recordings
from skel_action_ros.learn.train import refit
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.model_file import FORMAT_VERSION
from skel_action_ros.settings.recognition import METHODS

FIXTURES = Path(__file__).parents[1] / "fixtures"
FOLDERS = [FIXTURES / f"format-{version}" for version in range(1, FORMAT_VERSION)]
MODELS = [(FOLDERS[0], method) for method in METHODS] + [(f, "fused") for f in FOLDERS[1:]]
each_format = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


@pytest.mark.parametrize("name", ["recording.csv", "recording"])
@pytest.mark.parametrize(("folder", "method"), MODELS, ids=lambda part: Path(part).name)
def test_a_released_model_hears_the_same_in_a_released_recording(folder, method, name):
    labels, times = zip(*json.loads((folder / "starts.json").read_text())[method], strict=True)
    (recording,) = read_recordings(FOLDERS[0] / name)
    assert [span.label for span in recording.spans] == ["come_here", "squat"]
    events = starts(Recognizer.load(folder / f"{method}.npz").run(recording.frames))
    assert heard(events) == list(labels)
    elapsed = [event.stamp - recording.frames.stamps[0] for event in events]
    np.testing.assert_allclose(elapsed, times, atol=0.15)


@each_format
def test_a_released_model_keeps_its_skeletons_and_can_be_taught(folder):
    model = Model.load(folder / "fused.npz")
    assert [len(recording.spans) for recording in recordings_of(model)] == [4, 4]
    takes = [synthetic.perform("salute", seed, pause=1.5) for seed in range(2)]
    acts = ["come_here", "salute", "squat"]
    taught = teach("stop", shown("stop"), teach("salute", takes, model))
    assert heard(Recognizer(taught).run(synthetic.script(acts, 9).frames)) == acts
    np.testing.assert_array_equal(taught.arrays["thresholds"][:2], model.arrays["thresholds"])


def test_a_first_format_action_keeps_its_scale_through_more_takes_and_gets_stages_from_a_refit(
    tmp_path,
):
    released = Model.load(FOLDERS[0] / "fused.npz")
    teach("squat", shown("squat"), teach("salute", shown("salute"), released)).save(tmp_path / "m")
    model, acts = Model.load(tmp_path / "m"), ["squat", "salute", "come_here"]
    assert model.arrays["stages"].any(axis=(1, 2)).tolist() == [False, False, True]
    np.testing.assert_array_equal(model.arrays["thresholds"][:2], released.arrays["thresholds"])
    refitted = refit(model)
    assert refitted.arrays["stages"].any(axis=(1, 2)).all()
    assert teach_helpers.heard(model, *acts) == teach_helpers.heard(refitted, *acts) == acts


def test_an_action_forgotten_in_the_first_format_can_be_taught_again():
    model = forget(with_recordings(Model.load(FOLDERS[0] / "fused.npz"), []), "squat")
    model = teach("duck", shown("squat"), model)
    assert teach_helpers.heard(model, "squat", "come_here") == ["duck", "come_here"]
