"""How late frames are, and how long each stage takes."""

import math
from collections import deque
from collections.abc import Mapping
from typing import Any

SILENT = 2.0  # seconds without a frame, after which input counts as missing

_PATIENCE = 3.0  # seconds for which a delay must hold steady to become the usual one
_GAP = 0.2  # a longer wait between frames counts as this, so that an outage teaches nothing
_CATCHING_UP = 0.25  # seconds by which a delay falls while a backlog clears
_PLAUSIBLE = (-0.02, 2.0)  # seconds; any other usual delay from a stamp means another clock
_CLOCK_DRIFT = 0.01  # between two hosts, at the most
_STAMP_DRIFT = 0.25  # a player or a simulator may run somewhat slower than its stamps
_OVERLOADED = 0.25  # seconds of working on stale frames, after which they are dropped


class Delay:
    """Compares a delay between two clocks with the usual one, whatever their offset.

    The usual delay is the least seen. It rises by `drift` seconds a second, and jumps when a
    longer one persists, as after a clock is set.
    """

    def __init__(self, limit: float, drift: float) -> None:
        self.usual = math.inf
        self.drift, self._limit = drift, limit
        self._last = -math.inf
        self._persisted, self._peak = 0.0, -math.inf

    def excess(self, delay: float, now: float) -> float:
        """Seconds by which `delay` is longer than usual. `now` is on the steady clock."""
        elapsed = min(now - self._last, _GAP)
        self._last = now
        self.usual = min(delay, self.usual + self.drift * elapsed)
        excess = delay - self.usual
        if excess <= self._limit or delay < self._peak - _CATCHING_UP:
            self._persisted, self._peak = 0.0, -math.inf
        else:
            self._persisted, self._peak = self._persisted + elapsed, max(self._peak, delay)
            if self._persisted > _PATIENCE:
                self.usual = delay
        return excess


class Intake:
    """Judges live messages by the time at which DDS says that they were sent."""

    def __init__(self, max_age: float) -> None:
        self.counts = {"stale": 0, "overload": 0, "transport": 0}
        self._max_age = max_age
        self._delay = Delay(max_age, _CLOCK_DRIFT)
        self._stale_since = math.inf
        self._sequence = math.inf

    def is_fresh(self, info: Mapping[str, Any], now: float) -> bool | None:
        """Whether the message may start an action. None: drop it, to catch up."""
        sequence = info.get("publication_sequence_number")  # not on Humble
        if sequence:
            if sequence > self._sequence + 1:
                self.counts["transport"] += int(sequence - self._sequence - 1)
            self._sequence = sequence
        sent = info["source_timestamp"]
        excess = self._delay.excess(now - sent * 1e-9, now) if sent else 0.0
        if now - self._stale_since > _OVERLOADED and excess > self._max_age / 4:
            self.counts["overload"] += 1
            self._delay.drift = 0.0  # a queue that never empties must not become usual
            return None
        if excess > self._max_age:
            self._stale_since = min(self._stale_since, now)
            self.counts["stale"] += 1
            return False
        if excess < self._max_age / 10:
            self._delay.drift = _CLOCK_DRIFT
        self._stale_since = math.inf
        return True

    def restart(self) -> None:
        """Messages were skipped on purpose: count no loss."""
        self._sequence = math.inf


class Durations(deque[float]):
    """The latest durations of one stage, in seconds."""

    def __init__(self) -> None:
        super().__init__(maxlen=300)

    def percentiles(self, stage: str) -> dict[str, float | None]:
        """p50, p95 and p99 in milliseconds, or None before there is any."""
        ordered = sorted(self)
        return {
            f"{stage}_p{rank}_ms": round(1e3 * ordered[len(ordered) * rank // 100], 3)
            if ordered
            else None
            for rank in (50, 95, 99)
        }


class CameraDelay:
    """Latency from the camera's stamps, which can be known only if they are on our clock."""

    def __init__(self, max_age: float) -> None:
        self.latencies = Durations()
        self._max_age = max_age
        self._delay = Delay(max_age, _STAMP_DRIFT)
        self._stamp = -math.inf
        self._known = False

    def is_timely(self, stamp: float, clock: float, now: float) -> bool:
        """Whether a frame may start an action. `clock` is the time as the camera would stamp it."""
        if stamp < self._stamp:  # another bag, or another camera
            self._delay = Delay(self._max_age, _STAMP_DRIFT)
        self._stamp = stamp
        excess = self._delay.excess(clock - stamp, now)
        self._known = clock > 0 and _PLAUSIBLE[0] < self._delay.usual < _PLAUSIBLE[1]
        if not self._known:
            self.latencies.clear()
        return not self._known or excess <= self._max_age

    def measure(self, stamp: float, clock: float) -> float | None:
        """Record the latency of the frame that was last judged, in seconds."""
        if not self._known:
            return None
        self.latencies.append(max(clock - stamp, 0.0))
        return self.latencies[-1]


class Pace(deque[float]):
    """When the latest frames arrived, on the steady clock."""

    def __init__(self) -> None:
        super().__init__(maxlen=30)

    def silence(self, now: float) -> float:
        """Seconds since the last frame."""
        return now - self[-1] if self else math.inf

    def rate(self, now: float) -> float:
        """Frames a second lately; 0 while none come."""
        recent = [arrival for arrival in self if now - arrival < SILENT]
        span = recent[-1] - recent[0] if recent else 0.0
        return round((len(recent) - 1) / span, 1) if span else 0.0
