"""The client, before a mock recogniser whose messages come when the test chooses."""

import json
import time

import pytest
from rig import until

pytest.importorskip("rclpy")

from std_msgs.msg import String

from skel_action_ros import ActionClient, SkelActionError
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


def test_a_list_of_labels_is_heard_and_a_cooldown_is_for_each_label(rig):
    events = rig.node.create_publisher(String, topics.EVENTS, topics.RELIABLE)
    everything, listed, rested, brief = [], [], [], []
    with ActionClient(namespace=rig.namespace, timeout=60) as client:
        client.on_start(["come", "stop"], lambda event: listed.append(event.label))
        client.on_start({"come", "stop"}, lambda event: rested.append(event.label), cooldown=600)
        client.on_start("come", brief.append, cooldown=0.2)
        client.on_start(None, everything.append)
        until(lambda: events.get_subscription_count() == 2)
        until(lambda: events.publish(start("hello", 0.0)) or everything)
        for label in ("come", "wave", "come", "stop", "stop"):
            events.publish(start(label, 1.0))
        until(lambda: len(listed) == 4)
        before = len(brief)
        time.sleep(0.25)
        events.publish(start("come", 2.0))
        until(lambda: len(brief) == before + 1)
        rig.node.create_timer(0.1, lambda: events.publish(start("wave", 3.0)))
        assert client.wait_for(("fly", "wave"), timeout=60).label == "wave"
        for labels, cooldown in (([], 0), (print, 0), (["wave", 3], 0), ("wave", -1)):
            with pytest.raises(SkelActionError, match="give"):
                client.on_start(labels, print, cooldown)
    assert (listed, rested) == (["come", "come", "stop", "stop", "come"], ["come", "stop"])


def test_a_label_that_cannot_come_is_named_once_with_its_remedy_before_anyone_is_seen(rig, capfd):
    ours = "point"
    states = rig.node.create_publisher(String, topics.STATE, topics.NEWEST)
    state = {"healthy": True, "active": True, "stamp": 1.0, "open": [], "people": []}
    state |= {"labels": ["nod", "shrug"], "actions": ["nod"]}
    with ActionClient(namespace=rig.namespace, timeout=60) as client:
        client.on_start(["nod", "shrug", "fly", ours, "high_arm_wave"], print)
        rig.node.create_timer(0.05, lambda: states.publish(String(data=json.dumps(state))))
        assert client.wait_until_ready(60)
        state["stamp"] = 2.0
        until(lambda: client.state["stamp"] == 2.0)
    said = [line.partition("does not publish ")[2] for line in capfd.readouterr().err.splitlines()]
    assert sorted(filter(None, said)) == sorted(
        [
            "'fly': choose from nod",
            "'shrug': add it to the `actions` setting, which is nod",
            f"'{ours}': launch with model:=bundled (or --model bundled), which has it, or "
            "choose from nod",
            "'high_arm_wave': launch with model:=kard (or --model kard), which has it, or "
            "choose from nod",
        ]
    )
