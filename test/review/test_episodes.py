"""What the history holds, and the reason that each episode is given."""

from dataclasses import replace

import numpy as np
import pytest
from review_helpers import SQUAT, episodes_of, remembered, site_model
from teach_helpers import ODD_LABEL

from skel_action_ros import Recognizer, SkelActionError
from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.learn.examples import examples_of
from skel_action_ros.learn.templates import paths_of, with_paths
from skel_action_ros.review import history
from skel_action_ros.review.explanation import Explainer
from skel_action_ros.review.sources import episodes_in
from skel_action_ros.synthetic import Act, script


def squat():
    return script(["squat"], 50, person=1).frames


def beside(frames, person):
    """With somebody at rest, nearer to the camera."""
    still = script([], 3, person=2, pause=frames.stamps[-1] + 1).frames.joints[: len(frames)]
    joints = np.stack([still - (1, 1, 0), frames.joints], axis=1).reshape(-1, 15, 3)
    codes = np.tile([7, ids.encode(person)], len(frames))
    return replace(frames, counts=2 * frames.counts, ids=codes, joints=joints.astype(np.float32))


def reasons(episodes, model=None):
    return [Explainer(model or site_model()).explain(episode).why for episode in episodes]


def test_an_event_has_its_person_alone_and_the_scorers_scores():
    frames, recognizer = beside(squat(), "somebody with a long id"), Recognizer(site_model())
    (episode,) = episodes_of(frames)
    rows = recognizer.stream.run(frames).rows
    scores = recognizer.classifier.score(rows)[1::2, recognizer.labels.index(SQUAT)]
    count = len(episode.frames)
    assert ids.decode(episode.person) == "somebody with a long id"
    np.testing.assert_array_equal(episode.scores[SQUAT], scores[:count])
    np.testing.assert_allclose(episode.frames.joints, squat().joints[:count], atol=1e-5)
    assert episode.event and episode.start < episode.stamp < episode.end
    assert "over its threshold" in reasons([episode])[0]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"max_range": 1}, "out of range"),
        ({"max_facing_angle": 0}, "turned"),
        ({"attend": "nearest"}, "not attended"),
        ({"attend": "7"}, "not attended"),
        ({"actions": [ODD_LABEL]}, "`actions`"),
    ],
)
def test_a_near_miss_names_the_setting_that_stopped_it(settings, cause):
    (episode,) = episodes_of(beside(squat(), 2), **settings)
    assert (episode.label, episode.event, episode.person) == (SQUAT, None, 2)
    assert cause in reasons([episode])[0]


@pytest.mark.parametrize(
    ("blocked", "cause"),
    [(history.MUTED, "muted"), (history.PAUSED, "paused"), (history.LATE, "max_age")],
)
def test_a_near_miss_names_what_blocked_the_frames(blocked, cause):
    (why,) = reasons(episodes_in(remembered(squat(), blocked).stretches))
    assert cause in why


@pytest.mark.parametrize(
    ("array", "cause"), [("thresholds", "under its"), ("hold", "led for only")]
)
def test_a_near_miss_names_the_level_that_it_fell_short_of(array, cause):
    (fired,) = episodes_of(squat())
    level = 60 if array == "hold" else min(1.1 * fired.scores[SQUAT].max(), 0.9999)
    model = site_model()
    model = replace(model, arrays=model.arrays | {array: np.full(2, level, np.float32)})
    (why,) = reasons(episodes_of(squat(), model), model)
    assert cause in why


def test_a_near_miss_names_the_rival_that_fitted_better():
    """The model scores a squat, but has a kick as its template, and a squat as one of nothing."""
    model, shown = site_model(), script(["side_kick", "squat"], 1)
    renamed = shown.relabelled({"side_kick": SQUAT, "squat": "nothing"}.get)
    model = with_paths(model, paths_of(examples_of([renamed], model.features), model.features))
    (why,) = reasons(episodes_of(squat(), model), model)
    assert "a rival fitted the movement better: a movement shown as nothing" in why


def test_another_model_is_named_and_somebody_at_rest_is_still_shown():
    still = remembered(script([], 3, pause=4).frames).stretches
    assert episodes_in(still) == []
    (episode,) = episodes_in(still, always=True)
    assert Explainer(site_model()).explain(episode).note == ""
    other = Recognizer.load("kard").classifier.model
    assert "Another model decided" in Explainer(other).explain(episode).note


def test_a_movement_that_hardly_scores_is_found_in_the_history():
    recording = script(["squat", "side_kick"], 50, person=1, pause=4)
    stretches, kick = remembered(recording.frames).stretches, recording.spans[1]
    fired, missed = episodes_in(stretches, always=True)
    assert fired.event and not missed.event and kick.start < missed.stamp < kick.end


def test_the_history_keeps_half_a_minute_and_crosses_to_another_process():
    frames = script([Act("squat")] * 12, 50, person=1).frames
    kept = remembered(frames)
    everything = episodes_in(kept.stretches)
    kept.trim(0.0)
    (stretch,) = history.unpacked(history.packed(kept.stretches))
    assert stretch.frames == kept.stretches[0].frames and stretch.setup == kept.setup
    assert stretch.frames[-1][0] - stretch.frames[0][0] == pytest.approx(30, abs=0.05)
    recent = [e.event for e in everything if e.stamp >= stretch.frames[0][0]]
    assert [e.event for e in episodes_in([stretch])] == recent and 0 < len(recent) < 12
    kept.trim(history.SECONDS + 1)
    assert not kept.stretches
    with pytest.raises(SkelActionError, match="another release"):
        history.unpacked("{}")


def test_a_bag_that_loops_gives_each_round_its_own_episode():
    first, second = episodes_of(Frames.joined([squat(), squat()]))
    assert first.event != second.event and second.stamp == pytest.approx(first.stamp, abs=0.2)
    assert (np.diff(second.frames.stamps) > 0).all()
