"""Pointing, posture and `sensitivities` on a running graph, whose camera TF puts on a map."""

import signal

import interfaces
import numpy as np
import pytest
from lying import at_ease, toppled
from pointers import HELD, LEVEL, borderline, degrees_between, point_model, pointing, true_ray
from rig import FEATURES, ROOT, Camera, new_rig, until
from scipy.spatial.transform import Rotation

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import deserialize_message
from visualization_msgs.msg import Marker, MarkerArray

from skel_action_ros import ActionClient, Pointing
from skel_action_ros.body import joints as j
from skel_action_ros.ros.outputs.pointing import pose_stamped
from skel_action_ros.ros.session import tool_node
from skel_action_ros.ros.tools.screen import Screen

pytest_plugins = ["rig"]

CAMERA = np.array([4.0, -2.0, 1.0])  # on the map, looking along x
MOUNT = """
import sys, rclpy
from geometry_msgs.msg import TransformStamped
from tf2_msgs.msg import TFMessage
from skel_action_ros.ros.topics import LATCHED
rclpy.init()
node, link = rclpy.create_node("mount"), TransformStamped(child_frame_id="depth_camera_link")
link.header.frame_id, place, turn = "map", link.transform.translation, link.transform.rotation
place.x, place.y, place.z = map(float, sys.argv[1:])
turn.x, turn.y, turn.z, turn.w = -0.5, 0.5, -0.5, 0.5  # optical axes
node.create_publisher(TFMessage, "/tf_static", LATCHED).publish(TFMessage(transforms=[link]))
rclpy.spin(node)
"""


def xyz(point):
    return np.array([point.x, point.y, point.z])


def x_axis(pose):
    return Rotation.from_quat([*xyz(pose.orientation), pose.orientation.w]).apply((1, 0, 0))


def on_the_map(joints):
    """The hand, the direction and the spot on the floor."""
    hand, direction = true_ray(joints)
    hand = hand + CAMERA
    return hand, direction, hand - direction * hand[2] / direction[2]


@pytest.fixture(scope="module")
def started(domain, tmp_path_factory):
    model = tmp_path_factory.mktemp("model") / "point.npz"
    point_model().save(model)
    with new_rig() as rig:
        rig.environment |= interfaces.environment()
        rig.python("-c", MOUNT, *CAMERA)
        flags = "--single-process", "--reliable", "--max-age", 60, "--target-frame", "map"
        rig.command("run", "--model", model, *flags)
        rig.camera, rig.model = Camera(rig), model
        rig.state(lambda state: state["frame_id"] == "map")
        yield rig


@pytest.fixture
def live(started):
    started.camera.play(pointing()[:30], then=pointing()[:30])
    started.ready()
    return started


def point(live, joints):
    """The person raises an arm and keeps it there. Returns the start."""
    seen = len(live.events)
    live.camera.play(joints[: HELD.stop], then=joints[HELD])
    return until(lambda: [e for e in live.events[seen:] if e["phase"] == "start"])[0]


def lower(live, joints, start):
    live.camera.play(joints[HELD.stop :], then=joints[:30])
    return live.end_of(start)


@pytest.mark.parametrize("direction", [(-1, 0, 0), (0, 0, -1), (0.6, -0.48, 0.64)])
@pytest.mark.parametrize("stamp", [12.25, 2.0**31 + 0.25])
def test_the_poses_x_axis_is_the_ray(direction, stamp):
    data = pose_stamped(stamp, "odd", Pointing((1, 2, 3), direction))
    message = deserialize_message(data, PoseStamped)
    assert x_axis(message.pose) == pytest.approx(direction, abs=1e-9)
    assert xyz(message.pose.position).tolist() == [1, 2, 3] and message.header.frame_id == "odd"
    assert message.header.stamp.sec % 2**32 + message.header.stamp.nanosec / 1e9 == stamp


def test_a_point_reaches_events_pose_markers_and_the_client(live):
    hand, direction, spot = on_the_map(pointing())
    poses = live.collect(PoseStamped, "action/pointing")
    drawings = live.collect(MarkerArray, "action/markers")
    with ActionClient(namespace=live.namespace, timeout=60) as client:
        assert client.wait_until_ready(60) and client.pointing() == {} and not poses
        start = point(live, pointing())
        until(lambda: len(poses) > 30 and drawings and client.pointing())
        until(lambda: "skel_action/floor" in {m.ns for m in drawings[-1].markers})
        pose, drawn, ray = poses[-1], {m.ns: m for m in drawings[-1].markers}, client.pointing()[1]
        end = lower(live, pointing(), start)
        until(lambda: not client.pointing())
    assert (start["label"], start["frame_id"], pose.header.frame_id) == ("point", "map", "map")
    assert degrees_between(start["pointing"]["direction"], direction) < 15
    assert degrees_between(x_axis(pose.pose), direction) < 6
    arrow, disc = drawn["skel_action/ray"], drawn["skel_action/floor"]
    assert (arrow.type, disc.type) == (Marker.ARROW, Marker.CYLINDER)
    for origin in (xyz(pose.pose.position), xyz(arrow.points[0]), ray.origin):
        assert origin == pytest.approx(hand, abs=0.08)
    for floor in (
        end["pointing"]["floor"],
        xyz(arrow.points[1]),
        xyz(disc.pose.position),
        ray.floor,
    ):
        assert floor == pytest.approx(spot, abs=0.4)
    live.ready()
    last = poses[-1].header.stamp
    assert last.sec + last.nanosec / 1e9 <= end["stamp"]
    for subscription in list(live.node.subscriptions)[-2:]:
        live.node.destroy_subscription(subscription)


def swept(joints):
    """The held arm, swinging 40 degrees about the vertical in half a second."""
    body, arm = joints[HELD][:15].copy(), slice(j.RIGHT_ELBOW, j.RIGHT_HAND + 1)
    turns = Rotation.from_euler("z", np.linspace(-20, 20, 15)[:, None], degrees=True).as_matrix()
    shoulder = body[:, [j.RIGHT_SHOULDER]]
    body[:, arm] = (body[:, arm] - shoulder) @ turns.transpose(0, 2, 1) + shoulder
    return body


def test_go_there_sends_one_goal_and_only_for_a_steady_point_at_the_floor(live):
    goals = live.collect(PoseStamped, "goal_pose")
    remap = "--ros-args", "-r", f"__ns:={live.namespace}"
    program = live.python(ROOT / "examples" / "go_there.py", *remap)
    until(lambda: live.node.count_subscribers(f"{live.namespace}/action/events") == 2)
    until(lambda: live.node.count_publishers(f"{live.namespace}/goal_pose"))
    live.ready()

    def keep_on(seconds):
        stamp = live.camera.stamp + seconds
        assert live.state(lambda state: state["stamp"] > stamp)["people"][0]["pointing"]

    start = point(live, pointing(LEVEL))
    keep_on(1.6)
    lower(live, pointing(LEVEL), start)

    seen = len(live.events)
    live.camera.play(pointing()[: HELD.start], then=swept(pointing()))
    until(lambda: live.events[seen:])
    keep_on(2.5)
    assert not goals
    live.camera.play([], then=pointing()[HELD])
    until(lambda: goals)
    keep_on(1.6)
    (goal,), (_, direction, spot) = goals, on_the_map(pointing())
    assert goal.header.frame_id == "map"
    assert xyz(goal.pose.position) == pytest.approx(spot, abs=0.3)
    assert degrees_between(x_axis(goal.pose)[:2], direction[:2] / np.hypot(*direction[:2])) < 8
    program.send_signal(signal.SIGINT)
    assert program.finish() == 0


def test_somebody_first_seen_lying_is_reported_and_is_no_fault(live):
    live.camera.person, flat = 2, toppled(at_ease(1), 1.0) + np.float32((0, 1.5, 0))
    live.camera.alter = lambda _: flat[round(live.camera.stamp * 30) % len(flat)]
    try:
        live.state(lambda state: [p["person"] for p in state["people"]] == [2])
        with (
            tool_node("watch", live.namespace) as node,
            ActionClient(None, live.namespace) as client,
        ):
            screen, executor = Screen(node), SingleThreadedExecutor(context=node.context)
            executor.add_node(node)
            until(lambda: executor.spin_once(0.1) or "m   lying   idle" in str(screen.lines(24)))
            executor.shutdown()
            until(lambda: client.postures() == {2: "lying"} and client.healthy)
        assert "upright" not in live.status(FEATURES)[1]
    finally:
        live.camera.person, live.camera.alter = 1, lambda joints: joints
    live.state(lambda state: [p["posture"] for p in state["people"]] == ["standing"])


def test_sensitivities_change_one_label_while_running(live, tmp_path):
    borderline(pointing()).save(hard_of_hearing := tmp_path / "borderline.npz")

    def heard():
        seen = len(live.actions)
        live.camera.play(pointing(), then=pointing()[:30])
        stamp = live.camera.stamp
        live.state(lambda state: state["stamp"] > stamp)
        return live.actions[seen:]

    try:
        assert live.set("model", str(hard_of_hearing)).successful
        assert live.set("sensitivity", 0.0).successful and heard() == []
        assert live.set("sensitivities", ["point=1"]).successful and heard() == ["point"]
        for value, words in (("fly=1", "'fly'"), ("point=2", "from 0 to 1"), ("point", "name=")):
            result = live.set("sensitivities", value)
            assert not result.successful and words in result.reason
        assert live.set("sensitivities", "").successful and heard() == []
    finally:
        assert live.set("sensitivity", 0.5).successful
        assert live.set("model", str(live.model)).successful
