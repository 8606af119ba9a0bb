"""The classifier node: rows of features in, actions out."""

import math
import socket
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from std_srvs.srv import Trigger

from skel_action_ros.arrays import Records
from skel_action_ros.errors import SkelActionError
from skel_action_ros.features.row import FROZEN, NEVER_UPRIGHT
from skel_action_ros.paths import expanded
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.events import Event
from skel_action_ros.recognize.model import Model, model_path, open_model
from skel_action_ros.recognize.spotter import PUBLISH, SILENCE, WAIT
from skel_action_ros.review.history import LATE, MUTED, PAUSED, History, packed
from skel_action_ros.ros import topics
from skel_action_ros.ros.inputs import replay, symptoms
from skel_action_ros.ros.launching.graph import Orders
from skel_action_ros.ros.nodes.feature_message import STALE, FeatureReader, ForeignFeatures, Origin
from skel_action_ros.ros.nodes.managed import ManagedNode
from skel_action_ros.ros.nodes.mute import Leases
from skel_action_ros.ros.nodes.timing import SILENT, CameraDelay, Durations, Intake, Pace
from skel_action_ros.ros.outputs.diagnostics import ERROR, OK, WARN, Changes, Finding
from skel_action_ros.ros.outputs.publishers import Outputs
from skel_action_ros.settings.nodes import CLASSIFIER_NODE, FEATURE_NODE, RecorderSettings
from skel_action_ros.settings.recognition import LOST_AFTER, SpottingSettings
from skel_action_ros.text import listed

if TYPE_CHECKING:
    from skel_action_ros.review.flight_recorder import FlightRecorder

_MISMATCH = "the features do not match the model's settings: give both nodes the same model"
_POLICIES = {0: PUBLISH, MUTED: SILENCE, PAUSED: WAIT, LATE: WAIT}
_FLAGGED = (
    (NEVER_UPRIGHT, symptoms.NOT_UPRIGHT),
    (FROZEN, symptoms.FROZEN),
    (STALE, symptoms.STALE),
)


class ClassifierNode(ManagedNode):
    """With `subscribe` false, a feature node in the same process calls `take` instead.

    While inactive or muted it keeps scoring, so that it is ready at once, but starts no action.
    """

    def __init__(self, orders: Orders, context: Any, subscribe: bool = True) -> None:
        super().__init__(CLASSIFIER_NODE, orders, context)
        self._outputs, self._leases, self._reader = Outputs(self), Leases(), FeatureReader()
        self._intake, self._changes = Intake(self.settings.max_age), Changes()
        self._camera = CameraDelay(self.settings.max_age)
        self._pace, self._classifying = Pace(), Durations()
        self._classifier: Classifier | None = None
        self._recorder: FlightRecorder | None = None
        self._rows: Records = ()
        self._stamp = math.nan
        self._frames = self._refused = 0
        self._refusal, self._refused_at = "", -math.inf
        self._fresh = self._timely = True
        self._loaded_at = time.monotonic()
        self.create_subscription(String, topics.MUTE, self._on_mute, 10)
        self.create_service(Trigger, topics.HISTORY, self._on_history)
        if subscribe and self.progress:
            self.progress.subscribe(PointCloud2, replay.FEATURES, self._on_features)
        elif subscribe:
            qos = topics.BEST_EFFORT
            self.create_subscription(PointCloud2, topics.FEATURES, self._on_features, qos, raw=True)

    def take(self, stamp: float, origin: Origin, rows: Records) -> None:
        """Classify one frame, and publish what it starts and ends."""
        classifier, began = self._classifier, time.monotonic()
        if classifier is None:
            return
        if origin.digest != self._digest:
            self._refuse(_MISMATCH)
            return
        if len(rows) and not self.progress:
            self._timely = self._camera.is_timely(stamp, self.now(), began) and self._fresh
        classifier.frame_id = origin.frame_id
        blocked = PAUSED if self.state != "active" else 0 if self._timely else LATE
        blocked = blocked if began > self._leases.until else MUTED
        events = classifier.step(stamp, rows, _POLICIES[blocked])
        if events:
            self._outputs.labels(events)
        self._classifying.append(time.monotonic() - began)
        latency = self._camera.measure(stamp, self.now()) if len(rows) else None
        self._stamp, self._rows, self.unheard = stamp, rows, False
        self._frames += 1
        self._pace.append(began)
        self._history.add(stamp, began, origin.axes, rows, blocked)
        if events:
            self._publish(events, latency)
        if self._outputs.open:
            self._outputs.pointing(stamp, origin.frame_id, rows)
        if self._outputs.drawing:
            self._outputs.draw(origin.frame_id, rows, began)

    def load(self) -> None:
        model = self._open(self.memory.model or self.settings.model)
        if self.memory.model:
            model = replace(model, source=str(model_path(self.settings.model, model.method)))
        classifier = Classifier(model, SpottingSettings.pick(self.values))
        self._history, keeping = History(classifier), RecorderSettings.pick(self.values)
        if keeping.keep_events:
            from skel_action_ros.review.flight_recorder import FlightRecorder

            folder = expanded(keeping.keep_events).absolute()
            self._recorder = FlightRecorder(self._history, folder, keeping.keep_events_mb)
            self.get_logger().info(f"keeping the skeleton around each event in {folder}")
        self._classifier = classifier
        self._digest, self._loaded_at = model.features.digest, time.monotonic()
        self._adopt(model)

    def unload(self) -> None:
        self._close_recorder()
        self._classifier = None
        del self._history

    def pause(self) -> None:
        if self._classifier:
            self._publish(self._classifier.pause())

    def stop(self) -> None:
        self._flush("finished" if self.progress else "reset")
        super().stop()
        self._outputs.deliver()
        self._close_recorder()

    def change(self, changed: Mapping[str, Any]) -> None:
        assert self._classifier is not None
        spotting = SpottingSettings.pick({**self.values, **changed})
        if "model" in changed:
            try:
                model = self._open(changed["model"])
                if len(changed) > 1:
                    Classifier(model, spotting)  # raises before anything has changed
                self._publish(self._classifier.swap(model))
            except SkelActionError as error:
                raise SkelActionError(f"on {socket.gethostname()}: {error}") from error
            self._adopt(model)
        self._publish(self._classifier.configure(spotting))
        self._history.follow()

    def tick(self) -> None:
        now = time.monotonic()
        if len(self._rows) and not self.progress and self._pace.silence(now) > LOST_AFTER:
            self._flush("lost")
        if self._recorder:
            self._recorder.tick(now)
        if self._classifier:
            self._history.trim(now)
        if self.unheard:
            return
        self._outputs.tick()
        if self._outputs.wants_state:
            self._outputs.state(self._heartbeat(now))
        if self._classifier:
            self._outputs.detections(self._stamp, self._classifier)

    def report(self) -> tuple[list[Finding], dict[str, object]]:
        assert self._classifier is not None
        now, model = time.monotonic(), self._classifier.model
        counts = self._intake.counts | {"frames": self._frames}
        findings = symptoms.input_findings(self._changes.since_last(counts))
        if now - self._refused_at < SILENT:
            findings.append(Finding(ERROR, self._refusal))
        elif min(self._pace.silence(now), now - self._loaded_at) > SILENT:
            findings.append(Finding(WARN, f"no frames from {FEATURE_NODE}: see its diagnostics"))
        elif not self._timely:
            findings.append(Finding(WARN, symptoms.STALE))
        if self.count_publishers(topic := self._outputs.action_topic) > 1:
            text = f"{topic} has another publisher: give each recogniser its own namespace"
            findings.append(Finding(ERROR, text))
        if holders := self._leases.holders():
            findings.append(Finding(OK, f"muted by {', '.join(holders)}"))
        values: dict[str, object] = {
            "model": model.source,
            "method": model.method,
            "rate_hz": self._pace.rate(now),
            "people": len(self._rows),
            "actions": self._outputs.started,
            **symptoms.named(counts | {"foreign": self._refused}),
            **self._classifying.percentiles("classify"),
            **self._camera.latencies.percentiles("camera_to_action"),
        }
        if recorder := self._recorder:
            values |= {"events_kept": recorder.saved, "events_not_kept": recorder.lost}
            if recorder.trouble:
                findings.append(Finding(WARN, f"events are not kept: {recorder.trouble}"))
        return list(dict.fromkeys(findings)), values

    def _on_features(self, data: bytes, info: Mapping[str, Any]) -> None:
        fresh = True if self.progress else self._intake.is_fresh(info, time.monotonic())
        if fresh is None:
            return
        self._fresh = fresh
        try:
            frame = self._reader.read(data)
        except ForeignFeatures as error:
            self._refuse(str(error))
        else:
            self.take(*frame)

    def _on_mute(self, message: Any) -> None:
        try:
            self._leases.take(message.data)
        except ValueError as error:
            self.get_logger().warning(str(error), throttle_duration_sec=10.0)
        if self._outputs.open and self._leases.holders():
            self.pause()

    def _on_history(self, _: Any, response: Any) -> Any:
        if self._classifier:
            response.success, response.message = True, packed(self._history.stretches)
        return response

    def _close_recorder(self) -> None:
        if self._recorder:
            self._recorder.close()
            self._recorder = None

    def _refuse(self, cause: str) -> None:
        self._refusal, self._refused_at = cause, time.monotonic()
        self._refused += 1

    def _open(self, name: str) -> Model:
        method = self.settings.required_method
        return open_model(model_path(name, method).absolute(), method)

    def _adopt(self, model: Model) -> None:
        self.memory.keep_model(model)
        if not self.progress:
            self.get_logger().info(f"{model.source} knows {listed(model.labels)}")

    def _flush(self, reason: str) -> None:
        self._rows = ()
        if self._classifier:
            self._publish(self._classifier.flush(reason))

    def _publish(self, events: Sequence[Event], latency: float | None = None) -> None:
        for event in events:
            event.latency_ms = None if latency is None else round(1e3 * latency, 3)
        self._outputs.events(events)
        if events and self._classifier:
            self._history.note(events)
            if self._recorder:
                self._recorder.note(events)
            self._outputs.detections(self._stamp, self._classifier)

    def _trouble(self, now: float) -> str:
        """Why the input cannot start actions, if it cannot."""
        if now - self._refused_at < LOST_AFTER:
            return self._refusal
        if self._pace.silence(now) > LOST_AFTER:
            return "no skeleton frames"
        flags = self._rows["flags"].tolist() if len(self._rows) else [0]
        shared = (text for flag, text in _FLAGGED if all(own & flag for own in flags))
        return next(shared, "" if self._timely else symptoms.STALE)

    def _heartbeat(self, now: float) -> dict[str, Any]:
        classifier, trouble = self._classifier, self._trouble(now)
        latencies = self._camera.latencies
        return {
            "healthy": not trouble,
            "trouble": trouble or None,
            "active": self.state == "active",
            "muted_by": self._leases.holders(),
            "stamp": None if math.isnan(self._stamp) else self._stamp,
            "frame_id": classifier.frame_id if classifier else "",
            "rate_hz": self._pace.rate(now),
            "latency_ms": round(1e3 * latencies[-1], 3) if latencies and not trouble else None,
            "host": socket.gethostname(),
            "model": classifier.model.source if classifier else None,
            "fingerprint": self._history.setup.fingerprint if classifier else None,
            "labels": classifier.model.labels if classifier else [],
            "actions": self.values["actions"],
            "open": list(self._outputs.open),
            "people": classifier.people() if classifier else [],
        }
