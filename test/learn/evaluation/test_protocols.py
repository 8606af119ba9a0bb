"""Splits into training and test."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from skel_action_ros.body.joints import REST, mirrored
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.evaluation.cutting import Clip
from skel_action_ros.learn.evaluation.protocols import PROTOCOLS, ROOMS, SUBSETS, split
from skel_action_ros.settings.evaluation import PROTOCOL_NAMES

POSE = (REST + np.float32(0.01) * np.arange(15, dtype=np.float32)[:, None])[None]


def clips(labels="ab", subjects=("p1", "p2", "p3", "p10"), takes=("2", "9", "10"), **tags):
    every = product(labels, subjects, takes)
    return [Clip(POSE, label, who, {"take": take, **tags}, "clip") for label, who, take in every]


def people(items):
    return {item.subject for item in items}


def test_the_setting_names_every_protocol():
    assert tuple(PROTOCOLS) == PROTOCOL_NAMES


@pytest.mark.parametrize("protocol", sorted(set(PROTOCOLS) - {"by-room"}))
@pytest.mark.parametrize("streams", [False, True])
def test_every_item_trains_or_tests_and_the_split_repeats(protocol, streams):
    items = [clip.recording() if streams else clip for clip in clips(modality="video")]
    folds = split(protocol, items, runs=2)
    assert folds == split(protocol, items, runs=2)
    for fold in folds:
        assert Counter(fold.train + fold.test) == Counter(items)


def test_people_are_held_out_in_natural_order():
    folds = split("new-person", clips())
    assert [people(fold.test) for fold in folds] == [{"p1"}, {"p2"}, {"p3"}, {"p10"}]
    assert not any(people(fold.train) & people(fold.test) for fold in folds)
    (fold,) = split("cross-subject", clips())
    assert people(fold.train) == {"p1", "p3"}


@pytest.mark.parametrize(("protocol", "each"), [("setup-a", {1}), ("setup-b", {2})])
def test_setups_take_the_same_share_of_each_persons_action(protocol, each):
    folds = split(protocol, clips())
    assert len({frozenset(fold.train) for fold in folds}) > 5
    for fold in folds:
        assert set(Counter((clip.label, clip.subject) for clip in fold.train).values()) == each


@pytest.mark.parametrize(("protocol", "count"), [("setup-c", 50), ("37-percent", 37)])
def test_shares_of_each_action(protocol, count):
    (fold,) = split(protocol, clips(takes=list(map(str, range(25)))), runs=1)
    assert Counter(clip.label for clip in fold.train) == {"a": count, "b": count}


def test_two_takes_give_one_to_each_side():
    (fold,) = split("setup-b", clips(subjects=[""], takes="12"), runs=1)
    assert sorted(clip.label for clip in fold.test) == ["a", "b"]


def test_the_first_take_trains():
    (fold,) = split("first-take", clips())
    assert {clip.tags["take"] for clip in fold.train} == {"2"}


def test_rooms_mirror_the_left_hander():
    labels = sorted(set().union(*ROOMS.values()))
    folds = split("by-room", clips(labels, "124") + clips(labels, "3", handed="left"))
    assert len(folds) == 20
    for fold in folds:
        assert {clip.label for clip in fold.train} == ROOMS[fold.name.split(",")[0]]
        for clip in fold.train + fold.test:
            assert np.array_equal(clip.joints, mirrored(POSE) if clip.subject == "3" else POSE)


def test_each_modality_tests_the_fewest_people_who_cover_it():
    done = {"1": "ab", "2": "acd", "3": "cdef", "4": "be", "5": "f"}
    video = [clip for who, own in done.items() for clip in clips(own, who, modality="video")]
    text = [replace(clip, tags={"modality": "text"}) for clip in video]
    folds = split("by-modality", video + text)
    assert [people(fold.test) for fold in folds] == [{"1", "3"}, {"2", "4", "5"}] * 2
    assert all(len({c.tags["modality"] for c in fold.train + fold.test}) == 1 for fold in folds)


def test_kards_gestures_and_actions_make_up_its_classes():
    assert len(set(SUBSETS["gestures"] + SUBSETS["actions"])) == 18


@pytest.mark.parametrize(
    ("protocol", "items", "cause"),
    [
        ("new-person", clips(subjects=["only"]), "two people"),
        ("cross-subject", clips(subjects=["", "p1"]), "who performs"),
        ("by-modality", clips(), "modality"),
        ("by-room", clips(), "CAD-60"),
        ("first-take", clips(takes="1"), "more takes"),
        ("best", clips(), "new-person"),
    ],
)
def test_a_protocol_that_does_not_fit_says_why(protocol, items, cause):
    with pytest.raises(SkelActionError, match=cause):
        split(protocol, items)
