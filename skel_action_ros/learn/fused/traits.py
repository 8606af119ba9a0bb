"""What the takes of one label have in common."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from skel_action_ros.learn.augment import variation
from skel_action_ros.learn.examples import Example

_JUDGED = 30  # takes of a label
_NEARLY_ALL = 0.9


class Traits(NamedTuple):
    """By the median take."""

    takes: int
    seconds: float
    uses_legs: bool
    one_armed: bool
    sustained: bool  # held or repeated, so that it could go on
    repeated: bool


def traits_of(examples: Sequence[Example]) -> dict[str, Traits]:
    """The traits of each label."""
    seen = defaultdict(list)
    for example in examples:
        for take in example.performed():
            seen[example.labels[take]].append((example, take))
    traits = {}
    for label, takes in seen.items():
        facts = [_facts(*take) for take in takes[:: 1 + len(takes) // _JUDGED]]
        _, legs, one_armed, sustained, repeated = np.mean(facts, axis=0).tolist()
        seconds = float(np.median([seconds for seconds, *_ in facts]))
        one_armed = legs < 0.5 and one_armed >= _NEARLY_ALL
        traits[label] = Traits(
            len(takes), seconds, legs >= 0.5, one_armed, sustained >= 0.5, repeated >= 0.5
        )
    return traits


def _facts(example: Example, take: int) -> tuple[float, bool, bool, bool, bool]:
    loop = variation.find_loop(example, take)
    return (
        np.ptp(example.times[example.takes == take]),
        variation.uses_legs(example, take),
        variation.one_armed(example, take),
        loop is not None,
        loop is not None and variation.moves(example, loop),
    )
