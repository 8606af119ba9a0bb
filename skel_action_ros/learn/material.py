"""Recordings for the bundled models, from synthetic performers and open datasets."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Dataset, Recording
from skel_action_ros.learn.evaluation.protocols import natural
from skel_action_ros.recognize.model import Credit, Model
from skel_action_ros.synthetic.performer import performance
from skel_action_ros.synthetic.webcam import seen_by_webcam

Load = Callable[[str], Dataset]
# Patterns of an open set's labels, and what each is fitted as: a label, or None for background.
# The first that matches counts. A recording that none matches is left out.
Meanings = Mapping[str, str | None]

FIRST_SEED = 1000  # of the synthetic people: tests and the demo use those below
SYNTHETIC = Credit("synthetic performers", "", "Apache-2.0")

_HALF_FITTED = ("accad", "reactidle")  # their second, fourth, … people are kept for measuring
_BACKGROUND_SECONDS = 300.0  # the most of one pattern
_BY_WEBCAM = 0.25  # the share of recordings


class Material(NamedTuple):
    """What to fit. A recording with no spans is background."""

    recordings: tuple[Recording, ...]
    credits: tuple[Credit, ...]


def fitted_part(load: Load, name: str) -> Dataset:
    """An open set, less the people who are kept for measuring."""
    dataset = load(name)
    people = sorted({recording.subject for recording in dataset.recordings}, key=natural)
    people = people[::2] if name in _HALF_FITTED else people
    return replace(dataset, recordings=tuple(r for r in dataset.recordings if r.subject in people))


def performances(takes: Mapping[str, int]) -> tuple[Recording, ...]:
    """So many of each label, each by another synthetic person."""
    return tuple(
        performance(label, FIRST_SEED + person) for label in takes for person in range(takes[label])
    )


def sampled(load: Load, fitted_as: Mapping[str, Meanings], takes: int) -> Material:
    """About `takes` of each pattern, under our labels, and some as a webcam would see them."""
    rng, recordings, credits = np.random.default_rng(0), list[Recording](), []
    for name, meanings in fitted_as.items():
        dataset = fitted_part(load, name)
        recordings += partly_by_webcam(rng, list(_relabelled(rng, dataset, meanings, takes)))
        credits.append(Credit(dataset.name, dataset.credit, dataset.licence))
    return Material(tuple(recordings), tuple(credits))


def partly_by_webcam(rng: Generator, recordings: Sequence[Recording]) -> Iterator[Recording]:
    """The recordings, of one person each, with a share of them tracked from one image."""
    for recording in recordings:
        frames = recording.frames
        if rng.random() < _BY_WEBCAM:
            times, joints = frames.track()
            close = False if recording.spans else None  # a labelled action may need its legs
            frames = Frames.of_person(times, seen_by_webcam(rng, times, joints, close))
        yield replace(recording, frames=frames)


def with_levels(model: Model, name: str, levels: Mapping[str, float]) -> Model:
    """The model with these labels' entries in the array `name`, such as their thresholds."""
    array = model.arrays[name].copy()
    array[[model.labels.index(label) for label in levels]] = list(levels.values())
    return replace(model, arrays=model.arrays | {name: array})


def _relabelled(
    rng: Generator, dataset: Dataset, meanings: Meanings, takes: int
) -> Iterator[Recording]:
    taken = dict.fromkeys(meanings, 0.0)  # as a share of the most
    for index in rng.permutation(len(dataset.recordings)):
        recording = dataset.recordings[index]
        matches = [
            next((pattern for pattern in meanings if re.fullmatch(pattern, span.label)), "")
            for span in recording.spans
        ]
        if not matches or "" in matches or taken[matches[0]] >= 1:
            continue
        spans = tuple(
            span._replace(label=label)
            for span, pattern in zip(recording.spans, matches, strict=True)
            if (label := meanings[pattern])
        )
        seconds = np.ptp(recording.frames.stamps)
        taken[matches[0]] += len(spans) / takes or seconds / _BACKGROUND_SECONDS
        subject, trimmed = f"{dataset.name} {recording.subject}", recording.trimmed and bool(spans)
        yield replace(recording, spans=spans, subject=subject, trimmed=trimmed)
