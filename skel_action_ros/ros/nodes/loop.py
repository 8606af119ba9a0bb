"""One thread that serves the nodes' subscriptions and services, and ticks five times a second.

rclpy's executors build a wait set, and a task for each callback, at every wake-up. That costs
more than recognition does. This loop keeps its wait set and calls straight through, with the
calls that those executors make on Humble, Jazzy and later.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation

TICK = 0.2  # seconds
_EARLY = 0.04  # a tick that is nearly due follows a frame, so that it delays no other


class Loop:
    """A raw subscription's callback gets the bytes and rclpy's message info.

    Only ticks and services may create or destroy subscriptions. ROS timers are not served.
    """

    def __init__(self, nodes: Sequence[Any], tick: Callable[[], None] = lambda: None) -> None:
        self._nodes, self._tick = nodes, tick
        self._due = time.monotonic()
        self._subscriptions: list[Any] | None = None
        self._services = [(node, service) for node in nodes for service in node.services]
        self._service_handles = [service.handle for _, service in self._services]

    def run_until(self, done: Callable[[], object], timeout: float = float("inf")) -> bool:
        """Serve until `done`, which is asked after each wake-up. False if time ran out first."""
        deadline = time.monotonic() + timeout
        self._refresh()
        while not done():
            now = time.monotonic()
            if now >= deadline:
                return False
            self._wait(min(self._due, deadline) - now)
            now = time.monotonic()
            if now >= self._due - _EARLY:
                self._due = max(self._due + TICK, now + TICK / 2)
                self._tick()
                self._refresh()
        return True

    def _wait(self, seconds: float) -> None:
        wait_set = self._wait_set
        wait_set.clear_entities()
        for handle, _ in self._takers:
            wait_set.add_subscription(handle)
        for handle in self._service_handles:
            wait_set.add_service(handle)
        wait_set.wait(max(0, int(seconds * 1e9)))
        for index, (handle, subscription) in enumerate(self._takers):
            if wait_set.is_ready("subscription", index):
                taken = handle.take_message(subscription.msg_type, subscription.raw)
                if taken is not None:
                    subscription.callback(*(taken if subscription.raw else taken[:1]))
        if self._services and (ready := wait_set.get_ready_entities("service")):
            for node, service in self._services:
                if service.handle.pointer in ready:
                    _answer(node, service)
            self._refresh()

    def _refresh(self) -> None:
        subscriptions = [found for node in self._nodes for found in node.subscriptions]
        if subscriptions != self._subscriptions:
            self._subscriptions = subscriptions
            self._takers = [(subscription.handle, subscription) for subscription in subscriptions]
            # rcl refuses to wait on an empty set, so there is room for one unused guard.
            self._wait_set = rclpy_implementation.WaitSet(
                len(subscriptions), 1, 0, 0, len(self._services), 0, self._nodes[0].context.handle
            )


def _answer(node: Any, service: Any) -> None:
    request, header = service.handle.service_take_request(service.srv_type.Request)
    if header is None:
        return
    response = service.srv_type.Response()
    try:
        response = service.callback(request, response)
    except Exception as error:  # rclpy raises on a lifecycle transition that is not allowed
        node.get_logger().warning(f"refused a request to {service.srv_name}: {error}")
    try:
        service.send_response(response, header)
    except rclpy_implementation.RCLError as error:
        node.get_logger().warning(f"a caller of {service.srv_name} has gone: {error}")
