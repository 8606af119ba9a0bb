"""The recordings that the default model is fitted on: synthetic performers and open datasets."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from skel_action_ros import synthetic
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Dataset, Recording
from skel_action_ros.learn.evaluation.protocols import natural
from skel_action_ros.recognize.model import Credit
from skel_action_ros.synthetic.performer import RIVALS, SIGNALS, performance
from skel_action_ros.synthetic.webcam import seen_by_webcam

FIRST_SEED = 1000  # of the synthetic people: tests and the demo use those below

# For each open set, patterns of its labels and what they are fitted as: a signal, a rival, or None
# for background. The first that matches counts. A recording that none matches is left out, being
# too near a signal to be its rival.
FITTED_AS: Mapping[str, Mapping[str, str | None]] = {
    "kard": {
        "high_arm_wave": "wave",
        **{label: label for label in ("two_hand_wave", "hand_clap", "sit_down", "stand_up")},
        "draw_.*": "draw",
        "high_throw|toss_paper": "throw",
        "catch_cap|drink|phone_call": "touch_head",
        "take_umbrella": "reach",
        ".*_kick": "step",
        "bend": "stoop",
        "walk": None,
    },
    "mhad": {
        "wave_one_hand": "wave",
        "wave_two_hands": "two_hand_wave",
        "clap": "hand_clap",
        **{label: label for label in ("sit_down", "stand_up", "punch", "throw")},
        "jumping_jacks": "swing_arms",
        "jump": None,
    },
    "precog": {".*_kick": "step", ".*": "punch"},
    "ui_prmd": {
        "(deep_squat|.*_lunge).*": "stoop",
        "(hurdle_step|.*_leg_raise).*": "step",
        ".*_abduction.*": "swing_arms",
        ".*_extension.*": None,
    },
    "accad": {
        "crouch_to_lie": "lie_down",
        "lie_to_crouch": "get_up",
        ".*(crouch|box|bow|duck|crawl).*": None,
        "(?!victory).*": None,
    },
    "reactidle": {".*": None},
}
HALF_FITTED = ("accad", "reactidle")  # their second, fourth, … people are kept for measuring

# Synthetic takes. There are more of what is done in the most ways.
_TAKES = dict.fromkeys(SIGNALS, 160) | dict.fromkeys(RIVALS, 100)
_TAKES |= {"wave": 400, "point": 400, "raise_hand": 240, "draw": 300}
_REAL_TAKES = 60  # the most recordings of one pattern
_BACKGROUND_SECONDS = 600.0  # the most of one pattern
_EVERYDAY_SECONDS = 1800.0
_BY_WEBCAM = 0.25  # the share of real recordings and of everyday movement


class Material(NamedTuple):
    """What to fit."""

    recordings: tuple[Recording, ...]  # whose spans are of `SIGNALS` or `RIVALS`
    background: tuple[Recording, ...]  # with no spans
    credits: list[Credit]


def material(load: Callable[[str], Dataset], seed: int = 0, scale: float = 1.0) -> Material:
    """The same for the same `seed`. `load` reads a set of `FITTED_AS`; `scale` sets the amount."""
    rng, first = np.random.default_rng(seed), FIRST_SEED * (1 + seed)
    found = [
        performance(label, first + person)
        for label in SIGNALS + RIVALS
        for person in range(round(scale * _TAKES[label]))
    ]
    sources = [Credit("synthetic performers", "", "Apache-2.0")]
    tracked = list(_everyday(first, scale * _EVERYDAY_SECONDS))
    for name in FITTED_AS:
        dataset = load(name)
        tracked += _relabelled(rng, name, dataset.recordings, scale)
        sources.append(Credit(dataset.name, dataset.credit, dataset.licence))
    found += (_by_webcam(rng, r) if rng.random() < _BY_WEBCAM else r for r in tracked)
    labelled, background = (
        tuple(r for r in found if bool(r.spans) is has) for has in (True, False)
    )
    return Material(labelled, background, sources)


def _everyday(seed: int, seconds: float) -> Iterator[Recording]:
    """One recording a person, none of whom sits down or stands up."""
    kinds = [kind for kind in synthetic.KINDS if kind != "sitting_down"]
    frames = synthetic.everyday(seconds, seed, 15, kinds)
    for person in np.unique(frames.ids):
        yield Recording(f"synthetic everyday {person}", frames.where(frames.ids == person))


def _relabelled(
    rng: Generator, name: str, recordings: Sequence[Recording], scale: float
) -> Iterator[Recording]:
    """A sample of one set's recordings, under our labels."""
    people = sorted({recording.subject for recording in recordings}, key=natural)
    people = people[::2] if name in HALF_FITTED else people
    meanings, taken = FITTED_AS[name], dict.fromkeys(FITTED_AS[name], 0.0)
    for recording in (recordings[index] for index in rng.permutation(len(recordings))):
        matches = [
            next((pattern for pattern in meanings if re.fullmatch(pattern, span.label)), "")
            for span in recording.spans
        ]
        if recording.subject not in people or not matches or "" in matches:
            continue
        if taken[matches[0]] >= scale:
            continue
        spans = tuple(
            span._replace(label=label)
            for span, pattern in zip(recording.spans, matches, strict=True)
            if (label := meanings[pattern])
        )
        seconds = np.ptp(recording.frames.stamps)
        taken[matches[0]] += len(spans) / _REAL_TAKES or seconds / _BACKGROUND_SECONDS
        subject, trimmed = f"{name} {recording.subject}", recording.trimmed and bool(spans)
        yield replace(recording, spans=spans, subject=subject, trimmed=trimmed)


def _by_webcam(rng: Generator, recording: Recording) -> Recording:
    times, joints = recording.frames.track()
    close = False if recording.spans else None  # a labelled action may need its legs
    frames = Frames.of_person(times, seen_by_webcam(rng, times, joints, close))
    return replace(recording, frames=frames)
