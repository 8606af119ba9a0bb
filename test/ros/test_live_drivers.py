"""The bare command, beside each driver's default topic and its real generated message types."""

import json

import interfaces
import numpy as np
import pytest
from rig import FEATURES, KICK, ROOT, WAVE, Camera, acted, new_rig, until
from scipy.spatial.transform import Rotation

from skel_action_ros.body.joints import TORSO

pytest_plugins = ["rig"]

X, Y, Z = acted(WAVE)[0, TORSO].tolist()


@pytest.mark.parametrize(
    ("driver", "options", "frame_id", "position"),
    [
        ("azure", [], "depth_camera_link", [-Y, -Z, X]),
        ("zed", ["--target-frame", "base_link"], "base_link", [X + 0.5, Y, Z + 1.0]),
        ("yolo", [], "base_link", [X, Y, Z]),
        ("tf", [], "openni_depth_frame", [X, Y, Z]),
    ],
)
def test_one_performance_gives_the_same_labels(
    domain,
    tmp_path,
    driver,
    options,
    frame_id,
    position,
):
    np.save(tmp_path / "joints.npy", np.concatenate([acted(KICK), acted(WAVE)]))
    with new_rig("") as rig:
        rig.environment |= interfaces.environment()
        rig.command("run", "--single-process", "--max-age", 60, *options)
        publisher = rig.python(
            ROOT / "test/helpers/typed_publisher.py", driver, "", tmp_path / "joints.npy"
        )
        until(lambda: len(rig.actions) >= 3 and KICK in publisher.output)
        output = publisher.output
    assert rig.actions[:3] in ([KICK, WAVE, KICK], [WAVE, KICK, WAVE])
    start = [e for e in rig.events if (e["phase"], e["label"]) == ("start", WAVE)][-1]
    assert (start["person"], start["frame_id"], start["side"]) == (7, frame_id, "right")
    assert start["position"] == pytest.approx(position, abs=0.2)
    line = next(line for line in output.splitlines() if KICK in line)
    *facts, score, torso = json.loads(line)
    assert facts == [frame_id, "7", KICK] and 0 < score <= 1
    assert torso == pytest.approx(position, abs=0.4)


VIEW_LISTENER = """
import json
from tf2_msgs.msg import TFMessage
from skel_action_ros.ros.nodes import loop
from skel_action_ros.ros import session, topics

with session.tool_node("viewer") as node:
    heard = []
    node.create_subscription(TFMessage, "/tf_static", heard.append, topics.LATCHED)
    loop.Loop([node]).run_until(lambda: heard)
    (link,) = heard[0].transforms
    turn = [getattr(link.transform.rotation, part) for part in "xyzw"]
    print(json.dumps([link.header.frame_id, link.child_frame_id, turn]))
"""


def test_rviz_gets_an_upright_frame_beside_an_optical_one(rig):
    rig.environment |= interfaces.environment()
    Camera(rig)
    node = ("-m", "skel_action_ros.ros.launching.main", FEATURES, json.dumps([{"rviz": True}]))
    rig.python(*node, "--ros-args", "-r", f"__ns:={rig.namespace}")
    viewer = rig.python("-c", VIEW_LISTENER)
    assert viewer.finish() == 0
    parent, child, turn = json.loads(viewer.output.splitlines()[-1])
    assert (parent, f"/{child}") == ("depth_camera_link", f"{rig.namespace}/skeleton_view")
    forward_and_up = Rotation.from_quat(turn).apply([(1, 0, 0), (0, 0, 1)])
    np.testing.assert_allclose(forward_and_up, [(0, 0, 1), (0, -1, 0)], atol=1e-6)
