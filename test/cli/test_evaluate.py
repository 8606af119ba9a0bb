"""`skel-action evaluate`, from the command line."""

import base64
import json
import re
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from page_helpers import Page

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.cli.main import main
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.datasets import load_dataset
from skel_action_ros.io.recordings import write_recordings
from skel_action_ros.learn.evaluation.cutting import Clip, cut_clips
from skel_action_ros.learn.evaluation.parallel import run_all
from skel_action_ros.learn.train import train
from skel_action_ros.synthetic import perform, script

MARKUP = "<script>$_{x$ & 手"
LABELS = {"side_kick": "side_kick", "two_hand_wave": MARKUP}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Two synthetic people, as a folder of clips and as labelled streams, and a model of them."""
    folder = tmp_path_factory.mktemp("evaluate")
    for person in (1, 2):
        stream = script([*LABELS] * 2, person, person=person)
        spans = tuple(span._replace(label=LABELS[span.label]) for span in stream.spans)
        stream = replace(stream, spans=spans, subject=f"p{person}")
        write_recordings([stream], folder / "streams" / f"{person}.csv")
        for take, (action, label) in enumerate([*LABELS.items()] * 2):
            frames = Clip(perform(action, take, person=person), label).recording().frames
            path = folder / "clips" / label / f"p{person}_{take}.csv"
            write_recordings([Recording("take", frames)], path)
    train(load_dataset(folder / "streams")).save(folder / "model.npz")
    return folder


@pytest.fixture
def evaluate(capsys):
    def run(*words):
        assert main(["evaluate", "--json", "--jobs", "1", *map(str, words)]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_kard_new_person_reaches_99_percent(public_data, evaluate):
    figures = evaluate(public_data("kard"), "--protocol", "new-person")
    assert figures["clips"] == 540
    assert figures["accuracy"] >= 0.99


def test_clips_are_tested_on_new_people_by_default(data, evaluate):
    figures = evaluate(data / "clips")
    assert (figures["protocol"], figures["accuracy"], figures["clips"]) == ("new-person", 1, 8)
    assert list(figures["accuracy_by_fold"]) == ["person p1", "person p2"]
    assert "f1" not in figures


def test_one_person_is_split_at_random(data, evaluate):
    figures = evaluate(data / "streams" / "1.csv", "--runs", 1)
    assert (figures["protocol"], figures["clips"]) == ("setup-b", 2)


def test_clips_through_the_streaming_path(data, evaluate):
    words = ("--protocol", "cross-subject", "--score", "streamed-clips")
    assert evaluate(data / "clips", *words)["accuracy"] == 1


def test_a_model_on_clips_and_on_streams(data, evaluate):
    model = ("--model", data / "model.npz")
    figures = evaluate(data / "clips", *model)
    assert (figures["accuracy"], figures["trained_on_this_data"]) == (1, False)
    figures = evaluate(data / "streams", *model)
    assert figures["trained_on_this_data"]
    assert (figures["f1"], figures["hits"], figures["false_per_minute"]) == (1, 8, 0)
    assert evaluate(data / "streams", *model, "--max-range", 0.1)["missed"] == 8


def test_actions_outside_the_labels_are_background(data, evaluate):
    figures = evaluate(data / "streams", "--model", data / "model.npz", "--labels", "side_kick")
    assert (figures["hits"], figures["false"]) == (4, 4)
    assert figures["false_per_minute"] == pytest.approx(4 / 60 / figures["hours"])


def test_labels_that_the_model_lacks_are_named_and_left_out(data, evaluate):
    figures = evaluate(data / "clips", "--model", "kard")
    assert (figures["clips"], figures["unknown_labels"]) == (4, [MARKUP])


def test_streams_give_both_kinds_of_figure_and_a_whole_report(data, evaluate, tmp_path):
    figures = evaluate(data / "streams", "--protocol", "cross-subject", "--report", tmp_path / "r")
    assert figures["accuracy"] == 1
    assert figures["hits"] + figures["missed"] == 4
    assert figures["f1"] > 0.7

    page = Page(tmp_path / "r" / "index.html")
    assert "script" not in page.tags
    assert MARKUP in page.texts
    for heading in ("Confusion matrix", "By action", "Timeline", "Worst mistakes"):
        assert sum(text.startswith(heading) for text in page.texts) >= 2
    plots = [re.fullmatch("data:image/svg\\+xml;base64,(.*)", url)[1] for url in page.sources]
    clips, stream, features = (
        " ".join(ElementTree.fromstring(base64.b64decode(plot)).itertext()) for plot in plots
    )
    assert MARKUP in clips and MARKUP in stream
    assert "CMLP segments" in features and "singular value" in features


def test_a_report_draws_each_mistake_at_the_time_that_recognize_gives(evaluate, tmp_path, capsys):
    first, second = (script(["side_kick"], seed) for seed in (1, 2))
    mislabelled = second.relabelled(lambda _: "bend")
    write_recordings([first, mislabelled], path := tmp_path / "a <b> & c.csv")
    assert main(["recognize", str(path), "--model=kard", "--json"]) == 0
    false = json.loads(capsys.readouterr().out.splitlines()[-1])
    evaluate(path, "--model", "kard", "--report", tmp_path)
    page = Page(tmp_path / "index.html")
    places = [re.match(rf"(\S+) to \S+ s of {re.escape(str(path))}", text) for text in page.texts]
    event, miss = (float(place[1]) for place in places if place)
    assert event == pytest.approx(false["start"], abs=0.2) and false["label"] == "side_kick"
    assert first.frames.stamps[-1] < miss < false["stamp"]
    assert page.tags.count("animate") == 2 * 4 and "b" not in page.tags


def test_a_report_replaces_only_a_report(data, evaluate, tmp_path, capsys):
    words = [data / "clips", "--model", data / "model.npz", "--report", tmp_path]
    (page := tmp_path / "index.html").write_text("my site")
    assert main(["evaluate", *map(str, words)]) == 1
    assert "--force" in capsys.readouterr().err
    assert page.read_text() == "my site"
    evaluate(*words, "--force")
    evaluate(*words)
    assert "Confusion matrix" in Page(page).texts


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--protocol", "best"], "new-person"),
        (["--protocol", "new-person", "--model", "bundled"], "drop one"),
        (["--labels", "juggle"], "no action 'juggle'"),
        (["--model", "absent.npz"], "absent.npz"),
        (["--sensitivity", "0.9"], "no effect on the clip classifier"),
        (["--jobs", "-1"], "jobs cannot be"),
    ],
)
def test_a_wrong_request_gets_one_line(data, capsys, words, cause):
    assert main(["evaluate", str(data / "clips"), *words]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_parallel_jobs_keep_their_order_and_their_errors():
    assert run_all(abs, [-3, 2, -1], cores=2) == [3, 2, 1]
    with pytest.raises(SkelActionError, match="does not exist"):
        run_all(load_dataset, ["absent", "gone"], cores=2)


def test_a_scheduler_without_dask_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(SkelActionError, match="needs Dask"):
        run_all(abs, [1], scheduler="tcp://127.0.0.1:8786")


def test_an_empty_room_proves_no_false_rate(tmp_path, capsys):
    np.save(tmp_path / "empty.npy", np.zeros((90, 15, 3)))
    assert main(["evaluate", str(tmp_path / "empty.npy"), "--model=bundled", "--file-rate=30"]) == 1
    assert "nobody stays in view" in capsys.readouterr().err


def test_a_wild_stamp_does_not_stretch_a_clip_for_years():
    joints = perform("bend")
    stamps = np.append(np.arange(len(joints) - 1) / 30, 1e9)
    recording = Recording("wild", Frames.of_person(stamps, joints), (Span(0, 1e9, "bend"),))
    (clip,) = cut_clips([recording])
    assert len(clip.joints) < len(joints) + 400
    np.testing.assert_allclose(clip.joints[: len(joints) - 1], joints[:-1], atol=1e-4)
