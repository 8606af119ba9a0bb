"""The ray of a `point`, on its events and in the state."""

import json

import numpy as np
import pytest
from pointers import AT_THE_FLOOR, HELD, LEVEL, degrees_between, point_model, pointing, true_ray
from stream_helpers import alone, play

from skel_action_ros import Event, Recognizer
from skel_action_ros.body import joints as j
from skel_action_ros.body.frames import Frames
from skel_action_ros.features.ray import DIRECTION
from skel_action_ros.features.stream import extract
from skel_action_ros.recognize.pointing import ray_of
from skel_action_ros.settings.features import FeatureSettings


def frames_of(joints):
    return Frames.of_person(np.arange(len(joints)) / 30, joints)


def events_of(joints, recognizer=None, every=1):
    stamps = np.arange(len(joints)) / 30
    return play(alone(stamps[::every], joints[::every]), recognizer or Recognizer(point_model()))


@pytest.mark.parametrize("every", [1, 3])
@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("hand", [AT_THE_FLOOR, LEVEL])
def test_start_and_end_carry_the_ray(hand, side, every):
    joints = pointing(hand, side)
    origin, direction = true_ray(joints, side)
    start, end = events_of(joints, every=every)
    for event, degrees in ((start, 15), (end, 6)):  # at the start the arm may still be rising
        assert degrees_between(event.pointing.direction, direction) < degrees
        assert event.pointing.origin == pytest.approx(origin, abs=degrees / 100)
        assert np.linalg.norm(event.pointing.direction) == pytest.approx(1, abs=1e-4)
        assert event.pointing.floor is None
        assert Event.from_json(event.to_json()) == event


def test_a_recording_gives_the_same_rays_as_its_frames_one_by_one():
    recognizer = Recognizer(point_model())
    at_once = recognizer.run(frames_of(pointing())) + recognizer.flush()
    assert [e.pointing for e in at_once] == [e.pointing for e in events_of(pointing())] != []


def test_the_state_has_the_ray_only_while_the_point_lasts():
    recognizer, seen = Recognizer(point_model()), set()
    for index, body in enumerate(pointing()):
        recognizer.step(index / 30, {1: body})
        (person,) = json.loads(json.dumps(recognizer.classifier.people()))
        seen.add((person["action"], person["pointing"] is not None))
    assert seen == {(None, False), ("point", True)}


def test_two_people_who_point_at_once_each_have_their_own_ray():
    people = {"ann": pointing(), 7: pointing(LEVEL, "left") + np.float32((0, -1.5, 0))}
    truth = {"ann": true_ray(people["ann"])[1], 7: true_ray(people[7], "left")[1]}
    frames = [(n / 30, {who: people[who][n] for who in people}) for n in range(len(pointing()))]
    ends = [e for e in play(frames, Recognizer(point_model())) if e.phase == "end"]
    assert {e.person for e in ends} == set(people)
    assert all(degrees_between(e.pointing.direction, truth[e.person]) < 6 for e in ends)


@pytest.mark.parametrize(("hand", "lands"), [(AT_THE_FLOOR, True), (LEVEL, False)])
def test_the_floor_spot_is_where_the_ray_meets_z_0(hand, lands):
    recognizer = Recognizer(point_model())
    quarter_turn, offset = np.array([(0, -1, 0), (1, 0, 0), (0, 0, 1)]), np.array([5, 2, 1])
    recognizer.stream.place(quarter_turn, offset, on_floor=True)
    ray = events_of(pointing(hand), recognizer)[1].pointing
    origin, direction = true_ray(pointing(hand))
    origin, direction = quarter_turn @ origin + offset, quarter_turn @ direction
    spot = origin - direction * origin[2] / direction[2]
    assert ray.floor == (pytest.approx(spot, abs=0.4) if lands else None)


@pytest.mark.parametrize(("height", "drop"), [(1.0, 0.05), (-0.2, 0.5), (1.0, 0.0)])
def test_no_spot_is_given_beyond_10_m_or_from_under_the_floor(height, drop):
    row = extract(frames_of(pointing()[:1]), FeatureSettings())[0]
    row["on_floor"], row["rays"][:2] = 1, ((0, 0, height), (np.sqrt(1 - drop**2), 0, -drop))
    assert ray_of(row).floor is None


@pytest.mark.parametrize("trouble", ["a cup in the other hand", "a hidden hand", "no head"])
def test_the_ray_keeps_to_the_pointing_arm(trouble):
    joints = pointing(LEVEL).copy()
    _, direction = true_ray(joints)
    if trouble == "a hidden hand":
        joints[:, j.RIGHT_HAND] = np.nan
    elif trouble == "no head":
        joints[:, j.HEAD] = np.nan
    else:
        joints[:, j.LEFT_HAND] = joints[:, j.LEFT_ELBOW] + (-0.28, 0, 0.05)
    rays = extract(frames_of(joints), FeatureSettings())["rays"][HELD, DIRECTION]
    assert degrees_between(rays, direction).max() < (25 if trouble == "a hidden hand" else 6)
