"""Finding a take's performer and bounds, ending it live, and naming the odd one out."""

from dataclasses import replace

import numpy as np
import pytest

from skel_action_ros.body import joints as j
from skel_action_ros.body.frames import Frames
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.teaching.agreement import odd_takes
from skel_action_ros.learn.teaching.takes import LiveTake, find_take
from skel_action_ros.synthetic import ACTIONS, Act, perform, script
from skel_action_ros.synthetic.figure import Figure, pose
from skel_action_ros.synthetic.moves import Move, both
from skel_action_ros.synthetic.travel import gait


def filmed(*people):
    """Frames at 30 Hz of people with ids from 1, for as long as all of them last."""
    count = min(map(len, people))
    joints = np.stack([person[:count] for person in people], axis=1).reshape(-1, 15, 3)
    stamps, ids = np.arange(count) / 30, np.tile(np.arange(len(people)) + 1, count)
    return Frames(stamps, stamps, np.full(count, len(people)), ids, joints.astype(np.float32))


def standing(seconds):
    return script([], seed=1, pause=seconds).frames.joints


def walking_to(joints):
    """Two and a half seconds of walking, which end where `joints` begin."""
    rng, times, poses = np.random.default_rng(0), np.arange(75) / 30, np.tile(pose(), (75, 1, 1))
    x, y = joints[0, j.TORSO, :2]
    places = np.linspace((x + 2.5, y, 180), (x, y, 180), 75)
    return Figure.drawn(rng, 0).joints(poses + gait(rng, times, places, poses), places, poses)


def bounds(frames, **options):
    return find_take(frames, "label", "take", **options).spans[0][:2]


def taken(action, seed, **options):
    return find_take(filmed(perform(action, seed, person=1, pause=1, **options)), "label", "take")


def when_over(take, frames):
    return next((frame.stamps[0] for frame in frames.chunks(1) if take.add(frame)), None)


@pytest.mark.parametrize("action", ACTIONS)
@pytest.mark.parametrize(("pause", "rate"), [(2.0, 30), (2.0, 10), (0.0, 30)])
def test_bounds_are_found_with_or_without_rest(action, pause, rate):
    recording = script([action], seed=2, rate=rate, pause=pause)
    assert bounds(recording.frames) == pytest.approx(recording.spans[0][:2], abs=0.3)


@pytest.mark.parametrize("action", ["stop", "point", "squat"])
def test_a_pose_held_to_the_end_lasts_to_the_end(action):
    joints = perform(action, seconds=6, pause=1)[:151]
    assert bounds(filmed(joints)) == pytest.approx((1, 5), abs=0.3)


def test_a_raised_arm_held_throughout_is_the_take():
    assert bounds(filmed(perform("stop", seconds=6)[60:151])) == pytest.approx((0, 3), abs=0.1)


def test_walking_into_place_is_cut_off():
    joints = perform("come_here", seconds=3, pause=1)
    take = find_take(filmed(np.concatenate([walking_to(joints), joints])), "label", "take")
    assert take.spans[0][:2] == pytest.approx((3.5, 6.5), abs=0.3)
    assert take.frames.stamps[0] > 2.4


@pytest.mark.parametrize("action", ["punch", "side_kick", "bend"])
def test_lowering_the_arms_from_a_calibration_pose_is_cut_off(action):
    spread = Move(((0.5, both((0.05, 0.58, 0, 15))), (1.0, both((0.05, 0.58, 0, 15)))), settle=0.8)
    recording = script([Act("spread", move=spread), action], pause=0.3)
    first = round(30 * recording.spans[0].start) + 20
    take = find_take(filmed(recording.frames.joints[first:]), "label", "take")
    expected = np.subtract(recording.spans[1][:2], first / 30)
    assert take.spans[0][:2] == pytest.approx(expected, abs=0.3) and not take.trimmed
    assert take.frames.stamps[0] > expected[0] - 0.6


def test_a_swing_that_passes_through_rest_is_kept_whole():
    up, behind = pose((0.5, 0.05, 0.25, 15)), pose((-0.4, 0.07, -0.42, 15))
    swing = Move(((0.5, up), (0.4, up), (0.25, pose()), (0.15, behind), (0.4, behind)))
    recording = script([Act("bowl", move=swing)], pause=1)
    start, end = bounds(filmed(recording.frames.joints[48:]))
    assert (start, end) == pytest.approx((0, recording.spans[0].end - 48 / 30), abs=0.3)


def test_walking_is_the_action_only_where_it_fills_the_take():
    still = standing(4)
    assert bounds(filmed(walking_to(still))) == pytest.approx((0, 2.5), abs=0.2)
    with pytest.raises(SkelActionError, match="nothing happens"):
        bounds(filmed(np.concatenate([walking_to(still), still])))


def test_another_movement_is_not_kept_as_background():
    recording = script(["punch", "two_hand_wave"], pause=1.5)
    take = find_take(recording.frames, "label", "take")
    assert take.spans[0][:2] == pytest.approx(recording.spans[1][:2], abs=0.3)
    assert take.frames.stamps[0] > recording.spans[0].end - 0.3


def test_the_performer_is_told_from_bystanders(caplog):
    near_and_still = standing(6) + np.array([-0.6, 1.2, 0])
    far_and_busy = perform("two_hand_wave", seconds=6) + np.array([2, -1, 0])
    frames = filmed(near_and_still, far_and_busy, perform("salute", seconds=3, pause=1.5))
    assert set(find_take(frames, "label", "take").frames.ids) == {3}
    assert set(find_take(frames, "label", "take", person=2).frames.ids) == {2}
    assert caplog.messages == ["take: several people move, and person 3 is taken to teach"]


def test_a_glitch_is_not_a_take():
    joints = standing(4)
    joints[50:53, j.LEFT_ELBOW : j.LEFT_HAND + 1] += (-0.3, 0, 0.4)
    with pytest.raises(SkelActionError, match=r"^take: nothing happens"):
        bounds(filmed(joints))


def test_a_take_without_stamps_is_timed_by_arrival():
    frames = filmed(perform("bend", seconds=2, pause=1))
    start, end = bounds(replace(frames, stamps=np.full(len(frames), np.nan)))
    assert end - start == pytest.approx(2, abs=0.4)


@pytest.mark.parametrize(
    ("joints", "person", "words"),
    [
        (standing(2) * np.nan, None, "nobody is seen"),
        (standing(2)[:1], None, "nobody is seen for as long as 0.4 s"),
        (standing(2)[:0], None, "nobody is seen"),
        (standing(2), 5, "person 5 is not seen: choose from 1"),
        (standing(2)[..., [1, 2, 0]], None, "axes"),
    ],
)
def test_a_take_that_shows_nobody_says_so(joints, person, words):
    with pytest.raises(SkelActionError, match=words):
        bounds(filmed(joints), person=person)


@pytest.mark.parametrize("action", ["hand_clap", "stop", "forward_kick"])
def test_a_live_take_ends_soon_after_the_teacher_rests(action):
    recording, take = script([action], seed=3, pause=3), LiveTake("take")
    bystander = perform("squat", seconds=1, pause=0.3) + np.array([2, 1.5, 0])
    bystander = np.concatenate([bystander, standing(10) + np.array([2, 1.5, 0])])
    over = when_over(take, filmed(bystander, recording.frames.joints))
    assert 0.8 < over - recording.spans[0].end < 1.6
    assert take.teacher == 2
    assert take.result("label").spans[0][:2] == pytest.approx(recording.spans[0][:2], abs=0.3)


def test_a_live_pose_that_is_never_dropped_ends():
    frames = script([Act("point", seconds=20)], pause=1).frames
    take = LiveTake("take")
    assert when_over(take, frames) == pytest.approx(10.2, abs=0.4)
    assert take.enough and take.result("stop").trimmed


def test_a_live_take_runs_out_of_patience():
    take = LiveTake("take", patience=2)
    with pytest.raises(SkelActionError, match="no frames came"):
        take.result("label")
    assert when_over(take, filmed(standing(4))) == pytest.approx(2, abs=0.3)
    with pytest.raises(SkelActionError, match="nothing happens"):
        take.result("label")


def test_the_odd_take_is_named_but_not_the_other_hand_or_more_repeats():
    alike = [taken("come_here", 1), taken("come_here", 2, side="left")]
    odd = taken("high_arm_wave", 3)
    assert odd_takes([*alike, taken("come_here", 4, seconds=6)]) == []
    assert odd_takes([alike[0], odd, alike[1]]) == [1]
    assert odd_takes([odd, *alike, taken("come_here", 5), taken("squat", 6)]) == [0, 4]
    assert odd_takes([alike[0], odd]) == []


def test_the_odd_takes_among_many_are_named():
    takes = [taken("come_here", seed) for seed in range(3)] * 9
    takes[4] = takes[17] = taken("high_arm_wave", 3)
    assert odd_takes(takes) == [4, 17]
