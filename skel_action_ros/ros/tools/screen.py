"""The terminal view of `skel-action watch`: people, scores, events and latency."""

import math
import shutil
import sys
import time
from collections import deque
from collections.abc import Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor

from skel_action_ros.recognize.events import Event
from skel_action_ros.ros import topics
from skel_action_ros.ros.client import ActionClient
from skel_action_ros.ros.outputs.diagnostics import ERROR, OK, UNAVAILABLE, WARN, status_name
from skel_action_ros.ros.session import tool_node
from skel_action_ros.settings.nodes import CLASSIFIER_NODE, FEATURE_NODE
from skel_action_ros.text import printable

Line = tuple[str, str]  # an ANSI style, and plain text

_PERIOD = 0.2  # seconds
_FRESH = 3.0  # seconds for which a node's diagnostics are shown
_BOLD, _DIM, _GREEN = "1", "2", "1;32"
_LEVELS = {OK: "", WARN: "33", ERROR: "31"}
_BAR, _SCORES = 20, 3


class Screen:
    """Gathers what a namespace's recogniser says."""

    def __init__(self, node: Any) -> None:
        self._namespace = node.get_namespace()
        self._names = {status_name(self._namespace, n): n for n in (FEATURE_NODE, CLASSIFIER_NODE)}
        self._reports: dict[str, tuple[float, Any]] = {}
        self.history: deque[str] = deque(maxlen=50)
        self._client = ActionClient(node)
        self._client.on_start(None, self._on_start)
        node.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, self._on_diagnostics, 50)

    def lines(self, height: int) -> list[Line]:
        """The view. People get fewer scores each as it fills."""
        state = self._client.state
        if not state:
            return [("33", f"waiting for a recogniser in the namespace {self._namespace}")]
        now = time.monotonic()
        reports = [status for at, status in self._reports.values() if now - at < _FRESH]
        values = {value.key: value.value for status in reports for value in status.values}
        lines = [
            (_BOLD, f"{_activity(state)}   {state['rate_hz']:g} Hz   {values.get('topic', '')}"),
            (_DIM, f"model {state['model']}"),
            ("", _latencies(values)),
        ]
        for status in reports:
            if (level := ord(status.level)) != OK:
                lines += [(_LEVELS.get(level, ""), text) for text in status.message.split("; ")]
        lines.append(("", ""))
        people = state["people"]
        scores = min(_SCORES, (height - len(lines) - 5) // max(len(people), 1) - 1)
        for person in people:
            lines += _person(person, max(scores, 0))
        lines += [(_DIM, "nobody in view")] * (not people) + [("", "")]
        return (lines + [("", entry) for entry in reversed(self.history)])[:height]

    def _on_start(self, event: Event) -> None:
        facts = f"person {event.person}, {event.side}, score {event.score:.2f}"
        self.history.append(f"{time.strftime('%H:%M:%S')}  {event.label}  ({facts})")

    def _on_diagnostics(self, message: Any) -> None:
        for status in message.status:
            if status.name in self._names:
                self._reports[status.name] = time.monotonic(), status


def watch(namespace: str) -> None:
    """Redraw until interrupted. Into a pipe or a file, write a line for each action instead."""
    with tool_node("watch", namespace) as node:
        screen, executor = Screen(node), SingleThreadedExecutor(context=node.context)
        executor.add_node(node)
        terminal = sys.stdout.isatty()
        try:
            print(
                "\x1b[?1049h\x1b[?25l\x1b[?7l" * terminal, end=""
            )  # own screen, no cursor or wrap
            while True:
                deadline = time.monotonic() + _PERIOD
                while (left := deadline - time.monotonic()) > 0:
                    executor.spin_once(left)
                if terminal:
                    width, height = shutil.get_terminal_size()
                    rows = (
                        f"\x1b[{s}m{printable(t)[:width]}\x1b[m" for s, t in screen.lines(height)
                    )
                    print("\x1b[H" + "\x1b[K\n".join(rows) + "\x1b[J", end="", flush=True)
                while not terminal and screen.history:
                    print(printable(screen.history.popleft()), flush=True)
        finally:
            print("\x1b[?7h\x1b[?25h\x1b[?1049l" * terminal, end="", flush=True)
            executor.shutdown()


def _activity(state: Mapping[str, Any]) -> str:
    if not state["active"]:
        return "paused"
    if state["muted_by"]:
        return f"muted by {', '.join(state['muted_by'])}"
    return "recognising" if state["healthy"] else "no usable input"


def _latencies(values: Mapping[str, str]) -> str:
    parts = []
    for stage in ("decode", "features", "classify", "camera_to_action"):
        p50, p99 = (values.get(f"{stage}_p{rank}_ms", UNAVAILABLE) for rank in (50, 99))
        figures = "-" if p50 == UNAVAILABLE else f"{float(p50):.2f}/{float(p99):.2f}"
        parts.append(f"{stage.replace('camera_to_action', 'total')} {figures}")
    return "ms p50/p99  " + "  ".join(parts)


def _person(person: Mapping[str, Any], scores: int) -> list[Line]:
    action = person["action"] or ("idle" if person["attended"] else "not attended")
    if floor := person["pointing"] and person["pointing"]["floor"]:
        action += f" at the floor, x {floor[0]:.1f} y {floor[1]:.1f}"
    distance = f"{math.hypot(*person['position']):.1f} m"
    facts = f"person {person['person']}", distance, person["posture"], action
    title = "   ".join(filter(None, facts))
    lines = [(_GREEN if person["action"] else _BOLD if person["attended"] else _DIM, title)]
    for label, score in sorted(person["scores"].items(), key=lambda pair: -pair[1])[:scores]:
        bar = ("#" * round(score * _BAR)).ljust(_BAR, ".")
        lines.append(("32" if label == person["action"] else "", f"  {bar} {score:.2f} {label}"))
    return lines
