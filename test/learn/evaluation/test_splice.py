"""Cutting recordings into clips, and joining clips into streams."""

from dataclasses import replace

import numpy as np
import pytest

from skel_action_ros.body import joints as body
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.evaluation.cutting import Clip, cut_clips
from skel_action_ros.learn.evaluation.splice import idle_stretches, splice
from skel_action_ros.synthetic import perform, script

SEATED = body.REST - np.float32((0, 0, 0.43))
SEATED[[10, 11, 13, 14]] += np.float32((0.43, 0, 0.43))


def gliding(stamps):
    """A body that moves along x at 1 m/s."""
    return (body.REST + np.multiply.outer(stamps, (1, 0, 0))[:, None]).astype(np.float32)


@pytest.fixture(scope="module")
def idle():
    return idle_stretches([script(["punch"], pause=7.0)])


def test_uneven_and_repeated_frames_are_sampled_evenly():
    stamps = np.array([0.0, 1.0, 1.07, 1.07, 1.3, 1.2, 1.55, 2.0, 3.0])
    frames = Frames.of_person(stamps + 1.7e9, gliding(stamps))
    span = Span(1.7e9 + 1, 1.7e9 + 2, "glide")
    (clip,) = cut_clips([Recording("r", frames, (span,), "anna", tags={"take": "2"})], rate=10)
    assert (clip.label, clip.subject, clip.tags["take"], clip.name) == (
        "glide", "anna", "2", "r at 1700000001.0 s",
    )  # fmt: skip
    assert np.allclose(clip.joints, gliding(np.linspace(1, 2, 11)), atol=1e-5)


def test_missing_joints_do_not_spread_and_long_gaps_are_not_filled():
    stamps = np.r_[0:5, 25:30] / 10
    joints = gliding(stamps)
    joints[2, body.HEAD] = np.nan
    recording = Recording("r", Frames.of_person(stamps, joints), (Span(0, 3, "a"), Span(1, 2, "b")))
    (clip,) = cut_clips([recording], rate=10)
    assert np.array_equal(np.isnan(clip.joints[:5]), np.isnan(joints[:5]))
    assert np.isnan(clip.joints[10:20]).all()


def test_a_span_is_cut_from_its_own_person():
    stamps = np.arange(5) / 30
    joints = np.stack([gliding(stamps), gliding(-stamps)], axis=1).reshape(-1, 15, 3)
    frames = Frames(stamps, stamps, np.full(5, 2), np.tile([4, 7], 5), joints)
    (clip,) = cut_clips([Recording("r", frames, (Span(0, 1, "back", 7),))])
    assert np.allclose(clip.joints, gliding(-stamps))


def test_idle_stretches_keep_out_of_spans_and_of_large_movement(idle):
    recording = script(["punch"], pause=7.0)
    assert 3 <= len(idle) <= 7
    assert not idle_stretches([replace(recording, spans=(Span(0, 99, "all"),))])
    stamps = np.arange(300) / 30
    assert not idle_stretches([Recording("r", Frames.of_person(stamps, gliding(stamps)))])


def test_clips_come_back_whole_with_smooth_living_pauses_between(idle):
    actions = ("punch", "bend", "salute", "side_kick")
    clips = {a: Clip(perform(a, seed, person=1), a) for seed, a in enumerate(actions)}
    stream = splice(list(clips.values()), idle)
    assert sorted(span.label for span in stream.spans) == sorted(actions)
    for cut in cut_clips([stream]):
        shift = cut.joints - clips[cut.label].joints
        assert np.allclose(shift, shift[0, 0], atol=1e-4)
    stamps, joints = stream.frames.track()
    paused = np.all([(stamps[1:] <= s.start) | (stamps[1:] > s.end) for s in stream.spans], axis=0)
    steps = np.linalg.norm(np.diff(joints, axis=0), axis=2).max(axis=1)[paused]
    assert steps.max() < 0.08
    assert np.median(steps) > 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_whoever_sits_down_stays_seated_until_they_stand_up(idle, seed):
    down = np.linspace(body.REST, SEATED, 40, dtype=np.float32)
    clips = [Clip(down, "sit"), Clip(down[::-1], "rise"), Clip(down[:5], "nod")] * 3
    stream = splice(clips, idle, seed)
    stamps, joints = stream.frames.track()
    assert "sit" in [span.label for span in stream.spans[:-1]]
    for span, following in zip(stream.spans, stream.spans[1:], strict=False):
        if span.label == "sit":
            assert following.label == "rise"
            assert joints[(stamps > span.end) & (stamps < following.start), 2, 2].max() < -0.35


def test_sitting_with_no_way_up_is_undone_slowly(idle):
    clip = Clip(np.linspace(body.REST, SEATED, 40, dtype=np.float32), "sit")
    first, second = splice([clip, clip], idle).spans
    assert second.start - first.end > 8


def test_a_walker_slows_to_rest(idle):
    stream = splice([Clip(gliding(np.arange(60) / 30), "walk")], idle, pause=(3, 3))
    x = stream.frames.joints[round(stream.spans[0].end * 30) :, body.TORSO, 0]
    assert x[6] - x[0] > 0.1
    assert abs(x[-1] - x[-30]) < 0.08


def test_hidden_legs_stay_hidden_and_spoil_nothing_else(idle):
    joints = perform("punch")
    joints[:, [10, 11, 13, 14]] = np.nan
    spliced = splice([Clip(joints, "punch")] * 2, idle).frames.joints
    assert (np.isnan(spliced) == np.isnan(joints[0])).all()


def test_splicing_needs_idle_movement():
    with pytest.raises(SkelActionError, match="idle"):
        splice([Clip(perform("punch"), "punch")], [])
