"""The hit rule and the figures that follow from it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.stats import poisson

from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.learn.evaluation.metrics import Score, person_seconds, score_events, total
from skel_action_ros.learn.evaluation.outcomes import NOTHING, Heard, StreamOutcome
from skel_action_ros.recognize.events import Event

WAVE = Span(10.0, 12.0, "wave")


def start(stamp, label="wave", person=1):
    return Event("start", "1", label, 0.9, person, stamp, stamp, None, None, "left", (0, 0, 0), "")


@pytest.mark.parametrize(
    ("stamp", "label", "hit"),
    [
        (9.99, "wave", False),
        (10.0, "wave", True),
        (12.5, "wave", True),
        (12.51, "wave", False),
        (11.0, "kick", False),
    ],
)
def test_a_hit_has_the_right_label_and_fires_in_time(stamp, label, hit):
    score = score_events([start(stamp, label)], [WAVE])
    assert (len(score.hits), len(score.false), len(score.missed)) == (hit, not hit, not hit)


def test_a_repeat_is_false_and_an_end_is_nothing():
    events = [start(10.5), replace(start(11.0), phase="end"), start(11.5)]
    score = score_events(events, [WAVE], seconds=30)
    assert (score.precision, score.recall, score.false_per_minute) == (0.5, 1.0, 2.0)
    assert score.f1 == pytest.approx(2 / 3)


def test_another_persons_event_is_false():
    span = WAVE._replace(person=ids.encode("anna"))
    score = score_events([start(10.5, person="ben"), start(11.0, person="anna")], [span])
    assert [event.person for event in score.false] == ["ben"]
    assert [hit.event.person for hit in score.hits] == ["anna"]


@given(
    st.lists(st.tuples(st.floats(0, 9), st.sampled_from("ab")), max_size=8),
    st.lists(st.tuples(st.floats(0, 9), st.floats(0, 3), st.sampled_from("ab")), max_size=8),
)
def test_matching_finds_as_many_hits_as_the_best_assignment(fired, performed):
    spans = [Span(first, first + length, label) for first, length, label in performed]
    fits = [[s.label == own and s.start <= t <= s.end + 0.5 for s in spans] for t, own in fired]
    fits = np.reshape(fits, (len(fired), len(spans))).astype(int)
    score = score_events([start(*event) for event in fired], spans)
    assert len(score.hits) == fits[linear_sum_assignment(-fits)].sum()
    assert len(score.hits) + len(score.false) == len(fired)
    assert len(score.hits) + len(score.missed) == len(spans)


def test_totals_pool_counts_and_time():
    score = total([score_events([start(t)], [WAVE], 600) for t in (10.5, 11.0, 12.2, 20.0)])
    assert (score.f1, score.false_per_hour, score.median_lead) == (0.75, 1.5, 1.0)
    assert score.early_share == pytest.approx(2 / 3)


@pytest.mark.parametrize("count", [0, 1, 12])
def test_the_bound_is_the_rate_that_makes_so_few_events_a_5_percent_chance(count):
    score = Score(false=(start(0),) * count, seconds=7200)
    assert poisson.cdf(count, 2 * score.false_per_hour_bound) == pytest.approx(0.05)


def test_nothing_scores_zero_and_not_nan():
    assert set(Score().summary().values()) == {0}


def test_time_counts_each_person_and_no_gap():
    stamps = np.array([0.0, 0.1, 0.2, 0.3, 60.0, 60.1])
    counts = np.array([1, 2, 2, 0, 1, 1])
    frames = Frames(stamps, stamps, counts, np.arange(7), np.zeros((7, 15, 3), np.float32))
    assert person_seconds(frames) == pytest.approx(0.5)


def test_confusion_tells_wrong_labels_from_repeats_and_misses():
    spans = (WAVE, Span(20, 22, "kick"), Span(30, 32, "kick"))
    events = [start(10.5), start(11.5), start(21)]
    stream = Heard(Recording("r", None, spans), events, score_events(events, spans))
    assert StreamOutcome({"all": [stream]}).confusion() == {
        ("wave", "wave"): 1,
        (NOTHING, "wave"): 1,
        ("kick", "wave"): 1,
        ("kick", NOTHING): 1,
    }
