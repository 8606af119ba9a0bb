"""The model of KARD's actions, fitted against gestures that are none of them."""

from collections.abc import Mapping
from dataclasses import replace

from skel_action_ros import synthetic
from skel_action_ros.body.recording import Recording
from skel_action_ros.learn.material import (
    FIRST_SEED,
    SYNTHETIC,
    Load,
    Meanings,
    performances,
    sampled,
    with_levels,
)
from skel_action_ros.learn.train import train
from skel_action_ros.recognize.model import Model
from skel_action_ros.synthetic.styles import in_every_style

FITTED_AS: Mapping[str, Meanings] = {
    "mhad": {"punch": "punch", "jumping_jacks": "swing_arms", "jump": "jump"},
    "ui_prmd": {
        "deep_squat.*": "squat",
        ".*_lunge.*": "lunge",
        ".*_(abduction|scaption).*": "swing_arms",
    },
}
# Of the performers' repertoire. The rest is too like one of the actions.
_OTHER_GESTURES = (
    "raise_hand", "hands_up", "point", "show_hand", "beckon", "punch", "offer", "hold_head",
    "pump", "join_hands", "arms_out", "swing_arms", "lie_down", "get_up",
)  # fmt: skip
RIVALS = (*_OTHER_GESTURES, "jump", "squat", "lunge")

_TAKES, _REAL_TAKES = 36, 16  # of each rival, and of each pattern
_MORE = {"point": 100, "hold_head": 100, "pump": 100}
_PEOPLE = range(FIRST_SEED, FIRST_SEED + 9)
_CALM = ("standing", "talking", "handling", "working", "reaching", "seated")
# The trainer's are too low for actions that a held pose begins like, and too high for those that
# people really do in its everyday movement.
_THRESHOLDS = {"catch_cap": 0.31, "two_hand_wave": 0.34, "sit_down": 0.23, "stand_up": 0.27}


def kard_model(load: Load) -> Model:
    """KARD's actions, in its people's styles and in synthetic ones."""
    dataset, real = load("kard"), sampled(load, FITTED_AS, _REAL_TAKES)
    styles = tuple(recording for person in _PEOPLE for recording in in_every_style(person))
    others = performances(dict.fromkeys(_OTHER_GESTURES, _TAKES) | _MORE) + real.recordings
    calm = [Recording("calm", synthetic.everyday(600, seed, 15, _CALM)) for seed in _PEOPLE[:4]]
    dataset = replace(dataset, recordings=dataset.recordings + styles + others)
    model = train(dataset, background=calm, rivals=RIVALS)
    credits = tuple(dict.fromkeys((*model.credits, *real.credits, SYNTHETIC)))
    return replace(with_levels(model, "thresholds", _THRESHOLDS), credits=credits)
