"""The processes of the graph: a node, both nodes, or the player.

`python -m skel_action_ros.ros.launching.main NAME ORDERS [--ros-args ...]` is what the graph runs.
"""

import gc
import json
import os
import shutil
import signal
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from skel_action_ros.errors import SkelActionError
from skel_action_ros.ros.installed import require_ros
from skel_action_ros.ros.launching.graph import (
    BOTH_NODES,
    PLAYER_NODE,
    REFUSAL_FILE,
    REFUSED,
    Orders,
)
from skel_action_ros.ros.stops import stop_signals
from skel_action_ros.settings.nodes import CLASSIFIER_NODE, FEATURE_NODE
from skel_action_ros.threads import use_one_thread

_LONG_COLLECTION = 0.001  # seconds of CPU
_EARLY_LOOKS, _BETWEEN_LOOKS = 50, 0.01  # seconds


def skeleton_features() -> int:
    """The feature node alone, for `ros2 run`."""
    return _Process(FEATURE_NODE, Orders()).run()


def action_classifier() -> int:
    """The classifier node alone, for `ros2 run`."""
    return _Process(CLASSIFIER_NODE, Orders()).run()


class _Process:
    def __init__(self, name: str, orders: Orders) -> None:
        self._name, self._orders = name, orders
        self._running = self._stopping = False
        self._has_run = Path(orders.folder, f"{name}.ran") if orders.folder else None

    def run(self) -> int:
        """Return the exit status. A failure before the first successful start is final."""
        for number in stop_signals():
            signal.signal(number, self._on_signal)
        use_one_thread()
        try:
            require_ros()
            with ExitStack() as cleanup:
                self._serve(cleanup)
        except SkelActionError as error:
            return self._fail(str(error))
        except ModuleNotFoundError as error:
            return self._fail(f"{sys.executable} lacks {error.name}: install it, as in the README")
        except Exception as error:
            traceback.print_exc()
            return self._fail(f"{self._name} failed: {error!r}")
        finally:
            if self._orphaned:
                shutil.rmtree(self._orders.folder, ignore_errors=True)
        return 0

    def _serve(self, cleanup: ExitStack) -> None:
        from rclpy.logging import get_logging_severity_from_string, set_logger_level

        from skel_action_ros.ros.nodes.loop import Loop
        from skel_action_ros.ros.session import ros_context

        context = cleanup.enter_context(ros_context(sys.argv))
        nodes = _create(self._name, self._orders, context, lambda: self._stopped)
        for node in nodes:
            cleanup.callback(node.destroy_node)
            if level := self._orders.values.get("log_level"):
                set_logger_level(node.get_logger().name, get_logging_severity_from_string(level))
        if self._name == PLAYER_NODE:
            self._running = True
            nodes[0].play()
            return
        for node in nodes:
            node.start()
            cleanup.callback(node.stop)
        if self._has_run:
            with suppress(OSError):
                self._has_run.touch()

        def tick() -> None:
            self._stopping = self._stopped
            for node in nodes:
                node.on_tick()
            _collect_garbage()

        gc.freeze()
        gc.disable()
        self._running = True
        loop = Loop(nodes, tick)
        if self._name != CLASSIFIER_NODE and not self._orders.replay:
            # DDS reports the tracker's topic within moments. Don't leave it until the next tick.
            for _ in range(_EARLY_LOOKS):
                loop.run_until(lambda: self._stopping, _BETWEEN_LOOKS)
                nodes[-1].tick()
        loop.run_until(lambda: self._stopping)

    @property
    def _stopped(self) -> bool:
        return self._stopping or self._orphaned

    @property
    def _orphaned(self) -> bool:
        """Whether the launcher was killed before it could stop its processes and tidy up."""
        return self._orders.parent not in (0, os.getppid())

    def _on_signal(self, *_: object) -> None:
        if not self._running:  # nothing is open yet, and a compilation cannot be interrupted
            os._exit(0)
        self._stopping = True

    def _fail(self, reason: str) -> int:
        reason = " ".join(reason.splitlines())
        if self._has_run and not self._has_run.exists():
            # The launcher says it, once, however many processes have the same complaint.
            with suppress(OSError):
                Path(self._orders.folder, f"{self._name}.{REFUSAL_FILE}").write_text(reason)
                return REFUSED
        print(f"{self._name}: {reason}", file=sys.stderr)
        return 1


def _collect_garbage() -> None:
    """Collect between frames only. What start-up or a late load made is then left out for good."""
    began = time.thread_time()
    gc.collect()
    if time.thread_time() - began > _LONG_COLLECTION:
        gc.freeze()


def _create(name: str, orders: Orders, context: Any, stopped: Callable[[], bool]) -> Sequence[Any]:
    """Each process imports only what it runs."""
    if name == PLAYER_NODE:
        from skel_action_ros.ros.inputs.player import Player

        return [Player(orders, context, stopped)]
    classifiers = []
    if name != FEATURE_NODE:
        from skel_action_ros.ros.nodes.classifier_node import ClassifierNode

        classifiers = [ClassifierNode(orders, context, subscribe=name != BOTH_NODES)]
    if name == CLASSIFIER_NODE:
        return classifiers
    from skel_action_ros.ros.nodes.feature_node import FeatureNode

    return [*classifiers, FeatureNode(orders, context, *(node.take for node in classifiers))]


if __name__ == "__main__":
    sys.exit(_Process(sys.argv[1], Orders(*json.loads(sys.argv[2]))).run())
