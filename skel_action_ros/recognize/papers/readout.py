"""What the two published methods share on a stream, where no clip begins or ends.

A method's measurements pass through leaky integrators, which stand in for the mean over a clip.
The *code* made of those goes to a network of sigmoids with one output for each label. Movement
that is no action is trained to light none of them.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from skel_action_ros.arrays import F32, I64, Record, Records
from skel_action_ros.features.row import ROW
from skel_action_ros.jit import bind, inner
from skel_action_ros.recognize.model import Model

MEMORIES = (0.2, 0.6, 1.6)  # seconds

# `mark` is the method's own note of when to take its next step.
CLOCK = np.dtype([("born", "f8"), ("stamp", "f8"), ("mark", "f8")], align=True)


class NetworkScorer:
    """Runs a method's kernel, which takes steps. Between them, a person keeps their scores."""

    def __init__(
        self, model: Model, slots: int, inputs: int, run: Callable[..., int], *own: Any
    ) -> None:
        """`run` takes `own`, then the arrays below, and has `inputs` measurements a step."""
        size = inputs * len(MEMORIES)
        hidden = model.array("hidden", np.float16, (None, size + 1)).astype(np.float32)
        output = model.array("output", np.float32, (len(model.labels), len(hidden) + 1))
        clocks = np.full(slots, math.nan, CLOCK)
        memories = np.zeros((slots, len(MEMORIES), inputs), np.float32)
        latest = np.zeros((slots, len(model.labels)), np.float32)
        self._code = np.zeros(size + len(hidden), np.float32)  # then the hidden units
        self._size, self._latest, self._clocks = size, latest, clocks
        self._no_codes = np.zeros((0, size + 1), np.float32)
        state = (*own, clocks, memories, self._code, hidden, output, latest)
        self._run = bind(run, state, like=(np.zeros(0, ROW), latest, self._no_codes))

    def score(self, rows: Records, scores: F32) -> None:
        """Fill `scores[i]` for each of `rows`."""
        self._run(rows, scores, self._no_codes)

    def codes(self, rows: Records) -> tuple[I64, F32]:
        """For training: the rows of a new stream at which steps are taken, and their codes."""
        self._clocks["born"] = math.nan
        codes = np.empty((len(rows), self._size + 1), np.float32)
        scores = np.empty((len(rows), self._latest.shape[1]), np.float32)
        steps = self._run(np.ascontiguousarray(rows, ROW), scores, codes)
        return codes[:steps, -1].astype(np.int64), codes[:steps, :-1]


@inner
def remember(clock: Record, stamp: float, measured: F32, memory: F32, code: F32) -> None:
    """Move a person's integrators towards `measured`. `code` gets their square roots."""
    elapsed = stamp - clock.stamp
    clock.stamp = stamp
    inputs = memory.shape[1]
    for m in range(len(MEMORIES)):
        taken = np.float32(1 - math.exp(-elapsed / MEMORIES[m]))
        for i in range(inputs):
            # Not quite zero: a value that decays for ever reaches slow denormal numbers.
            memory[m, i] += taken * (measured[i] + np.float32(1e-12) - memory[m, i])
            code[i * len(MEMORIES) + m] = math.sqrt(max(memory[m, i], np.float32(0)))


@inner
def begins(clock: Record, row: Record, memory: F32, latest: F32) -> bool:
    """Whether `row` is of a new person or a replayed stream. If so, the slot is cleared."""
    if row.born == clock.born and row.stamp > clock.stamp:
        return False
    clock.born, clock.stamp = row.born, row.stamp
    for m in range(memory.shape[0]):
        for i in range(memory.shape[1]):
            memory[m, i] = 0
    for label in range(len(latest)):
        latest[label] = 0
    return True


@inner
def respond(code: F32, hidden: F32, output: F32, scores: F32) -> None:
    """Run the network. Each layer's last column is its bias."""
    size = hidden.shape[1] - 1
    for unit in range(len(hidden)):
        total = hidden[unit, size]
        for i in range(size):
            total += hidden[unit, i] * code[i]
        code[size + unit] = 1 / (1 + math.exp(-total))
    for label in range(len(output)):
        total = output[label, len(hidden)]
        for unit in range(len(hidden)):
            total += output[label, unit] * code[size + unit]
        scores[label] = 1 / (1 + math.exp(-total))


@inner
def keep(code: F32, row: int, codes: F32, step: int) -> None:
    """Note a step's code, and after it the index of its row, if `codes` has room."""
    if step < len(codes):
        for i in range(codes.shape[1] - 1):
            codes[step, i] = code[i]
        codes[step, -1] = row
