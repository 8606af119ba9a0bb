"""Examples as weighted codes: each one as performed, and in varied copies."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from skel_action_ros import synthetic
from skel_action_ros.arrays import F32, I64, Array
from skel_action_ros.body.recording import Recording
from skel_action_ros.learn.alignment import UNSURE
from skel_action_ros.learn.augment import variation
from skel_action_ros.learn.augment.random_gestures import random_gestures
from skel_action_ros.learn.examples import Example, examples_of
from skel_action_ros.learn.fused.coding import Coder
from skel_action_ros.learn.fused.traits import Traits
from skel_action_ros.recognize.fused.encoder import RATE
from skel_action_ros.recognize.model import Model
from skel_action_ros.settings.features import FeatureSettings

VARIANTS = 120  # takes of each label, real and varied, that are enough
MOST_COPIES = 24
# The shares of the copies that are varied in each way.
OTHER_ARM = 0.8
OTHER_LEGS = PROLONGED = FROZEN = WEBCAM = 0.25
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


def batches(
    base: Model,
    examples: Sequence[Example],
    takes: Mapping[str, float],
    traits: Mapping[str, Traits],
) -> Iterator[Batch]:
    """The codes of `examples`, a few thousand at a time.

    `takes` counts those of each of the model's labels, in order, earlier ones included. Any other
    label is a rival. Examples that hold no action count as one take a minute.
    """
    rng, coder, pending = np.random.default_rng(0), Coder(base, examples[0]), []
    rows = {label: row for row, label in enumerate(takes)}
    worths = _worths({label: trait.takes for label, trait in traits.items()} | dict(takes))
    idle_takes = max(sum(np.ptp(e.times) for e in examples if not e.performed()) / 60, 1)
    for example in examples:
        own = [example.labels[take] for take in example.performed()]
        fewest = min((traits[label].takes for label in own), default=10 * idle_takes + 30)
        copies = min(math.ceil(VARIANTS / fewest) + 1, MOST_COPIES)
        # By a span's index, and last for the background.
        indices = np.array([*(rows.get(label, -1) for label in example.labels), -1])
        worth = np.array([*(worths.get(label, 1.0) for label in example.labels), 0.0])
        worth[-1] = np.mean([worths[label] for label in own] or [idle_takes**-0.5])
        for version in _versions(example, copies, traits, base.features, rng):
            frames, codes, contexts = coder.encode(version, _EVERY, rng)
            targets, wanted = version.rising()
            targets, wanted = targets[frames], wanted[frames]
            weights = worth[targets.clip(-1)] * _EVERY / RATE / copies
            place = indices[version.takes[frames]], version.progress[frames]
            batch = Batch(codes, contexts, indices[targets.clip(-1)], wanted, weights, *place)
            pending.append(batch.at(targets != UNSURE))
            if sum(len(batch.codes) for batch in pending) > 2000:
                yield Batch.joined(pending)
                pending = []
    if pending:
        yield Batch.joined(pending)


def _worths(takes: Mapping[str, float]) -> dict[str, float]:
    """The weight of a second of one take, by label.

    It is 1 / √n for n takes, so that more takes say more against everyday movement without drowning
    it. A label with fewer takes than most counts as many as they have, or it would hardly score.
    """
    usual = np.median([*takes.values()])
    return {label: math.sqrt(max(n, usual)) / max(n, 1) for label, n in takes.items()}


@cache
def _others(features: FeatureSettings) -> list[Example]:
    """Movement for an idle arm."""
    handling = synthetic.everyday(320, 1, 10, ["handling"])
    runs = random_gestures(96, 0), synthetic.everyday(320, 0, 10), handling
    return examples_of([Recording("", frames) for frames in runs], features)


def _versions(
    example: Example,
    copies: int,
    traits: Mapping[str, Traits],
    features: FeatureSettings,
    rng: Generator,
) -> Iterator[Example]:
    yield example
    own = {take: traits[example.labels[take]] for take in example.performed()}
    leg_labels = {label for label, trait in traits.items() if trait.uses_legs}
    found = {take: variation.find_loop(example, take) for take in own if own[take].sustained}
    loops = [loop for loop in found.values() if loop]
    repeated = [take for take in own if own[take].repeated]
    quiet, others = variation.quiet_arms(example), _others(features)
    for _ in range(copies - 1):
        version = example
        for shoulder in (shoulder for shoulder in quiet if rng.random() < OTHER_ARM):
            other = others[int(rng.integers(len(others)))]
            version = variation.with_other_arm(version, shoulder, other, rng)
        if loops and rng.random() < PROLONGED:
            version = variation.prolonged(version, loops, rng)
        if repeated and rng.random() < FROZEN:
            version = variation.frozen(version, int(rng.choice(repeated)), rng)
        version = variation.varied(version, rng)
        if rng.random() < WEBCAM and leg_labels.isdisjoint(example.labels):
            version = variation.through_webcam(version, rng)
        if rng.random() < OTHER_LEGS and not (example.labels and leg_labels >= {*example.labels}):
            version = variation.with_other_legs(version, rng, leg_labels)
        yield version
