"""The converted motion sets are read in metres, one recording at a time."""

import numpy as np
import pytest

from skel_action_ros.body.joints import REST
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.datasets.motion import load_motion


@pytest.fixture
def path(tmp_path):
    joints = np.tile(np.rint(REST * 1000).astype(np.int16), (5, 1, 1))
    joints[3, 11] = -32768
    np.savez(
        tmp_path / "mhad.npz",
        joints=joints,
        time=np.array([0, 0.25, 0.5, 0, 0.5], np.float32),
        first=[0, 3, 5],
        name=["one", "two"],
        person=["anna", ""],
        label=["clap", ""],
    )
    return tmp_path / "mhad.npz"


def test_a_labelled_recording_is_a_clip_and_another_is_background(path):
    dataset = load_motion(path)
    clip, rest = dataset.recordings
    assert (dataset.name, dataset.licence) == ("mhad", "BSD 2-Clause")
    assert (clip.subject, clip.trimmed, clip.spans) == ("anna", True, ((0, 0.5, "clap", None),))
    assert np.allclose(clip.frames.joints, REST, atol=1e-3)
    assert (rest.name, rest.trimmed, rest.spans) == ("two", False, ())
    assert np.argwhere(np.isnan(rest.frames.joints[..., 0])).tolist() == [[0, 11]]


def test_a_damaged_or_unknown_file_is_named(path):
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(SkelActionError, match=r"mhad\.npz: it cannot be read"):
        load_motion(path)
    with pytest.raises(SkelActionError, match="kinder_gator"):
        load_motion(path.with_name("other.npz"))
