import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from io_helpers import decoder_for, person, tf_message, transform
from scipy.spatial.transform import Rotation

from skel_action_ros.body import ids
from skel_action_ros.body import joints as j
from skel_action_ros.io.drivers.catalog import TF_MESSAGE
from skel_action_ros.io.transforms import MAX_FRAMES, Link, TransformTree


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
    assert "body_0" not in tree and "head_0" not in tree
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


def test_ros4hri_bodies_are_composed_from_moving_and_fixed_links():
    body = person()
    at = {"body": body[[9, 12]].mean(0), "torso": body[j.NECK], "head": body[j.HEAD]}
    at |= {"waist": at["body"], "p_head": at["torso"]}
    parents = {"waist": "body", "torso": "waist", "p_head": "torso", "head": "p_head"}
    for chain, root, first in ("shoulder elbow wrist", "torso", 3), ("hip knee ankle", "body", 9):
        for side, start in ("l", first), ("r", first + 3):
            names = [f"{side}_{name}" for name in chain.split()]
            parents |= dict(zip(names, [root, *names], strict=False))
            at |= dict(zip(names, body[start:], strict=False))

    def links(fixed, stamp):
        return [
            transform(f"{up}_qwert", f"{name}_qwert", at[name] - at[up], stamp=stamp)
            for name, up in parents.items()
            if (name in ("torso", "head") or name.endswith(("wrist", "ankle"))) == fixed
        ]

    x, y, z = at["body"]
    turn = Rotation.from_matrix([[0, -1, 0], [0, 0, -1], [1, 0, 0]]).as_quat()
    decoder, messages = decoder_for(TF_MESSAGE), []
    decoder.add_static(tf_message(links(True, 0)))
    for frame in range(6):
        stamp = 10 + frame / 4
        messages.append([transform("rgb_optical", "body_qwert", (-y, -z, x), turn, stamp)])
        messages += [links(False, stamp)] * (frame % 2)  # the limbs come at a lower rate
    found = frames_of(decoder, messages)
    assert [stamp for stamp, _ in found] == [10.25, 10.75, 11.25]
    np.testing.assert_allclose(found[-1][1]["qwert"], body, atol=0.015)
    assert decoder.frame_id == "rgb_optical"
