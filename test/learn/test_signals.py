from dataclasses import replace

import numpy as np

from skel_action_ros.body.recording import Dataset
from skel_action_ros.learn.signals import FITTED_AS, material
from skel_action_ros.synthetic import script
from skel_action_ros.synthetic.performer import RIVALS, SIGNALS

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
    found = material(load, scale=0.01)
    assert real(found.recordings) == {"high_arm_wave 1": ["wave"]}
    assert real(found.background) == {"walk 1": [], "acted_idle p2": []}
    assert {span.label for r in found.recordings for span in r.spans} == {*SIGNALS, *RIVALS}
    assert [c["credit"] for c in found.credits[1:]] == [f"the makers of {n}" for n in FITTED_AS]


def test_every_real_label_is_a_signal_a_rival_or_background():
    assert {label for of in FITTED_AS.values() for label in of.values()} <= {
        *SIGNALS,
        *RIVALS,
        None,
    }


def test_the_seed_decides_every_frame():
    one, same, other = (
        np.concatenate([r.frames.joints for r in found.recordings + found.background])
        for found in (material(load, seed, 0.01) for seed in (0, 0, 1))
    )
    assert np.array_equal(one, same, equal_nan=True)
    assert not np.array_equal(one, other, equal_nan=True)
