"""What a set of examples says, in a size that does not grow with their number."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from skel_action_ros.arrays import F32
from skel_action_ros.learn.fused import ridge, staging
from skel_action_ros.learn.fused.lessons import Batch
from skel_action_ros.recognize.fused import stages
from skel_action_ros.recognize.fused.scorer import looks_of
from skel_action_ros.recognize.model import Model

_SAMPLE = 150  # codes of each label, kept for prototypes and gates
_HARMLESS = 0.5  # a look too faint to win against the action that is taught


@dataclass
class Evidence:
    """The examples' sums, and a sample of the codes that should score."""

    sums: ridge.Sums
    stages: F32
    sample: Batch

    def __add__(self, other: "Evidence") -> "Evidence":
        sample = Batch.joined([self.sample, other.sample])
        return Evidence(self.sums + other.sums, self.stages + other.stages, sample)


def gather(stream: Iterable[Batch], labels: Sequence[str], spared: Model | None) -> Evidence:
    """The evidence of the batches, which asks the actions of `spared` to change only if they must.

    Those keep their read-out on every code that hardly looks like them. Were it pressed to 0, they
    would lose their own weakest performances.
    """
    sums, rng = ridge.Sums.empty(len(labels)), np.random.default_rng(0)
    kept: list[Batch] = []
    draws, staged = np.zeros(0), np.zeros((len(labels), *stages.SHAPE), np.float32)
    for batch in stream:
        targets = (batch.labels[:, None] == np.arange(len(labels))) * batch.wanted[:, None]
        if spared:
            head, rows = spared.arrays["head"], [labels.index(label) for label in spared.labels]
            readouts = batch.codes @ head[:, :-1].T + head[:, -1]
            targets[:, rows] = readouts * (looks_of(spared, batch.codes) < _HARMLESS)
        sums.add(batch.codes, batch.weights, targets)
        staged += staging.sums_of(batch, len(labels))
        # A uniform sample of each label: the codes with the smallest random numbers so far.
        pool = Batch.joined([*kept, batch.at(batch.wanted == 1)])
        draws = np.r_[draws, rng.random(len(pool.labels) - len(draws))]
        order = np.lexsort((draws, pool.labels))
        rank = np.arange(len(order)) - np.searchsorted(pool.labels[order], pool.labels[order])
        kept, draws = [pool.at(order[rank < _SAMPLE])], draws[order[rank < _SAMPLE]]
    return Evidence(sums, staged, kept[0])
