"""Play a bag's skeletons to the nodes of one launch, and lose none."""

import json
import math
import time
from collections.abc import Callable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.playback import skeleton_messages
from skel_action_ros.ros import topics
from skel_action_ros.ros.inputs import replay
from skel_action_ros.ros.launching.graph import PLAYER_NODE, Orders
from skel_action_ros.ros.nodes.loop import Loop
from skel_action_ros.settings.graph import GraphSettings
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.nodes import CLASSIFIER_NODE, FEATURE_NODE

# Seconds, once the nodes are up, for a live recogniser to be seen and for subscribers to match.
# Fast DDS participants announce themselves every 3.
_DISCOVERY = 3.2
_LONGEST_GAP = 10.0  # seconds; a longer one is not waited out
_BETWEEN_PASSES = 0.1  # seconds


class Player(Node):
    """`play` returns once the classifier has taken the last frame, or `stopped` says so."""

    def __init__(self, orders: Orders, context: Any, stopped: Callable[[], object]) -> None:
        super().__init__(PLAYER_NODE, context=context, start_parameter_services=False)
        self._nodes_up = math.inf
        self._settings = GraphSettings.pick(orders.values)
        self._input = InputSettings.pick(orders.values)
        self._stopped = stopped
        self._sent = 0
        self._ready = dict.fromkeys((FEATURE_NODE, CLASSIFIER_NODE), False)
        self._taken = dict.fromkeys(self._ready, 0)
        self._passed = dict.fromkeys(self._ready, 0)
        self._publisher = self.create_publisher(
            replay.ENVELOPE, f"{orders.replay}/{replay.SKELETONS}", topics.RELIABLE
        )
        self.create_subscription(
            String, f"{orders.replay}/{replay.PROGRESS}", self._on_progress, topics.RELIABLE
        )
        self._loop = Loop([self], self._refuse_beside_another)

    def play(self) -> None:
        """Raises if the bag is unreadable, or a live recogniser has the namespace."""
        messages = self._messages()
        first = next(messages)
        self._wait(self._may_begin)
        self.get_logger().info(f"playing {self._settings.bag}")
        rate = self._settings.rate or math.inf
        due, last = time.monotonic(), first[0]
        for seconds, type_name, data in chain([first], messages):
            due, last = due + min(max(seconds - last, 0.0), _LONGEST_GAP) / rate, seconds
            self._wait(lambda: False, due - time.monotonic())
            # After a wait for the nodes, the bag goes on at its pace instead of catching up.
            due += self._wait(lambda: self._backlog() < replay.WINDOW and self._are_ready())
            if self._stopped():
                return
            self._publisher.publish(replay.wrap(seconds, type_name, data))
            self._sent += 1
        self._wait(lambda: self._backlog() == 0)
        self.get_logger().info(f"played {self._sent} messages")

    def _messages(self) -> Iterator[tuple[float, str, bytes]]:
        """Each pass follows the last in time. The messages' own stamps stay as they are."""
        path, last = Path(self._settings.bag), None
        for _ in count() if self._settings.loop else [0]:
            shift = 0.0 if last is None else None
            for seconds, type_name, data in skeleton_messages(path, self._input):
                if shift is None:
                    shift = (last or 0.0) + _BETWEEN_PASSES - seconds
                last = seconds + shift
                yield last, type_name, data

    def _refuse_beside_another(self) -> None:
        if self.count_publishers(self.resolve_topic_name(topics.ACTION)) > 1:
            raise SkelActionError(
                f"a recogniser is running in the namespace {self.get_namespace()}, and its "
                "listeners would act on the bag: stop it, or give another namespace"
            )

    def _may_begin(self) -> bool:
        settled = time.monotonic() - self._nodes_up > _DISCOVERY
        readers = self.get_subscriptions_info_by_topic(self._publisher.topic_name)
        known = any(reader.node_name == FEATURE_NODE for reader in readers)
        matched = known and self._publisher.get_subscription_count() >= len(readers)
        return settled and matched and self._are_ready()

    def _are_ready(self) -> bool:
        return all(self._ready.values())

    def _backlog(self) -> int:
        unread = self._sent - self._taken[FEATURE_NODE]
        return max(unread, self._passed[FEATURE_NODE] - self._taken[CLASSIFIER_NODE])

    def _wait(self, done: Callable[[], bool], timeout: float = math.inf) -> float:
        """Returns the seconds that it took, or 0 if there was no need."""
        if done():
            return 0.0
        began = time.monotonic()
        self._loop.run_until(lambda: self._stopped() or done(), timeout)
        return time.monotonic() - began

    def _on_progress(self, message: Any) -> None:
        node, ready, taken, passed = json.loads(message.data)
        if node == CLASSIFIER_NODE:
            self._nodes_up = min(self._nodes_up, time.monotonic())
        self._ready[node], self._taken[node], self._passed[node] = ready, taken, passed
