"""Training the fused method, for streams and for clips."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from stream_helpers import alone, heard, play, scene

from skel_action_ros import ActionClassifier, Recognizer, SkelActionError, synthetic, teach
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import mirrored
from skel_action_ros.body.recording import Dataset, Recording, Span
from skel_action_ros.cli.main import main
from skel_action_ros.io.recordings import write_recordings
from skel_action_ros.learn.alignment import BACKGROUND
from skel_action_ros.learn.archive import recordings_of
from skel_action_ros.learn.evaluation.metrics import GRACE
from skel_action_ros.learn.examples import examples_of
from skel_action_ros.learn.fused.traits import traits_of
from skel_action_ros.learn.train import refit, train, warnings_about
from skel_action_ros.recognize.model import Model
from skel_action_ros.settings.features import FeatureSettings
from skel_action_ros.synthetic import Act

OWN = ["come_here", "punch", "squat"]


def recorded(acts, seed, labels=None):
    recording = synthetic.script(acts, seed)
    names = labels or [span.label for span in recording.spans]
    spans = tuple(s._replace(label=n) for s, n in zip(recording.spans, names, strict=True))
    return replace(recording, spans=spans, subject=f"s{seed}")


def hears(model, acts, seed=50):
    return heard(play(alone(*scene(acts, seed)[:2]), Recognizer(model)))


def test_labels_whose_takes_are_heard_wrongly_are_named():
    acts, alike = [*OWN, "salute", "salute"], ["hello", "goodbye"]
    people = (recorded(acts, seed, OWN + alike[:: (-1) ** seed]) for seed in range(3))
    dataset = Dataset("own", tuple(people))
    model = train(dataset)
    assert hears(model, OWN) == OWN
    warnings = warnings_about(model, dataset)
    assert warnings and all("hello" in text or "goodbye" in text for text in warnings)


def test_the_way_into_an_action_counts_for_it_more_and_more_and_never_for_another():
    (example,) = examples_of([recorded(["punch", "salute"], 0)], FeatureSettings())
    targets, scores = example.rising()
    for take in (0, 1):
        own = np.flatnonzero(targets == take)
        assert (np.diff(own) == 1).all() and (np.diff(scores[own]) >= 0).all()
        assert (scores[own[0]], scores[own[-1]]) == (0, 1)
        assert targets[own[0] - 1] == BACKGROUND
    assert not scores[targets < 0].any()


@settings(max_examples=12)
@given(st.floats(125, 400), st.floats(0.3, 2))
@example(200, 0.3)
def test_a_recording_of_any_length_is_cut_between_its_takes(seconds, lasts):
    """Each cut falls just after a take, which may still score there."""
    joints = synthetic.perform("punch", 0, pause=1.0)[::3]
    times = np.arange(0, seconds, 0.1)
    frames = Frames.of_person(times, np.resize(joints, (len(times), 15, 3)))
    spans = tuple(Span(end - lasts, end, "punch") for end in np.arange(119.95, seconds, 120))
    examples = examples_of([Recording("", frames, spans)], FeatureSettings())
    assert sum(len(example.times) for example in examples) == len(times)
    assert traits_of(examples)["punch"].takes == len(spans)
    assert all(example.rising()[1].max() <= 1 for example in examples)


def test_a_refit_keeps_trained_and_taught_actions():
    trained = train(Dataset("own", tuple(recorded(OWN, seed) for seed in range(3))), keep=True)
    model = refit(teach("stop", [synthetic.perform("stop", 7, pause=1.5)], trained))
    assert hears(model, [*OWN, "stop"]) == [*OWN, "stop"]


@pytest.mark.parametrize("names", [("point left", "point right"), ("links", "rechts")])
def test_mirror_images_under_two_labels_are_sided(names):
    acts = [Act("point", "left"), Act("point", "right")]
    model = train(Dataset("own", (recorded([*acts, "punch"] * 2, 0, [*names, "punch"] * 2),)))
    assert hears(model, [*acts, Act("punch", "left")]) == [*names, "punch"]


def test_the_mirror_image_of_a_sided_action_is_silent():
    model = train(Dataset("own", (recorded(["point"] * 2, 0),)), sided=["point"])
    assert hears(model, [Act("point", "left"), Act("point", "right")]) == ["point"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A continuous recording with a table beside it, and a model trained on them."""
    folder = tmp_path_factory.mktemp("training")
    recording = recorded(OWN * 2, 0)
    write_recordings([replace(recording, spans=())], folder / "day.csv")
    rows = [f"{span.start},{span.end},{span.label}" for span in recording.spans]
    (folder / "table.csv").write_text("\n".join(["start,end,label", *rows]))
    write_recordings([recorded(["salute"] * 2, 1)], folder / "other.csv")
    words = ["train", folder / "day.csv", "--labels", folder / "table.csv"]
    words += ["--background", folder / "other.csv", "-o", folder / "model.npz"]
    assert main(list(map(str, words))) == 0
    return folder


def test_train_then_recognize(folder, capsys):
    write_recordings([recorded([*OWN, "salute"], 9)], folder / "new.csv")
    words = ["recognize", str(folder / "new.csv"), "--model", str(folder / "model.npz")]
    assert main([*words, "--json"]) == 0
    events = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(e["phase"], e["label"]) for e in events] == [
        (phase, label) for label in OWN for phase in ("start", "end")
    ]
    assert main([*words, "--actions", "punch"]) == 0
    (line,) = capsys.readouterr().out.splitlines()
    assert "punch" in line


def test_a_model_is_fitted_again_from_its_skeletons_or_stripped_of_them(folder, capsys):
    model, again, bare = (str(folder / f"{name}.npz") for name in ("model", "again", "bare"))
    assert [len(r.spans) for r in recordings_of(Model.load(model))] == [6, 0]
    assert main(["train", model, "-o", again]) == 0
    assert "--strip" in capsys.readouterr().out
    np.testing.assert_allclose(*(Model.load(p).arrays["head"] for p in (model, again)), atol=1e-4)
    assert main(["train", model, "--strip", "-o", bare]) == 0
    assert not any("skeletons" in name for name in Model.load(bare).arrays)
    assert hears(Model.load(bare), OWN) == OWN
    assert (
        main(["train", bare, "-o", again, "--force"])
        == main(["train", model, "--strip", "-o", model])
        == 1
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["train", "day.csv", "-o", "new.npz"], "nothing is labelled"),
        (["train", "other.csv", "-o", "day.csv"], "no model"),
        (["train", "other.csv", "-o", "no/where.npz"], "folder that exists"),
        (["train", "other.csv", "-o", "new.npz", "--sided", "wave"], "choose from salute"),
        (["train", "other.csv", "-o", "model.npz"], "is a model already: add --force"),
        (["recognize", "absent.csv"], "does not exist"),
        (["recognize", "day.csv", "--model", "day.csv"], "not a model"),
        (["recognize", "day.csv", "--sensitivity", "high"], "from 0 to 1"),
    ],
)
def test_bad_commands_get_one_line(folder, monkeypatch, capsys, words, message):
    monkeypatch.chdir(folder)
    assert main(words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def clips(seeds):
    return [synthetic.perform(act, seed) for seed in seeds for act in OWN], OWN * len(seeds)


def test_the_estimator_follows_scikit_learn():
    search = GridSearchCV(ActionClassifier(), {"rate": [15.0, 30.0]}, cv=2).fit(*clips(range(4)))
    fitted = pickle.loads(pickle.dumps(search.best_estimator_))  # as joblib does between workers
    assert fitted.score(*clips([8, 9])) == 1
    assert list(fitted.predict([mirrored(clip) for clip in clips([8])[0]])) == OWN
    assert not hasattr(clone(fitted), "classes_")


def test_the_estimator_takes_odd_clips():
    ordinary, _ = clips([0])
    odd = [ordinary[0][:1], np.repeat(ordinary[0][:1], 50, axis=0), ordinary[0].copy()]
    odd[2][1:] = np.nan
    assert list(ActionClassifier().fit(ordinary[:1], [7]).predict(odd)) == [7] * 3
    assert list(ActionClassifier().fit(ordinary + odd, [1, 2, 3, 4, 4, 4]).predict(ordinary)) == [
        1, 2, 3,
    ]  # fmt: skip
    with pytest.raises(SkelActionError, match=r"clip 1 has the shape \(5, 20, 3\)"):
        ActionClassifier().fit([ordinary[0], np.zeros((5, 20, 3))], [1, 2])
    with pytest.raises(SkelActionError, match="3 labels"):
        ActionClassifier().fit(ordinary, [1])


def test_a_score_is_the_chance_that_a_new_person_is_performing_the_action():
    recognizer = Recognizer(train(Dataset("own", tuple(recorded(OWN, s) for s in range(3)))))
    stream, chances, truths = recorded(OWN * 2, 50), [], []
    for stamp, joints in zip(*stream.frames.track(), strict=True):
        recognizer.step(stamp, {1: joints})
        doing = [s.label for s in stream.spans if s.start <= stamp <= s.end + GRACE]
        for label, chance in recognizer.classifier.people()[0]["scores"].items():
            chances.append(chance)
            truths.append(label in doing)
    chances, truths = np.array(chances), np.array(truths)
    for chosen in (chances < 0.5, chances >= 0.5):
        assert chances[chosen].mean() == pytest.approx(truths[chosen].mean(), abs=0.12)


def test_time_labelled_idle_is_background_and_never_a_label(tmp_path):
    write_recordings([recorded(["punch", "salute"], 0, ["punch", "Idle"])], tmp_path / "a_1.csv")
    write_recordings([recorded(["salute"], 1, ["none"])], tmp_path / "a_2.csv")
    assert main(["train", str(tmp_path), "-o", str(tmp_path / "m.npz")]) == 0
    model = Model.load(tmp_path / "m.npz")
    assert model.labels == ("punch",)
    assert hears(model, ["salute", "punch"]) == ["punch"]
