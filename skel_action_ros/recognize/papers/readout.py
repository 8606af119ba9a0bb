"""The read-out that the two published methods share on a stream, where no clip begins or ends.

A method's measurements pass through leaky integrators, which stand in for the mean over a clip.
The *code* made of those goes to a network of sigmoids with one output for each label. Movement
that is no action is trained to light none of them.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from skel_action_ros.arrays import F32, F64, Record, Records
from skel_action_ros.features.row import ROW
from skel_action_ros.jit import bind, inner
from skel_action_ros.recognize.model import Model

# `mark` is the method's own note of when to take its next step.
CLOCK = np.dtype([("born", "f8"), ("stamp", "f8"), ("mark", "f8")], align=True)


class NetworkScorer:
    """Runs a method's kernel, which takes steps. Between them, a person keeps their scores.

    The model's `time_constants` are the integrators', in seconds. With `encoding`, for training,
    the model needs no network, and the scores are the code itself, of `width` numbers.
    """

    def __init__(
        self,
        model: Model,
        slots: int,
        encoding: bool,
        inputs: int,
        run: Callable[..., None],
        *own: Any,
    ) -> None:
        """`run` takes `own`, then the arrays below, and has `inputs` measurements a step."""
        seconds = model.array("time_constants", np.float64, (None,))
        if not (seconds > 0).all():
            raise model.damaged("its time constants are not positive")
        size = inputs * len(seconds)
        hidden = output = np.zeros((0, size + 1), np.float32)
        if not encoding:
            hidden = model.array("hidden", np.float16, (None, size + 1)).astype(np.float32)
            output = model.array("output", np.float32, (len(model.labels), len(hidden) + 1))
        self.width = len(output) or size
        clocks = np.full(slots, math.nan, CLOCK)
        memories = np.zeros((slots, len(seconds), inputs), np.float32)
        code = np.zeros(size + len(hidden), np.float32)  # then the hidden units
        latest = np.zeros((slots, self.width), np.float32)
        state = (*own, clocks, seconds, memories, code, hidden, output, latest)
        self._run = bind(run, state, like=(np.zeros(0, ROW), latest))

    def score(self, rows: Records, scores: F32) -> None:
        """Fill `scores[i]` for each of `rows`."""
        self._run(rows, scores)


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
def integrate(
    clock: Record, stamp: float, measured: F32, seconds: F64, memory: F32, code: F32
) -> None:
    """Move a person's integrators towards `measured`. `code` gets their square roots."""
    elapsed, count = stamp - clock.stamp, len(seconds)
    clock.stamp = stamp
    for m in range(count):
        taken = np.float32(1 - math.exp(-elapsed / seconds[m]))
        for i in range(memory.shape[1]):
            # Not quite zero: a value that decays for ever reaches slow denormal numbers.
            memory[m, i] += taken * (measured[i] + np.float32(1e-12) - memory[m, i])
            code[i * count + m] = math.sqrt(max(memory[m, i], np.float32(0)))


@inner
def respond(code: F32, hidden: F32, output: F32, scores: F32) -> None:
    """Run the network, whose layers each have their bias last. With none, give the code."""
    size = hidden.shape[1] - 1
    if not len(output):
        copy(code, scores)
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
def copy(values: F32, out: F32) -> None:
    """As `out[:] = values`, which takes numba seconds to compile."""
    for i in range(len(out)):
        out[i] = values[i]
