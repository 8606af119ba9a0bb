"""Takes by one synthetic teacher, and what a model hears of further performances."""

from functools import cache

from skel_action_ros import Recognizer, teach
from skel_action_ros.synthetic import Act, script

ODD_LABEL = '=<b>Viens, "ici"</b> é/../$x$ [1]'


def shown(action, seeds=(1, 2), **act):
    """Joints of takes, with rest on both sides."""
    return [script([Act(action, **act)], seed, person=1, pause=1.5).frames.joints for seed in seeds]


def events(model, *acts, **settings):
    recognizer = Recognizer(model, **settings)
    return recognizer.run(script(acts, 50, person=1).frames) + recognizer.flush()


def heard(model, *acts, **settings):
    return [event.label for event in events(model, *acts, **settings) if event.phase == "start"]


@cache
def two_actions():
    return teach("squat", shown("squat"), teach("come_here", shown("come_here")))
