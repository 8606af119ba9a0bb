"""The scikit-learn parts of both published methods, against their plain references."""

import naive
import numpy as np
import pytest
from paper_helpers import online, wander

from skel_action_ros.body.joints import mirrored
from skel_action_ros.features import cmlp, tensor
from skel_action_ros.learn.papers import references
from skel_action_ros.learn.papers.ammd import AmmdDistances
from skel_action_ros.learn.papers.codebook import Histograms
from skel_action_ros.learn.papers.dca import DiscriminantCorrelation
from skel_action_ros.learn.papers.parts import Postures
from skel_action_ros.learn.papers.patches import CmlpSegmenter
from skel_action_ros.learn.papers.singular import ModeSingularValues, truncated_values
from skel_action_ros.recognize.papers.matching import DISTANCES
from skel_action_ros.settings.features import FeatureSettings
from skel_action_ros.synthetic import ACTIONS, perform

STAMPS = np.arange(60) / 30
CLIPS = [wander(STAMPS[: 60 - 9 * seed], seed, jitter=0.003) for seed in range(4)]


def test_clip_patches_are_the_streams():
    patches = CmlpSegmenter().transform(CLIPS)[0]
    rows = online(cmlp, FeatureSettings(cmlp_k=2, cmlp_delta=1.02), STAMPS, CLIPS[0])
    closing = np.flatnonzero(np.diff(rows["patch_count"])) + 1
    assert patches["end"].tolist() == [*closing, 60]
    assert patches["direction"][:-1] == pytest.approx(rows["patch_direction"][closing], abs=1e-5)
    last = naive.patch_points(CLIPS[0][closing[-1] :], FeatureSettings())
    assert patches["mean"][-1] == pytest.approx(last.mean(axis=0), abs=1e-5)


def test_clip_singular_values_are_the_streams():
    values = ModeSingularValues().transform(CLIPS)[0]
    rows = online(tensor, FeatureSettings(), STAMPS, CLIPS[0])[::3]
    assert np.array_equal(values, np.stack([rows["spatial"], rows["temporal"]], axis=1))


@pytest.mark.parametrize("matching", ["ammd", "dtw"])
@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("rule", DISTANCES)
def test_distances_match_the_reference(rule, signed, matching, monkeypatch):
    monkeypatch.setattr(references, "_CHUNK", 100)
    test, *known = CmlpSegmenter().transform(CLIPS)
    found = AmmdDistances(rule, signed, matching).fit(known).transform([test])[0]
    for reference, distance in zip(known, found, strict=True):
        ours, theirs = (zip(p["mean"], p["direction"], strict=True) for p in (test, reference))
        ours = list(ours)
        d = np.array([[naive.patch_distance(r, t, rule, signed) for t in ours] for r in theirs])
        if matching == "ammd":
            assert distance == pytest.approx(naive.ammd(d) / (len(test) - 1), abs=1e-4)
        else:
            assert distance == pytest.approx(naive.dtw(d) / sum(d.shape), abs=1e-4)


def test_only_the_signed_distance_tells_a_movement_from_its_reverse():
    line = CLIPS[0][0] + np.linspace(0, 1, 10)[:, None, None] * (CLIPS[0][20] - CLIPS[0][0])
    there, back = CmlpSegmenter().transform([line, line[::-1]])
    assert AmmdDistances(signed=False).fit([there]).transform([back]) < 0.01
    assert AmmdDistances(signed=True).fit([there]).transform([back]) > 1.99


def test_randomized_values_are_those_of_the_truncated_decomposition():
    dense = (np.random.default_rng(0).random((16, 16, 16)) < 0.03).astype(float)
    assert truncated_values(dense, 10) == pytest.approx(naive.truncated_hosvd(dense, 10))


def test_truncation_lowers_only_the_later_modes():
    options = {"limbs": False, "ramp": 0, "window": 0, "refresh": 1, "values": 3}
    exact = ModeSingularValues(**options).transform(CLIPS[:1])[0][-1, 1, 0]
    cut = ModeSingularValues(solver="randomized", **options).transform(CLIPS[:1])[0][-1, 1, 0]
    assert cut[0] == pytest.approx(exact[0], abs=1e-4)
    assert (cut[1:] <= exact[1:] + 1e-4).all()
    assert cut[2].sum() < exact[2].sum() - 0.01
    dense = naive.dense_tensors(CLIPS[0][:31], FeatureSettings(tensor_limbs=False))[0]
    assert cut == pytest.approx(naive.truncated_hosvd(dense, 3), abs=1e-4)


@pytest.mark.parametrize("softness", [0, 0.3])
def test_histograms_count_words(softness):
    values = ModeSingularValues().transform(CLIPS)
    coder = Histograms(words=5, softness=softness, stages=0, power=1).fit(values)
    descriptors = values[1].reshape(-1, 10, 24, 1).astype(float)
    excess = np.square(descriptors - coder.words_).sum(axis=2)
    excess -= excess.min(axis=2, keepdims=True)
    shares = np.exp(-excess / np.maximum(coder.widths_[:, None], 1e-12))
    expected = (shares / shares.sum(axis=2, keepdims=True)).mean(axis=0)
    assert coder.transform(values)[1] == pytest.approx(expected.ravel(), abs=1e-4)


@pytest.mark.parametrize("shrinkage", [None, 1.0])
def test_dca_correlates_the_sets_pair_by_pair(shrinkage):
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(4), [5, 9, 7, 12])
    features = random.normal(size=(4, 50))[labels] + random.normal(size=(33, 50))
    dca = DiscriminantCorrelation(split=20, shrinkage=shrinkage).fit(features, labels)
    first, second = np.hsplit(dca.transform(features), 2)
    assert first.T @ second / 33 == pytest.approx(np.eye(3), abs=1e-8)
    if shrinkage is None:  # the paper: classes stay apart, and nothing but their means counts
        means = np.array([features[labels == n, :20].mean(axis=0) for n in range(4)])
        assert (
            np.linalg.matrix_rank(np.c_[(means[1:] - means[0]).T, dca.projections_[0]], 1e-8) == 3
        )
        between = np.array([first[labels == n].mean(axis=0) for n in range(4)])[labels]
        scatter = between.T @ between
        assert scatter == pytest.approx(np.diag(np.diag(scatter)), abs=1e-8)


def test_postures_are_filled_resampled_and_mirrored():
    clip = perform(next(name for name in ACTIONS if "wave" in name), 0, rate=15.0)
    clip[5:8, 11] = np.nan
    for raw in (False, True):
        postures = Postures(15.0, raw=raw).transform([clip])[0]
        assert postures.shape == (2 * len(clip) - 1, 15, 3)
        assert np.isfinite(postures).all()
    one, other = Postures(15.0, mirror=True).transform([clip, mirrored(clip)])
    assert one == pytest.approx(other, abs=1e-3)
