"""A small client, so that a behaviour can act on people's actions in a few lines."""

import atexit
import json
import math
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String

from skel_action_ros.errors import SkelActionError
from skel_action_ros.recognize.events import Event, Pointing
from skel_action_ros.recognize.label_choice import remedy
from skel_action_ros.ros import topics
from skel_action_ros.ros.session import spinning, tool_node
from skel_action_ros.text import listed

Callback = Callable[[Event], object]
Labels = str | Iterable[str] | None  # one, several, or any

_CHECK_EVERY = 0.1  # seconds
_BACKLOG = 0.25  # seconds after a stall in which heartbeats are taken to be old
_RESENT = 5.0  # seconds after a stall in which DDS may still deliver the events sent during it
_UNREADABLE = (ValueError, KeyError, TypeError)


@dataclass(eq=False)
class _Listener:
    """A callback, and the events that it is for."""

    phase: str
    labels: frozenset[str]  # empty for any
    callback: Callback
    cooldown: float = 0.0
    called: dict[str, float] = field(default_factory=dict)  # when last, by label

    def accepts(self, event: Event, now: float) -> bool:
        """Whether to call back. If so, the label's cooldown begins."""
        if event.phase != self.phase or (self.labels and event.label not in self.labels):
            return False
        if now - self.called.get(event.label, -math.inf) < self.cooldown:
            return False
        self.called[event.label] = now
        return True


class ActionClient:
    """Listens to the recogniser in `namespace`, which is relative to the node's own.

    Callbacks run in the executor that spins `node`. With no node, the client has its own, and a
    thread for it. Every start that it reports gets an end: one that the recogniser's heartbeat
    has not confirmed for `timeout` seconds ends as `lost`.

        with ActionClient() as actions:
            event = actions.wait_for("wave", timeout=30)
    """

    def __init__(self, node: Any = None, namespace: str = "", timeout: float = 1.0) -> None:
        self._timeout = timeout
        self._listeners: list[_Listener] = []
        self._open: dict[str, Event] = {}
        self._confirmed: dict[str, float] = {}
        self._state: dict[str, Any] = {}
        self._warned: set[str] = set()
        self._heard = self._stalled = -math.inf
        self._resumed = -math.inf  # the stamp of the first heartbeat after a stall
        self._served = time.monotonic()
        self._cleanup = cleanup = ExitStack()
        self._node = node or cleanup.enter_context(tool_node("action_client", arguments=sys.argv))
        prefix = namespace.rstrip("/") + "/" if namespace else ""
        for topic, callback, qos in (
            (topics.EVENTS, self._on_event, topics.RELIABLE),
            (topics.STATE, self._on_state, topics.NEWEST),
        ):
            subscription = self._node.create_subscription(String, prefix + topic, callback, qos)
            cleanup.callback(self._node.destroy_subscription, subscription)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        timer = self._node.create_timer(_CHECK_EVERY, self._expire, clock=steady)
        cleanup.callback(self._node.destroy_timer, timer)
        self._closing = threading.RLock()
        self._thread = None if node else cleanup.enter_context(spinning(self._node))
        if self._thread:
            cleanup.callback(atexit.unregister, atexit.register(self.close))

    def on_start(self, label: Labels, callback: Callback, cooldown: float = 0.0) -> None:
        """Call `callback(event)` whenever `label` starts: one label, a list, or None for any.

        After a call, that label is passed over for `cooldown` seconds, whoever performs it. Other
        labels are not, so that one command never swallows a different one.
        """
        if not cooldown >= 0:
            raise SkelActionError(f"the cooldown is {cooldown}: give 0 or more seconds")
        self._listen(_Listener("start", _label_set(label), callback, cooldown))

    def on_end(self, label: Labels, callback: Callback) -> None:
        """Call `callback(event)` whenever `label` ends, for whatever `event.reason`."""
        self._listen(_Listener("end", _label_set(label), callback))

    def wait_for(self, label: Labels = None, timeout: float | None = None) -> Event | None:
        """The next start of `label`, or None after `timeout` seconds. Not for use in a callback."""
        found: list[Event] = []
        self._listen(entry := _Listener("start", _label_set(label), found.append))
        try:
            return found[0] if self._wait(lambda: found, timeout) else None
        finally:
            self._listeners = [other for other in self._listeners if other is not entry]

    def wait_until_ready(self, timeout: float | None = None) -> bool:
        """Wait until the recogniser is `healthy`. Returns whether it is."""
        return self._wait(lambda: self.healthy, timeout)

    @property
    def state(self) -> dict[str, Any]:
        """The latest `action/state`; empty while there is no heartbeat."""
        return self._state if time.monotonic() - self._heard < self._timeout else {}

    @property
    def healthy(self) -> bool:
        """Whether the recogniser is alive, active and getting good input."""
        state = self.state
        return bool(state.get("healthy") and state.get("active"))

    def current(self) -> dict[int | str, Event]:
        """The start of each person's open action, by person."""
        oldest = time.monotonic() - self._timeout
        starts = list(self._open.values())
        return {e.person: e for e in starts if self._confirmed.get(e.id, -math.inf) > oldest}

    def pointing(self) -> dict[int | str, Pointing]:
        """Where each person who points does so now, by person, in `state["frame_id"]`."""
        people = self.state.get("people", ())
        return {p["person"]: ray for p in people if (ray := Pointing.from_dict(p["pointing"]))}

    def postures(self) -> dict[int | str, str | None]:
        """`standing`, `sitting`, `lying` or None for everyone in view, by person."""
        return {person["person"]: person["posture"] for person in self.state.get("people", ())}

    def close(self) -> None:
        """Stop listening, and end what is open."""
        if threading.current_thread() is self._thread:  # in a callback, which must return first
            threading.Thread(target=self.close, daemon=False).start()
            return
        with self._closing:
            self._cleanup.close()
            self._heard = -math.inf
            while self._open:
                self._lose(next(iter(self._open.values())))

    def __enter__(self) -> "ActionClient":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _listen(self, listener: _Listener) -> None:
        self._listeners = [*self._listeners, listener]  # a new list: another thread may be reading

    def _wait(self, done: Callable[[], object], timeout: float | None) -> bool:
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        with ExitStack() as cleanup:
            pause: Callable[[float], object] = time.sleep
            spinner = self._node.executor
            if not (self._thread or (spinner and self._node in spinner.get_nodes())):
                executor = SingleThreadedExecutor(context=self._node.context)
                executor.add_node(self._node)
                cleanup.callback(executor.shutdown)
                pause = executor.spin_once
            while not done() and time.monotonic() < deadline and self._node.context.ok():
                pause(0.005)
        return bool(done())

    def _serve(self) -> float:
        """The time. Notices if no callback has run for long, as then old messages are queued."""
        now = time.monotonic()
        if now - self._served > self._timeout:
            self._stalled, self._resumed = now, math.inf
        self._served = now
        return now

    def _on_event(self, message: Any) -> None:
        now = self._serve()
        try:
            event = Event.from_json(message.data)
            fresh = event.stamp >= self._resumed or now - self._stalled > _RESENT
        except _UNREADABLE:
            return
        if event.phase == "end" and event.id in self._open:
            self._close(event)
        elif event.phase == "start" and fresh:
            for start in [start for start in self._open.values() if start.person == event.person]:
                self._lose(start)  # its recogniser has been restarted
            self._confirmed[event.id], self._open[event.id] = now, event
            self._tell(event)

    def _on_state(self, message: Any) -> None:
        now = self._serve()
        with suppress(*_UNREADABLE):
            state = json.loads(message.data)
            if now - self._stalled > _BACKLOG:
                self._confirmed |= dict.fromkeys(self._open.keys() & state["open"], now)
                self._state, self._heard = state, now
                self._resumed = min(self._resumed, state["stamp"] or -math.inf)
                if state["labels"]:
                    self._check_labels(state["labels"], state["actions"] or state["labels"])

    def _check_labels(self, known: list[str], published: list[str]) -> None:
        """Warn once of each awaited label that cannot come. It may yet be taught, so no error."""
        awaited = {label for listener in self._listeners for label in listener.labels}
        for label in sorted(awaited - self._warned - set(published)):
            self._warned.add(label)
            advice = (
                f"add it to the `actions` setting, which is {listed(published)}"
                if label in known
                else remedy(label, published)
            )
            self._node.get_logger().warning(f"the recogniser does not publish {label!r}: {advice}")
        self._warned -= set(published)  # another model may lack it again

    def _expire(self) -> None:
        oldest = self._serve() - self._timeout
        for start in [start for start in self._open.values() if self._confirmed[start.id] < oldest]:
            self._lose(start)

    def _lose(self, start: Event) -> None:
        stamp = max(start.stamp, self._state.get("stamp") or start.stamp)
        self._close(
            replace(start, phase="end", reason="lost", stamp=stamp, end=stamp, latency_ms=None)
        )

    def _close(self, end: Event) -> None:
        del self._open[end.id], self._confirmed[end.id]
        self._tell(end)

    def _tell(self, event: Event) -> None:
        """Every callback hears of it, in order, even if an earlier one raises."""
        now = time.monotonic()
        with ExitStack() as calls:
            for listener in reversed(self._listeners):
                if listener.accepts(event, now):
                    calls.callback(self._call, listener.callback, event)

    def _call(self, callback: Callback, event: Event) -> None:
        """A start is old news once an earlier callback has closed the client, and so ended it."""
        if event.phase == "end" or event.id in self._open:
            callback(event)


def _label_set(label: Labels) -> frozenset[str]:
    if label is None:
        return frozenset()
    labels = list(label) if isinstance(label, Iterable) and not isinstance(label, str) else [label]
    if not labels or not all(isinstance(each, str) for each in labels):
        raise SkelActionError(f"cannot listen for {label!r}: give a label, a list of them, or None")
    return frozenset(labels)
