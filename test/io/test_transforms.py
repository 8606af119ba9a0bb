import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from io_helpers import decoder_for, header, person, tf_message, transform
from scipy.spatial.transform import Rotation

from skel_action_ros.body import ids
from skel_action_ros.body import joints as j
from skel_action_ros.body.axes import parse_axes
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.writer import writing_bag
from skel_action_ros.io.drivers.catalog import TF_MESSAGE
from skel_action_ros.io.drivers.decoder import BadMessage
from skel_action_ros.io.recordings import read_frames
from skel_action_ros.io.transforms import MAX_FRAMES, Link, TransformTree
from skel_action_ros.settings.limits import MAX_BODIES


@pytest.mark.parametrize("wire", ["little", "big", "ros1"])
@given(st.integers(0, 1000), st.text("ab", max_size=8))
def test_lookup_agrees_with_scipy(wire, seed, suffix):
    random = np.random.RandomState(seed)
    parents = {"base": "odom", "head": "base", "camera": "head", "arm": "base"}
    poses, transforms = {"odom": np.eye(4)}, []
    for child, parent in parents.items():
        quaternion, offset, pose = random.normal(size=4), random.normal(size=3), np.eye(4)
        pose[:3, :3], pose[:3, 3] = Rotation.from_quat(quaternion).as_matrix(), offset
        poses[child] = poses[parent] @ pose
        transforms.append(transform(f"/{parent}{suffix}", child + suffix, offset, quaternion))
    tree = TransformTree(ros1=wire == "ros1")
    tree.add(tf_message(transforms[:2], wire))
    tree.add(tf_message(transforms[2:], wire), static=True)
    for target, source in ("odom", "camera"), ("camera", "odom"), ("arm", "camera"), ("arm", "arm"):
        expected = np.linalg.inv(poses[target]) @ poses[source]
        found = np.column_stack(tree.lookup(target + suffix, source + suffix))
        np.testing.assert_allclose(found, expected[:3], atol=1e-9)
    assert tree.lookup("map", "camera" + suffix) is None


def test_loops_and_bad_numbers_do_no_harm():
    tree = TransformTree()
    bad = [transform("a", "c", (np.nan, 0, 0)), transform("a", "d", rotation=(0, 0, 0, 0))]
    tree.add(tf_message([transform("a", "b"), transform("b", "a"), *bad]))
    assert [tree.lookup(frame, "a") for frame in "cde"] == [None] * 3


def test_frames_of_people_long_gone_are_forgotten():
    def link(parent, child):
        return [Link(parent, child, 0.0, np.eye(3), np.ones(3))]

    tree = TransformTree()
    tree.update(link("base", "camera"), static=True)
    for number in range(2 * MAX_FRAMES):
        tree.update(link("odom", "base") + link("camera", f"body_{number}"))
        tree.update(link(f"body_{number}", f"head_{number}"), static=True)
    assert tree.link("body_0") is None and tree.link("head_0") is None
    assert tree.lookup("odom", f"head_{number}")[1].tolist() == [4, 4, 4]


def frames_of(decoder, messages):
    found = []
    for message in messages:
        if (count := decoder.decode(tf_message(message))) is not None:
            names = map(ids.decode, decoder.ids[:count].tolist())
            found.append(
                (decoder.stamp, dict(zip(names, decoder.joints[:count].copy(), strict=True)))
            )
    return found


def openni(body, user, stamp):
    """One message a joint."""
    return [
        [transform("openni_depth_frame", f"{name}_{user}", point, stamp=stamp + index * 1e-5)]
        for index, (name, point) in enumerate(zip(j.JOINTS, body, strict=True))
    ]


@pytest.mark.parametrize("order", [range(15), j.OPPOSITE])
def test_openni_frames_are_gathered_and_sided(order):
    robot = [transform("base", "torso_1_link"), transform("base", "head_2")]
    messages = [
        m for f in range(4) for m in [robot, *openni(person(f)[list(order)], 1, 10 + f / 30)]
    ]
    found = frames_of(decoder_for(TF_MESSAGE), messages)
    assert [round(stamp, 2) for stamp, _ in found] == [10, 10.03, 10.07, 10.1]
    for frame, (_, bodies) in enumerate(found):
        assert list(bodies) == [1]
        np.testing.assert_allclose(bodies[1], person(frame))


def test_openni_people_come_and_go():
    present = [[1], [1], [1, 2], [1, 2], [1, 2], [1, 2], [2], [2], [2], [2]]
    messages = [
        message
        for frame, users in enumerate(present)
        for user in users
        for message in openni(person(y=user), user, 10 + frame / 30)
    ]
    found = frames_of(decoder_for(TF_MESSAGE), messages)
    assert [sorted(bodies) for _, bodies in found] == [[1]] * 3 + [[1, 2]] * 3 + [[2]] * 5
    assert all(np.allclose(body, person(y=n)) for _, own in found for n, body in own.items())


def test_somebody_who_returns_under_their_old_number_is_whole_at_once():
    present = [[1], [1, 2], [1, 2], [1], [1], [1], [1, 2], [1, 2], [1, 2]]
    messages = [m for users in present for n in users for m in openni(person(y=n), n, 10)]
    found = frames_of(decoder_for(TF_MESSAGE), messages)
    assert all(np.allclose(body, person(y=n)) for _, own in found for n, body in own.items())
    assert sorted(found[-1][1]) == [1, 2]


@pytest.mark.parametrize(
    ("spelling", "axes"),
    [
        ("robot_2/{joint}_{id}", "body"),
        ("/robot/kinect_{joint}_{id}", "body"),
        ("/kinect2/user_{id}/{joint}", "kinect"),
        ("tracker/user_{id}/{joint}", "body"),
        ("person{id}_{joint}", "optical"),
    ],
)
@pytest.mark.parametrize("chained", [False, True])
def test_frames_with_a_prefix_or_a_path(spelling, axes, chained):
    points = person() @ parse_axes(axes)
    names = [spelling.format(joint=joint, id=12) for joint in j.JOINTS]
    messages = [
        [transform(names[j.TORSO], name, point - points[j.TORSO])]
        if chained and name != names[j.TORSO]
        else [transform("/kinect_frame", name, point)]
        for name, point in zip(names, points, strict=True)
    ]
    decoder = decoder_for(TF_MESSAGE)
    found = frames_of(decoder, 3 * messages)
    assert [list(bodies) for _, bodies in found] == [[12]] * 3
    np.testing.assert_allclose(found[-1][1][12], person(), atol=1e-6)
    assert decoder.frame_id == "kinect_frame"


def ros4hri(body, name="{}_qwert", frame="rgb_optical", axes="optical"):
    """The root's transform, the moving links and the fixed ones."""
    at = {"body": body[[9, 12]].mean(0), "torso": body[j.NECK], "head": body[j.HEAD]}
    at |= {"waist": at["body"], "p_head": at["torso"]}
    parents = {"waist": "body", "torso": "waist", "p_head": "torso", "head": "p_head"}
    for chain, root, first in ("shoulder elbow wrist", "torso", 3), ("hip knee ankle", "body", 9):
        for side, start in ("l", first), ("r", first + 3):
            names = [f"{side}_{link}" for link in chain.split()]
            parents |= dict(zip(names, [root, *names], strict=False))
            at |= dict(zip(names, body[start:], strict=False))
    moving, fixed = [], []
    for link, up in parents.items():
        rigid = link in ("torso", "head") or link.endswith(("wrist", "ankle"))
        found = transform(name.format(up), name.format(link), at[link] - at[up])
        (fixed if rigid else moving).append(found)
    turn = parse_axes(axes).T
    quaternion = Rotation.from_matrix(turn).as_quat()
    return [transform(frame, name.format("body"), turn @ at["body"], quaternion)], moving, fixed


def at_time(transforms, stamp):
    return [t | {"header": header(t["header"]["frame_id"], stamp)} for t in transforms]


@pytest.mark.parametrize(
    ("frame", "axes", "name"),
    [
        ("rgb_optical", "optical", "{}_qwert"),
        ("camera", "optical", "{}_qwert"),
        ("base_link", "optical", "robot/{}_qwert"),
        ("camera_link", "body", "{}_qwert"),
        ("map", "body", "{}_qwert"),
    ],
)
def test_ros4hri_bodies_are_composed_upright_whatever_the_frames_name(frame, axes, name):
    body = person()
    body[:, 2] -= body[[9, 12], 2].mean()  # where hri_body_detect puts the hips
    root, moving, fixed = ros4hri(body, name, frame, axes)
    decoder, messages = decoder_for(TF_MESSAGE), []
    decoder.add_static(tf_message(fixed))
    for index in range(6):
        messages.append(at_time(root, 10 + index / 4))
        messages += [at_time(moving, 10 + index / 4)] * (index % 2)  # limbs come at a lower rate
    found = frames_of(decoder, messages)
    assert [stamp for stamp, _ in found] == [10.25, 10.75, 11.25]
    np.testing.assert_allclose(found[-1][1]["qwert"], body, atol=0.015)
    assert decoder.frame_id == frame


def test_somebody_lying_in_the_map_stays_lying():
    body = person()[:, [0, 2, 1]] * (1, -1, 1)
    root, moving, fixed = ros4hri(body, frame="map", axes="body")
    decoder = decoder_for(TF_MESSAGE)
    decoder.add_static(tf_message(fixed))
    np.testing.assert_allclose(frames_of(decoder, [root, moving])[0][1]["qwert"], body, atol=0.015)


def test_a_bag_without_tf_static_says_so(tmp_path):
    root, moving, _ = ros4hri(person())
    with writing_bag(tmp_path / "a.mcap") as bag:
        for stamp in range(1, 9):
            bag.write("/tf", TF_MESSAGE, stamp, tf_message(at_time(root + moving, stamp)))
    with pytest.raises(SkelActionError, match="/tf_static, which was not recorded"):
        list(read_frames(tmp_path / "a.mcap"))


def test_whoever_stays_outlasts_any_number_of_names_and_passers_by():
    decoder = decoder_for(TF_MESSAGE)
    root, moving, fixed = ros4hri(person())
    decoder.add_static(tf_message(fixed))
    stays = tf_message(root + moving)
    for batch in range(6):
        others = [transform("x", f"head_{batch}-{n}") for n in range(MAX_BODIES // 2)]
        others += [transform("x", f"tag_{batch}-{n}") for n in range(MAX_FRAMES // 4)]
        decoder.decode(tf_message(others))
        assert decoder.decode(stays) == 1 and decoder.frame_id == "rgb_optical"
        np.testing.assert_allclose(decoder.joints[0], person(), atol=0.015)
    with pytest.raises(BadMessage, match="bodies"):
        decoder.decode(tf_message([transform("x", f"head_{n}") for n in range(MAX_BODIES + 1)]))
    assert decoder.decode(stays) == 1


@given(st.integers(0, 1000))
def test_any_tree_of_turned_links_agrees_with_the_transform_tree(seed):
    random = np.random.RandomState(seed)
    names, transforms = ["map"], []
    for joint in random.permutation(j.JOINTS):
        parent = names[random.randint(len(names))]
        transforms.append(transform(parent, f"{joint}_3", *map(random.standard_normal, (3, 4))))
        names.append(f"{joint}_3")
    tree, decoder = TransformTree(), decoder_for(TF_MESSAGE, swap_sides=True)
    tree.add(message := tf_message(transforms))
    assert decoder.decode(message) == 1
    expected = [tree.lookup("map", f"{j.JOINTS[index]}_3")[1] for index in j.OPPOSITE]
    np.testing.assert_allclose(decoder.joints[0], expected, atol=1e-5)
