"""A node's health on /diagnostics, per REP 107, and in its log when something changes."""

import socket
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from skel_action_ros.ros import topics
from skel_action_ros.ros.outputs.delivery import await_delivery

OK, WARN, ERROR = 0, 1, 2
UNAVAILABLE = "unavailable"

_DRAIN = 0.5  # seconds
_REPEAT = 30.0  # seconds for which a finding must be absent to be logged again


class Finding(NamedTuple):
    """One sentence that an operator can act on. Figures that change go in the values."""

    level: int
    text: str


class Diagnostics:
    """Publishes one status for `node`."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, 10)
        self._name = status_name(node.get_namespace(), node.get_name())
        self._found: dict[str, float] = {}

    def publish(self, findings: Sequence[Finding], values: Mapping[str, object]) -> None:
        """Report `findings`, the worst first. A value of None is unavailable."""
        findings = sorted(findings, key=lambda finding: -finding.level)
        self._log(findings)
        if not self._publisher.get_subscription_count():
            return
        status = DiagnosticStatus(
            level=bytes([findings[0].level if findings else OK]),
            name=self._name,
            message="; ".join(finding.text for finding in findings) or "working",
            hardware_id=socket.gethostname(),
            values=[
                KeyValue(key=key, value=UNAVAILABLE if value is None else str(value))
                for key, value in values.items()
            ],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def drain(self) -> None:
        """Wait until the last report has arrived: a process that has ended cannot send it again."""
        await_delivery([self._publisher], _DRAIN)

    def _log(self, findings: Sequence[Finding]) -> None:
        now = time.monotonic()
        self._found = {text: at for text, at in self._found.items() if now - at < _REPEAT}
        for level, text in findings:
            if text not in self._found and level == ERROR:
                self._node.get_logger().error(text)
            elif text not in self._found and level == WARN:
                self._node.get_logger().warning(text)
            self._found[text] = now


def status_name(namespace: str, node: str) -> str:
    """The name under which a node reports."""
    return f"{namespace.rstrip('/')}/{node}".lstrip("/")


class Changes:
    """Turns running totals into what happened since the last report."""

    def __init__(self) -> None:
        self._totals: Mapping[str, int] = {}

    def since_last(self, totals: Mapping[str, int]) -> dict[str, int]:
        """The rise of each total."""
        rises = {name: max(0, total - self._totals.get(name, 0)) for name, total in totals.items()}
        self._totals = dict(totals)
        return rises
