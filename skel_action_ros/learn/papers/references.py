"""Reference clips as patches, and what it costs to match another clip to each of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skel_action_ros.arrays import F32, I64, Records
from skel_action_ros.errors import SkelActionError
from skel_action_ros.jit import kernel
from skel_action_ros.learn.papers.patches import PATCH
from skel_action_ros.recognize.papers.matching import pair_costs, patch_distances

_CHUNK = 2**21  # cosines held at once


@dataclass(frozen=True, eq=False)
class References:
    """The N patches of R clips, in the layout of `recognize.papers.matching`."""

    postures: F32  # (45, N), of unit length
    directions: F32  # (45, N)
    starts: I64  # (R + 1,)

    @classmethod
    def of(cls, clips: Sequence[Records]) -> "References":
        """AMMD needs pairs, so a clip's only patch is paired with itself."""
        if not len(clips):
            raise SkelActionError("fitting needs one clip or more")
        if not all(getattr(clip, "dtype", None) == PATCH and len(clip) for clip in clips):
            raise SkelActionError("clips must be patches: pass them through CmlpSegmenter first")
        clips = [np.repeat(clip, 2) if len(clip) == 1 else clip for clip in clips]
        means = np.concatenate([clip["mean"] for clip in clips])
        means /= np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-12)
        directions = np.concatenate([clip["direction"] for clip in clips])
        starts = np.cumsum([0, *map(len, clips)], dtype=np.int64)
        return cls(means.T.copy(), directions.T.copy(), starts)

    def costs(self, clip: Records, rule: int, signed: bool, warp: bool = False) -> F32:
        """(pairs, R): the best match in each reference of each two consecutive patches.

        With `warp`, (1, R): dynamic time warping over the patches, divided by both lengths.
        """
        test = self.of([clip])
        count, size = test.starts[-1], self.starts[-1]
        costs = np.empty((1 if warp else count - 1, len(self.starts) - 1), np.float32)
        rows = np.empty((2, size), np.float32)
        step = max(1, _CHUNK // size)
        for first in range(0, count, step):
            postures = test.postures.T[first : first + step] @ self.postures
            directions = test.directions.T[first : first + step] @ self.directions
            _match(postures, directions, first, self.starts, rule, signed, warp, rows, costs)
        return costs


def spread(numbers: I64, limit: int) -> I64:
    """The indices of at most `limit` clips of each action, evenly spaced among its clips."""
    chosen = []
    for number in np.unique(numbers):
        own = np.flatnonzero(numbers == number)
        chosen.append(own[np.linspace(0, len(own) - 1, min(limit, len(own))).round().astype(int)])
    return np.sort(np.concatenate(chosen))


@kernel
def _match(
    postures: F32,
    directions: F32,
    first: int,
    starts: I64,
    rule: int,
    signed: bool,
    warp: bool,
    rows: F32,
    costs: F32,
) -> None:
    """Take in the test patches from `first` on. `rows` carries over from call to call."""
    for j in range(first, first + len(postures)):
        before, now = rows[(j + 1) % 2], rows[j % 2]
        patch_distances(postures[j - first], directions[j - first], rule, signed, now)
        if not warp:
            if j:
                pair_costs(before, now, starts, costs[j - 1])
            continue
        for reference in range(len(starts) - 1):
            start, end = starts[reference], starts[reference + 1]
            now[start] += before[start] if j else np.float32(0)
            for i in range(start + 1, end):
                now[i] += min(now[i - 1], before[i - 1], before[i]) if j else now[i - 1]
            costs[0, reference] = now[end - 1] / (end - start + j + 1)
