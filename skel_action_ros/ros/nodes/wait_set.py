"""Wait for messages and requests, and call their callbacks. All our use of rclpy's private parts.

rclpy's executors build a wait set, and a task for each callback, at every wake-up. That costs
more than recognition does. `WaitSet` keeps one and calls straight through, with the calls that
those executors make. Where rclpy lacks one of them, its executor does the job.
"""

from collections.abc import Sequence
from typing import Any

from rclpy.executors import SingleThreadedExecutor

from skel_action_ros.lookup import find, missing

_rclpy = find("rclpy.impl.implementation_singleton:rclpy_implementation")
NAMES = (
    "RCLError", "Service.pointer", "Service.service_take_request", "Subscription.take_message",
    "WaitSet.add_service", "WaitSet.add_subscription", "WaitSet.clear_entities",
    "WaitSet.get_ready_entities", "WaitSet.is_ready", "WaitSet.wait",
)  # fmt: skip


def missing_names() -> list[str]:
    """The private names that this rclpy lacks."""
    return missing(_rclpy, NAMES)


class Executor:
    """rclpy's own way."""

    def __init__(self, nodes: Sequence[Any]) -> None:
        self._executor = SingleThreadedExecutor(context=nodes[0].context)
        self._logger = nodes[0].get_logger()
        for node in nodes:
            self._executor.add_node(node)

    def refresh(self) -> None:
        """The executor notices new subscriptions by itself."""

    def serve(self, seconds: float) -> None:
        """Wait that long at most, and call one callback."""
        try:
            self._executor.spin_once(max(0.0, seconds))
        except Exception as error:  # rclpy raises on a lifecycle transition that is not allowed
            self._logger.warning(f"a callback failed: {error!r}")


class WaitSet:
    """Serves subscriptions and services, but no timers."""

    def __init__(self, nodes: Sequence[Any]) -> None:
        self._nodes = nodes
        self._subscriptions: list[Any] | None = None
        self._services = [(node, service) for node in nodes for service in node.services]
        self._service_handles = [service.handle for _, service in self._services]

    def serve(self, seconds: float) -> None:
        """Wait that long at most, and call the callbacks of all that is ready."""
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
            self.refresh()

    def refresh(self) -> None:
        """Take note of subscriptions that were created or destroyed."""
        subscriptions = [found for node in self._nodes for found in node.subscriptions]
        if subscriptions != self._subscriptions:
            self._subscriptions = subscriptions
            self._takers = [(subscription.handle, subscription) for subscription in subscriptions]
            # rcl refuses to wait on an empty set, so there is room for one unused guard.
            self._wait_set = _rclpy.WaitSet(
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
    except _rclpy.RCLError as error:
        node.get_logger().warning(f"a caller of {service.srv_name} has gone: {error}")
