"""Draw the encoder's random weights. No dataset has a say in them."""

from collections.abc import Collection

import numpy as np

from skel_action_ros import synthetic
from skel_action_ros.arrays import F32, Array
from skel_action_ros.features.stream import extract
from skel_action_ros.learn.augment.random_gestures import random_gestures
from skel_action_ros.learn.random_units import sparse_links, standardised
from skel_action_ros.recognize.fused.encoder import ARM_UNITS, CODE, CONTEXT, UNITS, Encoder
from skel_action_ros.recognize.fused.inputs import INPUTS, REGIONS
from skel_action_ros.recognize.model import Model
from skel_action_ros.settings.features import FeatureSettings

# The weight of one unit of each kind of input.
SCALES = {
    "bone": 1.0, "end": 2.0, "span": 2.0, "velocity": 0.7, "speed": 0.5,
    "swing": 6.0, "stir": 1.5, "straight": 1.5,
    "spatial": 0.15, "temporal": 0.08, "patch_mean": 1.5, "patch_direction": 0.4, "patch_age": 0.3,
}  # fmt: skip
# On a stream, movement counts for more than that, since people differ most in their postures.
QUICK, QUICK_GAIN = ("velocity", "speed"), 2.0
LAGGED, LAGGED_GAIN = ("bone", "end"), 2.5  # these also enter less their running mean
# The papers' features change in jumps, so only one unit in SOME reads them.
COARSE, SOME = ("spatial", "temporal", "patch_mean", "patch_direction", "patch_age"), 4

# Units that watch only some regions let an arm action be known whatever the legs do. Each entry
# is a share of the units and the regions that they watch; the mirror image covers the left side.
WATCHERS = (
    (ARM_UNITS / UNITS, REGIONS[:1]),
    (1 / 8, REGIONS[:3]),
    (1 / 8, REGIONS[:4]),
    (2 / 8, REGIONS),
    (1 / 8, REGIONS[3:]),
    (1 / 8, REGIONS[4:5]),
)
FAN_IN = 16  # inputs of a unit, on average
BIAS = (-0.2, 0.5)  # mean and spread, in standard deviations of a unit's input
CEILING = 2.5  # likewise: a joint that the tracker throws about must not outweigh the others


def scales_of(without: Collection[str] = ()) -> F32:
    """The weight of each input: 0 for the kinds in `without`."""
    return np.array([SCALES[i.kind] * (i.kind not in without) for i in INPUTS], np.float32)


def watched_by(units: int) -> Array:
    """(inputs, units): whether a unit watches an input."""
    columns = [[i.region in regions for i in INPUTS] for _, regions in WATCHERS]
    return np.repeat(columns, [round(share * units) for share, _ in WATCHERS], axis=0).T


def draw_projection(seed: int = 0, without: Collection[str] = ()) -> dict[str, Array]:
    """The encoder's arrays, each unit standardised on synthetic movement.

    `without` names kinds of input to leave out, for an ablation.
    """
    rng = np.random.default_rng(seed)
    now, change = rng.standard_normal((2, len(INPUTS), UNITS)) * scales_of(without)[:, None]
    now *= np.c_[[QUICK_GAIN if i.kind in QUICK else 1.0 for i in INPUTS]]
    change *= np.c_[[LAGGED_GAIN if i.kind in LAGGED else 0.0 for i in INPUTS]]
    watched = watched_by(UNITS)
    watched[np.ix_([i.kind in COARSE for i in INPUTS], np.arange(UNITS) % SOME > 0)] = False
    now, change = (w * sparse_links(rng, watched, FAN_IN) for w in (now, change))
    weights = np.vstack([now + change, -change])
    arrays: dict[str, Array] = {
        "projection": np.zeros((CONTEXT, UNITS), np.float16),
        "bias": np.zeros(UNITS, np.float32),
        "ceiling": np.full(1, CEILING, np.float32),
        "centre": np.zeros(CODE, np.float32),
    }
    calm = extract(synthetic.everyday(600, 0, rate=15), FeatureSettings())
    wild = extract(random_gestures(600, 0), FeatureSettings())
    sample = np.vstack([encoder_of(arrays).encode(rows)[2] for rows in (calm, wild)])
    arrays["projection"][:], arrays["bias"][:] = standardised(rng, weights, sample, BIAS, 1e-6)
    arrays["centre"][:] = encoder_of(arrays).encode(calm)[1].mean(axis=0)
    return arrays


def encoder_of(arrays: dict[str, Array]) -> Encoder:
    """An encoder with these weights, before there is a model to hold them."""
    return Encoder(Model("fused", ("any",), FeatureSettings(), arrays), slots=4)
