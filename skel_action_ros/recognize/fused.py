"""The fused method on a stream. A label's score is the product of three figures from 0 to 1:

- a linear read-out of the encoder's code;
- familiarity: how nearly the code points the way of one of the label's prototypes, seen from the
  mean of everyday movement. A read-out alone also answers to movement unlike any example;
- for a sided label, a linear gate on the context that is 0 for the mirror image.
"""

import numpy as np

from skel_action_ros.arrays import F32, Array, Record, Records
from skel_action_ros.jit import bind, inner, kernel
from skel_action_ros.recognize.encoder import CODE, CONTEXT, ENCODER, FLAT_ROW, Encoder, advance
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.weights import aligned_zeros, narrowed

PROTOTYPES = 8
STRANGE, FAMILIAR = 0.45, 0.87  # cosines at which familiarity is 0 and 1
_NEGLIGIBLE = 0.1  # a read-out below this counts as 0, which spares the other two

LABEL = np.dtype(
    [
        ("weights", "i2", (CODE,)),
        ("prototypes", "i2", (PROTOTYPES, CODE)),
        ("prototype_scales", "f4", (PROTOTYPES,)),
        ("gate", "f4", (CONTEXT,)),
        ("gate_offset", "f4"),
        ("offset", "f4"),
        ("scale", "f4"),  # of the weights
        ("spare", "f4", (5,)),  # to a whole number of cache lines
    ],
    align=True,
)


class FusedScorer:
    """Scores rows. Between the encoder's steps, a person keeps their last scores."""

    def __init__(self, model: Model, slots: int) -> None:
        encoder, labels = Encoder(model, slots), _labels(model)
        latest = np.zeros((slots, len(labels)), np.float32)
        state = (encoder.network, encoder.memories, labels, latest)
        self._score = bind(_score, state, like=(np.zeros(0, FLAT_ROW), latest))

    def score(self, rows: Records, scores: F32) -> None:
        """Fill `scores[i]` for each of `rows`."""
        self._score(rows, scores)  # a FLAT_ROW is the same bytes


def scores_of(model: Model, codes: F32) -> F32:
    """(codes, labels): what each label scores on each code, whichever side acts."""
    labels, scores = _labels(model), np.empty((len(codes), len(model.labels)), np.float32)
    labels["gate_offset"] = 1.0
    _score_codes(aligned_zeros(1, ENCODER), labels, codes, scores)
    return scores


def _labels(model: Model) -> Records:
    count = len(model.labels)
    labels = aligned_zeros(count, LABEL)
    head = model.array("head", np.float32, (count, CODE + 1))
    prototypes = model.array("prototypes", np.float16, (count, PROTOTYPES, CODE))
    (labels["weights"], labels["scale"]), labels["offset"] = narrowed(head[:, :-1]), head[:, -1]
    labels["prototypes"], labels["prototype_scales"] = narrowed(prototypes)
    labels["gate"] = model.array("gates", np.float32, (count, CONTEXT))
    labels["gate_offset"] = np.where(labels["gate"].any(axis=1), 0.5, 1.0)
    return labels


@kernel
def _score_codes(networks: Records, labels: Records, codes: F32, scores: F32) -> None:
    network = networks[0]
    for c in range(len(codes)):
        for i in range(CODE):
            network.code[i] = codes[c, i]
        for label in range(len(labels)):
            scores[c, label] = _judge(network, labels[label])


@kernel
def _score(
    networks: Records, memories: Records, labels: Records, latest: F32, rows: Records, scores: F32
) -> None:
    network = networks[0]
    for r in range(len(rows)):
        slot = rows[r].slot
        if advance(network, memories[slot], rows[r]):
            for label in range(len(labels)):
                latest[slot, label] = _judge(network, labels[label])
        for label in range(len(labels)):
            scores[r, label] = latest[slot, label]


@inner
def _judge(network: Record, label: Record) -> float:
    readout, gate = label.offset + label.scale * _along(label.weights, network), label.gate_offset
    if not readout > _NEGLIGIBLE:
        return 0.0
    for i in range(CONTEXT):
        gate += label.gate[i] * network.context[0, i]
    square = nearest = np.float32(0)
    for i in range(CODE):
        square += network.code[i] * network.code[i]
    for p in range(PROTOTYPES):
        nearest = max(nearest, label.prototype_scales[p] * _along(label.prototypes[p], network))
    familiarity = (nearest / np.sqrt(square) - STRANGE) / (FAMILIAR - STRANGE)
    return _share(readout + 0.0) * _share(familiarity) * _share(gate + 0.0)


@inner
def _along(weights: Array, network: Record) -> np.float32:
    total = np.float32(0)
    for i in range(CODE):
        total += np.float32(weights[i]) * network.code[i]
    return total


@inner
def _share(value: float) -> float:
    return min(value, 1.0) if value > 0 else 0.0
