"""What the network of a live model is trained on: the codes of varied takes and of background."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from skel_action_ros import synthetic
from skel_action_ros.arrays import I64, Array
from skel_action_ros.body.joints import TORSO
from skel_action_ros.body.recording import Recording
from skel_action_ros.features.stream import stream_for
from skel_action_ros.learn.alignment import BACKGROUND, SCORES, UNSURE
from skel_action_ros.learn.augment import variation
from skel_action_ros.learn.augment.bones import REST_DIRECTIONS, assembled, directions
from skel_action_ros.learn.augment.random_gestures import random_gestures
from skel_action_ros.learn.examples import Example, examples_of
from skel_action_ros.learn.fused.traits import Traits, traits_of
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.papers.readout import NetworkScorer
from skel_action_ros.settings.features import FeatureSettings

VARIANTS = 160  # varied takes of each label that the fit would like
EVERYDAY, GESTURES = 9000.0, 2000.0  # seconds of synthetic background

# Shares of the copies.
_PRECEDED, _ABANDONED, _FROZEN, _OTHER_LEGS = 0.6, 0.15, 0.1, 0.15
_NEW_PERSON = 0.2  # the others go on with the integrators that the copy before them left
_RIVAL_VARIANTS = 0.5  # of VARIANTS
_COPIED_SECONDS = 1200.0  # a long recording gets fewer copies
_RATE = 2.0  # codes a second
_IN_TAKES = 1.6  # times as many
_MOST_SECONDS = 20_000.0  # more than this of copies is sampled more thinly, which bounds the memory
_SMALLER, _SLOWER = (0.3, 0.6), (1.5, 2.5)  # of a faint copy: a share of its reach, and a factor
_HISTORY = 2.0  # seconds of other movement before a take
_BEGUN = 0.12  # the progress from which a take may be abandoned


class Samples(NamedTuple):
    """What a scorer's network would see, and what it should answer."""

    codes: Array  # float16
    labels: I64  # indices, or BACKGROUND


def synthetic_background(features: FeatureSettings) -> list[Example]:
    """Everyday movement of every kind, and random gestures.

    Where an action is itself everyday movement, such as sitting down, the two compete. Its scores
    are then lower, and so is its threshold, which follows from them.
    """
    runs = synthetic.everyday(EVERYDAY, 0, 15), random_gestures(GESTURES, 0)
    return examples_of([Recording("", frames) for frames in runs], features)


def samples_of(
    draft: Model,
    encoder: NetworkScorer,
    examples: Sequence[Example],
    background: Sequence[Example],
    faint: float,
) -> Samples:
    """The codes of `examples` and `background`, in copies. A label that `draft` lacks is a rival.

    The copies pass through `encoder` in a random order, as one thing follows another on a stream.
    The share `faint` of them bring a much smaller and slower copy, which is background.
    """
    rng, traits, pool = np.random.default_rng(0), traits_of(examples), [*examples, *background]
    order = np.repeat(np.arange(len(pool)), [_copies(e, traits, draft.labels) for e in pool])
    seconds = np.array([np.ptp(example.times) for example in pool])[order]
    own = order < len(examples)
    rates = _RATE * np.where(own, min(_MOST_SECONDS / seconds[own].sum(), 1), 1)
    stream, found, born, now = stream_for(pool[0].frames(), draft.features), [], 0, 0.0
    numbers = {label: number for number, label in enumerate(draft.labels)}
    for n in tqdm(rng.permutation(len(order)), "examples", disable=None, leave=False):
        for copy in _varied(
            pool[order[n]], traits, draft.labels, (examples, background), faint, rng
        ):
            stream.reset()
            rows = stream.run(copy.frames()).rows
            if not len(rows):
                continue
            frames = np.searchsorted(copy.times, rows["stamp"])
            born += rng.random() < _NEW_PERSON
            rows["stamp"] += now + 0.05 - rows["stamp"][0]
            rows["born"], rows["slot"], now = born, 0, rows["stamp"][-1]
            codes = np.empty((len(rows), encoder.width), np.float32)
            encoder.score(rows, codes)
            labels, weights = (each[frames] for each in _targets(copy, numbers))
            kept = rng.random(len(rows)) < rates[n] * weights
            found.append((codes[kept].astype(np.float16), labels[kept]))
    return Samples(*map(np.concatenate, zip(*found, strict=True)))


def _copies(example: Example, traits: Mapping[str, Traits], labels: Sequence[str]) -> int:
    """How many copies give the example's rarest label its `VARIANTS`."""
    names = (example.labels[take] for take in example.performed())
    wanted = [(1 if name in labels else _RIVAL_VARIANTS) / traits[name].takes for name in names]
    most = _COPIED_SECONDS / np.ptp(example.times)
    return max(math.ceil(min(VARIANTS * max(wanted, default=0), most)), 1)


def _varied(
    example: Example,
    traits: Mapping[str, Traits],
    labels: Sequence[str],
    pasts: Sequence[Sequence[Example]],
    faint: float,
    rng: Generator,
) -> Iterator[Example]:
    """One varied copy, and sometimes also a take of it that is not carried through, or is faint."""
    takes = [take for take in example.performed() if example.labels[take] in labels]
    if not takes:
        copy = variation.varied(example, rng)
        yield variation.with_other_legs(copy, rng, ()) if rng.random() < _OTHER_LEGS else copy
        return
    take = int(rng.choice(takes))
    trait = traits[example.labels[take]]
    if trait.repeated and rng.random() < _FROZEN:
        yield variation.varied(variation.frozen(example, take, rng), rng)
    if not trait.sustained and rng.random() < _ABANDONED:
        yield from (variation.varied(copy, rng) for copy in _abandoned(example, take, rng))
    if not trait.uses_legs and rng.random() < faint:
        yield _faint(example, take, rng)
    if len(example.labels) == 1 and rng.random() < _PRECEDED:
        past = pasts[int(rng.integers(len(pasts)))]
        example = _preceded(example, past[int(rng.integers(len(past)))], rng)
    yield variation.varied(example, rng)


def _preceded(example: Example, other: Example, rng: Generator) -> Example:
    """The example from just before its first take, straight after a take or a moment of `other`.

    The integrators remember, so an action that has only been seen after rest is weak after another.
    """
    ends = np.flatnonzero((other.takes[:-1] >= 0) & (np.diff(other.takes) != 0))
    end = other.times[rng.choice(ends if len(ends) else len(other.times))]
    before = other.at((end - _HISTORY < other.times) & (other.times <= end))
    begin = example.times[np.argmax(example.takes >= 0)] - rng.uniform(0, 0.5)
    after = example.at(example.times >= begin)

    apart = before.joints[-1] - after.joints[0]
    share = (np.arange(1, steps := 4 + int(8 * np.abs(apart - apart[TORSO]).max())) / steps)[::-1]
    bridge = after.joints[0] + share[:, None, None] * (apart - apart[TORSO])
    gaps = after.times[0] - steps / 15 * np.append(1, share)
    unknown = np.ones(len(before.times) + len(bridge), np.int64)
    return replace(
        after,
        times=np.r_[before.times - end + gaps[0], gaps[1:], after.times],
        joints=np.vstack([before.joints - apart[TORSO], bridge, after.joints]).astype(np.float32),
        takes=np.r_[-unknown, after.takes],
        targets=np.r_[UNSURE * unknown, after.targets],
        progress=np.r_[-unknown, after.progress].astype(np.float32),
    )


def _abandoned(example: Example, take: int, rng: Generator) -> Iterator[Example]:
    """The take up to a moment before it scores, a wait, and the way back: all of it background."""
    begun = (example.takes == take) & (example.progress > _BEGUN) & (example.progress < SCORES)
    stops = np.flatnonzero(begun[: np.argmax(example.targets == take)])
    if len(stops):
        stop, steps = int(rng.choice(stops)), np.gradient(example.times)
        way = np.arange(np.argmax(example.takes == take), stop)
        frames = np.r_[way, np.full(2 + int(rng.uniform(0, 2) / steps[stop]), stop), way[::-1]]
        yield _as_background(example.at(frames, np.cumsum(steps[frames])))


def _faint(example: Example, take: int, rng: Generator) -> Example:
    """The take much smaller and slower, as an arm may drift through it in passing: background."""
    own = example.at(example.takes == take)
    bones = directions(own.joints)
    bones -= rng.uniform(*_SMALLER) * (bones - REST_DIRECTIONS)
    times, joints = own.times * rng.uniform(*_SLOWER), assembled(bones, own.joints[:, TORSO])
    return variation.varied(_as_background(replace(own, times=times, joints=joints)), rng)


def _as_background(example: Example) -> Example:
    none = np.full(len(example.times), BACKGROUND)
    return replace(example, takes=none, targets=none)


def _targets(example: Example, numbers: Mapping[str, int]) -> tuple[I64, Array]:
    """Each frame's label, and its weight in seconds, which is 0 where the answer is unsure."""
    # A span's index gives its label's number; the two negative targets index themselves.
    meaning = np.array([*(numbers.get(n, BACKGROUND) for n in example.labels), UNSURE, BACKGROUND])
    targets, wanted = example.rising()
    labels = meaning[targets]
    sure = (labels == BACKGROUND) | (wanted == 1)
    acting = meaning[example.takes] >= 0
    return labels, np.gradient(example.times) * sure * np.where(acting, _IN_TAKES, 1)
