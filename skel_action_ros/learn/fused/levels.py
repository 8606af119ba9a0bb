"""Each label's threshold and times, which the spotter goes by."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from skel_action_ros.body.recording import Recording
from skel_action_ros.learn.fused import everyday
from skel_action_ros.learn.hearing import Hearing, takes_of
from skel_action_ros.recognize.model import Model

# A threshold is LEAST, plus shares of the label's scores on its takes and on everyday movement.
LEAST, OF_OWN, OF_EVERYDAY = 0.11, 0.15, 0.3
FEW = 0.25  # over the number of takes, is taken off: other people differ more from a few
HOLD = (1.4, 3.2), (0.12, 0.4)  # an action's seconds, and those for which it must lead
LINGER = (3.0, 40.0), (0.2, 3.0)  # likewise, and those for which its score may dip


def with_thresholds(
    model: Model, takes: Mapping[str, float], recordings: Sequence[Recording]
) -> Model:
    """The model with new thresholds for the labels in `takes`, which counts all of theirs."""
    thresholds = model.arrays["thresholds"].copy()
    hearing = Hearing(model, takes_of(model, recordings))
    peaks, performed = hearing.peaks(), np.array([span.label for span in hearing.spans], object)
    del hearing  # its rows are the largest thing in memory
    usual, _ = everyday.scores(model)
    for label, count in takes.items():
        row = model.labels.index(label)
        own = np.median(peaks[performed == label, row] if label in performed else 1)
        share = 1 - FEW / max(count, 2)
        thresholds[row] = share * (LEAST + OF_OWN * own + OF_EVERYDAY * usual[row])
    return replace(model, arrays=model.arrays | {"thresholds": thresholds})


def hold(seconds: float) -> float:
    """For how long a label must lead: a brief action cannot wait."""
    return float(np.interp(seconds, *HOLD))


def linger(seconds: float) -> float:
    """For how long a score may dip before its action ends: a long action has pauses."""
    return float(np.interp(seconds, *LINGER))
