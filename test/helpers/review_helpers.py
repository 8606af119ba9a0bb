"""A site whose model fires on a movement that nobody means as an action."""

from dataclasses import replace
from functools import cache

import numpy as np
from teach_helpers import ODD_LABEL, shown

from skel_action_ros import Recognizer, teach
from skel_action_ros.recognize.spotter import PUBLISH, WAIT
from skel_action_ros.review.history import History
from skel_action_ros.review.sources import episodes_in, played
from skel_action_ros.synthetic import script

SQUAT = "squat"
FALSE = "stop"  # it fires ODD_LABEL, which is a salute


@cache
def site_model():
    """A threshold is put under the score of FALSE, so that it fires however models are tuned."""
    model = teach(SQUAT, shown("squat"), teach(ODD_LABEL, shown("salute")))
    recognizer, thresholds = Recognizer(model), model.arrays["thresholds"].copy()
    scores = recognizer.classifier.score(recognizer.stream.run(site().frames).rows)
    thresholds[0] = min(thresholds[0], 0.75 * scores[:, 0].max())
    return replace(model, arrays=model.arrays | {"thresholds": thresholds})


def site(first=FALSE):
    return replace(script([first, "squat"], 50, person=1, pause=3), name="site")


def episodes_of(frames, model=None, **settings):
    return episodes_in(played(Recognizer(model or site_model(), **settings), frames))


def remembered(frames, blocked=0):
    """The history of a node to which one person's `frames` all came at time 0."""
    recognizer = Recognizer(site_model())
    history, upright = History(recognizer.classifier), tuple(np.eye(3).ravel().tolist())
    for frame in frames.chunks(1):
        rows = recognizer.stream.step(stamp := frame.stamps[0], frame.ids, frame.joints)
        events = recognizer.classifier.step(stamp, rows, WAIT if blocked else PUBLISH)
        history.add(stamp, 0.0, upright, rows, blocked)
        history.note(events)
    return history
