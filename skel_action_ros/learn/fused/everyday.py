"""The blank model: an encoder, and the statistics of movement that is no action.

Every fused model starts from it, which is why one taught from two takes is quiet. All of its
movement is synthetic, so it holds nobody's data and no dataset's people.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.random import Generator

from skel_action_ros import synthetic
from skel_action_ros.arrays import F32, I64
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording
from skel_action_ros.learn.augment.random_gestures import flailing
from skel_action_ros.learn.augment.variation import varied
from skel_action_ros.learn.examples import Example, examples_of
from skel_action_ros.learn.fused import ridge
from skel_action_ros.learn.fused.coding import Coder
from skel_action_ros.learn.fused.projection import draw_projection
from skel_action_ros.recognize.model import BUNDLED, Model
from skel_action_ros.settings.features import FeatureSettings
from skel_action_ros.synthetic import habits

PATH = BUNDLED / "everyday.npz"
NO_LABEL = "nothing"  # a model file needs one; this model has no head

# In the unit of all weights: one second of one take, of an action that has only that take.
PENALTY = 0.03
EVERYDAY_WEIGHT = 100.0
FLAILING_WEIGHT = 20.0

_RATES = (30, 15, 15)  # Hz
_EVERY = 6  # steps of the encoder between examples


def blank() -> Model:
    """The blank model that the package ships."""
    return Model.load(PATH)


def build(hours: float = 12.0, without: Collection[str] = ()) -> Model:
    """Make the blank model anew from `hours` of everyday movement, and a third as much flailing."""
    data = [{"name": "synthetic everyday movement", "credit": "", "licence": "Apache-2.0"}]
    projection = draw_projection(without=without)
    model = Model("fused", (NO_LABEL,), FeatureSettings(), projection, {"data": data})
    wild = _codes(model, flailing(hours * 1200, 0), np.random.default_rng(0))
    shares = np.array([kind.share for kind in habits.KINDS.values()])
    weights = [*(EVERYDAY_WEIGHT * shares / shares.sum()), FLAILING_WEIGHT]
    sums = ridge.Sums.empty(0, PENALTY)
    for codes, weight in zip(chain(_each_kind(model, hours), [wild]), weights, strict=True):
        sums.add(codes, np.full(len(codes), weight / len(codes)), np.zeros((len(codes), 0)))
    return replace(model, arrays=projection | ridge.stored(sums.factor()))


def encoded(
    model: Model, frames: Frames, rng: Generator, every: int = _EVERY
) -> Iterator[tuple[Example, I64, F32]]:
    """Each track in `frames`, and the frame and code of each `every`-th step in it.

    It is varied first, or a model would learn only that the synthetic person's build means nothing.
    """
    examples = examples_of([Recording("", frames)], model.features)
    coder = Coder(model, examples[0])
    for example in (varied(example, rng) for example in examples):
        picked, codes, _ = coder.encode(example, every, rng)
        yield example, picked, codes


def _each_kind(model: Model, hours: float) -> Iterator[F32]:
    """The codes of an equal time at each kind of everyday movement."""
    seconds = 3600 * hours / len(synthetic.KINDS) / len(_RATES)
    for number, kind in enumerate(synthetic.KINDS):
        rng, seeds = np.random.default_rng(number), enumerate(_RATES, number * len(_RATES))
        runs = (synthetic.everyday(seconds, seed, rate, [kind]) for seed, rate in seeds)
        yield np.vstack([_codes(model, frames, rng) for frames in runs])


def _codes(model: Model, frames: Frames, rng: Generator) -> F32:
    return np.vstack([codes for *_, codes in encoded(model, frames, rng)])
