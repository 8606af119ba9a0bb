"""One thread that serves the nodes' subscriptions and services, and ticks five times a second."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from skel_action_ros.ros.nodes.wait_set import Executor, WaitSet, missing_names

TICK = 0.2  # seconds
_EARLY = 0.04  # a tick that is nearly due follows a frame, so that it delays no other


class Loop:
    """A raw subscription's callback gets the bytes and rclpy's message info.

    Only ticks and services may create or destroy subscriptions. ROS timers are not served.
    """

    def __init__(self, nodes: Sequence[Any], tick: Callable[[], None] = lambda: None) -> None:
        self._tick, self._due = tick, time.monotonic()
        self._waiter = Executor(nodes) if missing_names() else WaitSet(nodes)

    def run_until(self, done: Callable[[], object], timeout: float = float("inf")) -> bool:
        """Serve until `done`, which is asked after each wake-up. False if time ran out first."""
        deadline = time.monotonic() + timeout
        self._waiter.refresh()
        while not done():
            now = time.monotonic()
            if now >= deadline:
                return False
            self._waiter.serve(min(self._due, deadline) - now)
            now = time.monotonic()
            if now >= self._due - _EARLY:
                self._due = max(self._due + TICK, now + TICK / 2)
                self._tick()
                self._waiter.refresh()
        return True
