"""The compiled decoders against `rosbags` and rclpy, and against damaged bytes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from io_helpers import (
    YOLO,
    ZED,
    cloud,
    decoder_for,
    detection,
    header,
    marker_array,
    person,
    points_of,
    pose_array,
    serialised,
    spheres,
    store,
    walk,
    xyz,
    zed_object,
)

from skel_action_ros.body import ids
from skel_action_ros.body import joints as j
from skel_action_ros.body.layouts import builtin_layouts, find_layout
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.drivers.catalog import (
    DRIVERS,
    MARKER_ARRAY,
    POINT_CLOUD,
    POSE_ARRAY,
    is_ours,
    shows_people,
)
from skel_action_ros.io.drivers.decoded import DECODED_TYPE, encode_decoded
from skel_action_ros.io.drivers.decoder import BadMessage
from skel_action_ros.io.drivers.encoders import encode_frames
from skel_action_ros.settings.input import DRIVER_NAMES
from skel_action_ros.settings.limits import MAX_BODIES, MAX_MESSAGE_BYTES

texts = st.text("abé", max_size=9)  # every length, and so every padding
sizes = st.integers(0, 3)
people = st.lists(st.integers(1, 10**6), max_size=3, unique=True)
quick = settings(max_examples=25)


def assert_bodies(decoder, data, layout, bodies, numbers):
    count = decoder.decode(data)
    assert [ids.decode(code) for code in decoder.ids[:count].tolist()] == list(numbers)
    if count:
        expected = find_layout(layout).to_joints(np.array(bodies))
        np.testing.assert_allclose(decoder.joints[:count], expected, atol=1e-5)
        assert decoder.stamp == 12.25


def refusal(decoder, data):
    with pytest.raises(BadMessage) as caught:
        decoder.decode(data)
    return caught.value


def test_every_driver_is_a_setting():
    assert tuple(DRIVERS) == DRIVER_NAMES


@pytest.mark.parametrize("wire", ["little", "big", "foxy", "ros1"])
@quick
@given(people, texts, texts, sizes, sizes, st.sampled_from(["azure_32", "azure_26"]))
def test_markers_agree_with_rosbags(wire, numbers, frame, text, listed, colours, layout):
    more = {"text": text, "ns": text, "points": [{}] * listed, "colors": [{}] * colours}
    if wire in ("little", "big"):
        more |= {"texture": {"data": [1] * listed}, "uv_coordinates": [{}] * colours}
        more |= {"mesh_file": {"filename": text, "data": [2] * colours}}
    bodies = [points_of(layout, seed) for seed in numbers]
    markers = [
        m for n, b in zip(numbers, bodies, strict=True) for m in spheres(b, n, frame, **more)
    ]
    decoder = decoder_for(MARKER_ARRAY, ros1=wire == "ros1")
    assert_bodies(decoder, marker_array(markers, wire), layout, bodies, numbers)
    assert decoder.frame_id == (frame if numbers else "")


def test_standard_types_agree_with_rclpy():
    serialization = pytest.importorskip("rclpy.serialization")
    from geometry_msgs.msg import PoseArray
    from sensor_msgs.msg import PointCloud2
    from visualization_msgs.msg import MarkerArray

    frames = walk(1, start=12.25)
    for driver, kind in (
        ("azure", MarkerArray),
        ("pose_array", PoseArray),
        ("point_cloud", PointCloud2),
    ):
        message = serialization.deserialize_message(next(encode_frames(frames, driver)), kind)
        decoder = decoder_for(DRIVERS[driver].types[0])
        assert decoder.decode(serialization.serialize_message(message)) == 1
        np.testing.assert_allclose(decoder.joints[0], frames.joints[0], atol=1e-6)
        assert (decoder.stamp, decoder.frame_id) == (12.25, DRIVERS[driver].frame_id)


@pytest.mark.parametrize("driver", DRIVERS)
def test_encoders_write_what_rosbags_would(driver):
    kind = DRIVERS[driver].types[0]
    data = next(encode_frames(walk(1), driver))
    assert bytes(store().serialize_cdr(store().deserialize_cdr(data, kind), kind)) == data


def test_one_decoder_follows_changes_of_fields_layout_and_frame():
    decoder = decoder_for(MARKER_ARRAY)
    for wire, layout in ("foxy", "azure_32"), ("little", "azure_26"), ("foxy", "azure_32"):
        points = points_of(layout)
        assert_bodies(decoder, marker_array(spheres(points, 4, wire), wire), layout, [points], [4])
        assert decoder.frame_id == wire
    assert decoder.decode(marker_array([])) == 0 and np.isnan(decoder.stamp)


def test_markers_in_any_order_among_decoration():
    bodies = [points_of("azure_32", seed) for seed in (1, 2)]
    markers = spheres(bodies[0], 5) + spheres(bodies[1], 0)
    markers = [m for pair in zip(markers[:32][::-1], markers[32:], strict=True) for m in pair]
    extras = [{"action": 3}, {"type": 9, "text": "Ann"}, {"type": 5, "points": [{}, {}]}]
    data = marker_array(extras + markers + extras[1:])
    assert_bodies(decoder_for(MARKER_ARRAY), data, "azure_32", bodies, [5, 0])
    assert decoder_for(MARKER_ARRAY).decode(marker_array(extras[:1])) == 0


def test_markers_as_lists_or_by_namespace():
    bodies = [points_of("coco_17", seed) for seed in (1, 2)]
    lists = [
        {"header": header(), "type": 7, "id": number, "points": list(map(xyz, body))}
        for number, body in zip((4, 9), bodies, strict=True)
    ]
    assert_bodies(decoder_for(MARKER_ARRAY), marker_array(lists), "coco_17", bodies, [4, 9])
    named = spheres(bodies[0], 0, ns="ann") + spheres(bodies[1], 0, ns="a_longer_name")
    data = marker_array(named)
    assert_bodies(decoder_for(MARKER_ARRAY), data, "coco_17", bodies, ["ann", "a_longer_name"])


def test_markers_that_are_left_out_are_missing():
    markers = spheres(person(), frame="map")
    decoder = decoder_for(MARKER_ARRAY, layout="skeleton")
    assert decoder.decode(marker_array(markers[:4] + markers[5:14])) == 1
    assert np.isnan(decoder.joints[0]).any(axis=1).nonzero()[0].tolist() == [4, 14]


@pytest.mark.parametrize("wire", ["little", "big", "ros1"])
@quick
@given(people, texts)
def test_poses_agree_with_rosbags(wire, seeds, frame):
    bodies = [person(seed) for seed in seeds]
    data = serialised(POSE_ARRAY, pose_array(np.reshape(bodies, (-1, 3)), frame), wire)
    decoder = decoder_for(POSE_ARRAY, ros1=wire == "ros1")
    assert_bodies(decoder, data, "skeleton", bodies, [ids.NO_ID] * len(seeds))


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("layout", sorted(set(builtin_layouts()) - {"openni"}))
def test_the_layout_is_told_from_the_points(layout, count):
    bodies = [points_of(layout, seed, y=seed) for seed in range(count)]
    data = serialised(POSE_ARRAY, pose_array(np.concatenate(bodies)))
    assert_bodies(decoder_for(POSE_ARRAY), data, layout, bodies, [ids.NO_ID] * count)


def test_an_optical_frame_or_a_setting_gives_the_axes():
    x, y, z = person().T
    for frame, given_axes in ("camera_depth_optical_frame", "auto"), ("camera", "optical"):
        decoder = decoder_for(POSE_ARRAY, axes=given_axes)
        decoder.decode(serialised(POSE_ARRAY, pose_array(np.c_[-y, -z, x], frame)))
        np.testing.assert_allclose(decoder.joints[0], person())
        np.testing.assert_allclose(decoder.joints[0] @ decoder.axes, np.c_[-y, -z, x])


def test_a_layout_that_is_unclear_or_wrong_is_named():
    points = points_of("kinect_v2")
    data = serialised(POSE_ARRAY, pose_array(points))
    assert "25 points" in str(refusal(decoder_for(POSE_ARRAY, layout="coco_17"), data))
    shuffled = serialised(POSE_ARRAY, pose_array(np.random.RandomState(0).permutation(points)))
    assert "set `layout`" in str(refusal(decoder_for(POSE_ARRAY), shuffled))
    with pytest.raises(SkelActionError, match="not a skeleton type for driver zed"):
        decoder_for(POSE_ARRAY, driver="zed")


@pytest.mark.parametrize("wire", ["little", "big", "ros1"])
@quick
@given(
    st.lists(st.integers(0, 127), min_size=1, max_size=3, unique=True),
    st.sampled_from(["<f4", ">f4", "<f8", ">f8"]),
    st.sampled_from(["i1", "u1", "i2", "u2", "i4", "u4", "f4"]),
    st.booleans(),
    texts,
)
def test_clouds_agree_with_rosbags(wire, numbers, real, whole, organised, frame):
    bodies = np.array([person(seed) for seed in numbers])
    kinds = [("rgb", "u1"), ("z", real), ("track_id", real[0] + whole), ("x", real), ("y", real)]
    values = np.zeros(15 * len(numbers), kinds)
    values["x"], values["y"], values["z"] = bodies.reshape(-1, 3).T
    values["track_id"] = np.repeat(numbers, 15)
    data = serialised(POINT_CLOUD, cloud(values, len(numbers) if organised else 1, frame), wire)
    assert_bodies(decoder_for(POINT_CLOUD, wire == "ros1"), data, "skeleton", bodies, numbers)


@pytest.mark.parametrize("wire", ["little", "big"])
@pytest.mark.parametrize(
    ("kind", "slots", "layout"),
    [
        (ZED, 70, "zed_38"),
        (ZED, 70, "zed_18"),
        ("zed_interfaces/msg/ObjectsStamped", 70, "zed_34"),
        ("zed_interfaces/msg/ObjectsStamped", 34, "zed_34"),
    ],
)
@settings(max_examples=8)
@given(people, texts, texts)
def test_zed_agrees_with_rosbags(wire, kind, slots, layout, numbers, frame, text):
    bodies = [points_of(layout, seed) for seed in numbers]
    objects = [zed_object(b, n, sublabel=text) for n, b in zip(numbers, bodies, strict=True)]
    values = {"header": header(frame), "objects": objects}
    data = serialised(kind, values, wire, store(zed_slots=slots))
    assert_bodies(decoder_for(kind), data, layout, bodies, numbers)


def test_zed_bodies_that_are_guessed_untracked_or_no_bodies():
    points = points_of("zed_38")
    objects = [
        zed_object(points, 1, tracking_state=2),
        zed_object(points, 2, skeleton_available=False),
        zed_object(points, -1, tracking_state=0),
        zed_object(points, 5, label="Person"),
    ]
    data = serialised(ZED, {"header": header(), "objects": objects})
    assert_bodies(decoder_for(ZED), data, "zed_38", [points] * 2, [ids.NO_ID, 5])


@pytest.mark.parametrize("kind", [YOLO, "yolov8_msgs/msg/DetectionArray"])
@pytest.mark.parametrize("wire", ["little", "big"])
@quick
@given(st.lists(st.sampled_from(["", "12", "x", "a_longer_name"]), max_size=3), texts, sizes, sizes)
def test_yolo_agrees_with_rosbags(kind, wire, names, text, mask, flat):
    bodies = [points_of("coco_17", seed) for seed in range(len(names))]
    for body in bodies:
        body[5 + mask : 17 : 5] = np.nan
    more = {"class_name": text, "mask": {"data": [{}] * mask}, "keypoints": {"data": [{}] * flat}}
    found = [detection(b, n, text, **more) for n, b in zip(names, bodies, strict=True)]
    values = {"header": header("colour_optical"), "detections": [more, *found, more]}
    decoder, expected = decoder_for(kind), [ids.decode(ids.encode(name)) for name in names]
    assert_bodies(decoder, serialised(kind, values, wire), "coco_17", bodies, expected)
    assert decoder.frame_id == (text if names else "")


def test_yolo_joints_at_the_camera_are_missing():
    decoder = decoder_for(YOLO)
    for holes, missing in ([9, 15], [j.LEFT_HAND, j.LEFT_FOOT]), ([8], [j.RIGHT_ELBOW]), ([], []):
        points = points_of("coco_17")
        points[holes] = (0.2, 0.0, 1.1)
        decoder.decode(serialised(YOLO, {"detections": [detection(points)]}))
        assert np.isnan(decoder.joints[0]).any(axis=1).nonzero()[0].tolist() == missing


def test_what_is_no_skeleton():
    random = np.random.RandomState(0)
    features = np.zeros(15, [(name, "f4") for name in ("x", "y", "z", "posture")])
    features["x"], features["y"], features["z"] = person().T
    depth = random.rand(3000, 3).astype("f4").view([(name, "f4") for name in "xyz"])[:, 0]
    others = [
        (MARKER_ARRAY, marker_array(spheres(points_of("azure_32"), ns="skel_action/joints"))),
        (MARKER_ARRAY, marker_array(spheres(points_of("coco_17"), 0, ns="yolo_3d"))),
        (MARKER_ARRAY, marker_array(spheres(random.rand(32, 3)))),
        (MARKER_ARRAY, marker_array([{"type": 4, "points": list(map(xyz, person()))}])),
        (POSE_ARRAY, serialised(POSE_ARRAY, pose_array(random.rand(1500, 3) * (1, 1, 0)))),
        (POSE_ARRAY, serialised(POSE_ARRAY, pose_array(np.linspace((0, 0, 0), (3, 1, 0), 15)))),
        (POINT_CLOUD, serialised(POINT_CLOUD, cloud(features))),
        (POINT_CLOUD, serialised(POINT_CLOUD, cloud(depth))),
    ]
    assert [shows_people(decoder_for(kind), data) for kind, data in others] == [False] * 8
    assert shows_people(decoder_for(MARKER_ARRAY), marker_array([])) is None
    assert shows_people(decoder_for(MARKER_ARRAY), marker_array(spheres(points_of("azure_32"))))
    assert is_ours("/robot/action/markers") and not is_ours("/interaction/markers")


def sample(driver):
    if driver == "decoded":
        frames = walk(1)
        return DECODED_TYPE, encode_decoded(1.0, "map", frames.axes, frames.ids, frames.joints)
    return DRIVERS[driver].types[0], next(encode_frames(walk(1), driver))


@pytest.mark.parametrize("driver", [*DRIVERS, "decoded"])
def test_damaged_messages_are_refused_and_the_next_is_read(driver):
    kind, data = sample(driver)
    decoder = decoder_for(kind)
    assert {refusal(decoder, data[:size]).cause for size in range(len(data))} == {"malformed"}
    assert "0x0007" in str(refusal(decoder, b"\0\7" + data[2:]))
    assert refusal(decoder, data + bytes(MAX_MESSAGE_BYTES)).cause == "oversized"
    assert refusal(decoder, data + bytes(64)).cause == "malformed"
    assert decoder.decode(data + b"\xaa" * 3) == 1
    np.testing.assert_allclose(decoder.joints[0, 3:], person()[3:], atol=1e-5)


def test_too_many_bodies_are_refused():
    data = serialised(POSE_ARRAY, pose_array(np.tile(person(), (MAX_BODIES + 1, 1))))
    assert refusal(decoder_for(POSE_ARRAY), data).cause == "oversized"


def mutated(data, random):
    """`data` with a few bytes or aligned counts replaced, and perhaps cut or turned big-endian."""
    damaged = bytearray(data)
    for _ in range(random.randint(1, 5)):
        at = random.randint(min(len(data), random.choice([64, 256, len(data)])))
        count = random.choice([0, 1, 2, 15, 99, 257, 2**16, 2**31 - 1, 2**31, 2**32 - 1])
        if random.rand() < 0.5:
            damaged[at] = random.randint(256)
        else:
            damaged[at & ~3 : (at & ~3) + 4] = int(count).to_bytes(4, "little")
    return bytes(damaged[: random.randint(len(data))] if random.rand() < 0.1 else damaged)


@pytest.mark.parametrize("driver", [*DRIVERS, "decoded"])
def test_fuzzed_messages_give_bodies_or_a_refusal(driver):
    kind, data = sample(driver)
    decoder, random, outcomes = decoder_for(kind), np.random.RandomState(0), set()
    for _ in range(400):
        try:
            assert 0 <= (decoder.decode(mutated(data, random)) or 0) <= MAX_BODIES
            outcomes.add("read")
        except BadMessage:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("wire", ["little", "big"])
@quick
@given(people, sizes)
def test_nuitrack_agrees_with_rosbags(wire, numbers, extra):
    """Its millimetres have x right, y up and z forward."""
    slots = {1: 0, 3: 2, 6: 3, 7: 4, 8: 5, 12: 6, 13: 7, 14: 8, 17: 9, 18: 10, 21: 12, 22: 13}
    skeletons = []
    for number in numbers:
        real = 1000 * person(number)[:, [1, 2, 0]] * (-1, 1, 1)
        joints = [
            {"type": slot, "confidence": 0.75, "real": real[joint], "orientation": [1] * extra}
            for slot, joint in slots.items()
        ]
        guessed = {"type": 19, "confidence": 0, "real": real[11]}
        skeletons.append({"id": number, "joints": [{"type": 200}, *joints, guessed]})
    kind = "nuitrack_msgs/msg/Skeletons"
    decoder = decoder_for(kind)
    assert decoder.decode(serialised(kind, {"skeletons": skeletons}, wire)) == len(numbers)
    assert decoder.ids[: len(numbers)].tolist() == numbers and np.isnan(decoder.stamp)
    for number, joints in zip(numbers, decoder.joints, strict=False):
        seen = list(slots.values())
        np.testing.assert_allclose(joints[seen], person(number)[seen], atol=1e-5)
        assert np.isnan(joints[[11, 14]]).all()


def test_played_frames_take_long_ids_to_another_process(monkeypatch):
    frames, name = walk(1), "visitor at the front desk"
    data = encode_decoded(1.0, "map", frames.axes, np.array([ids.encode(name)]), frames.joints)
    monkeypatch.setattr(ids, "_names", {})
    decoder = decoder_for(DECODED_TYPE)
    assert decoder.decode(data) == 1
    assert (ids.decode(int(decoder.ids[0])), decoder.frame_id) == (name, "map")
