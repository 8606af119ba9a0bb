"""Everything that the classifier publishes about people and their actions."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from skel_action_ros.arrays import Records
from skel_action_ros.io.cdr_writer import CdrWriter
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.events import POINT, Event
from skel_action_ros.recognize.pointing import rays_of
from skel_action_ros.ros import topics
from skel_action_ros.ros.outputs.delivery import await_delivery
from skel_action_ros.ros.outputs.markers import Drawing
from skel_action_ros.ros.outputs.pointing import pose_stamped

_DELIVERY = 3.5  # seconds; Fast DDS asks for acknowledgements every 3
_DRAWING_PERIOD = 0.06  # seconds: markers go out with every second frame at 30 Hz


class Outputs:
    """What nobody subscribes to is not made."""

    def __init__(self, node: Any) -> None:
        self.open: dict[str, Event] = {}  # starts that have no end yet, by id
        self.started = 0
        self.drawing = False
        self._action = node.create_publisher(String, topics.ACTION, topics.RELIABLE)
        self._events = node.create_publisher(String, topics.EVENTS, topics.RELIABLE)
        self._state = node.create_publisher(String, topics.STATE, 5)
        self._pointing = node.create_publisher(PoseStamped, topics.POINTING, 10)
        self._markers = node.create_publisher(MarkerArray, topics.MARKERS, topics.NEWEST)
        self._drawing, self._drawn = Drawing(), 0.0
        self._detections = None
        with suppress(ImportError):
            from skel_action_ros.ros.outputs.detections import Detections

            self._detections = Detections(node)

    @property
    def action_topic(self) -> str:
        """The full name of `action`, after remapping."""
        return str(self._action.topic_name)

    @property
    def wants_state(self) -> bool:
        """Whether anyone listens to the heartbeat."""
        return bool(self._state.get_subscription_count())

    def labels(self, events: Sequence[Event]) -> None:
        """Publish the label of each start. It comes before all else."""
        for event in events:
            if event.phase == "start":
                self._action.publish(_text(event.label))

    def events(self, events: Sequence[Event]) -> None:
        """Publish starts and ends."""
        for event in events:
            self._events.publish(_text(event.to_json()))
            if self.open.pop(event.id, None) is None:
                self.open[event.id] = event
                self.started += 1

    def state(self, state: dict[str, Any]) -> None:
        """Publish the heartbeat."""
        self._state.publish(_text(json.dumps(state)))

    def pointing(self, stamp: float, frame_id: str, rows: Records) -> None:
        """Publish one frame's ray. Of several people's, it is that of whoever began first."""
        first = next((start for start in self.open.values() if start.label == POINT), None)
        if first and self._pointing.get_subscription_count():
            for ray in rays_of([first], rows).values():
                self._pointing.publish(pose_stamped(stamp, frame_id, ray))

    def detections(self, stamp: float, classifier: Classifier) -> None:
        """Publish everyone in view, where vision_msgs is installed."""
        if self._detections and self._detections.wanted:
            self._detections.publish(stamp, classifier.frame_id, classifier.people())

    def draw(self, frame_id: str, rows: Records, now: float) -> None:
        """Publish one frame's markers. Call it while `drawing` is set."""
        if now - self._drawn >= _DRAWING_PERIOD or not len(rows):
            self._drawn = now
            self._markers.publish(self._drawing.markers(frame_id, rows, self.open.values()))

    def tick(self) -> None:
        """Notice who listens."""
        self.drawing = self._markers.get_subscription_count() > 0

    def deliver(self) -> None:
        """Before the process ends, wait until the last events have arrived or been sent again."""
        await_delivery([self._action, self._events], _DELIVERY)


def _text(text: str) -> bytes:
    return bytes(CdrWriter().string(text))
