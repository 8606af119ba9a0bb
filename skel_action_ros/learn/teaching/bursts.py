"""Where in one person's track they leave their rest and come back to it.

The distance between two postures is that of the joint which differs most, in metres on the
standard body. A burst is a stretch of time far from every resting posture.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d

from skel_action_ros.arrays import F64, Array, Records
from skel_action_ros.body import joints as j

RATE = 15  # samples a second

_LEAST = 0.22  # metres from rest, under which nothing has happened
_CORE = 0.35  # of the greatest distance: a burst is built outwards from what passes this
_AT_REST = 0.05  # metres
_SLOW = 0.12  # metres a second: a burst's slopes end where they are flatter
_PAUSE = 0.8  # seconds at rest that part two bursts
_WALKING = 0.25  # metres a second
_JOURNEY = 0.7  # metres: a shorter way is a step that belongs to the action
_TIPPED = 0.5  # the cosine of the spine's angle from the vertical, beyond which nobody walks
_TIPPING = 1.0  # seconds before and after that, in which the way covered is no walk either
_LEGS_OUT = -0.55  # metres from the torso: the feet of somebody who only bows are lower
_LOWERING = 2.5  # seconds in which arms that are up at first may come down before the action
_LOWERED = 0.45  # of their first distance from rest
_PASSING = 0.75  # metres a second: an arm that passes its rest faster has not stopped there
_FOLLOW_THROUGH = 0.6  # of the first distance: a swing that goes less far past rest is just ending
_ARMS = slice(j.LEFT_SHOULDER, j.LEFT_HIP)
_FEET = [j.LEFT_FOOT, j.RIGHT_FOOT]


class Burst(NamedTuple):
    """Times are stamps. From `before` to `after` nothing else happens."""

    before: float
    start: float
    end: float
    after: float
    reach: float  # the greatest distance from rest
    bulk: float  # the distance from rest, integrated over time


def sampled(rows: Records, values: Array) -> tuple[F64, F64]:
    """Even times (T,) over one person's `rows`, and their `values` (T, ...) then, less spikes."""
    stamps = rows["stamp"]
    times = stamps[0] + np.arange(int((stamps[-1] - stamps[0]) * RATE) + 1) / RATE
    columns = values.reshape(len(rows), -1).T
    even = np.stack([np.interp(times, stamps, column) for column in columns], axis=1)
    windows = sliding_window_view(np.pad(even, ((2, 2), (0, 0)), "edge"), 5, axis=0)
    return times, np.median(windows, axis=-1).reshape(len(times), *values.shape[1:])


def journeys(rows: Records) -> list[tuple[float, float]]:
    """When the person walks from one place to another."""
    times, places = sampled(rows, np.stack([rows["x"], rows["y"]], axis=1))
    half = RATE // 3
    padded = np.pad(places, ((half, half), (0, 0)), "edge")
    speed = np.linalg.norm(padded[2 * half :] - padded[: -2 * half], axis=1) * RATE / (2 * half)
    return [
        (times[first], times[last])
        for first, last in _runs((speed > _WALKING) & ~_off_their_feet(rows), gap=RATE // 2)
        if np.linalg.norm(places[last] - places[first]) > _JOURNEY
    ]


def _off_their_feet(rows: Records) -> Array:
    """The samples of a fall, a lying down or a getting up, which carry the torso a long way."""
    down = _tipped(sampled(rows, rows["posture"])[1])
    return np.asarray(maximum_filter1d(down, 2 * round(_TIPPING * RATE) + 1))


def main_burst(rows: Records) -> Burst | None:
    """The largest burst of somebody who stays in one place, or None if they only rest."""
    # The torso stands in for the height of the whole body, which a jump changes.
    postures = rows["posture"].copy()
    postures[:, j.TORSO, 2] = 1.5 * (rows["z"] - np.median(rows["z"]))
    times, postures = sampled(rows, postures)
    times[-1] = rows["stamp"][-1]
    ready = _arms_lowered(postures)
    afterwards = _largest_burst(times[ready:], postures[ready:]) if ready else None
    return afterwards or _largest_burst(times, postures)


def _arms_lowered(postures: F64) -> int:
    """The sample at which arms that were up at first have come to rest, or else 0.

    They come from a keyboard, or a tracker's calibration pose. Arms that first go further out, or
    that end as they began, are performing, and so is somebody whose trunk or legs move too.
    """
    easiest = _easiest(postures)
    away = _distance(postures[:, _ARMS], easiest[_ARMS])
    returns = _distance(postures[-1], postures[0]) < _LEAST
    down = np.flatnonzero(away[: round(_LOWERING * RATE)] < max(_LEAST, _LOWERED * away[0]))
    if not len(down) or not down[0] or returns:
        return 0
    ready = int(down[0])
    while ready + 1 < len(away) and (away[ready] - away[ready + 1]) * RATE > _SLOW:
        ready += 1
    if ready + 1 == len(away) or away[:ready].max() > away[0] + 2 * _AT_REST:
        return 0
    if np.linalg.norm(np.delete(postures[:ready] - easiest, _ARMS, axis=1), axis=-1).max() > _LEAST:
        return 0
    steps = np.diff(postures[ready - 1 : ready + 2, _ARMS], axis=0)
    stops = np.linalg.norm(steps, axis=-1).max(axis=-1).min() * RATE < _PASSING
    return ready if stops or away[ready:].max() > _FOLLOW_THROUGH * away[0] else 0


def _largest_burst(times: F64, postures: F64) -> Burst | None:
    rests = _rests(postures) + _lying_rests(postures)
    away = np.min([_distance(postures, rest) for rest in rests], axis=0)
    if away.max() < _LEAST:
        return None

    falling = np.diff(away) * RATE < -_SLOW
    rising = np.diff(away) * RATE > _SLOW
    found = []
    for first, last in _runs(away > max(_CORE * away.max(), 0.7 * _LEAST), gap=_PAUSE * RATE):
        while first > 0 and away[first] > _AT_REST and rising[max(first - 2, 0) : first].any():
            first -= 1
        while last < len(falling) and away[last] > _AT_REST and falling[last : last + 2].any():
            last += 1
        found.append((first, last))
    bulks = [away[first : last + 1].sum() / RATE for first, last in found]
    best = int(np.argmax(bulks))
    first, last = found[best]
    if last - first < 0.3 * RATE:
        return None
    before = min(found[best - 1][1], first) if best else 0
    after = max(found[best + 1][0], last) if best + 1 < len(found) else len(times) - 1
    reach = float(away[first : last + 1].max())
    return Burst(times[before], times[first], times[last], times[after], reach, float(bulks[best]))


def _rests(postures: F64) -> list[Array]:
    """The postures that count as rest in a track (T, 15, 3).

    One is the nearest to standing at ease. The first counts if it is held or is close to that
    one, and the last if it is close. A raised arm is no rest, unless it is never lowered and a
    movement starts from it, as from a boxer's guard.
    """
    easiest = _easiest(postures)
    first, last = np.median(postures[:3], axis=0), np.median(postures[-3:], axis=0)
    held = _distance(postures[: RATE // 3], first).max() < 2 * _AT_REST
    if _raised(easiest):
        if held and _distance(postures, first).max() > 2 * _LEAST:
            return [first]
        easiest = np.concatenate([easiest[:3], j.REST[3:9], easiest[9:]])
    close = 0.4 * _distance(postures, easiest).max()
    edges = [first] if held or _distance(first, easiest) < close else []
    edges += [last] if _distance(last, easiest) < close else []
    return [easiest, *(edge for edge in edges if not _raised(edge))]


def _easiest(postures: F64) -> F64:
    """The posture that is nearest to standing at ease."""
    easiest: F64 = postures[np.linalg.norm(postures - j.REST, axis=-1).sum(axis=1).argmin()]
    return easiest


def _lying_rests(postures: F64) -> list[Array]:
    """The first and last postures, where they are lying: a fall ends when the person has landed."""
    edges = np.median(postures[:3], axis=0), np.median(postures[-3:], axis=0)
    return [edge for edge in edges if _tipped(edge) and edge[_FEET, 2].min() > _LEGS_OUT]


def _tipped(postures: Array) -> Array:
    """Whether the spine is nearer level than anybody's who walks."""
    return np.asarray(postures[..., j.NECK, 2] < _TIPPED * j.REST[j.NECK, 2])


def _raised(posture: F64) -> bool:
    """Whether a hand is up at the shoulders or held far out, as no resting hand is."""
    hands = posture[[j.LEFT_HAND, j.RIGHT_HAND]] - posture[[j.LEFT_SHOULDER, j.RIGHT_SHOULDER]]
    return bool(((hands[:, 2] > -0.05) | (np.hypot(hands[:, 0], hands[:, 1]) > 0.5)).any())


def _distance(postures: Array, other: Array) -> F64:
    distance: F64 = np.linalg.norm(postures - other, axis=-1).max(axis=-1)
    return distance


def _runs(mask: Array, gap: float) -> list[tuple[int, int]]:
    """The first and last index of each run of True, joining those at most `gap` apart."""
    where = np.flatnonzero(mask)
    runs = np.split(where, np.flatnonzero(np.diff(where) > gap) + 1)
    return [(int(run[0]), int(run[-1])) for run in runs if len(run)]
