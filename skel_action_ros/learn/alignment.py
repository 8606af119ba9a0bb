"""Align a take by its *progress*, the share of its movement that is done.

A span includes the wind-up, when the action cannot yet be told, and often idle time at both ends.
So its middle should score, its start and its return should not, and frames between are unsure.
"""

from collections.abc import Callable, Sequence

import numpy as np

from skel_action_ros.arrays import F32, F64, I64, Array
from skel_action_ros.body.joints import LEFT_FOOT, RIGHT_FOOT, TORSO
from skel_action_ros.body.recording import Span
from skel_action_ros.features.motion import ENDS

BACKGROUND, UNSURE = -1, -2  # targets, beside the index of a span

# The progress from which frames are unsure, from which they score, and up to which they do. Late
# and brief: an action is then told from those that begin like it, and two repeats are parted.
RISES, SCORES, OVER = 0.32, 0.51, 0.85
LONGEST_WAIT = 1.6  # seconds that a phase outside the scoring may last, in a long action
SHORTEST = 0.6  # seconds for which a brief action scores, even past its end
FADE = 0.15  # seconds unsure after the last frame that scores
HELD, SAME = 1.0, 0.12  # a pose is held for these seconds, within these metres
LASTING = 6.0  # seconds: a longer action goes on, and may be joined at any moment
_ROUND = 0.9  # seconds in which a held or lasting action goes through its stages

Align = Callable[[F64, F32, Sequence[Span]], tuple[I64, I64, F32]]


def aligned(times: F64, joints: F32, spans: Sequence[Span]) -> tuple[I64, I64, F32]:
    """Each frame's take, target and progress."""
    takes, targets = np.full(len(times), -1), np.full(len(times), BACKGROUND)
    done = np.full(len(times), -1, np.float32)
    for take, span in enumerate(spans):
        inside = slice(
            np.searchsorted(times, span.start), np.searchsorted(times, span.end, "right")
        )
        if len(own := times[inside]) < 2:
            continue
        progress, held = _progress(own, joints[inside])
        unsure, start, end = np.interp((RISES, SCORES, OVER), progress, own)
        unsure, end = min(unsure, own[0] + LONGEST_WAIT), max(end, own[-1] - LONGEST_WAIT)
        start = min(start, unsure + LONGEST_WAIT)
        end = max(end, min(start + SHORTEST, own[-1] + SHORTEST / 2))
        turn = (own - start) / _ROUND % 1
        if held:  # only the later stages go round, so that the way into the pose still counts
            turn = RISES + turn * (OVER - RISES)
        goes_round = (own >= start) & (own <= end) & (held or np.ptp(own) > LASTING)
        takes[inside], done[inside] = take, np.where(goes_round, turn, progress)
        bounds = np.searchsorted(times, (unsure, start, end, end + FADE))
        targets[bounds[0] : bounds[3] + 1], targets[bounds[1] : bounds[2] + 1] = UNSURE, take
    return takes, targets, done


def in_pose(postures: Array, pose: Array) -> Array:
    """Whether each posture has every joint near its place in `pose`."""
    return np.asarray(np.linalg.norm(postures - pose, axis=-1).max(axis=1) < SAME)


def _progress(times: F64, joints: F32) -> tuple[F64, bool]:
    """From 0 to 1 through one take, and whether it holds a pose, which scores while it is held."""
    back = np.searchsorted(times, times - FADE)  # speed over a few frames, which hides jitter
    back = np.minimum(back, np.maximum(np.arange(len(times)) - 1, 0))
    moved = np.linalg.norm(joints - joints[back], axis=2).sum(axis=1)
    speed = moved / np.maximum(times - times[back], 1e-3)
    travel = np.maximum(speed - 0.15 * np.percentile(speed, 90), 1e-6) * np.gradient(times)
    progress = 0.8 * np.cumsum(travel) / travel.sum() + 0.2 * np.linspace(0, 1, len(times))
    first, last = _hold(joints - joints[:, TORSO, None])
    if not first or times[last] - times[first] < HELD:
        return progress, False
    settled = np.interp(times[first] + FADE, times, progress)
    knots = 0, progress[first], settled, progress[last], 1 + 1e-6
    return np.interp(progress, knots, (0, RISES, SCORES, OVER, 1)), True


def _hold(postures: F32) -> tuple[int, int]:
    """The frames at which a take reaches the pose farthest from its start, and leaves it.

    Legs that end elsewhere than they began, as in sitting down, hold no pose.
    """
    moved = np.linalg.norm(postures - postures[0], axis=2)
    if moved[-1, [LEFT_FOOT, RIGHT_FOOT]].min() > 2 * SAME:
        return 0, 0
    ends = ENDS[moved[:, ENDS].max(axis=0) > moved[:, ENDS].max() / 2]  # those that take part
    away = moved[:, ends].sum(axis=1)
    if not len(ends):
        return 0, 0
    pose = np.median(postures[away >= 0.8 * away.max()][:, ends], axis=0)
    near = np.flatnonzero(in_pose(postures[:, ends], pose))
    return (near[0], near[-1]) if len(near) and len(near) > 0.8 * np.ptp(near) else (0, 0)
