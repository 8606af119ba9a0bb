"""Find the skeleton topic: the one that the settings name, or else the only one that there is.

A topic is a candidate if it has a tracker's usual name, or once its messages have shown people.
"""

import math
import re
import time
from typing import Any

from rclpy.exceptions import NameValidationException
from rclpy.expand_topic_name import expand_topic_name

from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.drivers.catalog import (
    DRIVERS,
    POINT_CLOUD,
    TF_MESSAGE,
    is_ours,
    message_types,
)
from skel_action_ros.ros.inputs.missing_tracker import missing_tracker
from skel_action_ros.ros.inputs.subscription import Feed
from skel_action_ros.ros.outputs.diagnostics import ERROR, WARN, Finding
from skel_action_ros.settings.input import InputSettings

_DISCOVERY = 1.0  # seconds for a new node to learn the graph, and for rival topics to show people
_PROOF = 2  # messages that must show a person
_DISPROOF = 10  # messages that must show something else, after which a topic is left alone
_RETRY = 10.0  # seconds until it is tried again
_TRACKERS = [driver for driver in DRIVERS.values() if driver.kernel and not driver.generic]
_USUAL_NAMES = tuple("/" + driver.topic.rsplit("/", 1)[1] for driver in _TRACKERS)

# yolo_ros draws for RViz the same joints that it sends as detections.
_NEVER = ("/tf_static", "/dgb_kp_markers")

# To try a camera's own point cloud would cost more than all the rest.
_BODY_WORDS = re.compile("skel|bod(y|ies)|joint|pose|keypoint|landmark|human|person|people")


class Finder:
    """Call `poll` a few times a second until it gives a feed. `finding` says why it has not."""

    def __init__(self, node: Any, settings: InputSettings, qos: Any) -> None:
        self._node, self._settings, self._qos = node, settings, qos
        self._types = message_types(settings.driver)
        self._wanted = resolve_topic(node, settings.topic) if settings.topic else ""
        self._trials: dict[str, Feed] = {}
        self._resting: dict[str, float] = {}
        self._began, self._alone_since = time.monotonic(), math.inf
        self._problem: Finding | None = None

    def poll(self) -> Feed | None:
        """Look at the graph once. The caller owns the feed that is returned."""
        self._problem = None
        found = self._capable()
        if self._wanted:
            return self._open(self._wanted, found[self._wanted]) if self._wanted in found else None
        self._hold_trials(self._within_reach(found))
        candidates = sorted(topic for topic, feed in self._trials.items() if _is_candidate(feed))
        if len(candidates) > 1:
            listed = " and ".join(candidates)
            self._problem = Finding(ERROR, f"{listed} carry skeletons: set `topic` to one of them")
        now = time.monotonic()
        self._alone_since = min(self._alone_since, now) if len(candidates) == 1 else math.inf
        settled = self._alone_since if len(self._trials) > 1 else self._began
        if len(candidates) != 1 or now - settled < _DISCOVERY:
            return None
        chosen = self._trials.pop(candidates[0])
        self.close()
        return chosen

    @property
    def choosing(self) -> bool:
        """Whether there is one candidate, which is about to be taken unless a rival shows up."""
        return self._alone_since < math.inf

    def finding(self) -> Finding:
        """Why there is no input, and the remedy."""
        if self._problem:
            return self._problem
        published = self._published()
        if self._wanted in published and not set(self._types) & set(published[self._wanted]):
            return Finding(
                ERROR,
                f"{self._wanted} is a {published[self._wanted][0]}, which driver "
                f"{self._settings.driver} does not send; {self.alternatives()}",
            )
        if self._wanted:
            return Finding(WARN, f"nothing publishes {self._wanted}; {self.alternatives()}")
        return Finding(WARN, f"no skeletons yet; {self.alternatives()}")

    def alternatives(self, besides: str = "") -> str:
        """The topics that may carry skeletons, or else the tracker that is missing."""
        published = self._published()
        types = set(message_types()) - {TF_MESSAGE}
        others = [
            topic
            for topic, found in sorted(published.items())
            if types.intersection(found) and topic != besides and not is_ours(topic)
            if topic.endswith(_USUAL_NAMES) or _BODY_WORDS.search(topic)
        ]
        if others:
            return f"these may carry them: {', '.join(others[:8])} (step into view, or set `topic`)"
        return missing_tracker(published)

    def close(self) -> None:
        """End every trial."""
        while self._trials:
            self._trials.popitem()[1].close()

    def _published(self) -> dict[str, list[str]]:
        node = self._node
        return {
            t: types for t, types in node.get_topic_names_and_types() if node.count_publishers(t)
        }

    def _capable(self) -> dict[str, str]:
        return {
            topic: name
            for topic, types in self._node.get_topic_names_and_types()
            for name in types
            if name in self._types and self._node.count_publishers(topic)
        }

    def _within_reach(self, found: dict[str, str]) -> dict[str, str]:
        """In a namespace: its own topics and the drivers' default ones, never a neighbour's."""
        prefix = self._node.get_namespace().rstrip("/") + "/"
        found = {
            topic: name
            for topic, name in found.items()
            if not is_ours(topic) and not topic.endswith(_NEVER)
            if name != POINT_CLOUD or self._settings.driver != "auto" or _BODY_WORDS.search(topic)
        }
        own = {topic: name for topic, name in found.items() if topic.startswith(prefix)}
        if any(topic.endswith(_USUAL_NAMES) for topic in own):
            return own
        return own | {d.topic: found[d.topic] for d in DRIVERS.values() if d.topic in found}

    def _hold_trials(self, found: dict[str, str]) -> None:
        now = time.monotonic()
        self._resting = {topic: until for topic, until in self._resting.items() if until > now}
        for topic, feed in list(self._trials.items()):
            if not _is_candidate(feed) and feed.others >= _DISPROOF:
                self._resting[topic] = now + _RETRY
            if topic not in found or topic in self._resting:
                self._trials.pop(topic).close()
        for topic in found.keys() - self._trials.keys() - self._resting.keys():
            if opened := self._open(topic, found[topic]):
                self._trials[topic] = opened

    def _open(self, topic: str, type_name: str) -> Feed | None:
        try:
            return Feed(self._node, topic, type_name, self._settings, self._qos)
        except SkelActionError as error:
            self._problem = Finding(ERROR, f"cannot read {topic}: {error}")
            return None


def resolve_topic(node: Any, topic: str) -> str:
    """The full name of `topic`, after remapping."""
    try:
        expand_topic_name(topic, node.get_name(), node.get_namespace())
        return str(node.resolve_topic_name(topic))
    except (NameValidationException, ValueError, RuntimeError) as error:
        raise SkelActionError(
            f"topic cannot be {topic!r}: give a name such as /body_tracking_data"
        ) from error


def _is_candidate(feed: Feed) -> bool:
    usual = any(
        feed.type_name in driver.types and feed.topic.endswith(name)
        for driver, name in zip(_TRACKERS, _USUAL_NAMES, strict=True)
    )
    return usual or (feed.people >= _PROOF and feed.people > feed.others)
