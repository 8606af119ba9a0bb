"""A user's own recordings as DATA."""

from dataclasses import replace

import numpy as np
import pytest

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.datasets import load_background, load_dataset
from skel_action_ros.io.recordings import write_recordings
from skel_action_ros.learn.evaluation.cutting import cut_clips
from skel_action_ros.synthetic import script

LABELLED = script(["punch", "bend"], pause=0.3)
LABELLED = replace(LABELLED, subject="")
PLAIN = Recording("plain", LABELLED.frames)


def saved(folder, files):
    for name, recording in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_recordings([recording], folder / name)
    return folder


def described(path):
    recordings = load_dataset(path).recordings
    return {
        (r.subject, r.tags.get("take"), r.trimmed, *(s.label for s in r.spans)) for r in recordings
    }


@pytest.mark.parametrize("name", ["session.csv", "session"])
def test_one_labelled_csv_or_bag(tmp_path, name):
    saved(tmp_path, {name: replace(LABELLED, subject="anna")})
    assert (
        described(tmp_path / name)
        == described(tmp_path)
        == {("anna", None, False, "punch", "bend")}
    )


def test_a_folder_of_clips_gives_labels_subjects_and_takes(tmp_path):
    names = ("come here/anna_lee_1.csv", "come here/ben_2", "stop/ben_1.CSV", "Idle/ben_1.csv")
    saved(tmp_path / "clips", dict.fromkeys(names, PLAIN))
    (tmp_path / "clips" / "stop" / "notes.txt").write_text("the second take was poor")
    (tmp_path / "clips" / "stop" / "._ben_1.csv").write_bytes(b"\0\5")
    assert described(tmp_path / "clips") == described(tmp_path)
    assert described(tmp_path) == {
        ("anna_lee", "1", True, "come here"),
        ("ben", "2", True, "come here"),
        ("ben", "1", True, "stop"),
        ("ben", "1", False),
    }
    for clip in cut_clips(load_dataset(tmp_path).recordings):
        assert np.allclose(clip.joints, PLAIN.frames.joints, atol=0.05)


def test_a_label_table_labels_its_recording_and_is_none_itself(tmp_path):
    saved(tmp_path, {"anna_1.csv": PLAIN})
    (tmp_path / "anna_1.labels.csv").write_text("start,end,label\n0.3,1.0,jab\n")
    assert described(tmp_path) == {("anna", "1", False, "jab")}


@pytest.mark.parametrize("folder", ["", "anna/"])
def test_a_recording_that_lacks_the_labels_of_its_neighbours_is_refused(tmp_path, folder):
    saved(tmp_path, {f"{folder}one.csv": LABELLED, f"{folder}two.csv": PLAIN})
    with pytest.raises(SkelActionError, match=r"two\.csv has no labels"):
        load_dataset(tmp_path)


def with_bystander(frames_seen):
    frames = PLAIN.frames
    counts = 1 + (np.arange(len(frames)) < frames_seen)
    joints = np.repeat(frames.joints, counts, axis=0)
    ids = np.concatenate([[5, 1][2 - count :] for count in counts])
    joints[ids == 5] += 1
    return Recording("two", Frames(frames.stamps, frames.stamps, counts, ids, joints))


def test_a_clip_is_of_whoever_stays_in_view_and_is_refused_if_two_do(tmp_path):
    saved(tmp_path, {"jab/a_1.csv": with_bystander(5)})
    (clip,) = cut_clips(load_dataset(tmp_path).recordings)
    assert np.allclose(clip.joints, PLAIN.frames.joints, atol=0.01)
    saved(tmp_path, {"jab/a_2.csv": with_bystander(999)})
    with pytest.raises(SkelActionError, match=r"a_2\.csv holds several people"):
        load_dataset(tmp_path)


def test_background_has_no_spans_whatever_its_files_and_folders_say(tmp_path):
    saved(tmp_path, {"one.csv": PLAIN, "two.csv": LABELLED, "office/three.csv": PLAIN})
    assert [recording.spans for recording in load_background([tmp_path])] == [()] * 3


def test_a_missing_path_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(SkelActionError, match="absent does not exist"):
        load_dataset(tmp_path / "absent")
    with pytest.raises(SkelActionError, match="no known dataset and no recordings"):
        load_dataset(tmp_path)


def test_files_that_spell_a_name_differently_mean_the_same(tmp_path):
    shouted = tuple(span._replace(label=span.label.upper()) for span in LABELLED.spans)
    saved(tmp_path, {"Anna_1.csv": LABELLED, "anna_2.csv": replace(LABELLED, spans=shouted)})
    assert described(tmp_path) == {("Anna", take, False, "punch", "bend") for take in "12"}


def turned_by(matrix):
    return replace(PLAIN, frames=replace(PLAIN.frames, joints=PLAIN.frames.joints @ matrix))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"bend/a_1.csv": PLAIN, "bend/b_1.csv": PLAIN}, ""),
        (
            {"bend/a_1.csv": PLAIN, "bend/b_1.csv": turned_by(np.eye(3)[[2, 0, 1]])},
            "b_1.csv: people are not upright",
        ),
        ({"bend/a_1.csv": turned_by(np.diag([1, -1, 1]))}, "taken as forward,right,up"),
        ({"bend/ann/1.csv": PLAIN, "punch/ann/1.csv": PLAIN}, "as ann: if those are people"),
    ],
)
def test_data_that_is_put_right_or_seems_misread_draws_one_line(tmp_path, caplog, files, words):
    load_dataset(saved(tmp_path, files))
    assert len(caplog.messages) == bool(words) and words in caplog.text


def test_a_clip_in_a_format_that_is_not_read_is_named(tmp_path, caplog):
    (saved(tmp_path, {"bend/a_1.csv": PLAIN}) / "bend/a_2.txt").write_text("time,head_x")
    assert len(load_dataset(tmp_path).recordings) == 1 and "a_2.txt" in caplog.text
