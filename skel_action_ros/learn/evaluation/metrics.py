"""Score events against what truly happened.

An event is a hit if its label and person are right and it fires between the action's start and
`GRACE` seconds after its end. Every other event is false, a repeat included.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Span
from skel_action_ros.recognize.events import Event
from skel_action_ros.settings.recognition import LOST_AFTER

GRACE = 0.5  # seconds


class Hit(NamedTuple):
    """A start event and the performance that it announced."""

    event: Event
    span: Span


@dataclass(frozen=True)
class Score:
    """The outcome on one recording or many. A ratio of nothing is 0."""

    hits: tuple[Hit, ...] = ()
    false: tuple[Event, ...] = ()
    missed: tuple[Span, ...] = ()
    seconds: float = 0.0  # that people were in view, summed over people

    @property
    def precision(self) -> float:
        """The share of events that are hits."""
        return _ratio(len(self.hits), len(self.hits) + len(self.false))

    @property
    def recall(self) -> float:
        """The share of performances that are hit."""
        return _ratio(len(self.hits), len(self.hits) + len(self.missed))

    @property
    def f1(self) -> float:
        """2 hits / (2 hits + false + missed)."""
        return _ratio(2 * len(self.hits), 2 * len(self.hits) + len(self.false) + len(self.missed))

    @property
    def hours(self) -> float:
        """Person-hours."""
        return self.seconds / 3600

    @property
    def false_per_minute(self) -> float:
        """False events a person-minute."""
        return _ratio(len(self.false), self.seconds / 60)

    @property
    def false_per_hour(self) -> float:
        """False events a person-hour."""
        return _ratio(len(self.false), self.hours)

    @property
    def false_per_hour_bound(self) -> float:
        """The exact one-sided 95% upper bound of a Poisson rate: χ²(0.95; 2n + 2) / 2 hours."""
        return _ratio(float(chdtri(2 * len(self.false) + 2, 0.05)) / 2, self.hours)

    @property
    def early_share(self) -> float:
        """The share of hits that fire before their action ends."""
        return _ratio(sum(event.stamp < span.end for event, span in self.hits), len(self.hits))

    @property
    def median_lead(self) -> float:
        """The median of the seconds from a hit to its action's end."""
        return float(np.median([span.end - event.stamp for event, span in self.hits] or [0.0]))

    def of_label(self, label: str) -> "Score":
        """The part of this score that concerns one action."""
        return Score(
            tuple(hit for hit in self.hits if hit.span.label == label),
            tuple(event for event in self.false if event.label == label),
            tuple(span for span in self.missed if span.label == label),
            self.seconds,
        )

    def summary(self) -> dict[str, float]:
        """The figures and counts by name."""
        figures = (
            "f1", "precision", "recall", "false_per_minute", "false_per_hour",
            "false_per_hour_bound", "hours", "early_share", "median_lead",
        )  # fmt: skip
        counts = {name: len(getattr(self, name)) for name in ("hits", "false", "missed")}
        return {name: getattr(self, name) for name in figures} | counts


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def covers(span: Span, event: Event) -> bool:
    """Whether `event` is of the span's person and fires in time for it, whatever its label."""
    in_time = span.start <= event.stamp <= span.end + GRACE
    return in_time and (span.person is None or span.person == ids.encode(event.person))


def score_events(events: Iterable[Event], spans: Iterable[Span], seconds: float = 0.0) -> Score:
    """Match one recording's start events to its spans. `seconds` is its `person_seconds`.

    An event that suits two spans takes the one that ends first, which gives the most hits.
    """
    upcoming = sorted(spans, key=lambda span: -span.start)
    waiting: dict[str, list[Span]] = defaultdict(list)
    hits, false, missed = [], [], []
    for event in sorted((e for e in events if e.phase == "start"), key=lambda e: e.stamp):
        while upcoming and upcoming[-1].start <= event.stamp:
            waiting[upcoming[-1].label].append(upcoming.pop())
        candidates = waiting[event.label]
        candidates.sort(key=lambda span: span.end)
        while candidates and candidates[0].end + GRACE < event.stamp:
            missed.append(candidates.pop(0))
        if span := next((span for span in candidates if covers(span, event)), None):
            candidates.remove(span)
            hits.append(Hit(event, span))
        else:
            false.append(event)
    missed += upcoming + [span for unmatched in waiting.values() for span in unmatched]
    missed.sort(key=lambda span: span.start)
    return Score(tuple(hits), tuple(false), tuple(missed), seconds)


def total(scores: Sequence[Score]) -> Score:
    """The score of several recordings together."""
    return Score(
        tuple(hit for score in scores for hit in score.hits),
        tuple(event for score in scores for event in score.false),
        tuple(span for score in scores for span in score.missed),
        sum(score.seconds for score in scores),
    )


def person_seconds(frames: Frames) -> float:
    """How long people are in view, summed over people. Gaps in the frames do not count."""
    steps = np.diff(frames.stamps)
    steps = np.where(np.isfinite(steps), steps, np.diff(frames.arrivals))
    return float((steps * frames.counts[1:])[(steps > 0) & (steps <= LOST_AFTER)].sum())
