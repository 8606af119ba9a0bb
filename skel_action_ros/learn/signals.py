"""The default model: the robot signals, fitted on synthetic performers and open datasets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from skel_action_ros import synthetic
from skel_action_ros.arrays import F32, F64, I64
from skel_action_ros.body.joints import HEAD, LEFT_HIP, LOWER_LEGS, RIGHT_HIP
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.learn.alignment import BACKGROUND, UNSURE, aligned
from skel_action_ros.learn.fused import blank
from skel_action_ros.learn.fused.fit import fit
from skel_action_ros.learn.material import (
    FIRST_SEED,
    SYNTHETIC,
    Load,
    Material,
    Meanings,
    partly_by_webcam,
    performances,
    sampled,
    with_levels,
)
from skel_action_ros.recognize.model import Model
from skel_action_ros.synthetic.performer import RIVALS, SIGNALS

# What is not listed is too near a signal to be its rival.
FITTED_AS: Mapping[str, Meanings] = {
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

# Synthetic takes. There are more of what is done in the most ways.
_TAKES = dict.fromkeys(SIGNALS, 80) | dict.fromkeys(RIVALS, 50)
_TAKES |= {
    "wave": 260,
    "two_hand_wave": 120,
    "point": 200,
    "raise_hand": 140,
    "draw": 100,
    "stoop": 120,
}
_REAL_TAKES = 20  # of each pattern
_EVERYDAY_SECONDS = 900.0

_POSTURES = ("sit_down", "stand_up", "lie_down")
_TELLING = [HEAD, *LOWER_LEGS]
_NEARING, _ARRIVED = 0.45, 0.2  # shares of the way that is left for the slowest of those joints
_SETTLES, _SCORES, _FADES = 0.05, 0.7, 0.8  # seconds, one after another from arriving

# Performers often hold something in the other hand, so the takes do not show which these are.
_ONE_ARMED = ("wave", "raise_hand", "point")
# Seconds. A take's length says neither how soon a signal is clear, nor how long it may be kept up.
_HOLD, _LINGER = 0.2, 0.5
_SEATED = 0.6  # the hold of sitting down, which a squat does not last for
# A signal is given seated too, or with the other hand busy, and so lies further from its prototypes
# than an action of a few people does. Among rivals, the read-out needs less of their help.
_LENIENCE = 1.3
# One hand is often up for other reasons, so it must score more. A posture scores only briefly.
_THRESHOLDS = dict.fromkeys(SIGNALS, 0.23) | dict.fromkeys(_POSTURES, 0.21)
_THRESHOLDS |= {"wave": 0.3, "raise_hand": 0.28}


def signals_model(load: Load, scale: float = 1.0) -> Model:
    """The same for the same data. `load` reads a set of `FITTED_AS`; `scale` sets the amount."""
    recordings, credits = material(load, scale)
    model = fit(blank.load(), recordings, rivals=RIVALS, align=on_arrival)
    model = with_levels(model, "hold", dict.fromkeys(SIGNALS, _HOLD) | {"sit_down": _SEATED})
    model = with_levels(model, "linger", dict.fromkeys(SIGNALS, _LINGER))
    model = with_levels(model, "thresholds", _THRESHOLDS)
    arrays = {"prototypes": model.arrays["prototypes"] * np.float16(_LENIENCE)}
    credits = tuple(dict.fromkeys(model.credits + credits))
    return replace(model, arrays=model.arrays | arrays, one_armed=_ONE_ARMED, credits=credits)


def material(load: Load, scale: float = 1.0) -> Material:
    """Recordings whose spans are of `SIGNALS` or `RIVALS`, and background."""
    acted = performances({label: round(scale * takes) for label, takes in _TAKES.items()})
    real = sampled(load, FITTED_AS, max(round(scale * _REAL_TAKES), 1))
    idle = partly_by_webcam(np.random.default_rng(1), list(_everyday(scale * _EVERYDAY_SECONDS)))
    return Material((*acted, *real.recordings, *idle), (SYNTHETIC, *real.credits))


def on_arrival(times: F64, joints: F32, spans: Sequence[Span]) -> tuple[I64, I64, F32]:
    """As `aligned`, but a change of posture scores only once it is complete.

    Until then, sitting down cannot be told from a squat, nor lying down from sitting down.
    """
    takes, targets, progress = aligned(times, joints, spans)
    postures = joints[:, _TELLING] - joints[:, [LEFT_HIP, RIGHT_HIP]].mean(axis=1, keepdims=True)
    for take in (take for take, span in enumerate(spans) if span.label in _POSTURES):
        if len(own := np.flatnonzero(takes == take)) < 2:
            continue
        left = np.linalg.norm(postures[own] - postures[own[-1]], axis=2).max(axis=1)
        nearing, arrived = (
            times[own[np.argmax(left <= s * left[0])]] for s in (_NEARING, _ARRIVED)
        )
        start, end, faded = arrived + np.cumsum((_SETTLES, _SCORES, _FADES))
        targets[own] = BACKGROUND
        targets[(times >= nearing) & (times <= faded)] = UNSURE
        targets[(times >= start) & (times <= end)] = take
    return takes, targets, progress


def _everyday(seconds: float) -> Iterator[Recording]:
    """One recording a person, none of whom sits down or stands up."""
    kinds = [kind for kind in synthetic.KINDS if kind != "sitting_down"]
    frames = synthetic.everyday(seconds, FIRST_SEED, 15, kinds)
    for person in np.unique(frames.ids):
        yield Recording(f"synthetic everyday {person}", frames.where(frames.ids == person))
