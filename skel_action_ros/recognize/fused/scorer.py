"""The fused method on a stream. How a moment looks is the product of two figures from 0 to 1:

- a linear read-out of the encoder's code;
- familiarity: how nearly the code points the way of one of the label's prototypes, seen from the
  mean of everyday movement. A read-out alone also answers to movement unlike any example.

A label's score is the root of that, times the credit for its stages so far, or that alone if it has
no stages. A sided label also has a linear gate on the context, which is 0 for the mirror image.
A one-armed label has another, which is 0 while both arms do the same.
"""

import math

import numpy as np

from skel_action_ros.arrays import F32, Record, Records
from skel_action_ros.jit import bind, inner, kernel
from skel_action_ros.recognize.fused.encoder import (
    CODE,
    CONTEXT,
    FLAT_ROW,
    RATE,
    Encoder,
    advance,
    arms_alike,
)
from skel_action_ros.recognize.fused.stages import PROGRESS, follow, routes_of
from skel_action_ros.recognize.fused.weights import aligned_zeros, along, narrowed, share
from skel_action_ros.recognize.model import Model

PROTOTYPES = 8
STRANGE, FAMILIAR = 0.45, 0.87  # cosines at which familiarity is 0 and 1
UNISON, APART = 0.92, 0.77  # cosines between the arms, at which a one-armed gate is 0 and 1
NEGLIGIBLE = 0.1  # a read-out or a credit below this counts as 0, which spares the rest

LABEL = np.dtype(
    [
        ("weights", "i2", (CODE,)),
        ("prototypes", "i2", (PROTOTYPES, CODE)),
        ("prototype_scales", "f4", (PROTOTYPES,)),
        ("gate", "f4", (CONTEXT,)),
        ("gate_offset", "f4"),
        ("offset", "f4"),
        ("scale", "f4"),  # of the weights
        ("one_armed", "i4"),
        ("spare", "f4", (4,)),  # to a whole number of cache lines
    ],
    align=True,
)


class FusedScorer:
    """Scores rows. Between the encoder's steps, a person keeps their last scores."""

    def __init__(self, model: Model, slots: int) -> None:
        encoder, labels = Encoder(model, slots), _labels(model)
        latest = np.zeros((slots, len(labels)), np.float32)
        progress = np.zeros(latest.shape, PROGRESS)
        state = (encoder.network, encoder.memories, labels, routes_of(model), progress, latest)
        self._score = bind(_score, state, like=(np.zeros(0, FLAT_ROW), latest))

    def score(self, rows: Records, scores: F32) -> None:
        """Fill `scores[i]` for each of `rows`."""
        self._score(rows, scores)  # a FLAT_ROW is the same bytes


def looks_of(model: Model, codes: F32) -> F32:
    """(codes, labels): how much each code looks like each label, whichever side acts."""
    looks = np.empty((len(codes), len(model.labels)), np.float32)
    _look_at_each(_labels(model), codes, looks)
    return looks


def _labels(model: Model) -> Records:
    count = len(model.labels)
    labels = aligned_zeros(count, LABEL)
    head = model.array("head", np.float32, (count, CODE + 1))
    prototypes = model.array("prototypes", np.float16, (count, PROTOTYPES, CODE))
    (labels["weights"], labels["scale"]), labels["offset"] = narrowed(head[:, :-1]), head[:, -1]
    labels["prototypes"], labels["prototype_scales"] = narrowed(prototypes)
    labels["gate"] = model.array("gates", np.float32, (count, CONTEXT))
    labels["gate_offset"] = np.where(labels["gate"].any(axis=1), 0.5, 1.0)
    labels["one_armed"] = np.isin(model.labels, model.info.get("one_armed", []))
    return labels


@kernel
def _look_at_each(labels: Records, codes: F32, looks: F32) -> None:
    for c in range(len(codes)):
        for label in range(len(labels)):
            looks[c, label] = _look(labels[label], codes[c])


@kernel
def _score(
    networks: Records,
    memories: Records,
    labels: Records,
    routes: Records,
    progress: Records,
    latest: F32,
    rows: Records,
    scores: F32,
) -> None:
    network = networks[0]
    for r in range(len(rows)):
        row, slot = rows[r], rows[r].slot
        if advance(network, memories[slot], row):
            elapsed = memories[slot].elapsed
            # A step passes one stage, or more to make up for those that a slow tracker leaves out.
            passed = int(min(max(elapsed * RATE + 0.6, 1), 4))
            follow(routes, progress[slot], network.code, elapsed, passed)
            for index in range(len(labels)):
                own = labels[index]
                score = _judge(own, routes[index], progress[slot, index], network.code)
                if score:
                    score *= share(own.gate_offset + along(own.gate, network.context[0]) + 0.0)
                if score and own.one_armed:
                    score *= share(
                        (UNISON - arms_alike(network, memories[slot])) / (UNISON - APART)
                    )
                latest[slot, index] = score
        for label in range(len(labels)):
            scores[r, label] = latest[slot, label]


@inner
def _judge(label: Record, route: Record, progress: Record, code: F32) -> float:
    """Credit lasts while the look does, so that a pose scores for as long as it is held."""
    if not route.patience > 0:
        return _look(label, code)
    look = _look(label, code) if progress.credit > NEGLIGIBLE else 0.0
    if not look:
        progress.credit = 0.0
    score: float = progress.credit * math.sqrt(look)
    return score


@inner
def _look(label: Record, code: F32) -> float:
    readout = label.offset + label.scale * along(label.weights, code)
    if not readout > NEGLIGIBLE:
        return 0.0
    nearest = np.float32(0)
    for p in range(PROTOTYPES):
        nearest = max(nearest, label.prototype_scales[p] * along(label.prototypes[p], code))
    familiarity = (nearest / np.sqrt(along(code, code)) - STRANGE) / (FAMILIAR - STRANGE)
    return share(readout + 0.0) * share(familiarity)
