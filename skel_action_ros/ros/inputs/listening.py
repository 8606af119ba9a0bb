"""Listen to a driver's skeletons for a while, as `record` and `doctor` do."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from skel_action_ros.body.frames import Frames
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.drivers.decoder import BadMessage, Decoder
from skel_action_ros.ros import topics
from skel_action_ros.ros.inputs.subscription import Feed
from skel_action_ros.ros.inputs.topic_finder import Finder
from skel_action_ros.ros.nodes.loop import Loop
from skel_action_ros.settings.input import InputSettings

SAVE_EVERY = 1.0  # seconds


def find_feed(node: Any, settings: InputSettings, patience: float) -> Feed:
    """The topic that the feature node would take. Raises with its advice if there is none."""
    finder = Finder(node, settings, topics.BEST_EFFORT)
    found: list[Feed] = []

    def poll() -> None:
        if not found and (feed := finder.poll()):
            found.append(feed)

    loop = Loop([node], poll)
    loop.run_until(lambda: found, patience)
    loop.run_until(lambda: found or not finder.choosing)
    if not found:
        raise SkelActionError(finder.finding().text)
    return found[0]


def listen(
    node: Any,
    feed: Feed,
    take: Callable[[bytes], None],
    seconds: float,
    stopped: Callable[[], object],
) -> None:
    """Give `take` each message from now on, for `seconds` or until `stopped`."""
    feed.listen(lambda data, _: take(data))
    Loop([node]).run_until(stopped, seconds)


class Collector:
    """Decodes messages into frames, and counts those that it cannot. `save` gets each second's."""

    def __init__(self, decoder: Decoder, save: Callable[[Frames], None] = lambda _: None) -> None:
        self.refused, self.refusal = 0, ""
        self._decoder, self._save = decoder, save
        self._chunks: list[Frames] = []
        self._latest: list[Frames] = []

    def add(self, data: bytes) -> None:
        """Take one message."""
        decoder = self._decoder
        try:
            count = decoder.decode(data)
        except BadMessage as error:
            self.refused, self.refusal = self.refused + 1, str(error)
            return
        if count is not None:
            times = np.array([decoder.stamp]), np.array([time.monotonic()])
            bodies = decoder.ids[:count].copy(), decoder.joints[:count].copy()
            self._latest.append(
                Frames(*times, np.array([count]), *bodies, decoder.frame_id, decoder.axes)
            )
        if self._latest and time.monotonic() - self._latest[0].arrivals[0] > SAVE_EVERY:
            self._chunks.append(Frames.joined(self._latest))
            self._latest = []
            self._save(self._chunks[-1])

    def frames(self) -> Frames | None:
        """All so far."""
        runs = self._chunks + self._latest
        return Frames.joined(runs) if runs else None
