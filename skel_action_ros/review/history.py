"""What a classifier has just seen and decided. Adding a frame only copies two strings of bytes."""

import base64
import json
import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from skel_action_ros.arrays import F32, Records
from skel_action_ros.body import ids
from skel_action_ros.errors import SkelActionError
from skel_action_ros.features.row import ROW, offset_of
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.events import Event
from skel_action_ros.recognize.fingerprint import fingerprint
from skel_action_ros.settings.recognition import SpottingSettings

SECONDS = 30.0
MUTED, PAUSED, LATE = 1, 2, 3  # why a whole frame starts no action; 0 where it may

_MOST_BYTES = 12 * 2**20  # half a minute of 32 people at 30 Hz takes 9 MB
_NAMES = ROW.names or ()
_BODY = np.dtype([(name, ROW[name]) for name in _NAMES[: _NAMES.index("joints") + 1]])
_BODY_IN_ROW = np.dtype(
    {"names": ["body"], "formats": [f"V{offset_of('posture')}"], "itemsize": ROW.itemsize}
)
_SEEN = np.dtype([*_BODY.descr, ("blocked", "i1"), ("nearest", "?")])

# Its stamp, arrival, `blocked`, the nearest person's slot, and everyone's bodies and scores.
Frame = tuple[float, float, int, int, bytes, bytes]


class Setup(NamedTuple):
    """What a classifier decides by."""

    model: str  # its path
    fingerprint: str
    thresholds: dict[str, float]  # by label, in the model's order, at the sensitivities
    holds: dict[str, float]  # seconds for which each must lead
    spotting: SpottingSettings

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        return self._asdict() | {"spotting": asdict(self.spotting)}

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Setup":
        """Read what `to_dict` gave."""
        thresholds, holds = (
            {label: float(values[name][label]) for label in values["thresholds"]}
            for name in ("thresholds", "holds")
        )
        spotting = SpottingSettings.pick(values["spotting"])
        return cls(str(values["model"]), str(values["fingerprint"]), thresholds, holds, spotting)


@dataclass(eq=False)
class Stretch:
    """Frames under one set-up, in one set of axes, whose stamps never go back."""

    setup: Setup
    axes: tuple[float, ...]  # (3, 3) row by row: upright = axes @ joint
    frames: deque[Frame] = field(default_factory=deque)
    events: list[Event] = field(default_factory=list)

    def between(self, first: float, last: float) -> "Stretch":
        """A copy of some frames and all events, which another thread may read."""
        frames = deque(frame for frame in self.frames if first <= frame[0] <= last)
        return replace(self, frames=frames, events=list(self.events))

    def data(self) -> tuple[bytes, bytes]:
        """All the bodies, and all the scores."""
        return b"".join(f[4] for f in self.frames), b"".join(f[5] for f in self.frames)

    def table(self) -> tuple[Records, F32]:
        """A record for each person and frame, and their scores (records, labels).

        A record has a `ROW`'s fields up to `joints`, then `blocked` and `nearest`.
        """
        data = self.data()
        bodies, scores = np.frombuffer(data[0], _BODY), np.frombuffer(data[1], np.float32)
        counts = [len(frame[4]) // _BODY.itemsize for frame in self.frames]
        seen = np.zeros(len(bodies), _SEEN)
        seen[list(_BODY.names or ())] = bodies
        seen["blocked"] = np.repeat([frame[2] for frame in self.frames], counts)
        seen["nearest"] = np.repeat([frame[3] for frame in self.frames], counts) == seen["slot"]
        return seen, scores.reshape(len(seen), len(self.setup.thresholds))


class History:
    """The frames that `classifier` has stepped through, until `trim` lets them go."""

    def __init__(self, classifier: Classifier) -> None:
        self.stretches: deque[Stretch] = deque()
        self._classifier, self._bytes = classifier, 0
        self.follow()

    def follow(self) -> None:
        """Take note of the classifier's model and settings. Call it whenever they change."""
        classifier, model = self._classifier, self._classifier.model
        thresholds, holds = (
            dict(zip(model.labels, levels.tolist(), strict=True))
            for levels in (classifier.thresholds, model.arrays["hold"])
        )
        self.setup = Setup(model.source, fingerprint(model), thresholds, holds, classifier.spotting)
        self._stamp = math.inf

    def add(
        self, stamp: float, arrival: float, axes: tuple[float, ...], rows: Records, blocked: int = 0
    ) -> None:
        """Keep the frame of the classifier's last step."""
        if not len(rows):
            return
        if stamp < self._stamp or axes != self.stretches[-1].axes:
            self.stretches.append(Stretch(self.setup, axes))
        scores, nearest = self._classifier.last_step()
        bodies = rows.view(_BODY_IN_ROW)["body"].tobytes()
        self.stretches[-1].frames.append((stamp, arrival, blocked, nearest, bodies, scores))
        self._stamp = stamp
        self._bytes += len(bodies) + len(scores)

    def note(self, events: Sequence[Event]) -> None:
        """Keep the events of the frame that was added last, or ends that came since."""
        if self.stretches:
            self.stretches[-1].events += events

    def trim(self, now: float) -> None:
        """Forget what is over `SECONDS` old, by its arrival or by the stamps."""
        while self.stretches:
            oldest = self.stretches[0]
            frames, newest = oldest.frames, oldest.frames[-1][0]
            while frames and (
                max(now - frames[0][1], newest - frames[0][0]) > SECONDS
                or self._bytes > _MOST_BYTES
            ):
                *_, bodies, scores = frames.popleft()
                self._bytes -= len(bodies) + len(scores)
            if frames:
                over = {e.id for e in oldest.events if e.phase == "end" and e.stamp < frames[0][0]}
                oldest.events = [event for event in oldest.events if event.id not in over]
                return
            self.stretches.popleft()
        self._stamp = math.inf


def packed(stretches: Iterable[Stretch]) -> str:
    """Text for another process."""
    entries = []
    for stretch in stretches:
        bodies, scores = stretch.data()
        entries.append(
            {
                "setup": stretch.setup.to_dict(),
                "axes": stretch.axes,
                "events": [event.to_json() for event in stretch.events],
                "names": ids.long_names(np.unique(np.frombuffer(bodies, _BODY)["person"])),
                "frames": [(*f[:4], len(f[4]), len(f[5])) for f in stretch.frames],
                "data": [base64.b64encode(data).decode() for data in (bodies, scores)],
            }
        )
    return json.dumps({"fields": str(_BODY), "stretches": entries})


def unpacked(text: str) -> list[Stretch]:
    """Read what `packed` gave."""
    try:
        if (values := json.loads(text))["fields"] == str(_BODY):
            return [_stretch(entry) for entry in values["stretches"]]
    except (ValueError, KeyError, TypeError):
        pass
    raise SkelActionError("the recogniser is from another release: install the same one here")


def _stretch(entry: dict[str, Any]) -> Stretch:
    stretch = Stretch(Setup.from_dict(entry["setup"]), tuple(entry["axes"]))
    stretch.events += map(Event.from_json, entry["events"])
    for name in entry["names"]:
        ids.encode(name)
    bodies, scores = map(base64.b64decode, entry["data"])
    b = s = 0
    for stamp, arrival, blocked, nearest, body_bytes, score_bytes in entry["frames"]:
        data = bodies[b : (b := b + body_bytes)], scores[s : (s := s + score_bytes)]
        stretch.frames.append((stamp, arrival, blocked, nearest, *data))
    return stretch
