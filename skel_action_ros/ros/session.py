"""A ROS context of our own, which leaves signals and rclpy's default context to their owner."""

import os
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from skel_action_ros.paths import expanded
from skel_action_ros.ros.launching.graph import absolute_namespace

_SERIALS = count(1)  # no two nodes may share a name


@contextmanager
def ros_context(arguments: Sequence[str] = ()) -> Iterator[Any]:
    """A context that has parsed the ROS `arguments`. A read-only home only costs the log file."""
    home = os.environ.get("ROS_HOME") or "~/.ros"
    logs = expanded(os.environ.get("ROS_LOG_DIR") or f"{home}/log")
    with suppress(OSError):
        logs.mkdir(parents=True, exist_ok=True)
    no_file = [] if os.access(logs, os.W_OK) else ["--ros-args", "--disable-external-lib-logs"]
    context = Context()
    context.init([*arguments, *no_file])
    try:
        yield context
    finally:
        context.try_shutdown()


@contextmanager
def tool_node(name: str, namespace: str = "", arguments: Sequence[str] = ()) -> Iterator[Any]:
    """A plain node, in a context of its own."""
    with ros_context(arguments) as context:
        node = Node(
            f"{name}_{os.getpid()}_{next(_SERIALS)}",
            namespace=absolute_namespace(namespace),
            context=context,
            start_parameter_services=False,
        )
        try:
            yield node
        finally:
            node.destroy_node()


@contextmanager
def spinning(node: Any) -> Iterator[threading.Thread]:
    """Run the node's callbacks in a thread, which is yielded, while the block runs."""
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    done = threading.Event()

    def spin() -> None:
        while not done.is_set() and node.context.ok():
            try:
                executor.spin_once()
            except Exception:  # one failed callback must not silence the others
                traceback.print_exc()

    # A guard with a callback makes spin_once return, which a bare wake-up does not.
    wake = node.create_guard_condition(lambda: None)
    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        done.set()
        wake.trigger()
        thread.join()
        executor.shutdown()
