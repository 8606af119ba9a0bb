"""The parts of the nodes that need no graph: lateness, the feature message, memory, advice."""

from unittest.mock import Mock, patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

pytest.importorskip("rclpy")

from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import PointCloud2

from skel_action_ros import SkelActionError
from skel_action_ros.body import ids
from skel_action_ros.features.row import ROW
from skel_action_ros.recognize.model import Model, open_model
from skel_action_ros.ros.inputs.missing_tracker import missing_tracker
from skel_action_ros.ros.inputs.symptoms import input_findings
from skel_action_ros.ros.inputs.target_frame import quaternion
from skel_action_ros.ros.nodes.feature_message import FeatureReader, ForeignFeatures, Origin, pack
from skel_action_ros.ros.nodes.mute import Leases, request
from skel_action_ros.ros.nodes.respawn_state import Memory
from skel_action_ros.ros.nodes.timing import CameraDelay, Intake
from skel_action_ros.ros.outputs import delivery

STEP = 1 / 30
YEAR = 365 * 86400.0
AXES = (0.0, 0.0, 1.0, -1.0, 0.0, 0.0, 0.0, -1.0, 0.0)


def verdicts(sent, arrived):
    """What an intake says of frames from a host whose clock is a year out."""
    intake = Intake(max_age=0.5)
    infos = ({"source_timestamp": round((YEAR + time) * 1e9)} for time in sent)
    return [intake.is_fresh(info, now) for info, now in zip(infos, arrived, strict=True)], intake


def test_the_backlog_of_a_healed_link_is_stale_and_what_follows_is_fresh():
    sent = np.arange(600) * STEP
    burst = 15 + 1e-4 * np.arange(600)
    arrived = np.where(sent < 5, sent, np.maximum(sent, burst))
    fresh, _ = verdicts(sent, arrived)
    assert fresh == list(arrived - sent <= 0.5)


def test_under_overload_the_oldest_frames_go_and_fresh_ones_still_pass():
    intake, now, ages = Intake(max_age=0.5), 0.0, []
    for sent in np.arange(900) * STEP:
        now = max(now, sent)
        fresh = intake.is_fresh({"source_timestamp": round((1 + sent) * 1e9)}, now)
        ages += [now - sent] * (fresh is True)
        now += 0 if fresh is None else 2 * STEP
    assert len(ages) > 250 and max(ages) < 0.55
    assert intake.counts["overload"] > 400


def test_a_clock_that_is_set_back_costs_a_few_seconds():
    arrived = np.arange(300) * STEP
    fresh, _ = verdicts(arrived - 3600 * (arrived > 2), arrived)
    assert not fresh[90] and all(fresh[180:])


def test_messages_lost_on_the_way_are_counted():
    intake = Intake(0.5)
    for number in (7, 8, 12, 1, 2):
        intake.is_fresh({"source_timestamp": 0, "publication_sequence_number": number}, 0.0)
    assert intake.counts["transport"] == 3


@pytest.mark.parametrize(("offset", "latency"), [(0.04, 0.04), (YEAR, None), (-5, None), (9, None)])
def test_latency_is_known_only_on_our_own_clock(offset, latency):
    camera = CameraDelay(0.5)
    assert camera.is_timely(1e9 - offset, 1e9, 0.0)
    assert camera.measure(1e9 - offset, 1e9) == pytest.approx(latency, abs=1e-5)
    assert camera.is_timely(1e9 - offset + STEP, 1e9 + 2, 2.0) == (latency is None)


def rows_of(count):
    rows = np.zeros(count, ROW)
    rows["stamp"], rows["slot"], rows["x"] = 12 + 1 / 3, np.arange(count), 1.5
    return rows


@given(st.integers(0, 64), st.text("abc/_é", max_size=9))
def test_the_feature_message_is_a_point_cloud_and_reads_back(count, frame_id):
    origin, rows = Origin(frame_id, 0xC0FFEE, AXES), rows_of(count)
    data = pack(12 + 1 / 3, origin, rows)
    cloud = deserialize_message(data, PointCloud2)
    assert (cloud.header.stamp.nanosec, cloud.header.frame_id) == (333333333, frame_id)
    assert (cloud.width, bytes(cloud.data)) == (count, rows.tobytes())
    reader = FeatureReader()
    for message in (data, data, serialize_message(cloud)):
        stamp, read_origin, read_rows = reader.read(message)
        assert (stamp, read_origin) == (pytest.approx(12 + 1 / 3), origin)
        assert read_rows.tobytes() == rows.tobytes()


@given(st.lists(st.text(min_size=8, max_size=ids.MAX_SENT), max_size=63))
def test_long_ids_reach_another_process(names):
    reader, rows = FeatureReader(), rows_of(len(names) + 1)
    for newcomer in "person_abcde", "person_fghij":
        own = [*(f"é{name[1:]}" for name in names), newcomer]
        rows["person"] = [ids.encode(name) for name in own]
        data = pack(1.0, Origin("camera", 1, AXES), rows)
        with patch.object(ids, "_names", {}):
            assert list(map(ids.decode, reader.read(data)[2]["person"].tolist())) == own


@pytest.mark.parametrize(
    ("rmw", "subscribers", "lingers"),
    [("rmw_zenoh_cpp", 1, True), ("rmw_zenoh_cpp", 0, False), ("rmw_fastrtps_cpp", 1, False)],
)
def test_last_messages_get_time_where_nothing_is_acknowledged(
    monkeypatch, rmw, subscribers, lingers
):
    monkeypatch.setattr(delivery, "get_rmw_implementation_identifier", lambda: rmw)
    publisher = Mock(get_subscription_count=lambda: subscribers)
    with patch.object(delivery.time, "sleep") as sleep:
        delivery.await_delivery([publisher], 3.0)
    assert publisher.wait_for_all_acked.called and sleep.called == lingers


def test_a_damaged_feature_message_never_reaches_a_kernel():
    origin, rows = Origin("camera", 1, AXES), rows_of(2)
    whole = pack(1.0, origin, rows)
    rows["slot"][1] = -1
    other_release = whole.replace(b"posture", b"postura")
    for data in (whole[:-99], whole[:20], b"", other_release, pack(1.0, origin, rows)):
        with pytest.raises(ForeignFeatures):
            FeatureReader().read(data)


def test_a_node_that_could_not_keep_its_state_respawns_paused(tmp_path, monkeypatch):
    def full_disk(*_):
        raise SkelActionError("no space left")

    memory = Memory(str(tmp_path), "node")
    memory.keep("active", {"actions": ["wave"]})
    again = Memory(str(tmp_path), "node")
    assert (again.state, again.values) == ("active", {"actions": ["wave"]})
    monkeypatch.setattr(Model, "save", full_disk)
    memory.keep_model(open_model("bundled"))
    memory.keep("active", {})
    assert Memory(str(tmp_path), "node").state == "inactive"


def test_one_holder_cannot_lift_anothers_mute():
    leases = Leases()
    for holder, muted in (("a", True), ("b", True), ("a", False)):
        leases.take(request(holder, muted).data)
    assert leases.holders() == ["b"]
    with pytest.raises(ValueError, match="holder"):
        leases.take("true")


@pytest.mark.parametrize(
    ("topic", "kind", "words"),
    [
        ("/zed/zed_node/depth/depth_registered", "sensor_msgs/msg/Image", "bt_enabled"),
        ("/depth_to_rgb/image_raw", "sensor_msgs/msg/Image", "body_tracking_enabled"),
        ("/camera/depth/image_rect_raw", "sensor_msgs/msg/Image", "yolo_ros"),
        ("/yolo/detections", "yolo_msgs/msg/DetectionArray", "use_3d"),
        ("/scan", "sensor_msgs/msg/LaserScan", "start the camera's driver"),
    ],
)
def test_advice_names_the_tracker_that_is_missing(topic, kind, words):
    assert words in missing_tracker({topic: [kind]})


@pytest.mark.parametrize(
    ("count", "words"), [("over_limit", "max_people"), ("too_fast", "500 Hz"), ("frozen", "frozen")]
)
def test_limits_and_faults_are_put_in_words(count, words):
    assert input_findings({"frames": 30, "bodies": 30}) == []
    (finding,) = input_findings({"frames": 30, "bodies": 30, count: 20})
    assert words in finding.text


def test_quaternions_agree_with_scipy():
    for rotation in (*Rotation.random(20, 0), Rotation.from_rotvec([np.pi, 0, 0])):
        found = Rotation.from_quat(quaternion(rotation.as_matrix()))
        assert np.allclose(found.as_matrix(), rotation.as_matrix())
