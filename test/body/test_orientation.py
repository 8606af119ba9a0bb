"""Axes, handedness, units and time, at every door."""

from functools import cache
from itertools import permutations, product

import numpy as np
import pytest
from lying import WAYS, at_ease, toppled
from scipy.spatial.transform import Rotation

from skel_action_ros import ActionClassifier, Recognizer, synthetic
from skel_action_ros.body import joints as j
from skel_action_ros.body.axes import parse_axes
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.orientation import UNCHANGED, Evidence, corrections
from skel_action_ros.body.recording import Recording
from skel_action_ros.body.stream_check import StreamCheck
from skel_action_ros.cli.main import main
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.datasets import load_dataset
from skel_action_ros.io.datasets.motion import SETS, load_motion
from skel_action_ros.io.recordings import read_frames, read_recordings, write_recordings
from skel_action_ros.learn.teaching.sources import recordings_in
from skel_action_ros.settings.input import InputSettings

LEFT_HANDED = "forward right up"
OTHER_AXES = ["optical", "kinect", "openni", "opengl", LEFT_HANDED, "forward right down"]


@cache
def scene():
    return synthetic.script(["hand_clap", "two_hand_wave", "hand_clap"], 3).frames


def as_given(axes, joints=None):
    return ((scene().joints if joints is None else joints) @ parse_axes(axes)).astype(np.float32)


def saved(path, joints, rate=30):
    write_recordings(
        [Recording("r", Frames.of_person(np.arange(len(joints)) / rate, joints))], path
    )
    return path


def correction_of(joints):
    return corrections([Evidence.of(joints)], assumed=True)[0]


def ever_turned(joints):
    check, frame = StreamCheck(), 0
    while frame < len(joints) and check.turn is None:
        frame += check.look(frame / 30, 0.0, joints[frame : frame + 1])
    return check.turn is not None


def test_all_48_axes_are_put_right_unless_people_could_be_lying():
    for order, signs in product(permutations(range(3)), product((1, -1), repeat=3)):
        given = scene().joints[..., order] * np.float32(signs)
        righted = correction_of(given).apply(given)
        if order[2] == 0 or order[2] == 2:  # z is the camera's depth, or the vertical
            np.testing.assert_allclose(righted[..., 2], scene().joints[..., 2], atol=1e-5)
            assert Evidence.of(righted).left_handed is False
        else:
            assert correction_of(given).up == UNCHANGED.up or Evidence.of(righted).up(True)


@pytest.mark.parametrize("axes", OTHER_AXES)
@pytest.mark.parametrize("unit", [1, 100, 1000])
def test_a_file_in_other_axes_and_units_is_read_as_a_right_one(tmp_path, axes, unit, caplog):
    path = saved(tmp_path / "r.csv", as_given(axes) * unit)
    for frames in read_recordings(path)[0].frames, Frames.joined(list(read_frames(path))):
        np.testing.assert_allclose(frames.joints, scene().joints, atol=1e-4)
        assert (frames.axes == parse_axes(axes)).all()
    assert len(caplog.messages) == 2 and "`axes` is taken as" in caplog.text


@pytest.mark.parametrize("origin", ["hips", "floor"])
def test_y_up_about_the_hips_or_on_the_floor(origin):
    hips = scene().joints[:, [j.LEFT_HIP, j.RIGHT_HIP]].mean(axis=1, keepdims=True)
    joints = scene().joints - hips
    if origin == "floor":
        joints = joints + np.float32([0.4, 0, -joints[0, j.LEFT_FOOT, 2] + 0.08])
    given = as_given("kinect", joints)
    np.testing.assert_allclose(correction_of(given).apply(given)[..., 2], joints[..., 2], atol=1e-5)


def turned(joints, degrees):
    middle, turn = joints[0, j.TORSO], Rotation.from_euler("z", degrees, degrees=True).as_matrix()
    return ((joints - middle) @ turn.T + middle).astype(np.float32)


@pytest.mark.parametrize("degrees", range(0, 360, 45))
def test_lying_bending_and_facing_away_are_left_alone(degrees):
    standing = at_ease(12)
    behind = standing.copy()  # hands clasped behind the back
    back = standing[:, [j.LEFT_HIP, j.RIGHT_HIP]].mean(axis=1) + np.float32([0.2, 0, 0])
    behind[:, j.LEFT_HAND], behind[:, j.RIGHT_HAND] = back, back + np.float32(0.03)
    lying = [toppled(standing, 1.0, way) for way in WAYS]
    for joints in standing, behind, scene().joints, synthetic.perform("bend", 0), *lying:
        joints = turned(joints, degrees)
        assert correction_of(joints) == UNCHANGED and not ever_turned(joints)


@pytest.mark.parametrize("joint", range(15))
def test_a_spike_sways_no_verdict(joint):
    for joints in turned(at_ease(12), 180), toppled(at_ease(12), 1.0, "left"):
        joints[::7, joint] = np.random.default_rng(joint).normal(0, 50, joints[::7, joint].shape)
        assert correction_of(joints) == UNCHANGED and not ever_turned(joints)


def test_what_the_settings_state_is_not_overruled(tmp_path):
    path = saved(tmp_path / "r.csv", as_given("optical"))
    frames = read_recordings(path, InputSettings(axes="body"))[0].frames
    np.testing.assert_allclose(frames.joints, as_given("optical"), atol=1e-4)
    path = saved(tmp_path / "sides.csv", scene().joints[:, j.OPPOSITE])
    frames = read_recordings(path, InputSettings(swap_sides=True))[0].frames
    np.testing.assert_allclose(frames.joints, scene().joints, atol=1e-4)


def test_a_camera_on_its_side_is_refused_with_the_setting(tmp_path, capsys):
    x, y, z = np.moveaxis(scene().joints - scene().joints[0, j.TORSO] * (0, 1, 1), -1, 0)
    path = saved(tmp_path / "r.csv", np.stack([x, z, -y], axis=-1))
    assert main(["recognize", str(path)]) == 1 and "camera_roll" in capsys.readouterr().err
    assert main(["inspect", str(path)]) == 0 and "`camera_roll` to 90" in capsys.readouterr().out
    assert main(["recognize", str(path), "--camera-roll", "90"]) == 0


def test_a_take_that_cannot_tell_goes_with_the_others(tmp_path):
    still = np.tile(j.REST * (0, -1, 1) + (2.5, 0, 0), (30, 1, 1)).astype(np.float32)
    (tmp_path / "clap").mkdir()
    for name, joints in ("a_1", scene().joints), ("a_2", still):
        saved(tmp_path / f"clap/{name}.csv", as_given(LEFT_HANDED, joints))
    for read in (
        load_dataset(tmp_path).recordings,
        recordings_in(tmp_path / "clap", InputSettings()),
    ):
        np.testing.assert_allclose(read[1].frames.joints, still, atol=1e-4)


def in_image(joints):
    """As MediaPipe's image landmarks: x right and y down from a corner, depth from the hips."""
    hips = joints[:, [j.LEFT_HIP, j.RIGHT_HIP]].mean(axis=1, keepdims=True)
    return as_given("optical", joints - hips) * np.float32([0.35, 0.47, 0.7]) + (0.5, 0.5, 0)


def starts(stamps, joints, **settings):
    recognizer = Recognizer.load("kard", **settings)
    events = [
        e for t, body in zip(stamps, joints, strict=True) for e in recognizer.step(t, {1: body})
    ]
    return [event for event in events if event.phase == "start"]


def test_image_coordinates_are_refused_at_every_door(tmp_path):
    joints = in_image(scene().joints)
    for door in (
        lambda: read_recordings(saved(tmp_path / "a.csv", joints)),
        lambda: read_recordings(
            saved(tmp_path / "b.csv", joints * 640), InputSettings(axes="optical")
        ),
        lambda: starts(scene().stamps, joints),
        lambda: ActionClassifier().fit([joints], ["a"]),
    ):
        with pytest.raises(SkelActionError, match=r"image coordinates.*world landmarks"):
            door()


@pytest.mark.parametrize("axes", OTHER_AXES)
@pytest.mark.parametrize("stated", [False, True])
def test_step_hears_the_same_in_other_axes_and_answers_in_them(axes, stated):
    right = starts(scene().stamps, scene().joints)
    other = starts(scene().stamps, as_given(axes), **{"axes": axes} if stated else {})
    if not stated and np.linalg.det(parse_axes(axes)) < 0:  # it takes some seconds to be sure
        right = right[-max(len(other), len(right) - 1) :]
    assert right and [e.label for e in other] == [e.label for e in right]
    np.testing.assert_allclose(other[-1].position, right[-1].position @ parse_axes(axes), atol=0.05)


@pytest.mark.parametrize("step", [33.3, 33_333, 33_333_333, 1, 0])
def test_step_refuses_stamps_that_are_not_seconds(step):
    with pytest.raises(SkelActionError, match="time in seconds"):
        starts(np.arange(20) * step, scene().joints[:20])


def test_a_low_rate_is_told(tmp_path, caplog):
    starts(scene().stamps[::10], scene().joints[::10])
    path = saved(tmp_path / "r.csv", scene().joints[::10], rate=3)
    read_recordings(path), list(read_frames(path))
    assert len(caplog.messages) == caplog.text.count("at 3.0 frames a second, actions are") == 3


@cache
def clips():
    labels = ["bend", "hand_clap", "punch"] * 3
    return [synthetic.perform(label, seed) for seed, label in enumerate(labels)], labels


@pytest.mark.parametrize("axes", OTHER_AXES[:5])
def test_the_estimator_fits_and_predicts_in_other_axes(axes):
    right, labels = clips()
    other = [as_given(axes, clip) for clip in right]
    assert ActionClassifier().fit(right, labels).predict(other).tolist() == labels
    assert ActionClassifier().fit(other, labels).predict(right).tolist() == labels


def test_the_estimator_refuses_a_clip_of_nobody():
    right, labels = clips()
    nobody = np.full((40, 15, 3), np.nan)
    with pytest.raises(SkelActionError, match="clip 1 holds nobody"):
        ActionClassifier().fit(right, labels).predict([right[0], nobody])
    with pytest.raises(SkelActionError, match="clip 0 holds nobody"):
        ActionClassifier().fit([nobody, *right[1:]], labels)


@pytest.mark.parametrize("name", ["kard", "cad60", "utkinect", "msr_action3d", "precog", *SETS])
def test_real_data_is_left_unchanged(public_data, name):
    if name in SETS:
        dataset = load_motion(public_data("motion") / f"{name}.npz")
    else:
        dataset = load_dataset(public_data(name))
    evidence = [Evidence.of(r.frames.joints, 12) for r in dataset.recordings]
    assert set(corrections(evidence, assumed=True)) == {UNCHANGED}
    assert not any(one.in_image for one in evidence)
