"""The bundled models of the two published methods, which know KARD's actions."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from skel_action_ros.body.recording import Recording
from skel_action_ros.learn.material import SYNTHETIC, Load, fitted_part, performances
from skel_action_ros.learn.train import train
from skel_action_ros.recognize.model import Credit, Model
from skel_action_ros.synthetic.performer import RIVALS

# The others are kept for measuring, so that the published figures are those of the bundled models.
FITTED_PEOPLE = 1, 3, 5, 7, 9

# Patterns of the labels that are none of KARD's actions.
_SYNTHETIC_RIVALS = "(?!swipe|draw|throw|touch_head|step|stoop).*"
_OPEN_RIVALS = {
    "accad": "(block|dodge|.*(jab|cross|hook|uppercut|backfist)).*",
    "mhad": "jump.*|punch",
    "ui_prmd": "(?!sit_to_stand|.*leg_raise|.*incorrect).*",
}
_IDLE = "reactidle"
_SYNTHETIC_TAKES, _OPEN_TAKES = 30, 200  # of each label, and at most of each set


def paper_model(method: str, load: Load, people: Collection[int] = FITTED_PEOPLE) -> Model:
    """KARD's actions by one of the published methods, against open and synthetic movement."""
    kard, sets = load("kard"), {name: fitted_part(load, name) for name in (*_OPEN_RIVALS, _IDLE)}
    unlike = (n for n in (*RIVALS, "point", "raise_hand") if re.fullmatch(_SYNTHETIC_RIVALS, n))
    rivals = list(performances(dict.fromkeys(unlike, _SYNTHETIC_TAKES)))
    for name, pattern in _OPEN_RIVALS.items():
        own = [r for r in sets[name].recordings if re.fullmatch(pattern, r.spans[0].label)]
        rivals += [_as(name, recording) for recording in own[:: 1 + len(own) // _OPEN_TAKES]]
    names = {span.label for recording in rivals for span in recording.spans}
    takes = (recording for recording in kard.recordings if int(recording.subject) in people)
    dataset = replace(kard, recordings=(*takes, *rivals))
    model = train(dataset, method, sets[_IDLE].recordings, rivals=names)
    if method == "ammd":  # half precision nearly halves the file
        model.arrays["patches"] = model.arrays["patches"].astype(np.float16)
    credits = [Credit(each.name, each.credit, each.licence) for each in sets.values()]

    return replace(model, credits=(*model.credits, *credits, SYNTHETIC))


def _as(label: str, recording: Recording) -> Recording:
    return recording.relabelled(lambda _: label)
