"""The online singular values against dense decompositions."""

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from paper_helpers import compiled, online, wander

from skel_action_ros.body.joints import mirrored
from skel_action_ros.features import tensor
from skel_action_ros.features.eigen import eigenvalues
from skel_action_ros.settings.features import FeatureSettings

STAMPS = np.arange(150) / 30


@given(st.integers(1, 16), st.integers(1, 40), st.floats(0.05, 1), st.integers(0, 10**6))
def test_eigenvalues_match_lapack(size, columns, density, seed):
    ones = np.random.default_rng(seed).random((size, columns)) < density
    gram = ones.astype(float) @ ones.T
    values = np.zeros(size)
    compiled(eigenvalues)(np.tril(gram), size, values, np.zeros(size))
    assert np.sort(values) == pytest.approx(np.linalg.eigvalsh(gram), abs=1e-5)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"tensor_limbs": False, "tensor_ramp": 0, "tensor_window": 0},
        {"tensor_grid": 7, "tensor_window": 4},
        {"tensor_limbs": False, "tensor_window": 0.01},
    ],
)
def test_values_match_dense_tensors(changes):
    settings = FeatureSettings(tensor_refresh=30, **changes)
    postures = wander(STAMPS, jitter=0.01)
    rows = online(tensor, settings, STAMPS, postures)
    for frame in range(0, len(rows), 7):
        expected = naive.tensor_values(postures[: frame + 1], settings)
        found = np.array([rows[frame]["spatial"], rows[frame]["temporal"]])
        if not settings.tensor_limbs:
            found = found.transpose(0, 2, 1, 3).reshape(2, 1, 3, -1)
        kept = min(found.shape[-1], expected.shape[-1])
        assert found[..., :kept] == pytest.approx(expected[..., :kept], abs=1e-3)
        assert not found[..., kept:].any()


def test_values_hold_between_refreshes():
    postures = wander(STAMPS)
    every = online(tensor, FeatureSettings(tensor_refresh=30), STAMPS, postures)
    third = online(tensor, FeatureSettings(tensor_refresh=10), STAMPS, postures)
    assert np.array_equal(third["temporal"], np.repeat(every["temporal"][::3], 3, axis=0))


@pytest.mark.parametrize("rate", [10, 15, 60, 90])
def test_frame_rate_hardly_matters(rate):
    stamps = np.arange(5 * rate) / rate
    found = online(tensor, FeatureSettings(), 1.7e9 + stamps, wander(stamps))[:: rate // 5]
    expected = online(tensor, FeatureSettings(), STAMPS, wander(STAMPS))[::6]
    assert abs(found["temporal"] - expected["temporal"]).mean() < 0.03 * expected["temporal"].mean()


def test_a_mirror_image_swaps_the_parts():
    rows = online(tensor, FeatureSettings(), STAMPS, wander(STAMPS))
    image = online(tensor, FeatureSettings(), STAMPS, mirrored(wander(STAMPS)))
    for name in ("spatial", "temporal"):
        assert np.array_equal(image[name], rows[name][:, [0, 2, 1, 4, 3]])


def test_reset_forgets_everything():
    state = np.zeros(1, tensor.STATE)
    online(tensor, FeatureSettings(), STAMPS, wander(STAMPS, seed=1), state)
    again = online(tensor, FeatureSettings(), STAMPS, wander(STAMPS), state)
    assert np.array_equal(again, online(tensor, FeatureSettings(), STAMPS, wander(STAMPS)))


def test_wild_postures_and_stamps_stay_in_bounds():
    postures = wander(STAMPS[:6])
    postures[1], postures[2], postures[3] = np.nan, np.inf, -1e30
    rows = online(tensor, FeatureSettings(), [0, 0.1, 0.2, 1e9, 5, np.nan], postures)
    assert np.isfinite(rows["temporal"]).all()
