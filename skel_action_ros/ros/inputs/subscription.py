"""A raw subscription to one topic that may carry skeletons, with its decoder."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any

from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.drivers.catalog import open_decoder, shows_people
from skel_action_ros.io.drivers.decoder import BadMessage
from skel_action_ros.io.drivers.tf.decoder import TfDecoder
from skel_action_ros.ros import topics
from skel_action_ros.settings.input import InputSettings

Listener = Callable[[bytes, Mapping[str, Any]], None]

_BACKLOG = 2.0  # seconds of messages kept while the topic is on trial


def message_class(type_name: str) -> Any:
    """The class that a subscription needs, even a raw one."""
    package, _, name = type_name.split("/")
    try:
        return getattr(import_module(f"{package}.msg"), name)
    except (ImportError, AttributeError) as error:
        raise SkelActionError(
            f"{type_name} is not installed here: install {package}, or source its workspace"
        ) from error


class Feed:
    """It judges the messages and keeps the latest, until someone calls `listen`."""

    def __init__(
        self, node: Any, topic: str, type_name: str, settings: InputSettings, qos: Any
    ) -> None:
        self.topic, self.type_name = topic, type_name
        self.people = self.others = 0  # messages that showed a person; that showed something else
        self._node = node
        self._backlog: deque[tuple[float, bytes]] = deque(maxlen=256)
        message = message_class(type_name)
        self.decoder = open_decoder(type_name, settings)
        self._subscriptions = [node.create_subscription(message, topic, self._try, qos, raw=True)]
        if isinstance(self.decoder, TfDecoder):
            self._subscriptions.append(
                node.create_subscription(
                    message, f"{topic}_static", self._on_static, topics.LATCHED, raw=True
                )
            )

    @property
    def shared(self) -> bool:
        """Whether the topic has many publishers by design, and is silent when nobody is in view."""
        return isinstance(self.decoder, TfDecoder)

    def listen(self, listener: Listener) -> list[tuple[float, bytes]]:
        """Send every further message to `listener`. Returns the latest, with their arrivals."""
        self._subscriptions[0].callback = listener
        backlog, self._backlog = self._backlog, deque()
        return [entry for entry in backlog if time.monotonic() - entry[0] < _BACKLOG]

    def close(self) -> None:
        """Unsubscribe. Some trackers then stop working, which frees the robot's GPU."""
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _try(self, data: bytes, _: object) -> None:
        verdict = shows_people(self.decoder, data)
        if verdict is False:
            self.others += 1
        else:
            self.people += verdict is True
            self._backlog.append((time.monotonic(), data))

    def _on_static(self, data: bytes, _: object) -> None:
        assert isinstance(self.decoder, TfDecoder)
        with suppress(BadMessage):
            self.decoder.add_static(data)
