"""What a live `tensor` model measures against, its codebooks, and how it fuses them."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import block_diag
from sklearn.cluster import MiniBatchKMeans

from skel_action_ros.arrays import F32, Array
from skel_action_ros.features.stream import extract
from skel_action_ros.learn.alignment import BACKGROUND
from skel_action_ros.learn.examples import Example
from skel_action_ros.learn.papers.codebook import Histograms
from skel_action_ros.learn.papers.dca import DiscriminantCorrelation
from skel_action_ros.learn.papers.samples import Samples
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.papers.tensor import TensorScorer
from skel_action_ros.settings.features import FeatureSettings

FEATURES = FeatureSettings()
TIME_CONSTANTS = 0.2, 0.6, 1.6, 4.0  # seconds
HOLD = 0.45  # seconds for which a label must lead
MARGIN = 2.25  # log-odds from a label's usual peak down to its threshold
FAINT = 0.0  # as `samples_of` has it: such copies cost hits, and spare no false events
WORDS = 40
_KINDS = 64  # of background, for DCA
_DCA_SAMPLES = 20_000


def draft(
    labels: tuple[str, ...], examples: Sequence[Example], background: Sequence[Example]
) -> tuple[Model, TensorScorer]:
    """The model without its read-out, and its encoder."""
    own = _descriptors([e for e in examples if not {*labels}.isdisjoint(e.labels)])
    other = _descriptors(background[::4])
    codebooks = Histograms(words=WORDS).fit([own, own, own, other])  # each gives as many samples
    arrays = {"words": codebooks.words_, "widths": codebooks.widths_}
    model = Model("tensor", labels, FEATURES, arrays | {"time_constants": np.array(TIME_CONSTANTS)})
    return model, TensorScorer(model, 1, encoding=True)


def _descriptors(examples: Sequence[Example]) -> Array:
    found = (extract(example.frames(), FEATURES)[::6] for example in examples)
    return np.concatenate([np.stack([r["spatial"], r["temporal"]], axis=1) for r in found])


def fusion(samples: Samples) -> F32:
    """DCA's projection of the codes.

    It keeps one direction a class, too few to tell an action from everything else if that were
    one class. The background is therefore split into kinds.
    """
    stride = 1 + len(samples.codes) // _DCA_SAMPLES
    codes, classes = samples.codes[::stride].astype(np.float32), samples.labels[::stride].copy()
    clusters = MiniBatchKMeans(_KINDS, n_init=1, batch_size=1024, max_iter=3, random_state=0)
    classes[classes == BACKGROUND] -= clusters.fit_predict(codes)[classes == BACKGROUND]
    dca = DiscriminantCorrelation(shrinkage=1.0).fit(codes, classes)
    return np.asarray(block_diag(*dca.projections_), np.float32)
