"""Fit the `tensor` method for streams. The model holds codebooks and weights, and no frames."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import block_diag
from sklearn.cluster import MiniBatchKMeans

from skel_action_ros.arrays import F32, Array, Records
from skel_action_ros.body.recording import Recording
from skel_action_ros.features.stream import extract
from skel_action_ros.features.tensor import TENSORS
from skel_action_ros.learn.alignment import BACKGROUND
from skel_action_ros.learn.papers.codebook import Histograms
from skel_action_ros.learn.papers.dca import DiscriminantCorrelation
from skel_action_ros.learn.papers.readout import (
    Steps,
    gather_steps,
    labelled_examples,
    unrelated,
    with_network,
)
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.papers.tensor import TensorScorer
from skel_action_ros.settings.features import FeatureSettings

FEATURES = FeatureSettings()
WORDS = 40
_KINDS = 64  # of background, for DCA
_DCA_STEPS = 25_000


def fit(recordings: Sequence[Recording], features: FeatureSettings = FEATURES) -> Model:
    """A model of the recordings' labels. Time outside the spans is background."""
    examples, labels = labelled_examples(recordings, features)
    own = np.concatenate([_descriptors(extract(e.frames(), features)) for e in examples])
    other = np.concatenate(
        [_descriptors(extract(frames, features)) for frames in unrelated(labels)]
    )
    codebooks = Histograms(words=WORDS).fit([own, own, own, other])  # each gives as many samples
    arrays = {"words": codebooks.words_, "widths": codebooks.widths_}
    draft = Model("tensor", labels, features, arrays)
    steps = gather_steps(draft, TensorScorer, TENSORS * WORDS, examples)
    return with_network(draft, steps, _fusion(steps))


def _descriptors(rows: Records) -> Array:
    return np.stack([rows["spatial"][::6], rows["temporal"][::6]], axis=1)


def _fusion(steps: Steps) -> F32:
    """DCA's projection of the codes.

    It keeps one direction a class, too few to tell an action from everything else if that were
    one class. The background is therefore split into kinds.
    """
    stride = 1 + len(steps.codes) // _DCA_STEPS
    codes, classes = steps.codes[::stride], steps.labels[::stride].copy()
    clusters = MiniBatchKMeans(_KINDS, n_init=1, batch_size=1024, max_iter=3, random_state=0)
    classes[classes == BACKGROUND] -= clusters.fit_predict(codes)[classes == BACKGROUND]
    fusion = DiscriminantCorrelation(shrinkage=1.0).fit(codes, classes)
    return np.asarray(block_diag(*fusion.projections_), np.float32)
