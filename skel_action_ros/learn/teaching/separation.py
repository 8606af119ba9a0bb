"""How well a taught action stands apart from the other actions, and from everyday movement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skel_action_ros.arrays import F32
from skel_action_ros.body.recording import Recording
from skel_action_ros.learn.augment.variation import varied
from skel_action_ros.learn.fused import everyday
from skel_action_ros.learn.fused.fit import labels_of
from skel_action_ros.learn.hearing import Hearing, takes_of
from skel_action_ros.recognize.model import Model

COPIES = 12

_COSTLY = 0.25  # the share of its response that another action may lose to the taught one
_NARROW = 0.8  # a score on everyday movement, as a share of the threshold


class Near(NamedTuple):
    """The nearest other action, or kind of everyday movement."""

    name: str
    score: float
    loss: float = 0.0  # the share of an action's own response that the teaching took


@dataclass(frozen=True)
class Separation:
    """Scores are the scorer's own, before calibration."""

    label: str
    threshold: float
    takes: tuple[int, int]  # those that give one right event, and all
    score: float  # the median over varied copies of the takes
    recognised: int  # of the COPIES
    action: Near | None  # with its score on those copies
    everyday: Near  # with the label's score on it
    faults: tuple[str, ...]  # in the takes of this action or another

    @property
    def troubles(self) -> list[str]:
        """What is wrong and what to do, or nothing if the action stands apart."""
        found = list(self.faults)
        if self.action and self.action.loss > _COSTLY and not found:
            found.append(
                f"{self.label} collides with {self.action.name}, which may now be missed: "
                "make the two differ more, or forget one"
            )
        if self.everyday.score > self.threshold:
            found.append(
                f"{self.label} collides with everyday movement ({self.everyday.name}): make it "
                "larger or less usual"
            )
        if 2 * self.recognised < COPIES and not found:
            found.append(
                f"{self.label} is recognised only if done exactly as taught: make it larger, add "
                "takes, or forget a take of nothing that is like it"
            )
        return found

    def __str__(self) -> str:
        narrow = self.everyday.score > _NARROW * self.threshold
        verdict = "collides" if self.troubles else "narrow margin" if narrow else "well separated"
        lines = [
            f"{self.label}: {verdict}; it fires above {self.threshold:.2f}",
            "  its takes                 {} of {} give one right event".format(*self.takes),
            f"  its takes, varied   {self.score:.2f}  {self.recognised} of {COPIES} recognised",
            f"  everyday movement   {self.everyday.score:.2f}",
        ]
        if self.everyday.score >= 0.01:
            lines[-1] += f"  {self.everyday.name}"
        if self.action:
            lines.append(f"  nearest action      {self.action.score:.2f}  {self.action.name}")
            if self.action.loss >= 0.01:
                lines[-1] += f", whose own response falls by {self.action.loss:.0%}"
        return "\n".join(lines)


def separation(
    model: Model, takes: Sequence[Recording], before: Model, faults: Sequence[str]
) -> Separation:
    """Judge an action in `model`, which is `before` with its `takes` added."""
    label, own = takes[0].spans[0].label, takes_of(model, takes)
    row, rng = model.labels.index(label), np.random.default_rng(1)
    copies = [varied(own[number % len(own)], rng) for number in range(COPIES)]
    hearing = Hearing(model, [*copies, *own])
    right = [heard == [label] for heard in hearing.events(model)]
    scores, losses = np.median(hearing.peaks()[:COPIES], axis=0), 1 - retained(model, before)
    nearness = np.maximum(scores / model.arrays["thresholds"], losses / _COSTLY)
    nearness[row] = -1
    rival = int(nearness.argmax())
    action = Near(model.labels[rival], float(scores[rival]), float(losses[rival]))
    usual, kinds = everyday.scores(model)
    return Separation(
        label,
        float(model.arrays["thresholds"][row]),
        (sum(right[COPIES:]), len(own)),
        float(scores[row]),
        sum(right[:COPIES]),
        action if nearness[rival] > 0.1 else None,
        Near(kinds[row], float(usual[row])),
        tuple(faults),
    )


def retained(model: Model, before: Model) -> F32:
    """For each label, its read-out along its prototypes as a share of that in `before`.

    This needs no takes, so it serves for the bundled actions too.
    """
    shares = np.ones(len(model.labels), np.float32)
    for old, label in enumerate(labels_of(before)):
        row = model.labels.index(label)
        along = before.arrays["prototypes"][old].sum(axis=0, dtype=np.float32)
        earlier = max(along @ before.arrays["head"][old, :-1], 1e-9)
        shares[row] = along @ model.arrays["head"][row, :-1] / earlier
    return shares
