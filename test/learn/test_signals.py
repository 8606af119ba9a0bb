from dataclasses import replace

import numpy as np
import pytest

from skel_action_ros import Recognizer
from skel_action_ros.body.joints import LEFT_FOOT, NECK
from skel_action_ros.body.recording import Dataset
from skel_action_ros.learn.alignment import BACKGROUND
from skel_action_ros.learn.examples import examples_of
from skel_action_ros.learn.signals import FITTED_AS, material, on_arrival
from skel_action_ros.settings.features import FeatureSettings
from skel_action_ros.synthetic import script
from skel_action_ros.synthetic.performer import RIVALS, SIGNALS, performance

CLIP = script(["point"], pause=0.2)
LABELS = {"kard": ["high_arm_wave", "horizontal_arm_wave", "walk"], "reactidle": ["acted_idle"]}


def load(name):
    clips = (
        replace(
            CLIP, name=f"{label} {who}", spans=(CLIP.spans[0]._replace(label=label),), subject=who
        )
        for label in LABELS.get(name, ())
        for who in (["p2", "p10"] if name == "reactidle" else ["1"])
    )
    return Dataset(name, tuple(clips), f"the makers of {name}", "MIT")


def real(recordings):
    return {
        r.name: [span.label for span in r.spans] for r in recordings if "synthetic" not in r.name
    }


def test_open_sets_are_relabelled_and_credited_and_the_measured_people_left_out():
    found = material(load, scale=0.02)
    assert real(found.recordings) == {
        "high_arm_wave 1": ["wave"],
        "walk 1": [],
        "acted_idle p2": [],
    }
    assert {span.label for r in found.recordings for span in r.spans} == {*SIGNALS, *RIVALS}
    assert [c.credit for c in found.credits[1:]] == [f"the makers of {n}" for n in FITTED_AS]


def test_every_real_label_is_a_signal_a_rival_or_background():
    assert {label for of in FITTED_AS.values() for label in of.values()} <= {
        *SIGNALS,
        *RIVALS,
        None,
    }


def test_the_same_data_gives_the_same_frames():
    one, same = (
        np.concatenate([r.frames.joints for r in material(load, 0.02).recordings]) for _ in range(2)
    )
    assert np.array_equal(one, same, equal_nan=True)


@pytest.mark.parametrize("label", ["sit_down", "stand_up", "lie_down"])
def test_a_change_of_posture_scores_only_once_it_is_complete(label):
    (example,) = examples_of([performance(label, 1)], FeatureSettings(), on_arrival)
    heights = example.joints[:, NECK, 2] - example.joints[:, LEFT_FOOT, 2]
    changed = (heights - heights[0]) / (heights[-1] - heights[0])
    assert changed[example.targets == 0].min() > 0.8
    assert set(example.targets[changed < 0.4]) == {BACKGROUND}


@pytest.mark.parametrize("seed", range(4))
def test_a_squat_is_no_sitting_down(seed):
    assert Recognizer.load().run(script(["squat"], seed + 20).frames) == []
