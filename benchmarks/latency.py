"""Latency, load, start-up and memory over topics, beside nodes that do nothing.

    python -m benchmarks.latency [PART ...] [--scale FACTOR] [--json]

Everything runs on loopback DDS, in separate processes, with the `kard` model and synthetic
people sent as an Azure Kinect sends them. Run `skel-action warm` first, on a quiet machine.
"""

import json
import time
from collections import defaultdict
from functools import partial

import numpy as np
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from benchmarks import rows
from benchmarks.rows import row
from benchmarks.stage import KEEPING, SINGLE, TWO_NODES, Stage, azure_messages, python
from skel_action_ros.ros.launching.loopback import loopback
from skel_action_ros.ros.nodes.feature_message import FeatureReader
from skel_action_ros.ros.session import tool_node
from skel_action_ros.synthetic import script

ACTIONS = ("side_kick", "high_arm_wave", "forward_kick", "bend", "hand_clap")
WARM_UP = 2.0  # seconds


def crowd(people):
    """Messages of people who stand apart and act out of step, forwards and then backwards."""
    joints = script(ACTIONS[:2], pause=0.7).frames.joints
    joints = np.concatenate([joints, joints[-2:0:-1]])
    places = [(1.2 * (index // 6), 1.2 * (index % 6) - 3, 0) for index in range(people)]
    everyone = [np.roll(joints, 23 * index, axis=0) + place for index, place in enumerate(places)]
    return azure_messages(np.stack(everyone, axis=1))


def latency(node, scale):
    """From the driver's publish to the behaviour's callback, for one person.

    Relays answer every frame, and our nodes only those that start an action. To get more of
    those, the stamps run five times as fast as the clock.
    """
    messages = azure_messages(script(ACTIONS, rate=6.0, pause=0.7).frames.joints[:, None])
    fired = defaultdict(list)

    def note_start(kind, message):
        if (event := json.loads(message.data))["phase"] == "start":
            fired[kind].append(round(event["stamp"], 6))

    kinds = [SINGLE, "raw", KEEPING, TWO_NODES, "two_relays", "deserialising"]
    with Stage(node, kinds) as stage:
        contenders = stage.contenders
        behaviour = python("benchmarks.relays", "behaviour", *(c.namespace for c in contenders))
        try:
            for ours in (c for c in contenders if c.is_ours):
                topic = f"{ours.namespace}/action/events"
                stage.subscribe(String, topic, partial(note_start, ours.kind), raw=False)
                stage.report(ours)
            stage.wait_until_matched()
            stage.wait(
                lambda: all(node.count_subscribers(f"{c.namespace}/action") for c in contenders)
            )
            stage.play(messages, WARM_UP + 65 * scale, step=1 / 6)
            for ours in (c for c in contenders if c.is_ours):
                total = int(stage.report(ours)["actions"])
                stage.wait(lambda kind=ours.kind, total=total: len(fired[kind]) == total)
        finally:
            behaviour.terminate()
        heard = json.loads(behaviour.communicate()[0])
    delays = {}
    for contender in contenders:
        times, sent = np.array(heard[contender.namespace]), np.array([*contender.sent.values()])
        if contender.is_ours:
            causes = np.array([contender.sent[stamp] for stamp in fired[contender.kind]])
        else:
            causes = sent[np.searchsorted(sent, times) - 1]
        delays[contender.kind] = 1e6 * (times - causes)[causes > sent[0] + WARM_UP]
    for kind, floor, rank, target in (
        (SINGLE, "raw", 50, "1.25"),
        (SINGLE, "raw", 99, "1.5"),
        (KEEPING, "raw", 50, "1.25"),
        (KEEPING, "raw", 99, "1.5"),
        (SINGLE, "deserialising", 50, "0.5"),
        (TWO_NODES, "two_relays", 50, "1.25"),
        (TWO_NODES, "two_relays", 99, ""),
    ):
        what = f"latency p{rank}, {kind} ({len(delays[kind])} actions) against {floor}"
        yield row(what, *(np.percentile(delays[k], rank) for k in (kind, floor)), "µs", target)


def load(node, scale):
    """CPU with 6 people. One of our graphs also serves the heartbeat and markers."""
    with Stage(node, [SINGLE, "raw", TWO_NODES, "two_relays", SINGLE, KEEPING]) as stage:
        single, raw, two_nodes, two_relays, watched, keeping = stage.contenders
        for contender in stage.contenders:
            stage.subscribe(String, f"{contender.namespace}/action", lambda *_: None)
        stage.subscribe(String, f"{watched.namespace}/action/state", lambda *_: None)
        stage.subscribe(MarkerArray, f"{watched.namespace}/action/markers", lambda *_: None)
        messages, seconds = crowd(6), 12 * scale
        stage.wait_until_matched()
        stage.play(messages, WARM_UP)
        before = {contender: contender.cpu_seconds() for contender in stage.contenders}
        stage.play(messages, seconds)
        used = {c: 100 * (c.cpu_seconds() - start) / seconds for c, start in before.items()}
    unit = "% of a core"
    yield row("CPU, 6 people, single against raw", used[single], used[raw], unit, "1.1")
    yield row(
        "CPU, 6 people, two_nodes against two_relays", used[two_nodes], used[two_relays], unit
    )
    yield row("CPU, 6 people, single with state and markers", used[watched], used[raw], unit)
    yield row("CPU, 6 people, single with keep_events", used[keeping], used[raw], unit)


def crowded(node, scale):
    """Frames of 32 people that were published and never classified, and the memory afterwards."""
    with Stage(node, [SINGLE, TWO_NODES]) as stage:
        messages = crowd(32)
        stage.wait_until_matched()
        for contender in stage.contenders:
            stage.report(contender)
        stage.play(messages, 34 * scale)
        stage.loop.run_until(lambda: False, 0.5)
        for contender in stage.contenders:
            sent, taken = len(contender.sent), int(stage.report(contender)["frames"])
            what = f"lost of {sent} frames, 32 people, {contender.kind}"
            yield row(what, 100 * (sent - taken) / sent, unit="%", target="0.1")
            what = f"resident memory of a node, {contender.kind}"
            yield row(what, contender.resident_mb(), unit="MB", target="200")


def ready(node, scale):
    """From starting the command until its subscription matches; the best of three."""
    seconds = defaultdict(list)
    for kind in [SINGLE, "numba"] * max(1, round(3 * scale)):
        with Stage(node, [kind]) as stage:
            stage.wait_until_matched()
            seconds[kind].append(time.monotonic() - stage.contenders[0].began)
    best = min(seconds[SINGLE]), min(seconds["numba"])
    yield row("ready for frames, against a bare node that imports numba", *best, "s", "1.5")


def diagnostics(node, scale):
    """The observer times `skeleton/features`, which one process sends just after classifying."""
    reader, delays = FeatureReader(), []

    def note(data, info):
        delays.append((info["received_timestamp"] * 1e-9 or time.time()) - reader.read(data)[0])

    with Stage(node, [SINGLE]) as stage:
        (ours,) = stage.contenders
        stage.subscribe(PointCloud2, f"{ours.namespace}/skeleton/features", note)
        stage.wait_until_matched()
        stage.play(crowd(1), 9 * scale)
        report = stage.report(ours)
    for rank in (50, 95):
        said = float(report[f"camera_to_action_p{rank}_ms"])
        what = f"diagnostics' p{rank} against an outside observer's"
        yield row(what, said, 1e3 * np.percentile(delays[-300:], rank), "ms")


def main():
    arguments = rows.parse(__doc__, (latency, load, crowded, ready, diagnostics))
    with loopback(), tool_node("driver") as node:
        found = (r for part in arguments.parts for r in part(node, arguments.scale))
        rows.show(found, arguments.json)


if __name__ == "__main__":
    main()
