"""A fall carries the torso further than a step does, and can still be taught."""

import numpy as np
import pytest
from lying import WAYS, at_ease, falling, toppled

from skel_action_ros import Recognizer, teach
from skel_action_ros.body.frames import Frames
from skel_action_ros.learn.teaching.takes import LiveTake, find_take
from skel_action_ros.synthetic import script


def filmed(joints):
    return Frames.of_person(np.arange(len(joints)) / 30, joints)


def heard(model, joints):
    return [e.label for e in Recognizer(model).run(filmed(joints)) if e.phase == "start"]


@pytest.mark.parametrize("way", WAYS)
def test_the_take_of_a_fall_or_of_getting_up_is_the_movement_alone(way):
    fall = falling(way=way, before=2.0, lasts=1.0, after=3.0)
    rise = toppled(at_ease(6), np.clip(4 - np.arange(len(at_ease(6))) / 30, 0, 1), way)
    down, up = (find_take(filmed(each), "x", "take").spans[0] for each in (fall, rise))
    assert down.start == pytest.approx(2.1, abs=0.35) and 2.9 < down.end < 3.6  # it lies until 6
    assert up[:2] == pytest.approx((3.0, 4.0), abs=0.35)


def test_a_live_take_ends_while_the_teacher_still_lies():
    take = LiveTake("take")
    assert any(take.add(frame) for frame in filmed(falling()).chunks(1))


def test_a_taught_fall_fires_once_and_not_for_lying_bending_or_getting_up():
    model = teach("fall", [falling(1), falling(2, lasts=1.1)])
    assert heard(model, falling(3, after=8.0, person=2)) == ["fall"]
    assert heard(model, toppled(at_ease(5), 1.0)) == []
    assert heard(model, script(["bend", "squat"], person=1).frames.joints) == []
    assert heard(model, falling(4, lasts=2.0)[::-1]) == []
