"""Real graphs in separate processes, a fake camera, and an ordinary listener, over loopback DDS."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import count, cycle
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy")

from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from benchmarks.stage import azure_messages, stamped
from skel_action_ros.ros.launching.loopback import loopback
from skel_action_ros.ros.session import spinning, tool_node
from skel_action_ros.synthetic import Act, script

ROOT = Path(__file__).parents[2]
FEATURES, CLASSIFIER = "skeleton_features", "action_classifier"
WAVE, KICK = "high_arm_wave", "side_kick"
OK, WARN, ERROR = 0, 1, 2
PATIENCE = 120.0  # enough for a cold compilation on a busy machine

_numbers = count()


def until(condition, timeout=PATIENCE):
    """The first true value of `condition`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


@cache
def acted(action, seconds=None):
    """The joints of one synthetic person who rests, acts and rests."""
    return script([Act(action, seconds=seconds)], seed=0, person=0, pause=1.5).frames.joints


def to_and_fro(joints):
    return cycle([*joints, *joints[-2:0:-1]])


def is_alive(pid):
    status = Path(f"/proc/{pid}/stat")
    try:
        return status.read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Program(subprocess.Popen):
    """A Python process whose output can be read while it runs."""

    def __init__(self, arguments, env, prefix=()):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = [*prefix, sys.executable, *map(str, arguments)]
        paths = os.pathsep.join(filter(None, [str(ROOT), env.get("PYTHONPATH")]))
        env = env | {"PYTHONPATH": paths, "PYTHONUNBUFFERED": "1"}
        super().__init__(
            command, stdout=self._log, stderr=self._log, env=env, start_new_session=True
        )

    @property
    def output(self):
        return Path(self._log.name).read_text()

    def children(self):
        """The process id of each of a graph's processes, by name."""
        pids = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
        lines = {}
        for pid in pids:
            with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
                lines[pid] = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
        ours = "skel_action_ros.ros.launching.main"
        return {w[w.index(ours) + 1]: int(pid) for pid, w in lines.items() if ours in w}

    def finish(self):
        """The exit status, of an end without a traceback."""
        status = self.wait(PATIENCE)
        assert "Traceback" not in self.output, self.output
        return status

    def end(self):
        self.send_signal(signal.SIGCONT)
        self.terminate()
        self.wait(PATIENCE)
        print(self.output)


class Rig:
    """A namespace of its own, in which everything that the recogniser says is kept."""

    def __init__(self, cleanup, namespace=None):
        self.cleanup = cleanup
        self.namespace = f"/rig_{next(_numbers)}" if namespace is None else namespace
        self.environment, self._clients = dict(os.environ), {}
        self.node = cleanup.enter_context(tool_node("rig", self.namespace))
        self.actions = self.collect(String, "action", lambda message: message.data)
        self.events = self.collect(String, "action/events", lambda m: json.loads(m.data))
        self.states = self.collect(String, "action/state", lambda m: json.loads(m.data))
        self.statuses = self.collect(DiagnosticArray, "/diagnostics", lambda m: m.status[0])
        cleanup.enter_context(spinning(self.node))

    def collect(self, message, topic, convert=lambda message: message):
        """A list that grows with the topic."""
        heard = []
        self.node.create_subscription(message, topic, lambda m: heard.append(convert(m)), 1000)
        return heard

    def python(self, *arguments, prefix=()):
        program = Program(arguments, self.environment, prefix)
        self.cleanup.callback(program.end)
        return program

    def command(self, name, *arguments, model="kard"):
        """`skel-action NAME`, in this namespace. `run` has `model` unless told otherwise."""
        if name == "run" and model:
            arguments = ("--model", model, *arguments)
        return self.python("-m", "skel_action_ros", name, "--namespace", self.namespace, *arguments)

    def by_hand(self, node, *parameters, prefix=()):
        """One node, as `ros2 run` starts it."""
        code = f"from skel_action_ros.ros.launching.main import {node}; raise SystemExit({node}())"
        words = [word for parameter in ("model:=kard", *parameters) for word in ("-p", parameter)]
        remap = ("-r", f"__ns:={self.namespace}")
        return self.python("-c", code, "--ros-args", *remap, *words, prefix=prefix)

    def state(self, condition=lambda state: True):
        """The next heartbeat that meets `condition`."""
        seen = len(self.states)
        return until(lambda: next(filter(condition, self.states[seen:]), None))

    def status(self, node, text="", condition=lambda values: True):
        """The level, message and values of the node's next report that says `text`."""
        seen, name = len(self.statuses), f"{self.namespace}/{node}".lstrip("/")

        def found():
            for status in self.statuses[seen:]:
                values = {value.key: value.value for value in status.values}
                if status.name == name and text in status.message and condition(values):
                    return ord(status.level), status.message, values
            return None

        return until(found)

    def call(self, service, name, request):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service, name)
        client = self._clients[name]
        assert client.wait_for_service(PATIENCE)
        future = client.call_async(request)
        until(future.done)
        return future.result()

    def set(self, name, value, node=CLASSIFIER):
        """The result of setting a parameter."""
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        request = SetParameters.Request(parameters=parameters)
        return self.call(SetParameters, f"{node}/set_parameters", request).results[0]

    def transition(self, label, node=CLASSIFIER):
        """Whether a lifecycle transition, by name or number, succeeded."""
        request = ChangeState.Request()
        setattr(request.transition, "label" if isinstance(label, str) else "id", label)
        return self.call(ChangeState, f"{node}/change_state", request).success

    def ready(self):
        """Wait until somebody is in view, and doing nothing."""
        return self.state(lambda s: s["healthy"] and s["active"] and s["people"] and not s["open"])

    def perform(self, camera, *actions):
        """The labels that `action` gives for the camera's person doing `actions`."""
        seen = len(self.actions)
        for action in actions:
            camera.play(acted(action))
        stamp = camera.stamp
        self.state(lambda state: (state["stamp"] or 0) > stamp)
        return self.actions[seen:]

    @contextmanager
    def holding(self, camera, action=WAVE):
        """Somebody keeps up `action`. Yields its start."""
        seen = len(self.events)
        camera.play(acted(action, 6.0)[:75], then=acted(action, 6.0)[75:165])
        try:
            yield until(lambda: [e for e in self.events[seen:] if e["phase"] == "start"])[0]
        finally:
            camera.play([])

    def end_of(self, start):
        return until(lambda: next((e for e in self.events if _ends(e, start)), None))


def _ends(event, start):
    return event["phase"] == "end" and event["id"] == start["id"]


@cache
def _encoded(joints, person):
    return azure_messages(np.frombuffer(joints, np.float32).reshape(1, 1, -1, 3), person)[0]


class Camera:
    """An Azure Kinect that sees one person, at rest unless told otherwise.

    Its stamps are from 2001 and it plays actions at `speed`; with speed None it is a live camera.
    """

    def __init__(self, rig, topic="body_tracking_data", speed=12.0):
        self.node, self.topic, self.speed = rig.node, topic, speed
        self.stamp, self.period, self.person = 1e9, 1 / 30, 1
        self.alter = lambda joints: joints
        self._queue, self._afterwards = deque(), to_and_fro(acted(WAVE)[:30])
        self.publisher = None
        self.start()
        rig.cleanup.callback(self.stop)

    def start(self):
        self.publisher = self.node.create_publisher(MarkerArray, self.topic, 200)
        self._thread = threading.Thread(target=self._send, daemon=True)
        self._running = True
        self._thread.start()

    def stop(self):
        if self.publisher:
            self._running = False
            self._thread.join()
            self.node.destroy_publisher(self.publisher)
            self.publisher = None

    def cue(self, joints, then=None):
        """Send `joints`, and afterwards go to and fro through `then`."""
        self._queue.extend(joints)
        self._afterwards = to_and_fro(acted(WAVE)[:30] if then is None else then)

    def play(self, joints, then=None):
        """As `cue`, but it returns once `joints` are sent."""
        self.cue(joints, then)
        until(lambda: not self._queue)

    def _send(self):
        while self._running:
            began, speed = time.monotonic(), (self._queue and self.speed) or 1
            joints = self._queue.popleft() if self._queue else next(self._afterwards)
            self.stamp = self.stamp + self.period if self.speed else time.time()
            message = _encoded(self.alter(joints).tobytes(), self.person)
            self.publisher.publish(stamped(message, self.stamp))
            time.sleep(max(0, began + self.period / speed - time.monotonic()))


@contextmanager
def new_rig(namespace=None):
    with ExitStack() as cleanup:
        yield Rig(cleanup, namespace)


@pytest.fixture(scope="module")
def domain():
    with loopback():
        yield


@pytest.fixture
def rig(domain):
    with new_rig() as rig:
        yield rig
