"""What real trackers do to joints, ids and stamps, and the right result for each."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stream_helpers import (
    ACTS,
    alone,
    assert_same,
    bundled,
    heard,
    play,
    scene,
    standing,
    starts,
    turned,
)

from skel_action_ros import Recognizer, synthetic
from skel_action_ros.body.ids import NO_ID
from skel_action_ros.body.joints import OPPOSITE, TORSO
from skel_action_ros.synthetic import Act

ASIDE = np.array([0, 1.5, 0], np.float32)
LEGS = [10, 11, 13, 14]


@pytest.fixture(scope="module")
def clean():
    events = play(alone(*scene()[:2]))
    assert heard(events) == list(ACTS)
    return events


def pair():
    """Two people side by side, who do different things."""
    stamps, first, _ = scene()
    second = scene(("two_hand_wave", "side_kick", "two_hand_wave", "side_kick", "bend"), 1)[1]
    second = second[: len(first)] - second[0, TORSO] + first[0, TORSO] + ASIDE
    return list(zip(stamps, first, second, strict=False))


def test_bodies_change_order():
    expected = play((t, {1: a, 2: b}) for t, a, b in pair())
    assert {event.person for event in expected} == {1, 2}
    frames = [(t, {2: b, 1: a} if i % 3 else {1: a, 2: b}) for i, (t, a, b) in enumerate(pair())]
    assert_same(play(frames), expected, within=0)


def test_no_ids_are_matched_by_position():
    expected = play((t, {1: a, 2: b}) for t, a, b in pair())
    recognizer, events = Recognizer(bundled()), []
    for index, (stamp, a, b) in enumerate(pair()):
        bodies = np.array([b, a] if index % 3 else [a, b])
        rows = recognizer.stream.step(stamp, np.full(2, NO_ID), bodies)
        events += recognizer.classifier.step(stamp, rows)
    assert_same(events + recognizer.flush(), expected, within=0)


def test_swapped_ids_change_nothing_but_the_names():
    expected = play((t, {1: a, 2: b}) for t, a, b in pair())
    swap = [{1: a, 2: b} if i // 50 % 2 else {2: a, 1: b} for i, (_, a, b) in enumerate(pair())]
    events = play((t, people) for (t, *_), people in zip(pair(), swap, strict=True))
    assert [(e.label, e.stamp) for e in events] == [(e.label, e.stamp) for e in expected]


def test_a_track_that_jumps_gives_no_event(clean):
    stamps, joints = standing(10)
    joints[100:200] += (2, 1, 0.5)
    assert play(alone(stamps, joints)) == []
    stamps, joints, _ = scene()
    joints[np.searchsorted(stamps, starts(clean)[0].stamp) + 3 :] += (2, 1, 0.5)
    assert heard(play(alone(stamps, joints))).count("forward_kick") == 1


def test_an_id_that_passes_to_somebody_in_another_pose_gives_no_event():
    stamps, joints = standing(10)
    seated = synthetic.everyday(10, 3, kinds=["seated"]).joints
    joints[150:] = seated[150:] - seated[150, TORSO] + joints[0, TORSO] + ASIDE
    assert play(alone(stamps, joints)) == []


def test_a_new_id_in_the_middle_of_an_action_does_not_fire_twice(clean):
    stamps, joints, _ = scene()
    renewed = starts(clean)[0].stamp + 0.2
    kept = (stamps < renewed) | (stamps > renewed + 0.1)
    frames = [(t, {1 + (t > renewed): j}) for t, j in zip(stamps[kept], joints[kept], strict=True)]
    events = play(frames)
    assert heard(events) == list(ACTS)
    assert [event.person for event in events[:3]] == [1, 1, 2]


def test_leaving_ends_the_action_and_frees_the_slot(clean):
    stamps, joints, _ = scene()
    leaves = np.searchsorted(stamps, starts(clean)[0].stamp) + 2
    recognizer, events = Recognizer(bundled(), max_people=1), []
    for visit in range(5):
        people = [{visit: body} for body in joints[:leaves]] + [{}] * 30
        for index, frame in enumerate(people):
            events += recognizer.step((visit * len(people) + index) / 30, frame)
        assert recognizer.classifier.people() == []
    assert [(e.person, e.reason) for e in events] == [
        (visit, reason) for visit in range(5) for reason in (None, "lost")
    ]


def test_people_beyond_the_limit_are_counted_and_the_tracked_stay(clean):
    stamps, joints, _ = scene()
    recognizer = Recognizer(bundled(), max_people=2)
    crowd = [
        {n: body + n * ASIDE for n in (4, 3, 2) if i} | {1: body} for i, body in enumerate(joints)
    ]
    events = play(zip(stamps, crowd, strict=True), recognizer)
    assert_same([event for event in events if event.person == 1], clean)
    assert {event.person for event in events} == {1, 4}
    assert recognizer.stream.counts()["over_limit"] == 2 * (len(stamps) - 1)


@pytest.mark.parametrize("flip", ["sides", "front to back"])
def test_a_flip_gives_no_event(flip, clean):
    def flipped(joints):
        for at in range(20, len(joints), 40):
            few = joints[at : at + 4]
            centre = few[:, TORSO, None].copy()
            few[:] = few[:, OPPOSITE] if flip == "sides" else turned(few - centre, 180) + centre
        return joints

    stamps, joints = standing(10)
    assert play(alone(stamps, flipped(joints))) == []
    stamps, joints, _ = scene()
    assert_same(play(alone(stamps, flipped(joints))), clean)


@pytest.mark.parametrize("value", [np.nan, np.inf, 0.0, (0.2, 0, 1.0), "spike", 3e38])
def test_bad_joints_count_as_missing(value, clean):
    stamps, joints, _ = scene()
    rng = np.random.default_rng(0)
    frames = np.arange(0, len(joints), 3)
    chosen = frames, rng.integers(15, size=len(frames))
    joints[chosen] = joints[chosen] + (1.5, 0, 1) if value == "spike" else value
    assert_same(play(alone(stamps, joints)), clean)


@pytest.mark.parametrize("value", [np.nan, 0.0])
def test_empty_bodies_are_counted_and_recognition_carries_on(value, clean):
    stamps, joints, _ = scene()
    joints[::7] = value
    recognizer = Recognizer(bundled())
    assert_same(play(alone(stamps, joints), recognizer), clean)
    assert recognizer.stream.counts()["unusable"] == len(joints[::7])


@pytest.mark.parametrize("hidden", [LEGS, [*LEGS, 9, 12]])
def test_arm_actions_need_no_legs(hidden):
    acts = ["high_arm_wave", "hand_clap", "two_hand_wave"]
    stamps, joints, _ = scene(acts)
    joints[:, hidden] = np.nan
    assert heard(play(alone(stamps, joints))) == acts


@pytest.mark.parametrize("seed", range(4))
def test_guessed_legs_cause_no_kicks(seed):
    stamps, joints = standing(20, seed)
    rng = np.random.default_rng(seed)
    hold = (1, 3, 6, 12)[seed]  # frames for which the tracker keeps a guess
    guesses = np.repeat(rng.normal(0, 0.15, (len(joints) // hold + 1, 4, 3)), hold, axis=0)
    joints[:, LEGS] += guesses[: len(joints)]
    assert play(alone(stamps, joints)) == []


def test_ignored_legs_never_kick():
    assert heard(play(alone(*scene(["forward_kick", "hand_clap"])[:2]), ignore_legs=True)) == [
        "hand_clap"
    ]


@pytest.mark.parametrize("scale", [1000, 100, 0.001])
def test_other_units_give_the_same_events_in_metres(scale, clean):
    stamps, joints, _ = scene()
    events = play(alone(stamps, joints * scale))
    assert_same(events, clean, within=0.04)
    np.testing.assert_allclose(events[0].position, clean[0].position, atol=0.01)


@pytest.mark.parametrize("pitch", [-20, 20])
def test_a_tilted_camera_gives_the_same_events(pitch, clean):
    stamps, joints, _ = scene()
    assert_same(play(alone(stamps, turned(joints, pitch, "y"))), clean, within=0.1)


def test_place_heading_and_size_do_not_matter(clean):
    stamps, joints, _ = scene()
    assert_same(play(alone(stamps, 0.6 * turned(joints, 130) + (3, -2, 1))), clean, within=0.04)


def test_a_body_that_is_never_upright_is_counted_and_silent():
    stamps, joints, _ = scene()
    recognizer = Recognizer(bundled(), axes="body")  # `auto` would stand it up
    assert play(alone(stamps, turned(joints, 180, "x")), recognizer) == []
    assert recognizer.stream.counts()["not_upright"] == len(stamps)


def test_a_robot_that_drives_and_turns_sees_no_action():
    stamps, joints = standing(20)
    driven = joints + np.outer(1.5 * np.sin((stamps - 100) * 0.7), (1, 0, 0))[:, None]
    assert play(alone(stamps, turned(turned(driven, 70 * np.sin(stamps)), 15, "y"))) == []


@pytest.mark.parametrize("rate", [5, 10, 15, 60, 90])
def test_any_rate_gives_the_same_events(rate, clean):
    assert_same(play(alone(*scene(rate=rate)[:2])), clean, within=0.5)


def test_uneven_frames_give_the_same_events(clean):
    stamps, joints, _ = scene()
    kept = np.random.default_rng(0).random(len(stamps)) < 0.5
    assert_same(play(alone(stamps[kept], joints[kept])), clean)


@pytest.mark.parametrize("gap", [0.9, 30.0])
def test_a_long_gap_ends_the_open_action(gap, clean):
    stamps, joints, _ = scene()
    stamps[stamps > starts(clean)[0].stamp] += gap
    events = play(alone(stamps, joints))
    assert (events[1].id, events[1].reason) == (events[0].id, "lost")
    assert events[1].end == events[0].stamp


def test_a_frozen_tracker_gives_no_event_and_ends_the_open_one(clean):
    stamps, joints, _ = scene()
    fired = np.searchsorted(stamps, starts(clean)[0].stamp)
    assert play(alone(stamps, [joints[fired]] * len(stamps))) == []
    joints[fired:] = joints[fired]
    start, end = play(alone(stamps, joints))
    assert end.stamp < start.stamp + 1.5


def test_repeated_and_late_stamps_are_dropped_and_counted(clean):
    frames = alone(*scene()[:2])
    noisy = [f for i in range(len(frames)) for f in (frames[i], frames[max(i - i % 20, 0)])]
    recognizer = Recognizer(bundled())
    assert_same(play(noisy, recognizer), clean, within=0)
    assert recognizer.stream.counts()["late"] == len(frames)


@pytest.mark.parametrize("missing", [slice(None), slice(40, None, 5)])
def test_a_missing_stamp_is_the_last_plus_the_steady_time(missing, clean):
    stamps, joints, _ = scene()
    sent = stamps.copy()
    sent[missing] = np.nan
    recognizer, events = Recognizer(bundled()), []
    for stamp, arrival, body in zip(sent, stamps + 5000, joints, strict=True):
        rows = recognizer.stream.step(stamp, np.ones(1, np.int64), body[None], arrival)
        events += recognizer.classifier.step(recognizer.stream.stamp, rows)
    offset = 0 if np.isfinite(sent[0]) else stamps[0]
    times = [event.stamp + offset for event in starts(events)]
    np.testing.assert_allclose(times, [event.stamp for event in starts(clean)], atol=0.04)


def test_unstamped_empty_frames_let_time_pass_and_cost_no_real_frame():
    stamps, joints = standing(2)
    stream, nobody = Recognizer(bundled()).stream, (np.zeros(0, np.int64), joints[:0])
    stream.step(stamps[0], np.ones(1, np.int64), joints[:1], 7.0)
    assert len(stream.step(np.nan, *nobody, 7.5)) == 0
    assert stream.stamp == stamps[0] + 0.5
    assert len(stream.step(stamps[1], np.ones(1, np.int64), joints[1:2], 7.6)) == 1


@pytest.mark.parametrize("wild", [0.0, 1e9, -1e300])
def test_one_wild_stamp_costs_one_frame(wild, clean):
    stamps, joints, _ = scene()
    stamps[np.searchsorted(stamps, starts(clean)[0].stamp) + 2] = wild
    recognizer = Recognizer(bundled())
    assert_same(play(alone(stamps, joints), recognizer), clean, within=0.07)
    assert recognizer.stream.counts()["time_jump"] == 1


def test_a_looping_bag_gives_the_same_events_again(clean):
    frames = alone(*scene()[:2])
    assert_same(play(frames + frames), clean + clean, within=0.07)
    cut = [frame for frame in frames if frame[0] <= starts(clean)[0].stamp]
    assert play(cut + frames)[1].reason == "reset"


def test_frames_over_the_rate_limit_are_counted():
    _, joints = standing(4)
    recognizer = Recognizer(bundled())
    play(alone(np.arange(100) / 10_000, joints[:100]), recognizer)
    assert recognizer.stream.counts()["too_fast"] == 95


def test_everyday_movement_is_silent():
    kinds = ["standing", "talking", "handling", "working", "seated"]
    assert Recognizer(bundled()).run(synthetic.everyday(600, 1234, 15, kinds)) == []


def test_a_sustained_action_gives_one_event_for_as_long_as_it_lasts():
    stamps, joints, ((_, end),) = scene([Act("two_hand_wave", seconds=25)])
    events = play(alone(stamps, joints))
    assert [event.phase for event in events] == ["start", "end"]
    assert abs(events[1].end - end) < 1.5


def test_two_in_quick_succession_give_two_events():
    stamps, joints, _ = scene(["forward_kick"] * 3, pause=0.3)
    assert heard(play(alone(stamps, joints))) == ["forward_kick"] * 3


@pytest.mark.parametrize("side", ["left", "right"])
def test_either_side_performs_and_the_event_says_which(side):
    events = starts(play(alone(*scene([Act("high_arm_wave", side), "two_hand_wave"])[:2])))
    assert [(e.label, e.side) for e in events] == [
        ("high_arm_wave", side),
        ("two_hand_wave", "both"),
    ]


@given(st.integers(0, 2**32 - 1))
def test_no_garbage_poisons_the_state(seed):
    rng = np.random.default_rng(seed)
    stamps, joints, _ = scene(["hand_clap"])
    junk = rng.choice([0, 1, 1e-20, 1e8, np.nan, np.inf], (30, 15, 3), p=[0.2, 0.7, *[0.025] * 4])
    junk = (junk * rng.choice([-1, 1], junk.shape) + joints[:30] * (seed % 2)).astype("f4")
    recognizer = Recognizer(bundled())
    for index, body in enumerate(junk):
        rows = recognizer.stream.step(stamps[0] - 2 + index / 30, np.ones(1, np.int64), body[None])
        assert all(np.isfinite(rows[name]).all() for name in ("posture", "motion", "temporal"))
        recognizer.classifier.step(recognizer.stream.stamp, rows)
    assert heard(play(alone(stamps, joints), recognizer))[-1:] == ["hand_clap"]


def test_a_stamp_too_large_to_count_ticks_from_returns():
    assert Recognizer(bundled()).step(1.7e18, {1: standing(1)[1][0]}) == []
