"""Episodes: one person's seconds around an event, or around a near miss."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from skel_action_ros.arrays import F32, F64, Array, Record, Records
from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Span
from skel_action_ros.features.row import FROZEN, NEVER_UPRIGHT
from skel_action_ros.recognize.events import Event
from skel_action_ros.review.history import LATE, MUTED, PAUSED, Setup, Stretch

BEFORE, AFTER = 8.0, 3.5  # seconds around an episode's stamp; a score remembers several
NEAR = 0.7  # of its threshold: a label that scores this much is a near miss

_EARLIEST, _LATEST = 3.0, 2.5  # seconds around its stamp, within which the performance is put
_BRIEFEST = 0.5  # seconds of a performance before its stamp
_PAUSE = 0.7  # seconds of low scores that part two performances
_APART = 1.5  # seconds from every other episode, for a movement to be one of its own
_NOTABLE = 0.3  # of a threshold, or metres
_CURVES = 4  # labels whose scores are kept


@dataclass(frozen=True, eq=False)
class Episode:
    """Times are seconds on the input's clock. Scores are raw, as thresholds are."""

    frames: Frames  # of that person alone
    label: str
    stamp: float  # when it fired, or came nearest to that
    start: float  # of the performance
    end: float
    event: str | None  # the event's id; None for a near miss
    obstacle: str  # what kept the person's actions from counting, if anything did
    scores: dict[str, F32]  # for each frame: the label's, then those of the runners-up
    others: tuple[Span, ...]  # the person's other events in these frames
    setup: Setup
    recording: str = ""  # the file that holds it

    @property
    def person(self) -> int:
        """A code from `body.ids`."""
        return int(self.frames.ids[0])

    @property
    def threshold(self) -> float:
        """The label's."""
        return self.setup.thresholds[self.label]

    @property
    def score(self) -> float:
        """The label's, at `stamp`."""
        return float(self.scores[self.label][np.abs(self.frames.stamps - self.stamp).argmin()])

    @property
    def scored(self) -> bool:
        """If not, nothing did, and `label` is just the model's first."""
        return self.score > 0

    def judged(self, label: str) -> Span:
        """The row of a label table which says that this was `label`."""
        return Span(self.start, self.end, label, self.person)


def events_in(stretch: Stretch, chosen: Collection[str] | None = None) -> list[Episode]:
    """An episode for each start, or for those whose id is `chosen`."""
    return [
        track.episode(span.label, start.stamp, span, start.id)
        for track in _tracks(stretch)
        for start, span in track.events
        if chosen is None or start.id in chosen
    ]


def near_misses_in(stretch: Stretch, always: bool = False) -> list[Episode]:
    """Where a label scored and nothing fired.

    `always` adds each person's most notable other moment, so that a complete miss shows too.
    """
    return [episode for track in _tracks(stretch) for episode in track.near_misses(always)]


def _tracks(stretch: Stretch) -> Iterator["_Track"]:
    seen, scores = stretch.table()
    order = np.lexsort((seen["born"], seen["slot"]))
    breaks = (np.diff(seen["born"][order]) != 0) | (np.diff(seen["slot"][order]) != 0)
    for own in np.split(order, np.flatnonzero(breaks) + 1):
        if len(own) > 1:
            yield _Track(stretch, seen[own], scores[own])


class _Track:
    """One person's unbroken time in view."""

    def __init__(self, stretch: Stretch, seen: Records, scores: F32) -> None:
        self._stretch, self._seen, self._scores = stretch, seen, scores
        self._stamps: F64 = seen["stamp"].copy()
        self._axes = np.reshape(stretch.axes, (3, 3))
        self._labels = list(stretch.setup.thresholds)
        self._shares = scores / np.array([*stretch.setup.thresholds.values()], np.float32)
        people, last = set(seen["person"].tolist()), float(self._stamps[-1])
        since = -np.inf if self._stamps[0] == stretch.frames[0][0] else self._stamps[0]
        at = [bisect_left(stretch.events, t, key=lambda e: e.stamp) for t in (since, last + AFTER)]
        own = [e for e in stretch.events[at[0] : at[1]] if ids.encode(e.person) in people]
        # An end replaces its start, which may lie before these frames.
        self._heard = {e.id: Span(e.start, last if e.end is None else e.end, e.label) for e in own}
        self._ids = list(self._heard)
        self._bounds = np.reshape([span[:2] for span in self._heard.values()], (-1, 2))
        self.events = [(e, self._heard[e.id]) for e in own if e.phase == "start" and self._fired(e)]

    def episode(self, label: str, stamp: float, span: Span, event: str | None = None) -> Episode:
        near = self._within(stamp - BEFORE, stamp + AFTER)
        stamps, now = self._stamps[near], self._seen[self._within(stamp, stamp)][0]
        joints = self._seen["joints"][near] @ self._axes.T
        around = np.flatnonzero(
            (self._bounds[:, 1] > stamps[0]) & (self._bounds[:, 0] < stamps[-1])
        )
        others = tuple(self._heard[self._ids[n]] for n in around if self._ids[n] != event)
        free = max([stamps[0], *(other.end for other in others if other.end < stamp)])
        start = max(min(span.start, stamp - _BRIEFEST), stamp - _EARLIEST, free)
        end = min(max(span.end, stamp), stamp + _LATEST, stamps[-1])
        peaks = self._shares[self._within(start, end)].max(axis=0)
        columns = [self._labels.index(label), *(c for c in np.argsort(-peaks) if peaks[c] > 0.25)]
        scores = {self._labels[c]: self._scores[near, c] for c in columns[:_CURVES]}
        obstacle = "" if event else _obstacle(now, label, self._stretch.setup)
        frames = Frames.of_person(stamps, joints, int(now["person"]))
        times = float(stamp), float(start), float(end)
        return Episode(frames, label, *times, event, obstacle, scores, others, self._stretch.setup)

    def near_misses(self, always: bool) -> Iterator[Episode]:
        best, shown = self._shares.max(axis=1), np.zeros(len(self._stamps), bool)
        for span in self._heard.values():
            shown[self._within(span.start, span.end)] = True
        # A run from the first frame on is the tail of something that the history has let go.
        runs = _runs(self._stamps, np.flatnonzero(best >= NEAR))
        for run in [run for run in runs if run[0] and not shown[run].any()]:
            shown[run] = True
            yield self._missed(int(run[best[run].argmax()]), *self._stamps[run[[0, -1]]])
        if always and np.ptp(self._stamps) > _APART:
            interest = best + self._reach()
            for stamp in self._stamps[shown]:
                interest[self._within(stamp - _APART, stamp + _APART)] = -1
            peak = int(interest.argmax())
            if interest[peak] > _NOTABLE or not shown.any():
                yield self._missed(peak, self._stamps[peak] - _BRIEFEST, self._stamps[peak] + 1)

    def _missed(self, peak: int, first: float, last: float) -> Episode:
        label = self._labels[self._shares[peak].argmax()]
        return self.episode(label, self._stamps[peak], Span(first - _BRIEFEST, last, label))

    def _reach(self) -> F32:
        """For each frame, the most metres by which a joint's height is unusual for the person."""
        heights = np.ma.masked_invalid(self._seen["joints"] @ self._axes[2])
        reach: F32 = np.abs(heights - np.ma.median(heights, axis=0)).max(axis=1).filled(0)
        return reach

    def _fired(self, event: Event) -> bool:
        then = self._seen["person"][self._within(event.stamp, event.stamp)]
        return ids.encode(event.person) in then

    def _within(self, first: float, last: float) -> slice:
        return slice(self._stamps.searchsorted(first), self._stamps.searchsorted(last, "right"))


def _runs(stamps: F64, frames: Array) -> Sequence[Array]:
    breaks = np.flatnonzero(np.diff(stamps[frames]) > _PAUSE) + 1
    return np.split(frames, breaks) if len(frames) else []


def _obstacle(now: Record, label: str, setup: Setup) -> str:
    """Why this person could not start `label` in this frame, whatever its score."""
    spotting, facing, flags = setup.spotting, np.degrees(now["facing"]), int(now["flags"])
    attended = {"": True, "all": True, "nearest": now["nearest"]}.get(
        spotting.attend.lower(), now["person"] == ids.encode(spotting.attend)
    )
    away = f"{now['range']:.1f} m away, and `max_range` is {spotting.max_range:g}"
    turned = f"{facing:.0f}° from the camera, and `max_facing_angle` is"
    causes = (
        (now["blocked"] == MUTED, "`action` was muted"),
        (now["blocked"] == PAUSED, "the classifier was paused"),
        (0 < spotting.max_range < now["range"], f"the person was out of range: {away}"),
        (
            facing > spotting.max_facing_angle + 1e-3,
            f"the person was turned {turned} {spotting.max_facing_angle:g}",
        ),
        (not attended, f"the person was not attended: `attend` is {spotting.attend}"),
        (label not in (spotting.actions or [label]), "the `actions` setting leaves it out"),
        (flags & FROZEN, "the tracker was repeating one skeleton"),
        (flags & NEVER_UPRIGHT, "the person was never upright: check `axes`"),
        (flags or now["blocked"] == LATE, "the frames came later than `max_age` allows"),
    )
    return next((cause for holds, cause in causes if holds), "")
