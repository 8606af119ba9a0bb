"""Operations on the times of whole recordings."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.recognition import LOST_AFTER

# Between recordings: enough to lose the person, yet too little to count as a jump in time.
GAP = LOST_AFTER + 0.2
SAME_TIME = 1e-5  # seconds; more than a stamp changes by being written and read

_LAST_STAMP = 2**31 - 1
_MARGIN = 1.0  # seconds before the first frame that are still on the recording's own clock


def stamped(frames: Frames) -> Frames:
    """`frames`, with each missing stamp put between its neighbours' by its arrival."""
    known = np.isfinite(frames.stamps)
    if known.all():
        return frames
    if not known.any():
        return replace(frames, stamps=frames.arrivals)
    order = np.arange(len(frames))
    lag = np.interp(order, order[known], (frames.stamps - frames.arrivals)[known])
    return replace(frames, stamps=np.where(known, frames.stamps, frames.arrivals + lag))


def cut_chunks(chunks: Iterable[Frames], settings: InputSettings, name: str) -> Iterator[Frames]:
    """Those frames of one recording that lie between the settings' `start` and `end`."""
    if not (settings.start or settings.end):
        yield from chunks
        return
    first = last = lag = math.nan
    found = False
    for chunk in filter(len, chunks):
        if math.isnan(lag) or np.isfinite(chunk.stamps).any():
            times = stamped(chunk).stamps
        else:
            times = chunk.arrivals + lag
        if math.isnan(first):
            first = float(times[0])
        last, lag = float(times[-1]), float(times[-1] - chunk.arrivals[-1])
        start, end = bounds_of(settings, first, name)
        if (inside := (times >= start) & (times <= end)).any():
            found = True
            yield chunk.where(inside)
    if not found and not math.isnan(first):
        raise _nothing_between(name, first, last)


def cut_recordings(
    recordings: Sequence[Recording], settings: InputSettings, name: str
) -> list[Recording]:
    """What lies between the settings' `start` and `end`, of the recordings in one file."""
    if not (settings.start or settings.end):
        return list(recordings)
    first = min(float(recording.frames.stamps[0]) for recording in recordings)
    start, end = bounds_of(settings, first, name)
    kept = []
    for recording in recordings:
        stamps = recording.frames.stamps
        if not len(frames := recording.frames.where((stamps >= start) & (stamps <= end))):
            continue
        low, high = float(frames.stamps.min()), float(frames.stamps.max())
        spans = tuple(
            span._replace(start=max(span.start, low), end=min(span.end, high))
            for span in recording.spans
            if span.start <= high and span.end >= low
        )
        trimmed = recording.trimmed and bool(spans)
        kept.append(replace(recording, frames=frames, spans=spans, trimmed=trimmed))
    if not kept:
        raise _nothing_between(name, first, max(r.frames.stamps[-1] for r in recordings))
    return kept


def bounds_of(settings: InputSettings, first: float, name: str) -> tuple[float, float]:
    """`start` and `end` on the clock of a recording whose first stamp is `first`."""
    if 0 < settings.end <= settings.start:
        raise SkelActionError(f"`end` cannot be {settings.end:g}: give a time after `start`")
    early = {time < first - _MARGIN for time in (settings.start, settings.end) if time}
    if len(early) > 1:
        raise SkelActionError(
            f"{name} begins at {first:.2f} s, between `start` and `end`: give both on that clock"
        )
    origin = first if any(early) else 0.0
    start = origin + settings.start - SAME_TIME if settings.start else -math.inf
    return start, origin + settings.end + SAME_TIME if settings.end else math.inf


def _nothing_between(name: str, first: float, last: float) -> SkelActionError:
    return SkelActionError(
        f"{name} has no frames between `start` and `end`: give times from {first:.2f} to {last:.2f}"
    )


def end_to_end(recordings: Iterable[Recording]) -> Iterator[Recording]:
    """The recordings one after another on one clock, which is the first one's where it can be.

    Their arrivals never go back, and start at their first stamp.
    """
    free = None
    for recording in recordings:
        frames = stamped(recording.frames)
        if not len(frames):
            continue
        first, last = frames.stamps.min(), frames.stamps.max()
        if free is None:
            free = first if first >= 0 and last < _LAST_STAMP else 0.0
        shift = float(free - first)
        arrivals = np.maximum.accumulate(frames.arrivals - frames.arrivals[0] + free)
        frames = replace(frames, stamps=frames.stamps + shift, arrivals=arrivals)
        spans = (s._replace(start=s.start + shift, end=s.end + shift) for s in recording.spans)
        yield replace(recording, frames=frames, spans=tuple(spans))
        free = max(last + shift, arrivals[-1]) + GAP
