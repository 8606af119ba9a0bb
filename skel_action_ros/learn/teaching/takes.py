"""Takes for teaching: who performs, and from when to when."""

import logging
from collections.abc import Iterator

import numpy as np

from skel_action_ros.arrays import Record, Records
from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import LEFT_HAND, RIGHT_HAND
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.features.row import FROZEN, NEVER_UPRIGHT
from skel_action_ros.features.stream import extract
from skel_action_ros.learn.teaching.bursts import RATE, Burst, journeys, main_burst
from skel_action_ros.settings.features import FeatureSettings

_BRIEFEST = 0.4  # seconds in view
_LOST = 1.0  # seconds out of view that end a track
_MOST_REST = 2.0  # seconds of rest kept on either side

_SETTLED = 1.2  # seconds at rest that end a live take
_SUSTAINED = 5.0  # seconds after which a held or repeated action has been seen for long enough
_RELEASE = 4.0  # seconds more for the return to rest, which shows where the action ends
_CHECK_EVERY = 0.2  # seconds

_log = logging.getLogger(__name__)


def find_take(frames: Frames, label: str, name: str, person: int | None = None) -> Recording:
    """The one performance in `frames`, as a recording of the performer alone with one span.

    The performer is `person` (a code from `body.ids`), or else whoever acts, preferring those who
    are near and face the camera. Rest on either side is kept, as background; walking into place
    and other movements are cut off. A take that begins or ends with an arm up is a trimmed clip,
    to which the fit adds the way from and to rest.
    """
    everyone = extract(frames, FeatureSettings())
    if len(everyone) and (everyone["flags"] & NEVER_UPRIGHT).all():
        raise SkelActionError(f"{name}: nobody is upright: check the `axes` setting")
    tracks = _tracks(everyone, person)
    if not tracks:
        raise SkelActionError(f"{name}: {_absence(everyone, person)}")
    found = [(rows, burst) for rows in tracks if (burst := _in_place(rows))]
    found = found or [(rows, burst) for rows in tracks if (burst := _on_foot(rows))]
    if not found:
        raise SkelActionError(
            f"{name}: nothing happens: stand at ease, then move an arm, a leg or the trunk "
            "clearly (fingers are not seen, nor legs that are out of view)"
        )
    rows, burst = max(found, key=lambda pair: _prominence(pair[0]) * min(pair[1].reach, 0.5))
    if any(
        other is not rows and np.isin(other["stamp"], rows["stamp"]).any() for other, _ in found
    ):
        chosen = ids.decode(int(rows["person"][0]))
        _log.warning("%s: several people move, and person %s is taken to teach", name, chosen)
    first, last = max(burst.before, burst.start - _MOST_REST), burst.end + _MOST_REST
    rows = between(rows, first, min(burst.after, last))
    during = between(rows, burst.start, burst.end)
    start, end = during["stamp"][[0, -1]].tolist()
    cut_short = any(_mid_action(rows[edge], during[edge]) for edge in (0, -1))
    rows = during if cut_short else rows
    alone = Frames.of_person(rows["stamp"], rows["joints"], int(rows["person"][0]))
    return Recording(name, alone, (Span(start, end, label),), trimmed=cut_short)


def cut_takes(recording: Recording, label: str) -> list[Recording]:
    """Each performance that the recording has labelled `label`, as `find_take` would give it."""
    takes, spans = [], [span for span in recording.spans if span.label == label]
    tracks = {person: recording.frames.track(person) for person in {s.person for s in spans}}
    for span in spans:
        others = [s for s in recording.spans if s.person == span.person and s != span]
        first = max([span.start - _MOST_REST, *(s.end for s in others if s.start < span.start)])
        last = min([span.end + _MOST_REST, *(s.start for s in others if s.start > span.start)])
        stamps, joints = tracks[span.person]
        kept = (stamps >= min(first, span.start)) & (stamps <= max(last, span.end))
        alone = Frames.of_person(stamps[kept], joints[kept])
        if not len(between(extract(alone, FeatureSettings()), span.start, span.end)):
            raise SkelActionError(
                f"{recording.name}: nobody is seen during {label}: check the label's times"
            )
        name = f"{recording.name} at {span.start - recording.frames.stamps[0]:.1f} s"
        takes.append(Recording(name, alone, (span._replace(person=None),)))
    return takes


def likely_teacher(frames: Frames, person: int | None = None) -> Records | None:
    """The rows of `person`, or of whoever is nearest and faces the camera, if they are in view."""
    tracks = _tracks(extract(frames, FeatureSettings()), person)
    present = [rows for rows in tracks if frames.stamps[-1] - rows["stamp"][-1] < _BRIEFEST]
    return max(present, key=_prominence, default=None)


class LiveTake:
    """Gathers frames until the teacher has performed, or `patience` seconds of them have come.

    The teacher is `person`, or else whoever is nearest and faces the camera; nobody else can end
    the take. The caller keeps its own timeout, for a camera that falls silent.
    """

    def __init__(self, name: str, person: int | None = None, patience: float = 15.0) -> None:
        self.teacher = person  # a code from `body.ids`; None until somebody is seen
        self.enough = False  # a held or repeated action may stop now
        self._name, self._person, self._patience = name, person, patience
        self._runs: list[Frames] = []
        self._waited = self._checked = 0.0

    def add(self, frames: Frames) -> bool:
        """Take in the next frames, and say whether the take is over."""
        if not len(frames):
            return False
        recent = Frames.joined([*self._runs[-1:], frames])
        clock = np.where(np.isfinite(recent.stamps), recent.stamps, recent.arrivals)
        self._waited += np.nansum(np.diff(clock[-len(frames) - 1 :]).clip(0, _LOST))
        self._runs.append(Frames.joined([frames]))  # a copy: decoders reuse their arrays
        if self._waited < self._checked + _CHECK_EVERY:
            return False
        self._checked = self._waited
        self._runs = [Frames.joined(self._runs)]
        return self._performed() or self._waited >= self._patience

    def result(self, label: str) -> Recording:
        """The take, as `find_take` gives it."""
        if not self._runs:
            raise SkelActionError(f"{self._name}: no frames came: check that the tracker runs")
        return find_take(Frames.joined(self._runs), label, self._name, self.teacher)

    def _performed(self) -> bool:
        tracks = _tracks(extract(self._runs[0], FeatureSettings()), self._person)
        if not tracks:
            return False
        now = max(rows["stamp"][-1] for rows in tracks)
        rows = max((rows for rows in tracks if now - rows["stamp"][-1] < _LOST), key=_prominence)
        self.teacher = int(rows["person"][0])
        burst = _in_place(rows)
        if burst is None:
            return False
        if not self.enough and burst.end - burst.start >= _SUSTAINED:
            self.enough, self._patience = True, self._waited + _RELEASE
        return bool(burst.after - burst.end >= _SETTLED)


def _absence(rows: Records, person: int | None) -> str:
    """Why the rows hold no track of `person`, or of anyone."""
    present = np.unique(rows["person"]).tolist()
    if not present:
        return "nobody is seen: stand 2 to 3 m from the camera, in full view"
    if person is not None and person not in present:
        there = ", ".join(str(ids.decode(code)) for code in present[:12])
        return f"person {ids.decode(person)} is not seen: choose from {there}"
    return f"nobody is seen for as long as {_BRIEFEST} s: record the whole action, in full view"


def _tracks(rows: Records, person: int | None) -> list[Records]:
    """The rows of each unbroken stretch of one person in view."""
    rows = rows[rows["flags"] & FROZEN == 0]
    tracks = []
    for code in np.unique(rows["person"]) if person is None else [person]:
        own = rows[rows["person"] == code]
        steps = np.diff(own["stamp"])
        tracks += np.split(own, np.flatnonzero((steps <= 0) | (steps > _LOST)) + 1)
    return [track for track in tracks if _seconds(track) >= _BRIEFEST]


def _in_place(rows: Records) -> Burst | None:
    """The largest burst between one journey and the next."""
    bursts = filter(None, map(main_burst, _stays(rows)))
    return max(bursts, key=lambda burst: burst.bulk, default=None)


def _stays(rows: Records) -> Iterator[Records]:
    edges = [-np.inf, *(time for journey in journeys(rows) for time in journey), np.inf]
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        if _seconds(stay := between(rows, first, last)) >= _BRIEFEST:
            yield stay


def _on_foot(rows: Records) -> Burst | None:
    """Walking is the action only if it takes up most of the time."""
    walks = journeys(rows)
    if sum(end - start for start, end in walks) < 0.6 * _seconds(rows):
        return None
    return Burst(rows["stamp"][0], walks[0][0], walks[-1][1], rows["stamp"][-1], 1.0, 1.0)


def _mid_action(edge: Record, edge_of_burst: Record) -> bool:
    """Whether the burst reaches the take's first or last frame, with a hand lifted."""
    lifted = edge["posture"][[LEFT_HAND, RIGHT_HAND], 2].max() > 0
    return bool(lifted and abs(edge["stamp"] - edge_of_burst["stamp"]) < 2 / RATE)


def _prominence(rows: Records) -> float:
    """Larger for somebody near who faces the camera."""
    return float((1.2 + np.cos(np.median(rows["facing"]))) / max(np.median(rows["range"]), 1.5))


def between(rows: Records, first: float, last: float) -> Records:
    """The rows from one stamp to another, both included."""
    return rows[(rows["stamp"] >= first) & (rows["stamp"] <= last)]


def _seconds(rows: Records) -> float:
    return float(np.ptp(rows["stamp"])) if len(rows) else 0.0
