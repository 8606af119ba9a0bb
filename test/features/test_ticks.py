"""The fixed clock behind the tensor and CMLP features."""

import numpy as np
import pytest

from skel_action_ros.body.joints import REST
from skel_action_ros.features.ticks import CLOCK, next_tick


def ticks_of(stamps):
    """How many ticks each frame gives, up to 100."""
    state = np.zeros(1, CLOCK).view(np.recarray)[0]
    with np.errstate(invalid="ignore"):
        return [next((n for n in range(100) if not next_tick(state, t, REST)), 100) for t in stamps]


@pytest.mark.parametrize("start", [0.0, 1.7e9])
def test_ticks_come_thirty_times_a_second(start):
    assert ticks_of(start + np.arange(300) / 10) == [1] + [3] * 299


@pytest.mark.parametrize("stamp", [1e15, 1.7e18, -1.7e18, 1e308, np.inf, np.nan])
def test_no_stamp_gives_ticks_without_end(stamp):
    assert max(ticks_of([stamp, stamp, stamp + 1, 0.0, stamp])) <= 31
