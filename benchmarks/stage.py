"""The processes and the driver that `latency` measures with. It needs Linux's /proc."""

import struct
import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from visualization_msgs.msg import MarkerArray

from skel_action_ros.body.frames import Frames
from skel_action_ros.io.cdr_writer import split_stamp
from skel_action_ros.io.drivers.encoders import encode_frames
from skel_action_ros.ros.nodes.loop import Loop

PERIOD = 1 / 30
SINGLE, TWO_NODES, KEEPING = "single", "two_nodes", "single_keeping_events"
RELAYS = {"two_relays": ("first", "second")}

_ANY_STAMP = 1234567890.123
_PATIENCE = 120.0
_numbers = count()


def python(*arguments):
    command = [sys.executable, "-m", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[1])


def azure_messages(joints, first_id=1):
    """One message for each of `joints` (frames, people, 15, 3), to be stamped when sent."""
    length, people = joints.shape[:2]
    stamps, ids = np.full(length, _ANY_STAMP), np.tile(first_id + np.arange(people), length)
    bodies = joints.reshape(-1, *joints.shape[2:]).astype(np.float32)
    return list(encode_frames(Frames(stamps, stamps, np.full(length, people), ids, bodies)))


def stamped(message, stamp):
    """One of `azure_messages`, with `stamp` on every marker."""
    old, new = (struct.pack("<iI", *split_stamp(seconds)) for seconds in (_ANY_STAMP, stamp))
    return message.replace(old, new)


class Contender:
    """Our graph or a relay, in a namespace of its own, with a driver's publisher for it."""

    def __init__(self, node, kind):
        self.kind, self.namespace = kind, f"/{kind}_{next(_numbers)}"
        self.sent = {}  # when each stamp was published, on the steady clock
        self.publisher = node.create_publisher(MarkerArray, f"{self.namespace}/skeletons", 1)
        self.began = time.monotonic()
        if self.is_ours:
            options = ["--namespace", self.namespace, "--topic=skeletons", "--log-level=error"]
            options += ["--model=kard", f"--single-process={kind != TWO_NODES}"]
            if kind == KEEPING:
                self._events = TemporaryDirectory()
                options += ["--keep-events", self._events.name, "--keep-events-mb=2"]
            self._processes = [python("skel_action_ros", "run", *options)]
        else:
            roles = RELAYS.get(kind, [kind])
            self._processes = [python("benchmarks.relays", role, self.namespace) for role in roles]

    @property
    def is_ours(self):
        return self.kind in (SINGLE, TWO_NODES, KEEPING)

    def pids(self):
        """Of the nodes' processes, without our launcher."""
        if not self.is_ours:
            return [process.pid for process in self._processes]
        pid = self._processes[0].pid
        return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()

    def cpu_seconds(self):
        """Of all their threads, those of DDS included."""
        files = (
            file for pid in self.pids() for file in Path(f"/proc/{pid}/task").glob("*/schedstat")
        )
        return sum(int(file.read_text().split()[0]) for file in files) * 1e-9

    def resident_mb(self):
        """Of the largest process."""
        texts = (Path(f"/proc/{pid}/status").read_text() for pid in self.pids())
        return max(int(text.partition("VmRSS:")[2].split()[0]) for text in texts) * 1024e-6

    def close(self):
        for process in self._processes:
            process.terminate()
            try:
                process.communicate(timeout=10)
            except subprocess.TimeoutExpired:  # rclpy.spin can sleep through a signal
                process.kill()
                process.communicate()
        if self.kind == KEEPING:
            self._events.cleanup()


class Stage:
    """Contenders that get the same frames in turn, each at 30 Hz, so that they share any noise."""

    def __init__(self, node, kinds):
        self.node, self.loop = node, Loop([node])
        self.contenders = [Contender(node, kind) for kind in kinds]
        self._reports, self._subscriptions = {}, []

    def __enter__(self):
        self.subscribe(DiagnosticArray, "/diagnostics", self._on_report, raw=False)
        return self

    def __exit__(self, *_):
        for contender in self.contenders:
            contender.close()
            self.node.destroy_publisher(contender.publisher)
        for subscription in self._subscriptions:
            self.node.destroy_subscription(subscription)

    def subscribe(self, message, topic, callback, raw=True):
        self._subscriptions.append(
            self.node.create_subscription(message, topic, callback, 500, raw=raw)
        )

    def wait(self, done):
        deadline = time.monotonic() + _PATIENCE
        while not self.loop.run_until(done, 0.002):
            if time.monotonic() > deadline:
                raise SystemExit("a contender did not answer")

    def wait_until_matched(self):
        self.wait(lambda: all(c.publisher.get_subscription_count() for c in self.contenders))

    def report(self, contender, node="action_classifier"):
        """The values in the next diagnostics of one of our nodes."""
        name = f"{contender.namespace[1:]}/{node}"
        self._reports.pop(name, None)
        self.wait(lambda: "frames" in self._reports.get(name, ()))
        return self._reports[name]

    def play(self, messages, seconds, step=None):
        """Send `messages` over and over. Stamps are the time now, or else `step` seconds apart."""
        due, slot = time.monotonic(), PERIOD / len(self.contenders)
        for _ in range(round(seconds / PERIOD)):
            for contender in self.contenders:
                due += slot
                self.loop.run_until(lambda: False, due - time.monotonic())
                index = len(contender.sent)
                stamp = 1e6 + index * step if step else time.time()
                data = stamped(messages[index % len(messages)], stamp)
                contender.sent[round(stamp, 6)] = time.monotonic()
                contender.publisher.publish(data)

    def _on_report(self, message):
        for status in message.status:
            self._reports[status.name] = {value.key: value.value for value in status.values}
