"""The feature node: skeleton messages in, one row of features a person out."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from sensor_msgs.msg import PointCloud2

from skel_action_ros.arrays import Records
from skel_action_ros.body.axes import parse_axes
from skel_action_ros.body.layouts import find_layout
from skel_action_ros.errors import SkelActionError
from skel_action_ros.features.stream import FeatureStream
from skel_action_ros.io.drivers.decoder import Decoder
from skel_action_ros.recognize.model import read_description
from skel_action_ros.ros import topics
from skel_action_ros.ros.inputs import replay
from skel_action_ros.ros.inputs.source import LiveSource, ReplaySource, Source
from skel_action_ros.ros.inputs.symptoms import input_findings, named
from skel_action_ros.ros.inputs.target_frame import TargetFrame
from skel_action_ros.ros.launching.graph import Orders
from skel_action_ros.ros.nodes import feature_message
from skel_action_ros.ros.nodes.managed import ManagedNode
from skel_action_ros.ros.nodes.timing import Durations
from skel_action_ros.ros.outputs.diagnostics import Changes, Finding
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.nodes import CLASSIFIER_NODE, FEATURE_NODE, SubscriberSettings
from skel_action_ros.settings.recognition import TrackingSettings

Sink = Callable[[float, feature_message.Origin, Records], None]


class FeatureNode(ManagedNode):
    """`sink` is a classifier in the same process. The topic then serves only other listeners."""

    def __init__(self, orders: Orders, context: Any, sink: Sink | None = None) -> None:
        super().__init__(FEATURE_NODE, orders, context)
        self._sink = sink
        self._subscriber = SubscriberSettings.pick(self.values)
        self._publisher = self.create_publisher(PointCloud2, topics.FEATURES, topics.RELIABLE)
        self._target_frame = TargetFrame(
            self, self._subscriber.target_frame, for_rviz=bool(orders.values.get("rviz"))
        )
        self._to_classifier: Callable[[bytes], None] | None = None
        if sink is None and self.progress:
            self._to_classifier = self.progress.publisher(PointCloud2, replay.FEATURES)
        elif sink is None:
            self._to_classifier = self._publisher.publish
        self._has_listeners = False
        self._people = 0

    def load(self) -> None:
        settings = InputSettings.pick(self.values)
        if settings.layout != "auto":
            find_layout(settings.layout)
        if settings.axes != "auto":
            parse_axes(settings.axes)
        name = self.memory.model or self.settings.model
        features = read_description(name, self.settings.required_method).features
        self._stream = FeatureStream(features, TrackingSettings.pick(self.values))
        self._target_frame.serve(self._stream)
        self._extracting, self._changes = Durations(), Changes()
        self._source: Source
        if self.progress:
            self._source = ReplaySource(self, settings, self._on_frame, self.progress)
        else:
            reliable, max_age = self._subscriber.reliable, self.settings.max_age
            self._source = LiveSource(self, settings, self._on_frame, reliable, max_age)

    def unload(self) -> None:
        del self._stream, self._source

    def resume(self) -> None:
        self._stream.reset()
        self._source.open()

    def pause(self) -> None:
        self._source.close()

    def change(self, changed: Mapping[str, Any]) -> None:
        raise SkelActionError(f"to swap the model, set it on {CLASSIFIER_NODE}")

    def tick(self) -> None:
        if self.state != "active":
            return
        self._source.tick()
        self._target_frame.tick()
        if self._sink or self.progress:
            self._has_listeners = self._publisher.get_subscription_count() > 0
        if not self.progress and self.values["topic"] != self._source.topic:
            self.values["topic"] = self._source.topic  # a respawn must not choose another
            self.remember()

    def _on_frame(self, decoder: Decoder, count: int, arrival: float, fresh: bool) -> None:
        began = time.monotonic()
        stream, target, joints = self._stream, self._target_frame, decoder.joints[:count]
        target.apply(decoder, joints)
        rows = stream.step(decoder.stamp, decoder.ids[:count], joints, arrival)
        if rows is None:
            return
        if not fresh:
            rows["flags"] |= feature_message.STALE
        self._extracting.append(time.monotonic() - began)
        if self._sink:
            self._sink(stream.stamp, target.origin, rows)
        if self._to_classifier or self._has_listeners:
            message = feature_message.pack(stream.stamp, target.origin, rows)
            if self._to_classifier:
                self._to_classifier(message)
            if self._has_listeners:
                self._publisher.publish(message)
        self._people, self.unheard = len(rows), False

    def report(self) -> tuple[list[Finding], dict[str, object]]:
        source = self._source
        refused = {f"bad_{cause}": total for cause, total in source.refused.items()}
        counts = self._stream.counts() | source.counts() | {"bad": source.refused.total()}
        rate = source.pace.rate(time.monotonic())
        findings = input_findings(self._changes.since_last(counts), source.refusal)
        if self.state == "active":
            findings += source.findings() + self._target_frame.findings()
        values: dict[str, object] = {
            "topic": source.topic,
            "frame_id": self._target_frame.origin.frame_id,
            "rate_hz": rate,
            "people": self._people if rate else 0,
        }
        values |= named(counts) | refused | source.decoding.percentiles("decode")
        return findings, values | self._extracting.percentiles("features")
