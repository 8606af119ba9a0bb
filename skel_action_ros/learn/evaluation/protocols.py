"""Ways to split clips or streams into those that train and those that test."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Generic, TypeVar

import numpy as np

from skel_action_ros.body.joints import mirrored
from skel_action_ros.body.recording import Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.datasets.kard import LABELS as KARD_LABELS
from skel_action_ros.learn.evaluation.cutting import Clip

Item = TypeVar("Item", Clip, Recording)

# KARD's five subsets, by the numbers of its classes.
SUBSETS = {
    name: tuple(KARD_LABELS[number - 1] for number in numbers)
    for name, numbers in {
        "gestures": (1, 2, 3, 5, 6, 7, 9, 10, 12, 13),
        "actions": (4, 8, 11, 14, 15, 16, 17, 18),
        "set-1": (1, 3, 6, 9, 12, 14, 15, 18),
        "set-2": (2, 4, 7, 9, 10, 12, 13, 17),
        "set-3": (1, 5, 7, 8, 11, 15, 16, 17),
    }.items()
}

ROOMS = {
    "bathroom": {"rinse_mouth", "brush_teeth", "put_in_contact_lenses"},
    "bedroom": {"phone_call", "drink", "open_pill_container"},
    "kitchen": {"chop", "stir", "drink", "open_pill_container"},
    "living room": {"phone_call", "drink", "talk_on_couch", "relax_on_couch"},
    "office": {"phone_call", "write_on_whiteboard", "drink", "work_on_computer"},
}


@dataclass(frozen=True)
class Fold(Generic[Item]):
    """One training set and its test set."""

    name: str
    train: list[Item]
    test: list[Item]


def natural(text: str) -> list[tuple[int, str]]:
    """A sort key that puts `p2` before `p10`."""
    parts = re.split(r"(\d+)", text.casefold())
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in parts]


def labels_of(item: Clip | Recording) -> frozenset[str]:
    """The actions in a clip or a stream."""
    return frozenset([item.label] if isinstance(item, Clip) else (s.label for s in item.spans))


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _subjects(items: Sequence[Item]) -> list[str]:
    for item in items:
        if not item.subject:
            raise SkelActionError(
                f"{item.name} does not say who performs: give the recording a `subject` column, "
                "name clips SUBJECT_TAKE, or choose --protocol setup-b, which splits at random"
            )
    subjects = sorted({item.subject for item in items}, key=lambda name: (natural(name), name))
    if len(subjects) < 2:
        raise SkelActionError(
            "this protocol needs two people or more: record another, or choose --protocol setup-b"
        )
    return subjects


def _tag(item: Clip | Recording, tag: str) -> str:
    if tag not in item.tags:
        raise SkelActionError(f"{item.name} does not state its {tag}: choose another protocol")
    return item.tags[tag]


def _holding_out(name: str, items: Sequence[Item], tested: Sequence[str]) -> Fold[Item]:
    train = [item for item in items if item.subject not in tested]
    return Fold(name, train, [item for item in items if item.subject in tested])


def _new_person(items: Sequence[Item], runs: int) -> Iterator[Fold[Item]]:
    for subject in _subjects(items):
        yield _holding_out(f"person {subject}", items, [subject])


def _cross_subject(items: Sequence[Item], runs: int) -> Iterator[Fold[Item]]:
    yield _holding_out("even people", items, _subjects(items)[1::2])


def _share(share: float, items: Sequence[Item], runs: int) -> Iterator[Fold[Item]]:
    """Train on `share` of each action, drawn at random and spread evenly over the people."""
    for run in range(runs):
        random = np.random.RandomState(run)
        fold: Fold[Item] = Fold(f"run {run + 1}", [], [])
        shuffled = [items[index] for index in random.permutation(len(items))]
        for alike in _grouped(shuffled, labels_of):
            ordered = [item for own in _grouped(alike, lambda i: i.subject) for item in own]
            # The first always trains, and then one in every 1 / share.
            due = np.ceil(np.arange(len(ordered) + 1) * share - 1e-9)
            trains = np.diff(due) > 0
            if len(ordered) > 1 and trains.all():
                trains[-1] = False
            for item, chosen in zip(ordered, trains, strict=True):
                (fold.train if chosen else fold.test).append(item)
        yield fold


def _first_take(items: Sequence[Item], runs: int) -> Iterator[Fold[Item]]:
    fold: Fold[Item] = Fold("later takes", [], [])
    for alike in _grouped(items, lambda item: (item.subject, labels_of(item))):
        first = min((_tag(item, "take") for item in alike), key=natural)
        for item in alike:
            (fold.train if item.tags["take"] == first else fold.test).append(item)
    yield fold


def _right_handed(item: Item) -> Item:
    if item.tags.get("handed") != "left":
        return item
    if isinstance(item, Recording):
        return replace(item, frames=replace(item.frames, joints=mirrored(item.frames.joints)))
    return replace(item, joints=mirrored(item.joints))


def _by_room(items: Sequence[Item], runs: int) -> Iterator[Fold[Item]]:
    items = [_right_handed(item) for item in items]
    for room, labels in ROOMS.items():
        inside = [item for item in items if labels_of(item) & labels]
        if absent := labels.difference(*map(labels_of, inside)):
            raise SkelActionError(f"by-room is for CAD-60, and this data has no {min(absent)}")
        for fold in _new_person(inside, runs):
            yield replace(fold, name=f"{room}, {fold.name}")


def _smallest_cover(done: dict[str, frozenset[str]], labels: frozenset[str]) -> list[str]:
    """The fewest people who between them perform every label; none if nobody can."""
    if labels.difference(*done.values()):
        return []
    kinds = {own: subject for subject, own in reversed(done.items())}
    groups = (group for size in range(len(kinds)) for group in combinations(kinds, size + 1))
    return [kinds[own] for own in next(group for group in groups if not labels.difference(*group))]


def _by_modality(items: Sequence[Item], runs: int) -> Iterator[Fold[Item]]:
    """Each run tests people whom no earlier run of that modality has tested."""
    for alike in _grouped(items, lambda item: _tag(item, "modality")):
        done = dict.fromkeys(_subjects(alike), frozenset[str]())
        for item in alike:
            done[item.subject] |= labels_of(item)
        labels = frozenset[str]().union(*done.values())
        for _ in range(runs):
            if not (tested := _smallest_cover(done, labels)):
                break
            name = f"{alike[0].tags['modality']}, people {', '.join(sorted(tested, key=natural))}"
            yield _holding_out(name, alike, tested)
            done = {subject: own for subject, own in done.items() if subject not in tested}


PROTOCOLS = {
    "new-person": _new_person,
    "cross-subject": _cross_subject,
    "setup-a": partial(_share, 1 / 3),
    "setup-b": partial(_share, 2 / 3),
    "setup-c": partial(_share, 1 / 2),
    "37-percent": partial(_share, 0.37),
    "first-take": _first_take,
    "by-room": _by_room,
    "by-modality": _by_modality,
}


def split(protocol: str, items: Sequence[Item], runs: int = 10) -> list[Fold[Item]]:
    """The folds of `protocol`, the same every time. `runs` repeats those that draw a sample."""
    if protocol not in PROTOCOLS:
        raise SkelActionError(f"there is no protocol {protocol!r}: choose {', '.join(PROTOCOLS)}")
    folds: list[Fold[Item]] = list(PROTOCOLS[protocol](items, runs))  # type: ignore[operator]
    if not folds or not all(fold.train and fold.test for fold in folds):
        raise SkelActionError(
            f"{protocol} leaves nothing to train on or nothing to test: record more takes"
        )
    return folds
