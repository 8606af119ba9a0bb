"""The path check: its kernel against plain NumPy, and what it holds back."""

from dataclasses import replace

import numpy as np
import pytest
from stream_helpers import scene
from teach_helpers import heard, shown, two_actions

from skel_action_ros import Recognizer, SkelActionError, teach
from skel_action_ros.body import joints as body
from skel_action_ros.body.frames import Frames
from skel_action_ros.features import motion
from skel_action_ros.features.stream import extract
from skel_action_ros.recognize import path_check
from skel_action_ros.synthetic import Act
from skel_action_ros.synthetic.figure import pose
from skel_action_ros.synthetic.moves import Move


@pytest.fixture(scope="module")
def rows():
    stamps, joints, _ = scene(["come_here", "squat"], rate=path_check.RATE)
    return extract(Frames.of_person(stamps, joints), two_actions().features)


def naive_points(rows):
    movers = np.searchsorted(motion.MOVERS, path_check.JOINTS)
    velocities = rows["motion"][:, motion.AT_VELOCITIES : motion.AT_SPEEDS]
    velocities = velocities.reshape(len(rows), -1, 3)[:, movers].astype(float)
    rise = rows["motion"][:, motion.AT_RISE, None]
    upper = np.sqrt(np.square(velocities[:, :3]).sum(axis=(1, 2))[:, None] + rise**2)
    legs = np.sqrt(np.square(velocities[:, 3:]).sum(axis=(1, 2)))[:, None]
    velocities /= np.hstack([upper] * 3 + [legs] * 2)[..., None] + path_check.STILL
    joints = np.dstack([rows["posture"][:, path_check.JOINTS], velocities]).reshape(len(rows), -1)
    return np.hstack([joints[:, :18], rise / (upper + path_check.STILL), 0 * rise, joints[:, 18:]])


def naive_distance(points, template):
    totals = np.zeros(len(template))
    for point in points:
        before = [totals[max(state - 2, 0) : state + 1].min() for state in range(len(template))]
        costs = np.linalg.norm(template - point, axis=1)
        totals = path_check.KEPT * np.array(before) + (1 - path_check.KEPT) * costs
    return totals.min()


def test_points_agree_with_numpy(rows):
    np.testing.assert_allclose(path_check.points_of(rows), naive_points(rows), atol=1e-5)


def test_a_mirror_image_has_the_mirrored_points(rows):
    image = Frames.of_person(rows["stamp"], body.mirrored(rows["joints"]))
    points = path_check.points_of(extract(image, two_actions().features))
    np.testing.assert_allclose(path_check.mirrored(points), path_check.points_of(rows), atol=0.01)


@pytest.mark.parametrize(("label", "last"), [(0, 5), (0, 60), (1, 130)])
def test_distances_agree_with_numpy(rows, label, last):
    checks = path_check.checks_of(two_actions())
    size = checks["size"][label]
    points = naive_points(rows)[np.arange(last - path_check.WINDOW, last).clip(0), :size]
    templates = checks["states"][label, :, :size].transpose(2, 0, 1)
    expected = [naive_distance(points, template) for template in templates]
    np.testing.assert_allclose(
        path_check.distances(checks, label, rows[:last]), expected, atol=1e-4
    )


def swipe(name, start, end):
    keys = ((0.6, pose((0.4, start, 0.0, 30))), (0.15, pose((0.4, start, 0.0, 30))))
    return Act(name, move=Move((*keys, (0.5, pose((0.4, end, 0.0, 30))))))


def test_opposite_swipes_give_one_right_event_each():
    swipes = swipe("swipe_left", 0.35, -0.3), swipe("swipe_right", -0.3, 0.35)
    model = None
    for act in swipes:
        model = teach(act.action, shown(act.action, move=act.move), model)
    assert heard(model, *swipes * 3) == ["swipe_left", "swipe_right"] * 3


def test_a_label_is_held_back_while_a_rival_fits_better():
    model = two_actions()
    swapped = model.arrays["checked"][::-1].copy()  # each label's own templates are the other's
    owners = np.full_like(model.arrays["owners"], len(model.labels))
    arrays = model.arrays | {"checked": swapped, "owners": owners}
    assert heard(model, "come_here") == ["come_here"]
    assert heard(replace(model, arrays=arrays, rivals=("other",)), "come_here") == []


@pytest.mark.parametrize(
    ("name", "value"), [("checked", 99), ("owners", -1), ("checked_sizes", 99)]
)
def test_an_index_out_of_range_is_refused(name, value):
    arrays = two_actions().arrays
    with pytest.raises(SkelActionError, match="templates do not match"):
        Recognizer(
            replace(two_actions(), arrays=arrays | {name: np.full_like(arrays[name], value)})
        )
