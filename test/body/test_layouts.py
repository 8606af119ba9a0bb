from pathlib import Path

import numpy as np
import pytest
from io_helpers import person

from skel_action_ros.body import joints as j
from skel_action_ros.body.axes import CONVENTIONS, describe_axes, parse_axes
from skel_action_ros.body.layouts import builtin_layouts, find_layout
from skel_action_ros.body.proportions import looks_human
from skel_action_ros.errors import SkelActionError
from skel_action_ros.settings.input import InputSettings

# From each vendor's enum: the left shoulder, elbow, wrist, hip, knee and ankle, then the right.
LIMBS = {
    "azure_32": (5, 6, 7, 18, 19, 20, 12, 13, 14, 22, 23, 24),
    "azure_26": (5, 6, 7, 12, 13, 14, 9, 10, 11, 16, 17, 18),
    "zed_18": (5, 6, 7, 11, 12, 13, 2, 3, 4, 8, 9, 10),
    "zed_34": (5, 6, 7, 18, 19, 20, 12, 13, 14, 22, 23, 24),
    "zed_38": (12, 14, 16, 18, 20, 22, 13, 15, 17, 19, 21, 23),
    "coco_17": (5, 7, 9, 11, 13, 15, 6, 8, 10, 12, 14, 16),
    "mediapipe": (11, 13, 15, 23, 25, 27, 12, 14, 16, 24, 26, 28),
    "kinect_v1": (4, 5, 6, 12, 13, 14, 8, 9, 10, 16, 17, 18),
    "kinect_v2": (4, 5, 6, 12, 13, 14, 8, 9, 10, 16, 17, 18),
    "openni": (2, 4, 6, 9, 11, 13, 3, 5, 7, 10, 12, 14),
    "nuitrack": (6, 7, 8, 17, 18, 19, 12, 13, 14, 21, 22, 23),
    "body_25": (5, 6, 7, 12, 13, 14, 2, 3, 4, 9, 10, 11),
    "h36m_17": (11, 12, 13, 4, 5, 6, 14, 15, 16, 1, 2, 3),
    "smpl_24": (16, 18, 20, 1, 4, 7, 17, 19, 21, 2, 5, 8),
    "smpl_22": (16, 18, 20, 1, 4, 7, 17, 19, 21, 2, 5, 8),
    "skeleton": (3, 4, 5, 9, 10, 11, 6, 7, 8, 12, 13, 14),
}


@pytest.mark.parametrize("name", builtin_layouts())
def test_limbs_come_from_the_vendors_indices(name):
    layout = find_layout(name)
    points = np.random.RandomState(0).rand(2, len(layout), 3)
    joints = layout.to_joints(points)
    expected = points[:, LIMBS[name]] @ layout.axes.T
    np.testing.assert_allclose(joints[:, LIMBS["skeleton"]], expected, atol=1e-6)
    assert np.isfinite(joints).all()


def test_axes():
    assert (parse_axes("optical") @ (1, 2, 3)).tolist() == [3, -1, -2]  # REP 103
    assert (parse_axes("Right, Down, Forward") == parse_axes("optical")).all()
    for name, words in CONVENTIONS.items():
        assert describe_axes(parse_axes(name)) == words.replace(" ", ",")
    for wrong in ("up up left", "sideways", "left up", ""):
        with pytest.raises(SkelActionError, match="axes cannot be"):
            parse_axes(wrong)


@pytest.mark.parametrize("hole", [0, np.nan, np.inf])
def test_a_joint_is_derived_from_whole_points_only(hole):
    layout = find_layout("zed_18")
    points = np.random.RandomState(0).rand(18, 3)
    np.testing.assert_allclose(layout.to_joints(points)[j.HEAD], points[16:].mean(0), atol=1e-6)
    points[[16, 8]] = hole
    joints = layout.to_joints(points)
    np.testing.assert_allclose(joints[j.HEAD], points[0], atol=1e-6)
    assert np.isnan(joints).any(axis=1).nonzero()[0].tolist() == [j.TORSO, j.RIGHT_HIP]


def mended(points, **settings):
    return find_layout("skeleton").adjusted(InputSettings(**settings)).to_joints(points)


def test_settings_mend_a_mounting():
    body = person()
    x, y, z = body.T
    np.testing.assert_allclose(mended(j.mirrored(body), mirrored=True), body)
    np.testing.assert_allclose(mended(body[list(j.OPPOSITE)], swap_sides=True), body)
    np.testing.assert_allclose(mended(body * (1, -1, -1), camera_roll=180), body)
    # Turned clockwise, a camera's left points up. Looking down, its forward does the opposite.
    np.testing.assert_allclose(mended(np.c_[x, z, -y], camera_roll=90), body)
    np.testing.assert_allclose(mended(np.c_[-z, y, x], camera_pitch=90), body)
    both = mended(j.mirrored(np.c_[x, z, -y]), camera_roll=90, mirrored=True)
    np.testing.assert_allclose(both, body)


def test_a_users_layout(tmp_path):
    names = ["Chest", None, *(name.title().replace("_", "") for name in j.JOINTS[3:]), "Skull"]
    path = tmp_path / "mine.yaml"
    joints = ", ".join(name or "null" for name in names)
    path.write_text(
        f"joints: [{joints}]\naxes: left up forward\nunit: mm\nmap: {{head: Skull, torso: chest}}"
    )
    body = person()
    points = np.vstack([body[2], body[2], body[3:], body[0]])[:, [1, 2, 0]] * 1000
    layout = find_layout(str(path)).adjusted(InputSettings(), "camera_optical_frame")
    body[j.NECK] = (body[j.LEFT_SHOULDER] + body[j.RIGHT_SHOULDER]) / 2
    np.testing.assert_allclose(layout.to_joints(points), body, atol=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs `joints`"),
        ("joints: [a, b", "mine.yaml"),
        ("joints: [a, b]", "left_shoulder"),
        ("joints: [a, a]", "twice"),
        ("joints: [l_shoulder, r_shoulder]\naxis: up", "no key 'axis'"),
        ("joints: [l_shoulder, r_shoulder]\nunit: feet", "unit cannot"),
        ("joints: [l_shoulder, r_shoulder]\nmirrored: maybe", "mirrored cannot"),
        ("joints: [l_shoulder, r_shoulder]\nmap: {tail: l_shoulder}", "cannot make 'tail'"),
        ("joints: [l_shoulder, r_shoulder]\nmap: {head: nose}", "not in `joints`"),
    ],
)
def test_a_wrong_layout_names_its_fault(tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(SkelActionError, match=cause):
        find_layout(str(tmp_path / "mine.yaml"))


def test_an_unknown_layout_lists_the_known():
    with pytest.raises(SkelActionError, match="kinect_v2"):
        find_layout("kinect")


def test_only_people_look_human():
    assert looks_human(person()) and looks_human(person() * 1000) and looks_human(person() * 0.6)
    legless = person()
    legless[9:] = np.nan
    assert looks_human(legless)
    random = np.random.RandomState(0)
    assert sum(looks_human(random.rand(15, 3) * 0.6) for _ in range(500)) <= 5
    assert not looks_human(np.linspace((0, 0, 0), (3, 1, 0), 15))
    assert not looks_human(np.zeros((15, 3)))


def test_the_manuals_layout_gives_every_joint(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "cameras.md").read_text(encoding="utf-8")
    assert all(f"`{name}`" in page for name in (*builtin_layouts(), *CONVENTIONS))
    (tmp_path / "mine.yaml").write_text(page.rpartition("```yaml")[2].partition("```")[0])
    layout = find_layout(str(tmp_path / "mine.yaml"))
    assert np.isfinite(layout.to_joints(np.ones((len(layout), 3)))).all()


@pytest.mark.parametrize(("name", "left_x"), [("openni", -170), ("nuitrack", 170)])
def test_the_side_of_the_left_shoulder_of_somebody_who_faces_the_camera(name, left_x):
    layout = find_layout(name)
    points = np.tile([0.0, 400, 2000], (len(layout), 1))
    points[[LIMBS[name][0], LIMBS[name][6]], 0] = left_x, -left_x
    left, right = layout.to_joints(points)[list(LIMBS["skeleton"][::6])]
    assert np.cross(left - right, (0, 0, 1))[0] < 0 < left[0]
