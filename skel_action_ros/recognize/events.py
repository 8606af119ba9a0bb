"""The start or the end of one performance."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any

POINT = "point"  # the label that carries a ray, in any model

Triple = tuple[float, float, float]


@dataclass(frozen=True, slots=True)
class Pointing:
    """Where somebody points, in metres, in the axes of the event's `frame_id`."""

    origin: Triple  # the hand
    direction: Triple  # a unit vector
    floor: Triple | None = None  # where the ray meets z = 0 of `target_frame`, if it does

    def at(self, metres: float) -> Triple:
        """The point on the ray that far from the hand."""
        (x, y, z), (dx, dy, dz) = self.origin, self.direction
        return x + metres * dx, y + metres * dy, z + metres * dz

    def to_dict(self) -> dict[str, Any]:
        """The fields by name."""
        return asdict(self)

    @classmethod
    def from_dict(cls, values: dict[str, Any] | None) -> "Pointing | None":
        """Read the `pointing` of an event or of a person, which may be null."""
        if values is None:
            return None
        floor = values["floor"] and tuple(values["floor"])
        return cls(tuple(values["origin"]), tuple(values["direction"]), floor)


@dataclass(slots=True)
class Event:
    """Times are seconds on the input's clock."""

    phase: str  # `start` or `end`
    id: str  # shared by a start and its end, unique across restarts
    label: str
    score: float  # 0 to 1: when it fired on a start, the highest reached on an end
    person: int | str
    stamp: float  # of the frame that fired it
    start: float
    end: float | None
    reason: str | None  # on an end: `finished`, `lost`, `paused` or `reset`
    side: str  # `left`, `right` or `both`
    position: Triple  # the torso, in metres, in the axes of `frame_id`
    frame_id: str
    latency_ms: float | None = None  # from the camera's stamp, where a node can know it
    pointing: Pointing | None = None  # on `point` events

    def to_dict(self) -> dict[str, Any]:
        """The fields by name."""
        values = {name: getattr(self, name) for name in _NAMES}
        values["pointing"] = self.pointing and self.pointing.to_dict()
        return values

    def to_json(self) -> str:
        """One line, as sent on `action/events`."""
        return json.dumps(self.to_dict())

    @classmethod
    def from_json(cls, text: str) -> "Event":
        """Read a line of `action/events`. Fields that a later release adds are passed over."""
        values = json.loads(text)
        values["position"] = tuple(values["position"])
        values["pointing"] = Pointing.from_dict(values.get("pointing"))
        return cls(*(values[name] for name in _NAMES))


_NAMES = tuple(field.name for field in fields(Event))
