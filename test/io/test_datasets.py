"""The public datasets: real ones where they are at hand, and small ones in their formats."""

import json
import shutil

import numpy as np
import pytest

from skel_action_ros.body import joints as body
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.datasets import load_dataset
from skel_action_ros.learn.evaluation.cutting import cut_clips

# A person 2 m from a Kinect, in its 20 joints.
_ORDER = [2, 2, 1, 0, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11, 12, 13, 14, 14]
KINECT = body.REST[_ORDER][:, [1, 2, 0]] * (-1, 1, -1) + (0, 0, 2)


def numbers(values, separator=" "):
    return separator.join(f"{value:.4f}" for value in np.ravel(values))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    ("name", "sample", "counts", "right_handed"),
    [
        ("kard", None, (540, 540, 18, 10), "draw_x"),
        ("cad60", "data1/*", (17, 15, 12, 1), "brush_teeth"),
        ("msrc12", "*/P?_1_3_p*", (15, 161, 1, 15), "push_right"),
        ("g3d", "json_frames/[13]/*/*", (277, 277, 22, 2), "shoot"),
        ("utkinect", None, (20, 199, 10, 10), "high_throw"),
        ("msr_action3d", None, (566, 566, 20, 10), "draw_x"),
        ("precog", None, (70, 350, 8, 12), "right_punch"),
    ],
)
def test_each_dataset_is_upright_and_unmirrored(
    public_data, tmp_path, name, sample, counts, right_handed
):
    folder = public_data(name)
    for file in folder.glob(sample) if sample else ():
        copy = tmp_path / file.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.symlink_to(file)
    dataset = load_dataset(tmp_path if sample else folder)
    clips = cut_clips(dataset.recordings)
    labels, people = {clip.label for clip in clips}, {clip.subject for clip in clips}
    assert (len(dataset.recordings), len(clips), len(labels), len(people)) == counts
    assert dataset.credit and dataset.licence

    pose = np.nanmedian(np.concatenate([clip.joints for clip in clips]), axis=0)
    assert 2 < pose[body.TORSO, 0] < 3.5  # metres in front of the camera
    assert 1.0 < pose[body.HEAD, 2] - pose[body.LEFT_FOOT, 2] < 1.8

    # The right hand does this action, and does it in front of the body. Neither holds in a mirror.
    joints = np.concatenate([clip.joints for clip in clips if clip.label == right_handed])
    hands = (
        joints[:, [body.LEFT_HAND, body.RIGHT_HAND]] - joints[:, [body.LEFT_FOOT, body.RIGHT_FOOT]]
    )
    left, right = np.nanpercentile(np.linalg.norm(hands, axis=2), 90, axis=0)
    assert right > left + 0.05
    forward = np.cross(joints[:, body.LEFT_SHOULDER] - joints[:, body.RIGHT_SHOULDER], (0, 0, 1))
    ahead = np.sum(forward * (joints[:, body.RIGHT_HAND] - joints[:, body.TORSO]), axis=1)
    assert np.nanmedian(ahead) > 0


def test_a_dataset_is_found_from_above_and_from_within(public_data, tmp_path):
    shutil.copytree(public_data("utkinect"), tmp_path / "downloads" / "ut")
    for path in (tmp_path, tmp_path / "downloads" / "ut" / "joints"):
        assert sum(len(r.spans) for r in load_dataset(path).recordings) == 199


def msrc12(folder):
    tracked = numbers(np.c_[KINECT, np.ones(20)])
    rows = (f"{10_000_000 + 100_000 * n} {tracked if n >= 5 else '0 ' * 80}" for n in range(100))
    write(folder / "data" / "P2_1_8A_p03.tagstream", f"XQPCTick;Tag\n{15 * 49_875_000};G8  Throw\n")
    return write(folder / "data" / "P2_1_8A_p03.csv", "\n".join(rows))


def test_msrc12_has_spans_from_action_points_or_better_from_segments(tmp_path):
    msrc12(tmp_path)
    (stream,) = load_dataset(tmp_path).recordings
    assert (stream.subject, stream.tags["modality"]) == ("3", "video+text")
    assert stream.frames.counts.tolist() == [0] * 5 + [1] * 95
    assert stream.spans[0][:3] == pytest.approx((13.6, 16.3, "high_throw"))
    write(tmp_path / "sepinst" / "P2_1_8A_p03.sep", "  1\t 11\n")
    (stream,) = load_dataset(tmp_path / "data").recordings
    assert stream.spans[0][:2] == (10.5, 11.5)


def test_g3d_in_its_authors_layout(public_data, tmp_path):
    folder = tmp_path / "Fighting" / "KinectOutput44" / "Skeleton"
    folder.mkdir(parents=True)
    for number in range(60, 150):
        (folder / f"Skeleton {number}.xml").symlink_to(public_data("g3d") / "Skeleton 113.xml")
    point = "<ActionPoint><Action>{}</Action><Frame>{}</Frame></ActionPoint>".format
    points = f"<Points>{point('PunchRight', 75)}{point('KickLeft', 105)}</Points>"
    write(tmp_path / "ActionPoints" / "ActionPoints44.xml", points)
    (stream,) = load_dataset(tmp_path).recordings
    assert (stream.subject, stream.tags["take"]) == ("2", "2")
    spans = [span[:3] for span in stream.spans]
    assert spans == [(2.0, 3.0, "right_punch"), (3.0, 4.5, "left_forward_kick")]
    assert stream.frames.joints[0, body.HEAD, 2] - stream.frames.joints[0, body.LEFT_FOOT, 2] > 1


def test_g3d_takes_follow_from_the_serial_numbers(tmp_path):
    frame = [dict(zip("xyz", map(str, point), strict=True)) for point in KINECT]
    for name in ("Walk/7", "Walk/8", "Run/9", "Walk/30", "Run/31"):
        write(tmp_path / "1" / f"{name}.json", json.dumps([frame] * 2, indent=1))
    write(tmp_path / "1" / "Run" / "32.json", "[]")
    assert [r.tags["take"] for r in load_dataset(tmp_path).recordings] == list("11122")


KARD_FILE = "a01_s02_e03_realworld.txt"
KARD_TEXT = "".join(f"{numbers(point)}\n" for point in 1000 * (body.REST + 1))


@pytest.mark.parametrize(
    "text",
    [
        KARD_TEXT.replace("\n", "\r\n"),
        "\ufeff" + KARD_TEXT.replace(" ", ";"),
        "\n" + KARD_TEXT.replace(" ", "\t").replace("\n", "\n\n"),
    ],
)
def test_a_file_saved_another_way_reads_the_same(tmp_path, text):
    write(tmp_path / "clean" / KARD_FILE, KARD_TEXT)
    write(tmp_path / "other" / KARD_FILE.upper(), text)
    clean, other = load_dataset(tmp_path).recordings
    assert np.array_equal(clean.frames.joints, other.frames.joints)
    assert (other.subject, other.spans[0].label) == ("2", "horizontal_arm_wave")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (KARD_FILE, "", "no numbers"),
        (KARD_FILE, KARD_TEXT + "1 2 3\n", "16 lines are not whole frames"),
        (KARD_FILE, KARD_TEXT + "1 2\n", "line 16 is not 3 numbers"),
        (KARD_FILE, KARD_TEXT.replace(".", ","), "line 1 is not 3 numbers"),
        (KARD_FILE, "\0\1\2", "line 1 is not 3 numbers"),
        ("a19_s01_e01_realworld.txt", KARD_TEXT, "no class 19"),
        ("a01_s01_e01_skeleton3D.txt", "1 2 3 1\n" * 21, "not whole frames of 20"),
        ("Seq1_1.csv", "A title\nHipCenter; Spine\n1 2 3;0\n", "line 3 is not 61 numbers"),
        ("P1_1_1_p01.csv", "1 " * 81, "no labels"),
        ("1/Walk/1.json", '[[{"x": "1"', "not a list of frames"),
        ("1/Walk/1.json", '[[{"x": 1, "y": 2, "z": 3}]]', "not a list of frames"),
    ],
)
def test_a_corrupt_file_is_named_with_the_cause(tmp_path, name, text, cause):
    path = write(tmp_path / name, text)
    with pytest.raises(SkelActionError, match=cause) as error:
        load_dataset(tmp_path)
    assert str(path) in str(error.value)


@pytest.mark.parametrize(
    ("name", "text", "labels", "wrong"),
    [
        ("joints_s01_e01.txt", "1 " * 61, "actionLabel.txt", "s01_e01\nwalk: 2\n"),
        ("0512164529.txt", "1," * 171, "activityLabel.txt", "\n0512164529,juggling,\n"),
    ],
)
def test_a_missing_or_corrupt_label_file_is_named(tmp_path, name, text, labels, wrong):
    write(tmp_path / "data1" / name, text)
    with pytest.raises(SkelActionError, match=labels):
        load_dataset(tmp_path)
    write(tmp_path / "data1" / labels, wrong)
    with pytest.raises(SkelActionError, match=f"{labels}: line 2"):
        load_dataset(tmp_path)


def test_two_datasets_are_not_mixed(tmp_path):
    write(tmp_path / "kard" / KARD_FILE, KARD_TEXT)
    msrc12(tmp_path / "msrc12")
    with pytest.raises(SkelActionError, match="KARD and MSRC-12"):
        load_dataset(tmp_path)
