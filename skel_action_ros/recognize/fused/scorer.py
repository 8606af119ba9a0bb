"""The fused method on a stream. A label's score is a product of figures from 0 to 1:

- its progress through its stages;
- the square root of its *likeness*: a linear read-out of the encoder's code, times how nearly the
  code points the way of one of the label's prototypes. A read-out alone also answers to movement
  unlike any example;
- for a sided label, a linear gate on the context, which is 0 for the mirror image;
- for a one-armed label, a gate that is 0 while both arms do the same.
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
from skel_action_ros.recognize.fused.stages import FADE, STAGES, progress, routes_of
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.weights import aligned_zeros, along, narrowed, share

PROTOTYPES = 8
STRANGE, FAMILIAR = 0.45, 0.87  # cosines at which familiarity is 0 and 1
UNISON, APART = 0.92, 0.77  # cosines between the arms, at which a one-armed gate is 0 and 1
NEGLIGIBLE = 0.1  # a read-out or a progress below this counts as 0, which spares the rest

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
        tallies = np.zeros((*latest.shape, STAGES), np.float32)
        state = (encoder.network, encoder.memories, labels, routes_of(model), tallies, latest)
        self._score = bind(_score, state, like=(np.zeros(0, FLAT_ROW), latest))

    def score(self, rows: Records, scores: F32) -> None:
        """Fill `scores[i]` for each of `rows`."""
        self._score(rows, scores)  # a FLAT_ROW is the same bytes


def _labels(model: Model) -> Records:
    count = len(model.labels)
    labels = aligned_zeros(count, LABEL)
    head = model.array("head", np.float32, (count, CODE + 1))
    prototypes = model.array("prototypes", np.float16, (count, PROTOTYPES, CODE))
    (labels["weights"], labels["scale"]), labels["offset"] = narrowed(head[:, :-1]), head[:, -1]
    labels["prototypes"], labels["prototype_scales"] = narrowed(prototypes)
    labels["gate"] = model.array("gates", np.float32, (count, CONTEXT))
    labels["gate_offset"] = np.where(labels["gate"].any(axis=1), 0.5, 1.0)
    labels["one_armed"] = np.isin(model.labels, model.one_armed)
    return labels


@kernel
def _score(
    networks: Records,
    memories: Records,
    labels: Records,
    routes: Records,
    tallies: F32,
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
            kept = math.exp(-elapsed / FADE)
            for index in range(len(labels)):
                own, route = labels[index], routes[index]
                done = progress(route, tallies[slot, index], network.code, kept, passed)
                likeness = (
                    _likeness(own, network.code) if done > NEGLIGIBLE or not route.staged else 0.0
                )
                score = done * math.sqrt(likeness) if route.staged else likeness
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
def _likeness(label: Record, code: F32) -> float:
    readout = label.offset + label.scale * along(label.weights, code)
    if not readout > NEGLIGIBLE:
        return 0.0
    nearest = np.float32(0)
    for p in range(PROTOTYPES):
        nearest = max(nearest, label.prototype_scales[p] * along(label.prototypes[p], code))
    familiarity = (nearest / np.sqrt(along(code, code)) - STRANGE) / (FAMILIAR - STRANGE)
    return share(readout + 0.0) * share(familiarity)
