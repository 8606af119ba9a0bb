"""Both published methods on clips, as published and as improved."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from skel_action_ros.body.joints import REST
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.datasets import load_dataset
from skel_action_ros.learn.evaluation.cutting import cut_clips
from skel_action_ros.learn.evaluation.protocols import split
from skel_action_ros.learn.papers import ammd, tensor
from skel_action_ros.learn.papers.ammd import AmmdClassifier
from skel_action_ros.learn.papers.tensor import TensorClassifier
from skel_action_ros.synthetic import ACTIONS, perform

METHODS = [
    AmmdClassifier(),
    AmmdClassifier(**ammd.PUBLISHED),
    TensorClassifier(words=16),
    TensorClassifier(**tensor.PUBLISHED),
]
each_method = pytest.mark.parametrize("method", METHODS, ids=["ammd", "ammd0", "tensor", "tensor0"])


@pytest.fixture(scope="module")
def takes():
    labels = list(ACTIONS)[:3] * 4
    return [perform(label, seed) for seed, label in enumerate(labels)], labels


def still(arms):
    pose = REST + np.float32([2, 0, 0])
    pose[[4, 5, 7, 8], 2] += np.float32(arms) * np.float32([0.5, 1.1, 0.5, 1.1])
    return np.repeat(pose[None], 20, axis=0)


@pytest.mark.parametrize(
    "method",
    [
        AmmdClassifier(),
        AmmdClassifier(matching="dtw", vote="nearest", mirror=True),
        TensorClassifier(),
        TensorClassifier(descriptor="spatial"),
        TensorClassifier(descriptor="temporal"),
        TensorClassifier(hidden=10),
    ],
)
def test_new_takes_are_recognised(method, takes):
    clips, labels = takes
    assert clone(method).fit(clips[:9], labels[:9]).predict(clips[9:]).tolist() == labels[9:]


@pytest.mark.parametrize(
    ("method", "grid"),
    [
        (AmmdClassifier(), {"distance": ["mpd", "sum"]}),
        (AmmdClassifier().pipeline(), {"cmlpsegmenter__k": [1, 3]}),
        (TensorClassifier(words=8).pipeline(), {"discriminantcorrelation__shrinkage": [None, 1]}),
    ],
)
def test_grid_search(method, grid, takes):
    assert GridSearchCV(method, grid, cv=2, error_score="raise").fit(*takes).best_score_ > 0.8


@each_method
@pytest.mark.parametrize("count", [1, 3])
def test_one_class_is_always_the_answer(method, count, takes):
    fitted = clone(method).fit(takes[0][:count], ["only"] * count)
    assert fitted.predict(takes[0][3:5]).tolist() == ["only"] * 2


@each_method
@pytest.mark.parametrize("frames", [1, 20])
def test_motionless_and_one_frame_clips_are_told_by_their_pose(method, frames):
    clips = [still(0)[:frames], still(1)[:frames]]
    fitted = clone(method).fit(clips, ["down", "up"])
    assert fitted.predict([still(1), still(0)[:1]]).tolist() == ["up", "down"]


@each_method
def test_identical_clips_of_two_classes_still_give_a_label(method):
    assert clone(method).fit([still(0)] * 2, ["a", "b"]).predict([still(1)])[0] in ("a", "b")


@each_method
def test_bad_input_is_explained(method):
    with pytest.raises(NotFittedError):
        clone(method).predict([still(0)])
    with pytest.raises(SkelActionError, match="each with one label"):
        clone(method).fit([still(0)], ["a", "b"])
    with pytest.raises(SkelActionError, match="clip"):
        clone(method).fit([still(0), still(0) * np.nan], ["a", "b"])


@pytest.mark.parametrize(
    "method",
    [
        AmmdClassifier(k=8),
        AmmdClassifier(distance="mean"),
        AmmdClassifier(vote="all"),
        TensorClassifier(grid=17),
        TensorClassifier(values=0),
        TensorClassifier(descriptor="fused"),
    ],
)
def test_bad_parameters_are_explained(method):
    with pytest.raises(SkelActionError, match="cannot be"):
        method.fit([still(0)], ["a"])


@pytest.mark.parametrize("method", [AmmdClassifier(), TensorClassifier()])
def test_new_people_of_kard(method, public_data):
    (fold,) = split("cross-subject", cut_clips(load_dataset(public_data("kard")).recordings))
    method.fit([clip.joints for clip in fold.train], [clip.label for clip in fold.train])
    assert method.score([c.joints for c in fold.test], [c.label for c in fold.test]) > 0.92
