"""The client, before a mock recogniser whose messages come when the test chooses."""

import json
import time

import pytest
from rig import until

pytest.importorskip("rclpy")

from std_msgs.msg import String

from skel_action_ros import ActionClient
from skel_action_ros.recognize.events import Event
from skel_action_ros.ros import topics
from skel_action_ros.ros.session import spinning, tool_node

pytest_plugins = ["rig"]


def start(label, stamp):
    event = Event("start", label, label, 0.9, 1, stamp, stamp, None, None, "both", (2, 0, 0), "")
    return String(data=event.to_json())


def test_a_start_that_was_sent_during_a_stall_is_discarded_even_if_it_comes_late(rig):
    events = rig.node.create_publisher(String, topics.EVENTS, topics.RELIABLE)
    states = rig.node.create_publisher(String, topics.STATE, topics.NEWEST)
    state = {"healthy": True, "active": True, "stamp": 100.0, "open": [], "people": []}
    rig.node.create_timer(0.1, lambda: states.publish(String(data=json.dumps(state))))
    with tool_node("behaviour") as node, ActionClient(node, rig.namespace) as client:
        until(lambda: events.get_subscription_count() == 2)
        time.sleep(1.2)  # nothing spins the client's node
        assert client.wait_until_ready(60)
        events.publish(start("old", 99.0))
        events.publish(start("new", 100.1))
        assert client.wait_for(timeout=60).label == "new"


@pytest.mark.parametrize("own_node", [False, True])
def test_a_callback_may_close_the_client_and_the_start_still_ends(rig, own_node):
    events, heard = rig.node.create_publisher(String, topics.EVENTS, topics.RELIABLE), []
    rig.node.create_timer(0.1, lambda: events.publish(start("wave", time.monotonic())))
    with tool_node("behaviour") as node:
        client = ActionClient(node if own_node else None, rig.namespace, timeout=60)
        client.on_end(None, heard.append)
        client.on_start(None, lambda _: client.close())
        client.on_start(None, heard.append)
        with spinning(node):
            until(lambda: heard and heard[-1].phase == "end" and not client.current())
        client.close()
    assert heard[-1].reason == "lost" and not client.healthy


def test_a_callback_that_raises_does_not_keep_a_start_from_the_others(rig):
    events = rig.node.create_publisher(String, topics.EVENTS, topics.RELIABLE)
    rig.node.create_timer(0.1, lambda: events.publish(start("wave", time.monotonic())))
    with ActionClient(namespace=rig.namespace, timeout=60) as client:
        client.on_start(None, lambda _: 1 / 0)
        assert client.wait_for("wave", timeout=20).label == "wave"
