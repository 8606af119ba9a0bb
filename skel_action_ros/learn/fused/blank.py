"""The blank model: an encoder, and the statistics of movement that is no action.

Every fused model starts from it, which is why one taught from two takes is quiet. The movement is
synthetic, and real from openly licensed datasets, of which it keeps only sums.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from skel_action_ros import synthetic
from skel_action_ros.arrays import F32, I64
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Dataset, Recording
from skel_action_ros.learn.augment.random_gestures import random_gestures
from skel_action_ros.learn.augment.variation import varied
from skel_action_ros.learn.examples import Example, examples_of
from skel_action_ros.learn.fused import ridge
from skel_action_ros.learn.fused.coding import Coder
from skel_action_ros.learn.fused.projection import draw_projection
from skel_action_ros.recognize.model import BUNDLED, Credit, Model
from skel_action_ros.settings.features import FeatureSettings
from skel_action_ros.synthetic import habits

PATH = BUNDLED / "blank.npz"
NO_LABEL = "nothing"  # a model file needs one; this model has no head

# In the unit of all weights: one second of one take, of an action that has only that take.
PENALTY = 0.03
EVERYDAY_WEIGHT, GESTURES_WEIGHT, REAL_WEIGHT = 100.0, 20.0, 20.0

_EVERY = 6  # steps of the encoder between examples


def load() -> Model:
    """The blank model that the package ships."""
    return Model.load(PATH)


def build(real: Sequence[Dataset] = (), hours: float = 12, without: Collection[str] = ()) -> Model:
    """Make it anew from `hours` of synthetic everyday movement, random gestures and `real` data."""
    credits = [Credit("synthetic everyday movement", "", "Apache-2.0")]
    credits += [Credit(dataset.name, dataset.credit, dataset.licence) for dataset in real]
    arrays = draw_projection(without=without)
    model = Model("fused", (NO_LABEL,), FeatureSettings(), arrays, credits=tuple(credits))
    sums, rng = ridge.Sums.empty(0, PENALTY), np.random.default_rng(0)
    for runs, weight in _groups(real, hours):
        codes = np.vstack([codes for *_, codes in encoded(model, runs, rng)])
        sums.add(codes, np.full(len(codes), weight / len(codes)), np.zeros((len(codes), 0)))
    return replace(model, arrays=arrays | ridge.stored(sums.factor()))


def encoded(
    model: Model, runs: Iterable[Frames], rng: Generator, every: int = _EVERY
) -> Iterator[tuple[Example, I64, F32]]:
    """Each track in `runs`, and the frame and code of each `every`-th step in it.

    It is varied first, or a model would learn only that the synthetic person's build means nothing.
    """
    examples = examples_of([Recording("", frames) for frames in runs], model.features)
    coder = Coder(model, examples[0])
    for example in (varied(example, rng) for example in examples):
        picked, codes, _ = coder.encode(example, every, rng)
        yield example, picked, codes


def _groups(real: Sequence[Dataset], hours: float) -> Iterator[tuple[list[Frames], float]]:
    """Movement, and its weight. Each synthetic kind gets an equal time, however rare it is."""
    seconds = 3600 * hours / len(habits.KINDS)
    shares = sum(kind.share for kind in habits.KINDS.values())
    for seed, (name, kind) in enumerate(habits.KINDS.items()):
        yield [synthetic.everyday(seconds, seed, 15, [name])], EVERYDAY_WEIGHT * kind.share / shares
    yield [random_gestures(hours * 1200, 0)], GESTURES_WEIGHT
    for dataset in real:
        yield [recording.frames for recording in dataset.recordings], REAL_WEIGHT / len(real)
