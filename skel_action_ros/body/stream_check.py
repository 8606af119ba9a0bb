"""Check the axes and the time of frames that come one at a time, at next to no cost."""

import logging
import math
from itertools import pairwise
from statistics import median

import numpy as np

from skel_action_ros.arrays import F32, F64
from skel_action_ros.body.axes import parse_axes
from skel_action_ros.body.orientation import IMAGE_COORDINATES, NEVER_UPRIGHT, UNCHANGED, Evidence
from skel_action_ros.errors import SkelActionError

LOWEST_RATE = 4.5  # Hz; under this, actions fall between the frames

_FIRST_STAMPS = 12
_FIRST_BODIES, _EARLY_BODIES = 3, 64
_HANDED_AFTER = 24  # bodies: some seconds, which no single swing of the arms fills
# Frames between two looks at a body: at first, while in doubt, and then for ever.
_EARLY, _DOUBTING, _SETTLED = 4, 64, 1024

_log = logging.getLogger(__name__)


def too_slow(rate: float) -> str:
    """What to tell of a stream that is under `LOWEST_RATE`."""
    return (
        f"at {rate:.1f} frames a second, actions are missed: give 5 or more, and best 15 "
        "(Azure Kinect: fps:=30)"
    )


class StreamCheck:
    """Finds `turn`, which makes a stream's joints upright: upright = turn @ point, or None."""

    def __init__(self, axes: str = "auto") -> None:
        self._stated = axes != "auto"
        self.turn: F64 | None = parse_axes(axes) if self._stated else None
        self._times: list[tuple[float, float]] = []
        self._evidence, self._correction = Evidence(), UNCHANGED
        self._told_of_lying = False

    def look(self, stamp: float, arrival: float, bodies: F32) -> int:
        """Take in a frame as it was given. Returns how many frames on to look again."""
        if timing := len(self._times) < _FIRST_STAMPS:
            self._time(float(stamp), arrival)
        evidence = self._evidence
        if len(bodies):
            evidence.add(bodies[evidence.votes["bodies"] % len(bodies)].tolist())
        seen = evidence.votes["bodies"]
        if len(bodies) and seen >= _FIRST_BODIES:
            self._judge(evidence)
        if timing or (len(bodies) and seen < _FIRST_BODIES):
            wait = 1
        elif seen < _EARLY_BODIES:
            wait = _EARLY
        else:
            wait = _DOUBTING if evidence.left_handed is None and not self._stated else _SETTLED
        evidence.frames += wait * bool(len(bodies))
        return wait

    def _judge(self, evidence: Evidence) -> None:
        if evidence.in_image:
            raise SkelActionError(IMAGE_COORDINATES)
        if self._stated:
            return
        old, seen = self._correction, evidence.votes["bodies"]
        up = evidence.up(assumed=True)
        hand = evidence.left_handed if seen >= _HANDED_AFTER else None
        if up is None and seen >= _EARLY_BODIES and evidence.never_upright:
            self._tell_of_lying()
        up, hand = up or old.up, old.left_handed if hand is None else hand
        if (up, hand) != (old.up, old.left_handed):
            self._correction = evidence.correction(up, hand)
            self.turn = self._correction.turn
            _log.warning("%s", self._correction.notice(np.eye(3)) or "z is up after all")

    def _tell_of_lying(self) -> None:
        if not self._told_of_lying and self.turn is None:
            _log.warning(NEVER_UPRIGHT)
        self._told_of_lying = True

    def _time(self, stamp: float, arrival: float) -> None:
        """Refuse every frame until the stamps are seconds."""
        times = [*self._times, (stamp, arrival)]
        steps = [b[0] - a[0] for a, b in pairwise(times) if math.isfinite(b[0] - a[0])]
        if len(times) == _FIRST_STAMPS and steps:
            step = median([step for step in steps if step > 0] or [0.0])
            in_real_time = step * len(steps) < 3 * (arrival - times[0][1])
            if step == 0 or (min(filter(None, map(abs, steps))) >= 1 and not in_real_time):
                self._times = times[1:]
                raise SkelActionError(
                    f"the stamp moves by {step:g} a frame: give each frame's time in seconds"
                )
            if step > 1 / LOWEST_RATE:
                _log.warning("%s", too_slow(1 / step))
        self._times = times
