"""How well a taught action stands apart from the other actions, and from everyday movement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skel_action_ros.body.recording import Recording
from skel_action_ros.learn.fused.fused_model import retained
from skel_action_ros.learn.teaching.trial import peaks_on
from skel_action_ros.recognize.model import Model

REPLAYS = 12

_TOO_NEAR = 0.45  # another action's score on the takes, as a share of the taught one's
_COSTLY = 0.1  # the share of its read-out that another action may lose to the taught one
_TOO_USUAL = 0.26  # a likeness that nearly doubles the least threshold


class Near(NamedTuple):
    """The nearest other action, or kind of everyday movement."""

    name: str
    score: float
    collides: bool
    loss: float = 0.0  # the share of an action's own read-out that the teaching took


@dataclass(frozen=True)
class Separation:
    """Scores are the scorer's own, before calibration."""

    label: str
    threshold: float
    score: float  # the median over varied replays of the takes
    recognised: int  # of the REPLAYS
    action: Near | None  # with its score on those replays
    everyday: Near  # with the label's score on it

    @property
    def trouble(self) -> str:
        """What the action collides with and what to do, or nothing if it stands apart."""
        if self.action and self.action.collides:
            return (
                f"{self.label} collides with {self.action.name}: make the two differ more, "
                "or forget one"
            )
        if self.everyday.collides:
            return (
                f"{self.label} collides with everyday movement ({self.everyday.name}): make it "
                "larger or less usual"
            )
        if 2 * self.recognised < REPLAYS:
            return (
                f"{self.label} scores too low on its own takes to be recognised reliably: make it "
                "larger, add takes, or forget a take of nothing that is like it"
            )
        return ""

    def __str__(self) -> str:
        lines = [
            f"{self.label}: {'collides' if self.trouble else 'well separated'}; "
            f"it fires above {self.threshold:.2f}",
            f"  its takes, varied   {self.score:.2f}  {self.recognised} of {REPLAYS} recognised",
            f"  everyday movement   {self.everyday.score:.2f}",
        ]
        if self.everyday.score >= 0.01:
            lines[-1] += f"  {self.everyday.name}"
        if self.action:
            lines.append(f"  nearest action      {self.action.score:.2f}  {self.action.name}")
            if self.action.loss >= 0.01:
                lines[-1] += f", whose own response falls by {self.action.loss:.0%}"
        return "\n".join(lines)


def separation(model: Model, label: str, takes: Sequence[Recording], before: Model) -> Separation:
    """Judge `label` in `model`, which is `before` with `takes` added."""
    row, thresholds = model.labels.index(label), model.arrays["thresholds"]
    peaks = peaks_on(model, takes, label, REPLAYS)
    recognised = (peaks[:, row] > thresholds[row]) & (peaks.argmax(axis=1) == row)
    scores = np.median(peaks, axis=0)

    losses = 1 - retained(model, before)
    nearness = scores / max(_TOO_NEAR * scores[row], thresholds.min() / 2)
    nearness = np.maximum(nearness, losses / _COSTLY)
    nearness[row] = -1
    rival = int(nearness.argmax())
    collides = bool(nearness[rival] > 1)
    action = Near(model.labels[rival], float(scores[rival]), collides, float(losses[rival]))

    likeness = next(entry for entry in model.info["likeness"] if entry["label"] == label)
    everyday = Near(likeness["kind"], likeness["score"], likeness["score"] > _TOO_USUAL)
    return Separation(
        label,
        float(thresholds[row]),
        float(scores[row]),
        int(recognised.sum()),
        action if nearness[rival] > 0.1 else None,
        everyday,
    )
