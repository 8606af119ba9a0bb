"""From scores to events: thresholds, settings that change while running, and who is attended."""

import json
from dataclasses import replace

import numpy as np
import pytest
from stream_helpers import ACTS, alone, bundled, heard, play, scene, starts, turned

from skel_action_ros import Event, Recognizer, SkelActionError
from skel_action_ros.body.joints import TORSO
from skel_action_ros.features.row import ROW
from skel_action_ros.features.stream import Run
from skel_action_ros.recognize import spotter
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.model import Model
from skel_action_ros.settings.recognition import SpottingSettings
from skel_action_ros.synthetic import Act, script


class NoScorer:
    def score(self, rows, scores):
        assert not len(rows)


def spot(a, b=None, **settings):
    """The events of two labels' scores at 10 Hz, as (phase, label, frame)."""
    arrays = {"thresholds": np.full(2, 0.5, "f4"), "hold": np.full(2, 0.2, "f4")}
    arrays["linger"] = arrays["hold"]
    model = Model("fused", ("a", "b"), bundled().features, arrays)
    rows = np.zeros(len(a), ROW)
    rows["stamp"] = times = np.arange(len(a)) / 10
    scores = np.column_stack([a, b or [0] * len(a)]).astype("f4")
    classifier = Classifier(model, SpottingSettings(**settings), NoScorer())
    events = classifier.run(Run(times, np.ones(len(a), np.int64), rows), scores)
    return [(event.phase, event.label, round(event.stamp * 10)) for event in events]


def test_a_score_must_last_for_the_hold():
    assert spot([0, 0.9, 0.9, 0, 0, 0]) == []
    assert spot([0, 0.9, 0.9, 0.9, 0, 0, 0, 0]) == [("start", "a", 3), ("end", "a", 6)]


def test_a_brief_dip_is_one_performance_and_a_long_one_two():
    high = [1.0] * 4
    assert len(spot([*high, 0.1, *high, 0, 0, 0, 0])) == 2
    assert len(spot([*high, *[0.55] * 4, *high, 0, 0, 0, 0])) == 4


def test_a_score_that_sinks_and_stays_over_the_threshold_does_not_start_again():
    assert [phase for phase, *_ in spot([1.0] * 4 + [0.55] * 20)] == ["start", "end"]


def test_the_runner_up_of_a_disallowed_label_stays_silent():
    assert spot([0.9] * 4 + [0.7] * 4, [0.6] * 4 + [0.75] * 4, actions=("b",)) == []


def test_sensitivity_moves_the_threshold():
    assert [bool(spot([0.4] * 5, sensitivity=s)) for s in (0.2, 0.5, 0.8)] == [False, False, True]
    assert [bool(spot([0.6] * 5, sensitivity=s)) for s in (0.2, 0.5, 0.8)] == [False, True, True]


def test_an_event_has_the_documented_fields():
    stamps, joints, spans = scene(["high_arm_wave"])
    start, end = play(alone(stamps, joints, "anonymous_person_1"))
    assert list(json.loads(start.to_json())) == [
        "phase", "id", "label", "score", "person", "stamp", "start", "end", "reason", "side",
        "position", "frame_id", "latency_ms", "pointing",
    ]  # fmt: skip
    assert Event.from_json(end.to_json()) == end
    assert (start.person, start.end, start.reason) == ("anonymous_person_1", None, None)
    assert (end.id, end.start, end.reason) == (start.id, start.start, "finished")
    assert spans[0][0] <= start.start < start.stamp < end.end < spans[0][1] + 0.5
    assert 0.5 < start.score <= end.score <= 1
    at = np.searchsorted(stamps, start.stamp)
    np.testing.assert_allclose(start.position, joints[at, TORSO], atol=1e-3)
    assert play(alone(stamps, joints))[0].id != start.id


def until_started(recognizer, frames):
    frames = iter(frames)
    return next(e for frame in frames for e in recognizer.step(*frame)), frames


def test_a_performance_that_a_pause_has_ended_is_not_published_again():
    recognizer = Recognizer(bundled())
    wave = script([Act("high_arm_wave", seconds=8.0), "bend"], person=1).frames
    start, rest = until_started(recognizer, alone(wave.stamps, wave.joints))
    assert [(end.id, end.reason) for end in recognizer.classifier.pause()] == [(start.id, "paused")]
    assert [event.label for event in play(rest, recognizer)] == ["bend", "bend"]


def test_narrowing_the_actions_ends_the_open_one_and_an_unknown_label_is_refused():
    recognizer = Recognizer(bundled())
    start, rest = until_started(recognizer, alone(*scene()[:2]))
    assert recognizer.classifier.people()[0]["action"] == start.label
    (end,) = recognizer.classifier.configure(SpottingSettings(actions="bend"))
    assert (end.id, end.reason) == (start.id, "paused")
    with pytest.raises(SkelActionError, match=r"'dance'.*choose from.*bend"):
        recognizer.classifier.configure(SpottingSettings(actions="dance"))
    assert heard(play(rest, recognizer)) == ["bend"]


def test_a_swap_ends_the_open_action_and_a_bad_model_changes_nothing():
    recognizer = Recognizer(bundled())
    start, rest = until_started(recognizer, alone(*scene()[:2]))
    for bad in (
        replace(bundled(), features=bundled().features.changed(cmlp_k=2)),
        replace(bundled(), labels=bundled().labels[1:]),
    ):
        with pytest.raises(SkelActionError):
            recognizer.classifier.swap(bad)
    renamed = replace(bundled(), labels=tuple(label.upper() for label in bundled().labels))
    (end,) = recognizer.classifier.swap(renamed)
    assert (end.label, end.reason) == (start.label, "reset")
    assert heard(play(rest, recognizer))[-3:] == [act.upper() for act in ACTS[1:]]


@pytest.mark.parametrize(
    ("settings", "people"),
    [
        ({}, {"near", "far", "away"}),
        ({"max_range": 4}, {"near", "away"}),
        ({"max_facing_angle": 60}, {"near", "far"}),
        ({"attend": "nearest"}, {"away"}),
        ({"attend": "nearest", "max_facing_angle": 60}, {"near"}),
        ({"attend": "far"}, {"far"}),
        ({"attend": "7"}, set()),
    ],
)
def test_only_attended_people_command(settings, people):
    stamps, joints, _ = scene(["hand_clap"])
    own = joints - joints[0, TORSO]
    bodies = own + (3, 0, 0), own + (6, 1, 0), turned(own, 180) + (2, -0.5, 0)  # noqa: RUF005
    frames = [
        (stamp, dict(zip(("near", "far", "away"), three, strict=True)))
        for stamp, *three in zip(stamps, *bodies, strict=True)
    ]
    assert {event.person for event in starts(play(frames, **settings))} == people


def test_an_action_ends_when_attention_moves_on():
    recognizer = Recognizer(bundled(), attend="1")
    _, rest = until_started(recognizer, alone(*scene()[:2]))
    recognizer.classifier.configure(SpottingSettings(attend="2"))
    assert [event.reason for event in play(rest, recognizer)] == ["lost"]


def test_a_frame_that_may_not_start_an_action_starts_none():
    recognizer = Recognizer(bundled())
    for stamp, joints in zip(*scene()[:2], strict=True):
        rows = recognizer.stream.step(stamp, np.ones(1, np.int64), joints[None])
        assert recognizer.classifier.step(stamp, rows, spotter.WAIT) == []


@pytest.mark.parametrize(("policy", "count"), [(spotter.WAIT, 1), (spotter.SILENCE, 0)])
def test_a_performance_under_way_outlasts_a_wait_but_stays_silent_after_a_mute(policy, count):
    recognizer, wave = Recognizer(bundled()), script([Act("high_arm_wave", seconds=8.0)]).frames
    events = []
    for stamp, joints in zip(wave.stamps, wave.joints, strict=True):
        rows = recognizer.stream.step(stamp, np.ones(1, np.int64), joints[None])
        events += recognizer.classifier.step(stamp, rows, policy if stamp < 6 else spotter.PUBLISH)
    assert len(starts(events)) == count


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Recognizer(bundled()).step(0, {1: np.zeros((17, 3))}), r"\(17, 3\).*\(15, 3\)"),
        (lambda: Recognizer(bundled()).step(0, {1: 0.0}), r"\(15, 3\)"),
        (lambda: Recognizer(bundled()).step(0, dict.fromkeys(range(999))), "at most 256"),
        (lambda: Recognizer("my.npz"), "Recognizer.load"),
        (lambda: Recognizer(bundled(), sensitivity=2), "from 0 to 1"),
        (lambda: Recognizer(bundled(), sensitivity="nan"), "from 0 to 1"),
        (lambda: Recognizer(bundled(), max_people=1.5), "whole number"),
        (lambda: Recognizer(bundled(), sensitive=1), "no setting 'sensitive'"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(SkelActionError, match=message):
        call()
