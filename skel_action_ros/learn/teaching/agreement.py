"""Whether the takes of one action are alike, and which is not."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from skel_action_ros.arrays import F64
from skel_action_ros.body.joints import REST, mirrored
from skel_action_ros.body.recording import Recording
from skel_action_ros.features.stream import extract
from skel_action_ros.learn.teaching.bursts import RATE, sampled
from skel_action_ros.learn.teaching.takes import between
from skel_action_ros.settings.features import FeatureSettings

# A distance, as a share of how far the takes move, and times the spread of the takes that agree.
_ODD, _CLEARLY_ODD = (0.56, 1.6), (0.8, 2.0)
GROUP = 12  # takes compared with one another, which keeps the time linear in their number


def odd_takes(takes: Sequence[Recording], clearly: bool = False) -> list[int]:
    """The indices of those of one action's `takes` (from `find_take`) that are unlike the rest.

    The take that is nearest to half of the others stands for the action. A take is odd if it is
    far from that half, both outright and beside their own spread. Side, speed and the number of
    repeats do not count. With fewer than three takes, or no agreement, none is named.
    `clearly` asks for more, where a wrong answer costs a take instead of a retake.
    """
    if len(takes) < 3:
        return []
    if (step := -(-len(takes) // GROUP)) > 1:
        groups = ((first, odd_takes(takes[first::step], clearly)) for first in range(step))
        return sorted(first + step * index for first, odd in groups for index in odd)
    distances = _distances(takes)
    nearest = np.argsort(distances, axis=1)[:, : len(takes) // 2 + 1]
    spreads = np.take_along_axis(distances, nearest, axis=1)[:, -1]
    gaps = distances[:, nearest[spreads.argmin()]].min(axis=1)
    distance, ratio = _CLEARLY_ODD if clearly else _ODD
    return np.flatnonzero(gaps > max(distance, ratio * spreads.min())).tolist()


def disagree(takes: Sequence[Recording], sided: bool) -> bool:
    """Whether the latest takes fall into groups that are clearly unlike each other."""
    if len(takes := takes[-GROUP:]) < 2:
        return False
    joins = linkage(squareform(_distances(takes, sided)), "single")
    return bool(joins[-1, 2] > _CLEARLY_ODD[0])


def _distances(takes: Sequence[Recording], sided: bool = False) -> F64:
    """Between each two takes: how far the postures of one stay from all of the other's.

    It is the root mean square of that gap, the larger way round, as a share of how far the two
    move; and, unless they are `sided`, the smaller of that for the take and its mirror image.
    """
    paths = []
    for take in takes:
        rows = between(extract(take.frames, FeatureSettings()), *take.spans[0][:2])
        postures = sampled(rows, rows["posture"])[1]
        paths.append(postures[:: 1 + len(postures) // (10 * RATE)])
    sizes = [np.sqrt(np.square(path - REST).sum(axis=(1, 2)).mean()) for path in paths]
    distances = np.zeros((len(takes), len(takes)))
    for a, b in zip(*np.triu_indices(len(takes), 1), strict=True):
        images = [paths[b]] if sided else [paths[b], mirrored(paths[b])]
        gap = min(_gap(paths[a], image) for image in images)
        distances[a, b] = distances[b, a] = 2 * gap / (sizes[a] + sizes[b])
    return distances


def _gap(first: F64, second: F64) -> float:
    squares = np.square(first[:, None] - second).sum(axis=(2, 3))
    return float(np.sqrt(max(squares.min(axis=0).mean(), squares.min(axis=1).mean())))
