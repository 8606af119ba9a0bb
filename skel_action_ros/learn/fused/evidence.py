"""What a set of examples says, in a size that does not grow with their number."""

from collections.abc import Iterable

import numpy as np

from skel_action_ros.arrays import F32
from skel_action_ros.learn.fused import ridge, staging
from skel_action_ros.learn.fused.batches import Batch
from skel_action_ros.recognize.fused import stages
from skel_action_ros.recognize.fused.encoder import CODE, CONTEXT

_SAMPLE = 150  # codes of each label, kept for prototypes and gates


class Evidence:
    """The batches' sums, and for each label a uniform sample of the codes that should score."""

    def __init__(self, batches: Iterable[Batch], labels: int) -> None:
        self.sums = ridge.Sums.empty(labels)
        self.stages = np.zeros((labels, *stages.SHAPE), np.float32)
        self._sample = np.zeros((labels, _SAMPLE, CODE + CONTEXT), np.float16)
        self._seen = np.zeros(labels, np.int64)
        rng = np.random.default_rng(0)
        for batch in batches:
            targets = (batch.labels[:, None] == np.arange(labels)) * batch.wanted[:, None]
            self.sums.add(batch.codes, batch.weights, targets)
            self.stages += staging.sums_of(batch, labels)
            for label in np.flatnonzero((targets == 1).any(axis=0)):
                own = np.flatnonzero(targets[:, label] == 1)
                order = self._seen[label] + np.arange(len(own))
                places = np.where(order < _SAMPLE, order, rng.integers(order + 1))
                kept = own[places < _SAMPLE]
                drawn = np.hstack([batch.codes[kept], batch.contexts[kept]])
                self._sample[label, places[places < _SAMPLE]] = drawn
                self._seen[label] += len(own)

    def codes(self, label: int) -> F32:
        """The label's sample."""
        return self._sample[label, : self._seen[label], :CODE].astype(np.float32)

    def contexts(self, label: int) -> F32:
        """The contexts of that sample."""
        return self._sample[label, : self._seen[label], CODE:].astype(np.float32)
