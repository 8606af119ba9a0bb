"""Where the feature node's frames come from: a live topic, or the bag player."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from rclpy.qos import ReliabilityPolicy

from skel_action_ros.io.drivers.catalog import open_decoder
from skel_action_ros.io.drivers.decoder import BadMessage, Decoder
from skel_action_ros.ros import topics
from skel_action_ros.ros.inputs import replay
from skel_action_ros.ros.inputs.subscription import Feed
from skel_action_ros.ros.inputs.topic_finder import Finder
from skel_action_ros.ros.nodes.timing import SILENT, Durations, Intake, Pace
from skel_action_ros.ros.outputs.diagnostics import ERROR, WARN, Finding
from skel_action_ros.settings.input import InputSettings

# Takes the decoder, its number of bodies, the arrival time, and whether actions may start.
OnFrame = Callable[[Decoder, int, float, bool], None]

_LEAST_RATE = 4.0  # Hz


class Source:
    """Decodes messages, counts the bad ones, and passes on the frames."""

    def __init__(self, node: Any, settings: InputSettings, on_frame: OnFrame) -> None:
        self.topic = settings.topic
        self.pace, self.decoding = Pace(), Durations()
        self.refused: Counter[str] = Counter()
        self.refusal = ""  # the latest, in words
        self._node, self._settings, self._on_frame = node, settings, on_frame

    def open(self) -> None:
        """Begin to pass on frames."""

    def close(self) -> None:
        """Stop passing on frames."""

    def tick(self) -> None:
        """Called five times a second while open."""

    def findings(self) -> list[Finding]:
        """What is wrong with the input."""
        return []

    def counts(self) -> dict[str, int]:
        """Messages that were late or lost on the way, by cause."""
        return {}

    def _decode(self, decoder: Decoder, data: bytes, began: float) -> int | None:
        try:
            count = decoder.decode(data)
        except BadMessage as error:
            self.refused[error.cause] += 1
            self.refusal = str(error)
            return None
        self.decoding.append(time.monotonic() - began)
        if count is not None:
            self.pace.append(began)
        return count


class LiveSource(Source):
    """A driver's topic. Once one is chosen it stays, through pauses and the driver's restarts."""

    def __init__(
        self, node: Any, settings: InputSettings, on_frame: OnFrame, reliable: bool, max_age: float
    ) -> None:
        super().__init__(node, settings, on_frame)
        self._qos = topics.RELIABLE if reliable else topics.BEST_EFFORT
        self._max_age, self._intake = max_age, Intake(max_age)
        self._finder = Finder(node, settings, self._qos)
        self._feed: Feed | None = None
        self._heard = time.monotonic()

    def open(self) -> None:
        self._finder = Finder(self._node, self._settings.changed(topic=self.topic), self._qos)
        self._heard = time.monotonic()
        self._intake.restart()

    def close(self) -> None:
        self._finder.close()
        if self._feed:
            self._feed.close()
        self._feed = None

    def tick(self) -> None:
        if self._feed is None and (feed := self._finder.poll()):
            self._node.get_logger().info(f"reading skeletons from {feed.topic} ({feed.type_name})")
            self._feed, self._decoder, self.topic = feed, feed.decoder, feed.topic
            self._heard = now = time.monotonic()
            for arrival, data in feed.listen(self._on_message):
                if (count := self._decode(feed.decoder, data, time.monotonic())) is not None:
                    self._on_frame(feed.decoder, count, arrival, now - arrival <= self._max_age)
            self.pace.clear()

    def findings(self) -> list[Finding]:
        now = time.monotonic()
        if self._feed is None:
            waiting = now - self._heard > SILENT and not self._finder.choosing
            return [self._finder.finding()] if waiting else []
        findings = []
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        if len(publishers) > 1 and not self._feed.shared:
            text = f"{self.topic} has {len(publishers)} publishers: give each camera its own topic"
            findings.append(Finding(ERROR, text + " (a killed one is listed for 20 s more)"))
        if now - self._heard > SILENT:
            findings.append(self._why_silent(publishers))
        elif len(self.pace) > 3 and 0 < self.pace.rate(now) < _LEAST_RATE:
            findings.append(Finding(ERROR, "the frame rate is too low: it must be 5 Hz or more"))
        return findings

    def counts(self) -> dict[str, int]:
        return self._intake.counts

    def _on_message(self, data: bytes, info: Mapping[str, Any]) -> None:
        self._heard = arrival = time.monotonic()
        count = self._decode(self._decoder, data, arrival)
        if count is None:
            self._intake.restart()
        elif (fresh := self._intake.is_fresh(info, arrival)) is not None:
            self._on_frame(self._decoder, count, arrival, fresh)

    def _why_silent(self, publishers: list[Any]) -> Finding:
        others = self._finder.alternatives(besides=self.topic)
        if not publishers:
            return Finding(ERROR, f"nothing publishes {self.topic} any more; {others}")
        offered = publishers[0].qos_profile.reliability
        if self._qos is topics.RELIABLE and offered == ReliabilityPolicy.BEST_EFFORT:
            return Finding(ERROR, f"{self.topic} is best-effort: set `reliable` to false")
        questions = "is anybody in view, and is its tracker or bag running?"
        return Finding(WARN, f"{self.topic} is silent: {questions}")


class ReplaySource(Source):
    """The player's private topic. A bag's frames are never late, and bring their own arrivals."""

    def __init__(
        self, node: Any, settings: InputSettings, on_frame: OnFrame, progress: replay.Progress
    ) -> None:
        super().__init__(node, settings, on_frame)
        self.topic = "the bag"
        self._decoders: dict[str, Decoder] = {}
        self._open = False
        progress.subscribe(replay.ENVELOPE, replay.SKELETONS, self._on_envelope)

    def open(self) -> None:
        self._open = True

    def close(self) -> None:
        self._open = False

    def _on_envelope(self, envelope: bytes, _: object) -> None:
        if self._open:
            arrival, type_name, data = replay.unwrap(envelope)
            if type_name not in self._decoders:
                self._decoders[type_name] = open_decoder(type_name, self._settings)
            decoder = self._decoders[type_name]
            if (count := self._decode(decoder, data, time.monotonic())) is not None:
                self._on_frame(decoder, count, arrival, True)
