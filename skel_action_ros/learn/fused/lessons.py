"""Examples as weighted codes: each one as performed, and in varied copies."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from skel_action_ros import synthetic
from skel_action_ros.arrays import F32, I64, Array
from skel_action_ros.body.recording import Recording
from skel_action_ros.learn.augment import variation
from skel_action_ros.learn.augment.random_gestures import flailing
from skel_action_ros.learn.examples import UNSURE, Example, examples_of
from skel_action_ros.learn.fused.coding import Coder
from skel_action_ros.recognize.fused.encoder import RATE
from skel_action_ros.recognize.model import Model
from skel_action_ros.settings.features import FeatureSettings

VARIANTS = 120  # takes of each label, real and varied, that are enough
MOST_COPIES = 24
FEW = 5  # takes
OTHER_LEGS, OTHER_ARM, PROLONGED, PRECEDED = 0.2, 0.8, 0.25, 0.5  # shares of the copies
STEADIED = 0.4  # likewise, where takes are few; many bring their own variety of tracking
SMALLER = 0.2  # a standard deviation, where takes are few: teachers perform more fully than others
TYPICAL = 2.5  # seconds: a performance that scores for less weighs more for each
_NEARLY_ALL = 0.9
_MINUTE = 60.0
_EVERY = 4  # steps of the encoder between codes


class Batch(NamedTuple):
    """Codes to fit."""

    codes: F32
    contexts: F32
    labels: I64  # indices; -1 is background
    wanted: Array  # the score for that label; every other one should score 0
    weights: Array
    performing: I64  # the label whose span a code lies in, or -1
    progress: F32  # through that span

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        """All of `batches` as one."""
        return cls(*map(np.concatenate, zip(*batches, strict=True)))

    def at(self, chosen: Array) -> "Batch":
        """Some of the codes."""
        return Batch._make(array[chosen] for array in self)


@dataclass(frozen=True)
class Traits:
    """What the takes of one label have in common."""

    takes: int
    seconds: float  # the median length
    uses_legs: bool
    one_armed: bool
    sustained: bool  # held or repeated, so that it could go on

    @property
    def few(self) -> bool:
        """Whether the takes are too few to show how people and trackers vary."""
        return self.takes <= FEW


def traits_of(examples: Sequence[Example]) -> dict[str, Traits]:
    """The traits of each label, judged on up to 30 of its takes."""
    seen = defaultdict(list)
    for example in examples:
        for take in example.performed():
            seen[example.labels[take]].append((example, take))
    traits = {}
    for label, takes in seen.items():
        some = takes[:: 1 + len(takes) // 30]
        facts = [
            (
                np.ptp(e.times[e.takes == t]),
                variation.uses_legs(e, t),
                bool(variation.find_loop(e, t)),
            )
            for e, t in some
        ]
        seconds, legs, loops = np.median(facts, axis=0).tolist()
        one_armed = (
            legs < 0.5 and np.mean([variation.one_armed(*take) for take in some]) >= _NEARLY_ALL
        )
        traits[label] = Traits(len(takes), seconds, legs >= 0.5, bool(one_armed), loops >= 0.5)
    return traits


def batches(
    base: Model,
    examples: Sequence[Example],
    labels: Sequence[str],
    traits: Mapping[str, Traits],
    worths: Mapping[str, float],
) -> Iterator[Batch]:
    """The codes of `examples`, a few thousand at a time.

    `worths` has the weight of a second of each label. A brief action gets more than that, so that
    a long one does not outweigh it. Examples that hold no action count as n takes, one a minute,
    of weight 1 / √n.
    """
    rng, coder, pending = np.random.default_rng(0), Coder(base, examples[0]), []
    pasts = (examples, _aimless(base.features))
    idle_takes = max(sum(np.ptp(e.times) for e in examples if not e.performed()) / _MINUTE, 1)
    for example in examples:
        own = [example.labels[take] for take in example.performed()]
        fewest = min((traits[label].takes for label in own), default=10 * idle_takes + 30)
        copies = min(math.ceil(VARIANTS / fewest) + 1, MOST_COPIES)
        indices = np.array([*(labels.index(n) if n in traits else -1 for n in example.labels), -1])
        worth = np.array([worths.get(label, 1.0) for label in example.labels] + [0.0])
        worth[-1] = np.mean([worths[label] for label in own] or [idle_takes**-0.5])
        for version in _versions(example, copies, traits, pasts, rng):
            frames, codes, contexts = coder.encode(version, _EVERY, rng)
            targets, wanted = version.rising()
            targets, wanted = targets[frames], wanted[frames]
            lasting = np.bincount(version.targets - UNSURE, np.gradient(version.times))
            weights = np.where(wanted == 1, np.sqrt(TYPICAL / lasting[targets - UNSURE]), 1.0)
            weights *= worth[targets.clip(-1)] * _EVERY / RATE / copies
            place = indices[version.takes[frames]], version.progress[frames]
            batch = Batch(codes, contexts, indices[targets.clip(-1)], wanted, weights, *place)
            pending.append(batch.at(targets != UNSURE))
            if sum(len(batch.codes) for batch in pending) > 2000:
                yield Batch.joined(pending)
                pending = []
    if pending:
        yield Batch.joined(pending)


@cache
def _aimless(features: FeatureSettings) -> list[Example]:
    handling = synthetic.everyday(320, 1, 10, ["handling"])
    runs = flailing(96, 0), synthetic.everyday(320, 0, 10), handling
    return examples_of([Recording("", frames) for frames in runs], features)


def _versions(
    example: Example,
    copies: int,
    traits: Mapping[str, Traits],
    pasts: Sequence[Sequence[Example]],
    rng: Generator,
) -> Iterator[Example]:
    yield example
    leg_labels = {label for label, trait in traits.items() if trait.uses_legs}
    sustained = [take for take in example.performed() if traits[example.labels[take]].sustained]
    loops = [loop for take in sustained if (loop := variation.find_loop(example, take))]
    quiet, aimless = variation.quiet_arms(example), pasts[-1]
    few = any(traits[example.labels[take]].few for take in example.performed())
    steady = variation.steadied(example) if few else example
    for _ in range(copies - 1):
        version = steady if rng.random() < STEADIED else example
        for shoulder in (shoulder for shoulder in quiet if rng.random() < OTHER_ARM):
            other = aimless[int(rng.integers(len(aimless)))]
            version = variation.with_other_arm(version, shoulder, other, rng)
        if loops and rng.random() < PROLONGED:
            version = variation.prolonged(version, loops, rng)
        if len(example.labels) == 1 and rng.random() < PRECEDED:
            past = pasts[int(rng.integers(len(pasts)))]
            version = variation.preceded(version, past[int(rng.integers(len(past)))], rng)
        version = variation.varied(version, rng, abs(rng.normal(0, SMALLER * few)))
        version = variation.glitched(version, rng) if few else version
        if rng.random() < OTHER_LEGS and not (example.labels and leg_labels >= {*example.labels}):
            version = variation.with_other_legs(version, rng, leg_labels)
        yield version
