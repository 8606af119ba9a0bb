"""Nodes that are killed, stopped, signalled or started in awkward places."""

import os
import signal
import stat
import subprocess
import sys
from dataclasses import replace

import pytest
from rig import (
    CLASSIFIER,
    ERROR,
    FEATURES,
    KICK,
    ROOT,
    WARN,
    WAVE,
    Camera,
    acted,
    is_alive,
    new_rig,
    until,
)

pytest.importorskip("rclpy")

from rosgraph_msgs.msg import Clock
from visualization_msgs.msg import MarkerArray

from skel_action_ros import ActionClient
from skel_action_ros.recognize.model import open_model

pytest_plugins = ["rig"]


def respawn(rig, graph, name):
    old = graph.children()[name]
    os.kill(old, signal.SIGKILL)
    until(lambda: graph.children().get(name, old) != old)


def test_a_respawn_restores_the_model_the_actions_and_the_pause(rig, tmp_path):
    model, path = open_model("kard"), tmp_path / "model.npz"
    replace(model, labels=tuple(label.upper() for label in model.labels), one_armed=()).save(path)
    rig.environment["TMPDIR"] = str(tmp_path)
    camera, graph = Camera(rig), rig.command("run", "--reliable", "--max-age", 60)
    rig.ready()
    assert rig.set("model", str(path)).successful
    assert rig.set("actions", [WAVE.upper()]).successful
    model.save(path)  # other labels, which nobody has asked for

    ends = []
    with ActionClient(namespace=rig.namespace) as client:
        client.on_end(None, ends.append)
        assert client.wait_until_ready(60)
        with rig.holding(camera):
            until(client.current)
            features = graph.children()[FEATURES]
            respawn(rig, graph, CLASSIFIER)
            assert until(lambda: ends)[0].reason == "lost"
    rig.ready()
    assert graph.children()[FEATURES] == features
    assert rig.perform(camera, KICK, WAVE) == [WAVE.upper()]

    assert rig.transition("deactivate")
    Camera(rig, "other/body_tracking_data")  # a respawn must not have to choose again
    for name in (FEATURES, CLASSIFIER):
        respawn(rig, graph, name)
    state = rig.state(lambda state: state["healthy"])
    assert (state["active"], state["model"]) == (False, str(path))
    assert rig.perform(camera, WAVE) == []
    assert rig.transition("activate")

    (folder,) = tmp_path.glob("skel_action_ros-launch-*")
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    with rig.holding(camera) as start:
        children = graph.children()
        graph.terminate()
        assert graph.finish() == 0
    assert rig.end_of(start)["reason"] in ("reset", "lost")
    assert not folder.exists() and not any(map(is_alive, children.values()))


def test_a_stopped_process_publishes_nothing_stale_and_outlives_no_launcher(rig):
    camera = Camera(rig, speed=None)
    graph = rig.command("run", "--single-process", "--reliable")
    rig.ready()
    (pid,) = graph.children().values()
    os.kill(pid, signal.SIGSTOP)
    camera.play(acted(KICK)[30:])
    os.kill(pid, signal.SIGCONT)
    rig.status(FEATURES, condition=lambda values: int(values["stale"]) > 0)
    rig.ready()
    assert rig.actions == []

    with rig.holding(camera) as start:
        assert 0 < start["latency_ms"] < 1000
        assert 0 < float(rig.status(CLASSIFIER)[2]["camera_to_action_p50_ms"]) < 1000
    graph.kill()
    until(lambda: not is_alive(pid))


def test_a_managed_start_with_sim_time_a_wrong_topic_and_no_home(rig, tmp_path):
    (tmp_path / "file").touch()
    rig.environment.setdefault("NUMBA_CACHE_DIR", os.path.expanduser("~/.cache"))
    rig.environment |= {"HOME": str(tmp_path / "file" / "home"), "ROS_HOME": "", "ROS_LOG_DIR": ""}
    params = tmp_path / "robot.yaml"
    params.write_text("/**:\n  ros__parameters: {use_sim_time: true, autostart: false, topic: a}")
    rig.node.create_publisher(MarkerArray, "body_tracking_data", 1)
    rig.command("run", "--single-process", "--params-file", params, "--topic", "typo")

    level, _, values = rig.status(CLASSIFIER, "/clock has not been published")
    assert (level, values["state"], rig.state()["active"]) == (WARN, "unconfigured", False)
    assert rig.transition("configure", FEATURES) and rig.transition("activate", FEATURES)
    clock = rig.node.create_publisher(Clock, "/clock", 1)
    frozen = Clock()
    frozen.clock.sec = 5
    rig.node.create_timer(0.1, lambda: clock.publish(frozen))
    _, message, _ = rig.status(FEATURES, f"nothing publishes {rig.namespace}/typo")
    assert f"{rig.namespace}/body_tracking_data" in message
    rig.status(FEATURES, "/clock is paused")


def test_each_namespace_takes_its_own_camera_and_never_guesses(rig):
    with new_rig() as other:
        camera = Camera(other)
        rivals = [Camera(rig, f"{side}/body_tracking_data") for side in ("left", "right")]
        for each in (rig, other):
            each.command("run", "--single-process", "--reliable", "--max-age", 60)
        level, message, _ = rig.status(FEATURES, "carry skeletons")
        assert level == ERROR and "left/body" in message and "right/body" in message
        rivals[0].stop()
        rig.ready(), other.ready()
        assert other.perform(camera, KICK) == [KICK]
        assert rig.perform(rivals[1], WAVE) == [WAVE]
        assert (rig.actions, other.actions) == ([WAVE], [KICK])


def test_nodes_started_by_hand_with_different_models_say_so(rig, tmp_path):
    model = open_model("kard")
    replace(model, features=model.features.changed(cmlp_k=2)).save(tmp_path / "other.npz")
    Camera(rig)
    rig.by_hand(FEATURES, f"model:={tmp_path}/other.npz")
    rig.by_hand(CLASSIFIER, "attend:=1")
    assert rig.status(CLASSIFIER, "give both nodes the same model")[0] == ERROR
    assert not rig.state()["healthy"]


@pytest.mark.parametrize("command", ["run", "watch", "record -o unused", "doctor"])
def test_without_ros_the_live_commands_say_what_to_install(command):
    code = "import sys; sys.modules['rclpy'] = None; import skel_action_ros.__main__"
    done = subprocess.run(
        [sys.executable, "-c", code, *command.split()], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 1 and len(done.stderr.splitlines()) <= 1
    assert "source /opt/ros" in done.stdout + done.stderr


def test_the_nodes_import_nothing_heavy():
    code = "import sys; from skel_action_ros.ros.nodes import feature_node, classifier_node\n"
    code += "print(*{'sklearn', 'matplotlib', 'rosbags', 'tqdm', 'scipy.linalg'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "\n"
