"""One running graph of two processes: its topics, parameters, lifecycle and faults."""

import signal
import socket
import time
from dataclasses import replace

import numpy as np
import pytest
from rig import (
    CLASSIFIER,
    ERROR,
    FEATURES,
    KICK,
    OK,
    ROOT,
    WARN,
    WAVE,
    Camera,
    acted,
    new_rig,
    until,
)

pytest.importorskip("rclpy")

from geometry_msgs.msg import Pose, PoseArray, Twist
from lifecycle_msgs.msg import Transition
from rclpy.qos import DurabilityPolicy
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import String
from visualization_msgs.msg import Marker, MarkerArray

from skel_action_ros import ActionClient, SkelActionError
from skel_action_ros.body.joints import TORSO, mirrored
from skel_action_ros.io.recordings import read_recordings, write_recordings
from skel_action_ros.recognize.model import open_model
from skel_action_ros.ros.session import tool_node
from skel_action_ros.ros.stops import stop_signals
from skel_action_ros.ros.tools.teaching_link import TeachingLink
from skel_action_ros.settings.limits import MAX_MESSAGE_BYTES
from skel_action_ros.synthetic import script

pytest_plugins = ["rig"]

ORIGINAL = {"model": "kard", "actions": "", "sensitivity": 0.5, "attend": "all", "max_range": 0}


@pytest.fixture(scope="module")
def started(domain):
    """The graph comes up beside a depth camera and other arrays; the tracker starts later."""
    with new_rig() as rig:
        rig.node.create_publisher(Image, "camera/depth/image_rect_raw", 1)
        grid = [Marker(id=index) for index in range(32)]
        for index, marker in enumerate(grid):
            marker.pose.position.x, marker.pose.position.y = 1.0 + index % 4, 1.0 + index // 4
        decoys = {
            rig.node.create_publisher(MarkerArray, "waypoints", 1): MarkerArray(markers=grid),
            rig.node.create_publisher(PoseArray, "particles", 1): PoseArray(
                poses=[Pose(position=marker.pose.position) for marker in grid[:15]]
            ),
        }
        timer = rig.node.create_timer(0.1, lambda: [p.publish(m) for p, m in decoys.items()])
        rig.graph = rig.command("run", "--reliable", "--max-age", 60)
        rig.advice = rig.status(FEATURES, "no skeletons yet")
        rig.idle_state = rig.state()
        rig.camera = Camera(rig)
        rig.ready()
        timer.cancel()
        yield rig


@pytest.fixture
def live(started):
    started.ready()
    children = started.graph.children()
    yield started
    assert started.graph.children() == children, "a node died"


@pytest.fixture
def tuned(live):
    """For tests that set parameters."""
    yield live
    assert all(live.set(name, value).successful for name, value in ORIGINAL.items())


@pytest.fixture
def renamed(tmp_path):
    """The bundled model with other labels."""
    model = open_model("kard")
    labels = tuple(f"<b>é/{label}" for label in model.labels)
    replace(model, labels=labels, one_armed=()).save(tmp_path / "renamed.npz")
    return tmp_path / "renamed.npz"


def test_a_late_tracker_is_advised_then_found_among_other_arrays(live):
    level, message, _ = live.advice
    assert level == WARN
    assert "camera/depth/image_rect_raw" in message and "yolo_ros" in message
    assert (live.idle_state["healthy"], live.idle_state["active"]) == (False, True)
    assert f"reading skeletons from {live.namespace}/body_tracking_data" in live.graph.output


def test_an_action_gives_one_label_a_start_and_an_end(live):
    assert live.perform(live.camera, KICK, WAVE) == [KICK, WAVE]
    start = next(e for e in live.events if e["label"] == KICK)
    end = live.end_of(start)
    assert (start["person"], start["frame_id"], start["end"]) == (1, "depth_camera_link", None)
    assert start["start"] <= start["stamp"] <= end["stamp"] and end["reason"] == "finished"
    x, y, z = acted(KICK)[0, TORSO]
    assert start["position"] == pytest.approx([-y, -z, x], abs=0.4)

    late = live.collect(String, "action")
    (publisher,) = live.node.get_publishers_info_by_topic(f"{live.namespace}/action")
    assert publisher.qos_profile.durability == DurabilityPolicy.VOLATILE
    (person,) = live.ready()["people"]
    assert (person["action"], len(person["scores"]), late) == (None, 18, [])


def test_stamps_from_another_clock_give_no_latency_but_stages_do(live):
    level, _, values = live.status(CLASSIFIER, "working")
    assert (level, values["camera_to_action_p50_ms"]) == (OK, "unavailable")
    assert 0 < float(values["classify_p50_ms"]) <= float(values["classify_p99_ms"])
    assert float(live.status(FEATURES)[2]["decode_p95_ms"]) > 0


def test_features_and_markers_are_ordinary_messages(live):
    clouds = live.collect(PointCloud2, "skeleton/features")
    drawings = live.collect(MarkerArray, "action/markers")
    with live.holding(live.camera):
        markers = until(
            lambda: next((d.markers for d in drawings if WAVE in d.markers[1].text), None)
        )
        until(lambda: "skel_action/cmlp" in {m.ns for m in drawings[-1].markers})
    for subscription in list(live.node.subscriptions)[-2:]:
        live.node.destroy_subscription(subscription)
    assert (markers[0].action, markers[1].text) == (Marker.DELETEALL, f"1: {WAVE}")
    assert (markers[2].type, len(markers[2].points)) == (Marker.LINE_LIST, 28)
    assert markers[2].header.frame_id == clouds[0].header.frame_id == "depth_camera_link"
    assert {"x", "joints", "spatial", "patch_mean"} <= {field.name for field in clouds[0].fields}
    assert clouds[0].width == 1 and len(clouds[0].data) == clouds[0].point_step


def test_bad_messages_are_dropped_and_counted(live):
    before = int(live.status(FEATURES)[2]["dropped_bad"])
    header = b"\0\1\0\0"
    for data in (header + b"\x20\0\0\0" + bytes(99), header + bytes(MAX_MESSAGE_BYTES + 4)):
        live.camera.publisher.publish(data)
    live.status(FEATURES, condition=lambda values: int(values["dropped_bad"]) == before + 2)
    foreign = live.node.create_publisher(PointCloud2, "skeleton/features", 1)
    until(foreign.get_subscription_count)
    timer = live.node.create_timer(0.1, lambda: foreign.publish(PointCloud2()))
    level, _, _ = live.status(CLASSIFIER, "something other than features")
    timer.cancel()
    assert level == ERROR
    assert live.perform(live.camera, KICK) == [KICK]


def test_a_second_publisher_on_the_input_or_on_action_is_an_error(live):
    others = [
        live.node.create_publisher(MarkerArray, "body_tracking_data", 1),
        live.node.create_publisher(String, "action", 1),
    ]
    assert live.status(FEATURES, "has 2 publishers")[0] == ERROR
    assert live.status(CLASSIFIER, "action has another publisher")[0] == ERROR
    for publisher in others:
        live.node.destroy_publisher(publisher)


def test_a_dead_driver_ends_the_action_and_is_waited_for(live):
    with live.holding(live.camera) as start:
        live.camera.stop()
        assert live.end_of(start)["reason"] == "lost"
    other = Camera(live, "spare/body_tracking_data")
    level, message, values = live.status(FEATURES, "spare/body_tracking_data")
    assert (level, values["topic"]) == (ERROR, f"{live.namespace}/body_tracking_data")
    assert "nothing publishes" in message
    assert live.state()["trouble"] == "no skeleton frames"
    other.stop()
    live.camera.stamp += 2  # its clock went on meanwhile
    live.camera.start()
    live.ready()
    assert live.perform(live.camera, KICK) == [KICK]


def test_an_upside_down_camera_and_a_low_rate_are_named(live):
    camera = live.camera
    camera.person, camera.alter = 2, lambda joints: joints * np.float32([1, -1, -1])
    try:
        assert live.status(FEATURES, "camera_roll")[0] == ERROR
        assert "never upright" in live.state(lambda state: not state["healthy"])["trouble"]
        camera.period = 0.4
        assert live.status(FEATURES, "rate is too low")[0] == ERROR
    finally:
        camera.person, camera.period, camera.alter = 1, 1 / 30, lambda joints: joints
    live.state(lambda state: [person["person"] for person in state["people"]] == [1])


def test_actions_sensitivity_and_gates_change_while_running(tuned):
    live = tuned
    with live.holding(live.camera) as start:
        assert live.set("actions", [KICK]).successful
        assert live.end_of(start)["reason"] == "paused"
    assert live.perform(live.camera, WAVE, KICK) == [KICK]
    for name, value, words in (
        ("actions", ["fly"], "'fly'"),
        ("sensitivity", 2, "from 0 to 1"),
        ("max_age", 1.0, "read-only"),
    ):
        result = live.set(name, value)
        assert not result.successful and words in result.reason
    for name, value in (("attend", 7), ("max_range", 1)):
        assert live.set(name, value).successful
        assert live.perform(live.camera, KICK) == []
        assert live.set(name, ORIGINAL[name]).successful
    assert live.set("sensitivity", 1).successful
    assert live.perform(live.camera, KICK) == [KICK]


def test_a_pause_ends_the_action_and_holds_until_activation(live):
    with live.holding(live.camera) as start:
        assert live.transition("deactivate")
        assert live.end_of(start)["reason"] == "paused"
    assert not live.transition(Transition.TRANSITION_DEACTIVATE)
    assert live.perform(live.camera, KICK) == []
    assert all(map(live.transition, ("cleanup", "configure", "activate")))
    assert live.transition("deactivate", FEATURES)
    until(lambda: live.camera.publisher.get_subscription_count() == 0)
    assert all(live.transition(step, FEATURES) for step in ("cleanup", "configure", "activate"))
    live.ready()
    assert live.perform(live.camera, KICK) == [KICK]


def test_a_model_is_swapped_with_no_frame_lost_and_a_bad_one_is_refused(tuned, renamed):
    live = tuned
    before = live.status(CLASSIFIER)[2]
    assert live.set("model", str(renamed)).successful
    assert live.perform(live.camera, KICK) == [f"<b>é/{KICK}"]
    model = open_model("kard")
    other_features = replace(model, features=model.features.changed(cmlp_k=2))
    for spoil, words in (
        (lambda: renamed.write_bytes(renamed.read_bytes()[:999]), "damaged"),
        (lambda: other_features.save(renamed), "other feature settings"),
    ):
        spoil()
        result = live.set("model", str(renamed))
        assert not result.successful
        assert all(part in result.reason for part in (socket.gethostname(), str(renamed), words))
    assert live.perform(live.camera, KICK) == [f"<b>é/{KICK}"]
    model.save(renamed)
    assert live.set("model", str(renamed)).successful
    assert live.perform(live.camera, KICK) == [KICK]
    after = live.status(CLASSIFIER)[2]
    assert all(after[name] == before[name] for name in after if name.startswith("dropped_"))


def test_teaching_mutes_reads_upright_frames_and_swaps(tuned, renamed):
    live = tuned
    with TeachingLink(live.namespace, patience=60) as link:
        link.frames()
        assert live.perform(live.camera, KICK) == []
        frames = link.frames()
        link.swap(renamed)
        assert link.state["model"] == str(renamed)
    errors = np.abs(frames.joints[:, None, TORSO] - acted(KICK)[None, :, TORSO]).max(axis=2)
    assert (errors.min(axis=0) < 1e-3).mean() > 0.9
    assert set(frames.ids) == {1}
    live.state(lambda state: not state["muted_by"])
    assert live.perform(live.camera, KICK) == [f"<b>é/{KICK}"]
    with pytest.raises(SkelActionError, match="no recogniser"), TeachingLink("/nobody", 0.1):
        pass


def test_a_mute_lapses_when_its_holder_dies(live):
    code = "from skel_action_ros.ros.tools.teaching_link import TeachingLink as T\n"
    code += "import sys, time\n"
    code += "with T(sys.argv[1], 60): time.sleep(600)"
    with live.holding(live.camera) as start:
        holder = live.python("-c", code, live.namespace)
        assert live.end_of(start)["reason"] == "paused"
    live.state(lambda state: state["muted_by"] and not state["open"])
    holder.kill()
    live.state(lambda state: not state["muted_by"])
    assert live.perform(live.camera, KICK) == [KICK]


def test_the_client_calls_back_waits_and_knows_who_does_what(live, capfd):
    heard = []
    with ActionClient(namespace=live.namespace) as client, tool_node("behaviour") as node:
        client.on_start(WAVE, heard.append)
        client.on_start(KICK, heard.append)
        client.on_start("mistyped", heard.append)
        client.on_end(None, heard.append)
        unspun = ActionClient(node, live.namespace)
        assert client.wait_until_ready(60) and unspun.wait_until_ready(60)
        assert unspun.wait_for(KICK, timeout=0.1) is None
        live.camera.cue(acted(WAVE, 6.0)[:75], then=acted(WAVE, 6.0)[75:165])
        start = unspun.wait_for(WAVE, timeout=60)
        until(lambda: client.current() == {1: start})
        live.camera.play([])
        until(lambda: len(heard) == 2)
        assert client.current() == {}
    assert [(event.phase, event.id) for event in heard] == [("start", start.id), ("end", start.id)]
    log = capfd.readouterr().err
    assert log.count("does not publish") == log.count("does not publish 'mistyped'") == 1


def test_the_examples_run_and_a_stalled_subscriber_holds_nobody_up(tuned, tmp_path):
    pytest.importorskip("py_trees")
    live, model = tuned, open_model(tuned.state()["model"])
    labels = tuple("wave" if label == WAVE else label for label in model.labels)
    replace(model, labels=labels, one_armed=()).save(tmp_path / "wave.npz")
    assert live.set("model", str(tmp_path / "wave.npz")).successful
    remap = ("--ros-args", "-r", f"__ns:={live.namespace}")
    twists = live.collect(Twist, "cmd_vel_gesture", lambda twist: twist.linear.x)
    greet = live.python(ROOT / "examples" / "greet.py", *remap)
    tree = live.python(ROOT / "examples" / "behaviour_tree.py", "wave", *remap)
    creeping = ROOT / "examples" / "creep.py", *remap, "-p", "label:=wave", "-p", "timeout:=9.0"
    creep = live.python(*creeping)
    until(lambda: "Wave at" in greet.output and "patrolling" in tree.output)
    until(lambda: live.node.count_subscribers(f"{live.namespace}/action/state") >= 4)
    with live.holding(live.camera):
        until(lambda: twists and "Hello, person 1!" in greet.output and "attending" in tree.output)
    until(lambda: twists[-1] == 0 and tree.output.split()[-1] == "patrolling")
    assert set(twists) == {0.1, 0.0}

    greet.send_signal(signal.SIGSTOP)
    stopped, greetings = time.monotonic(), greet.output.count("Hello")
    live.ready()
    assert live.perform(live.camera, WAVE) == ["wave"]
    until(lambda: time.monotonic() > stopped + 1.5)
    greet.send_signal(signal.SIGCONT)

    def stop_while_moving(program, number):
        with live.holding(live.camera):
            until(lambda: twists[-1] > 0)
            program.send_signal(number)
            assert program.finish() == 0
            until(lambda: twists[-1] == 0)

    stop_while_moving(creep, signal.SIGTERM)
    for program in (greet, tree):
        program.send_signal(signal.SIGINT)
        assert program.finish() == 0
    assert greet.output.count("Hello") <= greetings + 1, "a stale wave was greeted"

    until(lambda: live.node.count_subscribers(f"{live.namespace}/action/events") == 1)
    creep = live.python(*creeping)
    until(lambda: live.node.count_subscribers(f"{live.namespace}/action/events") == 2)
    live.ready()
    stop_while_moving(creep, stop_signals()[-1])  # a dropped terminal, unless under nohup


def test_a_bag_is_refused_beside_a_live_recogniser(live, tmp_path):
    write_recordings([script([KICK])], tmp_path / "kick.csv")
    seen = len(live.actions)
    player = live.command(
        "run", "--bag", tmp_path / "kick.csv", "--single-process", "--log-level=error"
    )
    assert player.finish() == 1
    (line,) = player.output.splitlines()
    assert "a recogniser is running" in line
    assert live.actions[seen:] == []


def test_a_recording_of_nobody_does_not_replace_a_bag(rig, tmp_path):
    write_recordings([script([KICK])], bag := tmp_path / "bag")
    tracker = rig.node.create_publisher(MarkerArray, "empty", 10)
    rig.node.create_timer(0.05, lambda: tracker.publish(MarkerArray()))
    record = rig.command("record", "-o", bag, "--force", "--seconds", 2, "--topic", "empty")
    assert record.finish() == 1 and "nobody was in view" in record.output
    assert read_recordings(bag)[0].spans and list(tmp_path.glob("bag.*.partial/bag"))


def test_record_watch_and_doctor(live, tmp_path):
    watch = live.command("watch")
    to_bag = live.command("record", "-o", tmp_path / "bag")
    to_csv = live.command("record", "-o", tmp_path / "a.csv")
    killed = [
        live.command("record", "-o", tmp_path / name) for name in ("cut", "cut.csv", "m.mcap")
    ]
    until(lambda: all("recording" in program.output for program in (to_bag, to_csv, *killed)))
    until(lambda: live.perform(live.camera, KICK) and KICK in watch.output)
    for program in (watch, to_bag, to_csv):
        program.terminate()
        assert program.finish() == 0
    for name in ("bag", "a.csv"):
        (recording,) = read_recordings(tmp_path / name)
        assert np.ptp(recording.frames.joints[:, -1, 2]) > 0.3, "the kick is not in it"
    (journal,) = tmp_path.glob("cut.*.partial.csv")
    until(lambda: live.perform(live.camera, KICK) and journal.stat().st_size > 20_000)
    partials = "cut.*.partial/cut", "cut.*.partial.csv", "m.mcap.*.partial/m.mcap"
    for program, pattern in zip(killed, partials, strict=True):
        program.kill()
        program.finish()
        (partial,) = tmp_path.glob(pattern)
        assert len(read_recordings(partial)[0].frames) > 10
    assert not list(tmp_path.glob("a.*.partial.csv"))
    again = live.command("record", "-o", tmp_path / "bag")
    assert again.finish() == 1 and "--force" in again.output

    live.camera.alter = mirrored
    try:
        with live.holding(live.camera):
            doctor = live.command("doctor", "--seconds", 1)
            assert doctor.finish() == 1
    finally:
        live.camera.alter = lambda joints: joints
    (fault,) = [line for line in doctor.output.splitlines() if line.startswith("FIX")]
    assert "set `mirrored` to true" in fault
    assert "layout azure_32, unit m" in doctor.output
