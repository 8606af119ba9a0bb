"""Both published methods on streams."""

from dataclasses import replace

import naive
import numpy as np
import pytest
from paper_helpers import brief_training  # noqa: F401

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Dataset
from skel_action_ros.errors import SkelActionError
from skel_action_ros.features.stream import extract
from skel_action_ros.io.datasets.kard import LABELS as KARD_LABELS
from skel_action_ros.learn.evaluation.cutting import Clip
from skel_action_ros.learn.evaluation.metrics import score_events, total
from skel_action_ros.learn.train import train
from skel_action_ros.recognize.model import Model, model_path
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.recognize.scorer import open_scorer
from skel_action_ros.synthetic import everyday, perform, script
from skel_action_ros.synthetic.performer import performance

ACTIONS = ("two_hand_wave", "hand_clap")


def dataset(clips):
    recordings = (Clip(joints, label, name=f"{label}.csv").recording() for joints, label in clips)
    return Dataset("takes", tuple(recordings))


@pytest.fixture(scope="module", params=["ammd", "tensor"])
def model(request, tmp_path_factory):
    takes = dataset((perform(action, seed), action) for action in ACTIONS for seed in range(8))
    path = tmp_path_factory.mktemp("models") / "model.npz"
    train(takes, request.param).save(path)
    return Model.load(path)


def events_of(model, frames):
    recognizer = Recognizer(model)
    return recognizer.run(frames) + recognizer.flush()


def scores_of(scorer, rows, labels=2):
    scores = np.full((len(rows), labels), np.nan, np.float32)
    scorer.score(rows, scores)
    return scores


@pytest.mark.parametrize("rate", [15.0, 30.0, 60.0])
def test_each_performance_starts_and_ends_once(model, rate):
    recording = script(ACTIONS * 2, seed=50, rate=rate)
    events = events_of(model, recording.frames)
    assert score_events(events, recording.spans).f1 == 1
    assert [event.phase for event in events] == ["start", "end"] * 4


def test_unknown_movement_is_rejected(model):
    assert not events_of(model, everyday(200, seed=50))
    assert not events_of(model, script(["drink", "side_kick", "punch", "salute"], seed=50).frames)


def test_scores_match_the_plain_version(model):
    rows = extract(script(ACTIONS[:1], seed=51).frames, model.features)
    plain = (naive.LiveAmmd if model.method == "ammd" else naive.LiveTensor)(model)
    expected = np.array([plain.step(posture) for posture in rows["posture"]])
    assert expected.max() > 0.5
    assert scores_of(open_scorer(model, 1), rows) == pytest.approx(expected, abs=0.01)


def test_people_are_scored_apart_frame_by_frame(model):
    one, other = (extract(script([a], seed=52).frames, model.features)[:120] for a in ACTIONS)
    other["slot"] = 1
    scorer = open_scorer(model, 2)
    together = np.array(
        [scores_of(scorer, np.array(pair)) for pair in zip(one, other, strict=True)]
    )
    assert np.array_equal(together[:, 0], scores_of(scorer, one))
    assert np.array_equal(together[:, 1], scores_of(scorer, other))


def test_a_bad_row_does_no_lasting_harm(model):
    rows = extract(script(ACTIONS * 2, seed=50).frames, model.features)
    clean = scores_of(open_scorer(model, 1), rows)
    for name in ("patch_mean", "patch_direction", "spatial", "temporal"):
        rows[name][10:30], rows[name][30:40] = np.nan, np.inf
    scores = scores_of(open_scorer(model, 1), rows)
    assert np.isfinite(scores).all()
    assert scores[-100:] == pytest.approx(clean[-100:], abs=0.01)


def test_damaged_arrays_are_refused(model):
    arrays = model.arrays
    damage = [{"hidden": arrays["hidden"][:, 1:]}, {"output": arrays["output"][:1]}]
    damage += [{"time_constants": arrays["time_constants"] * bad} for bad in (0, -1, np.nan)]
    if model.method == "ammd":
        starts = arrays["starts"]
        damage += [{"starts": bad} for bad in (starts + 1, starts - 1, starts[::-1], starts[:0])]
        damage.append({"patches": arrays["patches"][..., :-1]})
    else:
        damage += [{"words": arrays["words"][..., :0]}, {"widths": arrays["widths"][1:]}]
    for change in damage:
        with pytest.raises(SkelActionError, match=r"model\.npz is damaged"):
            open_scorer(replace(model, arrays=arrays | change), 1)


@pytest.mark.parametrize("method", ["ammd", "tensor"])
def test_one_take_of_one_action_is_enough_to_train(method):
    take = perform("two_hand_wave", 0)
    model = train(dataset([(take, "wave")]), method)
    events = events_of(model, Frames.of_person(np.arange(len(take)) / 30, take))
    assert [event.label for event in events] == ["wave", "wave"]


@pytest.mark.parametrize("method", ["ammd", "tensor"])
def test_useless_recordings_are_named(method):
    take = perform("two_hand_wave", 0)
    for bad in (take[:1], take * np.nan):
        with pytest.raises(SkelActionError, match=r"brief\.csv shows no body"):
            train(dataset([(take, "wave"), (bad, "brief")]), method)


def test_the_path_check_holds_back_a_label_that_the_network_has_wrong(model):
    swapped = model.arrays | {"output": model.arrays["output"][::-1]}
    unchecked = {name: array for name, array in swapped.items() if name != "templates"}
    frames = script(ACTIONS[:1], seed=50).frames
    assert {e.label for e in events_of(replace(model, arrays=unchecked), frames)} == {ACTIONS[1]}
    assert ACTIONS[1] not in {e.label for e in events_of(replace(model, arrays=swapped), frames)}


@pytest.mark.parametrize("method", ["ammd", "tensor"])
def test_rivals_are_never_published(method):
    actions = {"high_arm_wave": "wave", "come_here": "beckon", "salute": "nothing"}
    takes = dataset((perform(a, seed), name) for a, name in actions.items() for seed in range(8))
    model = train(takes, method, rivals=["beckon"])
    assert (model.labels, model.rivals) == (("wave",), ("beckon", "nothing"))
    recording = script(list(actions), seed=50)
    score = score_events(
        events_of(model, recording.frames), [recording.spans[0]._replace(label="wave")]
    )
    assert score.f1 == 1


@pytest.mark.parametrize("method", ["ammd", "tensor"])
def test_an_everyday_action_is_learnt_under_any_name(method):
    english = {"sit_down": "sit_down", "stand_up": "stand_up"}
    heard = []
    for names in (english, {"sit_down": "hinsetzen", "stand_up": "站起"}):
        takes = [performance(a, seed).relabelled(names.get) for a in names for seed in range(16)]
        model = train(Dataset("takes", tuple(takes)), method)
        new = [performance(a, seed).relabelled(names.get) for a in names for seed in range(50, 55)]
        score = total([score_events(events_of(model, r.frames), r.spans) for r in new])
        assert {hit.span.label for hit in score.hits} == set(names.values())
        heard.append([(hit.event.stamp, hit.event.score) for hit in score.hits])
    assert heard[0] == heard[1]


@pytest.mark.parametrize("method", ["ammd", "tensor"])
def test_the_bundled_model_knows_kard_actions(method):
    model, actions = Model.load(model_path("bundled", method)), ["two_hand_wave", "side_kick"]
    assert set(model.labels) == set(KARD_LABELS)
    assert not model.has_skeletons and "KARD" in [credit.name for credit in model.credits]
    events = events_of(model, script(actions, seed=0).frames)
    assert [event.label for event in events if event.phase == "start"] == actions
