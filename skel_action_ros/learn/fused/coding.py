"""Examples as the encoder's codes."""

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F32, I64
from skel_action_ros.features.stream import stream_for
from skel_action_ros.learn.examples import Example
from skel_action_ros.recognize.fused.encoder import Encoder
from skel_action_ros.recognize.model import Model


class Coder:
    """Runs examples such as `like` through a model's features and encoder, each from afresh."""

    def __init__(self, model: Model, like: Example) -> None:
        self._stream, self._encoder = stream_for(like.frames(), model.features), Encoder(model, 4)

    def encode(self, example: Example, every: int, rng: Generator) -> tuple[I64, F32, F32]:
        """For each `every`-th step from a random one: its frame's index, its code and context."""
        self._stream.reset()
        rows = self._stream.run(example.frames()).rows
        picked, codes, contexts = self._encoder.encode(rows, every, int(rng.integers(every)))
        return np.searchsorted(example.times, rows["stamp"][picked]), codes, contexts
