"""Movement and drivers for the tests of the two papers' methods."""

from dataclasses import astuple
from functools import cache

import numpy as np
import pytest

from skel_action_ros.body.joints import REST, TORSO
from skel_action_ros.features import cmlp, tensor
from skel_action_ros.features.extract import STREAM
from skel_action_ros.jit import kernel
from skel_action_ros.learn.papers import readout, samples, tensor_model

ROW = np.dtype([*tensor.FIELDS, *cmlp.FIELDS], align=True)

compiled = cache(kernel)  # gives a part of a kernel an entry point


def wander(stamps, seed=0, jitter=0.0):
    """Postures whose joints swing smoothly about the rest pose."""
    random = np.random.default_rng(seed)
    hertz, phase = random.uniform(0.2, 0.8, (3, 1, 1, 1)), random.uniform(0, 6, (3, 1, 1, 1))
    swings = np.sin(2 * np.pi * hertz * np.asarray(stamps)[:, None, None] + phase)
    postures = REST + (random.normal(0, 0.1, (3, 1, 15, 3)) * swings).sum(axis=0)
    postures += random.normal(0, jitter, postures.shape)
    postures[:, TORSO] = 0
    return postures.astype(np.float32)


def online(module, settings, stamps, postures, state=None):
    """The rows that one of the two kernels writes."""
    config = np.array([astuple(settings)], STREAM["config"])[0]
    state = np.zeros(1, module.STATE) if state is None else state
    rows = np.zeros(len(stamps), ROW)
    compiled(module.reset)(state[0])
    for stamp, posture, row in zip(stamps, postures, rows, strict=True):
        compiled(module.update)(state[0], config, float(stamp), posture, row)
    return rows


@pytest.fixture(scope="module", autouse=True)
def brief_training():
    amounts = {"VARIANTS": 100, "EVERYDAY": 2000, "GESTURES": 600}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in amounts.items():
            patch.setattr(samples, name, value)
        patch.setattr(readout, "UPDATES", 2000)
        patch.setattr(tensor_model, "WORDS", 16)
        yield
