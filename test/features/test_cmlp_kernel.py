"""Online patches against SciPy's shortest paths and a full eigendecomposition."""

import naive
import numpy as np
import pytest
from paper_helpers import online, wander

from skel_action_ros.body.joints import REST
from skel_action_ros.features import cmlp
from skel_action_ros.settings.features import FeatureSettings

STAMPS = np.arange(150) / 30


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"cmlp_floor": 0, "cmlp_bones": False, "cmlp_seconds": 8},
        {"cmlp_k": 1, "cmlp_delta": 1.2, "cmlp_floor": 0},
        {"cmlp_k": 7, "cmlp_delta": 1.0},
        {"cmlp_k": 2, "cmlp_floor": 0.3, "cmlp_seconds": 0.7},
    ],
)
def test_patches_match_the_reference(changes):
    settings = FeatureSettings(**changes)
    postures = wander(STAMPS, jitter=0.003)
    rows = online(cmlp, settings, STAMPS, postures)
    patches = naive.Patches(settings)
    for row, point in zip(rows, naive.patch_points(postures, settings), strict=True):
        if patches.add(point):
            _, mean, direction = patches.closed[-1]
            assert row["patch_mean"] == pytest.approx(mean, abs=1e-5)
            assert row["patch_direction"] @ direction > 0.999
        assert row["patch_count"] == len(patches.closed)
        assert row["patch_age"] == pytest.approx((len(patches.points) - 1) / 30)
    assert len(patches.closed) > 3


@pytest.mark.parametrize(("jitter", "floor"), [(0.001, 0.03), (0.0, 0.0)])
def test_a_still_person_gives_full_patches_without_direction(jitter, floor):
    noise = np.random.default_rng(0).normal(0, jitter, (len(STAMPS), 15, 3))
    settings = FeatureSettings(cmlp_floor=floor, cmlp_seconds=1)
    rows = online(cmlp, settings, STAMPS, (REST + noise).astype(np.float32))
    assert rows["patch_count"][-1] == 4
    assert not rows["patch_direction"].any()


@pytest.mark.parametrize("rate", [10, 15, 60, 90])
def test_frame_rate_hardly_matters(rate):
    stamps = np.arange(5 * rate) / rate
    found = online(cmlp, FeatureSettings(), 1.7e9 + stamps, wander(stamps))[:: rate // 5]
    expected = online(cmlp, FeatureSettings(), STAMPS, wander(STAMPS))[::6]
    assert (found["patch_count"] == expected["patch_count"]).mean() > 0.85


def test_the_longest_patch_fits_and_reset_forgets_it():
    stamps = np.arange(500) / 30
    line = (REST + stamps[:, None, None] * REST / 20).astype(np.float32)
    state = np.zeros(1, cmlp.STATE)
    settings = FeatureSettings(cmlp_seconds=8, cmlp_floor=0)
    assert online(cmlp, settings, stamps, line, state)["patch_count"][-1] == 2
    again = online(cmlp, settings, STAMPS, wander(STAMPS), state)
    assert np.array_equal(again, online(cmlp, settings, STAMPS, wander(STAMPS)))
