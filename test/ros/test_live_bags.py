"""Bags played to the nodes give the offline recogniser's events."""

import json
import os
import signal
from contextlib import suppress
from dataclasses import replace

import pytest
from paper_helpers import brief_training  # noqa: F401
from rig import CLASSIFIER, FEATURES, KICK, OK, ROOT, WAVE, is_alive, until

from skel_action_ros import Event
from skel_action_ros.body import ids
from skel_action_ros.body.recording import Recording
from skel_action_ros.cli.main import main
from skel_action_ros.io.datasets import load_dataset
from skel_action_ros.io.recordings import read_recordings, write_recordings
from skel_action_ros.learn.evaluation.cutting import cut_clips
from skel_action_ros.learn.evaluation.metrics import score_events
from skel_action_ros.learn.evaluation.splice import idle_stretches, splice
from skel_action_ros.learn.train import train
from skel_action_ros.synthetic import Act, script

pytest_plugins = ["rig"]


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    """A kick, then a wave that the end of the bag interrupts."""
    frames = script([KICK, Act(WAVE, seconds=6.0)], seed=0, person=0).frames
    path = tmp_path_factory.mktemp("bags") / "a bag"
    write_recordings([Recording("cut", next(frames.chunks(len(frames) - 120)))], path)
    return path


def offline(capsys, *arguments):
    capsys.readouterr()
    assert main(["recognize", "--json", "--model=kard", *map(str, arguments)]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def played(rig, capsys, bag, *options, live=()):
    """The events on the topics, which must be those of `recognize`."""
    expected = offline(capsys, bag, *options)
    graph = rig.command("run", "--bag", bag, "--rate", 0, "--autostart=false", *options, *live)
    until(lambda: rig.node.count_publishers("/diagnostics") >= 2)
    # A node that answers has discovered us, however busy the machine is.
    for step in ("configure", "activate"):
        assert rig.transition(step, FEATURES) and rig.transition(step, CLASSIFIER)
    assert graph.finish() == 0, graph.output
    starts = [event["label"] for event in expected if event["phase"] == "start"]
    with suppress(AssertionError):  # the comparisons below say more
        until(lambda: len(rig.events) >= len(expected) and len(rig.actions) >= len(starts), 10)
    assert rig.actions == starts
    assert [event | {"id": ""} for event in rig.events] == [
        event | {"id": "", **{k: pytest.approx(event[k], abs=1e-6) for k in ("stamp", "end")}}
        for event in expected
    ]
    return [Event.from_json(json.dumps(event)) for event in rig.events]


def last_values(rig, node):
    status = [status for status in rig.statuses if status.name.endswith(node)][-1]
    return ord(status.level), {value.key: value.value for value in status.values}


def test_a_new_kard_person_is_recognised_on_action(rig, capsys, public_data, tmp_path):
    kard = load_dataset(public_data("kard"))
    person = kard.recordings[-1].subject
    others = tuple(r for r in kard.recordings if r.subject != person)
    train(replace(kard, recordings=others)).save(tmp_path / "model.npz")
    cad60 = load_dataset(public_data("cad60")).recordings
    idle = idle_stretches(r for r in cad60 if r.tags["activity"] == "still")
    clips = cut_clips([r for r in kard.recordings if r.subject == person])
    write_recordings([splice(clips, idle)], tmp_path / "bag")

    events = played(rig, capsys, tmp_path / "bag", "--model", tmp_path / "model.npz")

    (truth,) = read_recordings(tmp_path / "bag")
    assert len(truth.spans) == 54
    assert score_events(events, truth.spans).f1 >= 0.90


def test_the_real_azure_bag_plays_with_every_frame_decoded(rig, capsys, public_data):
    bag = public_data("drivers") / "azure_kinect_ros1" / "body_tracking_data.bag"
    played(rig, capsys, bag)
    until(lambda: {FEATURES, CLASSIFIER} <= {s.name.split("/")[-1] for s in rig.statuses}, 10)
    until(lambda: last_values(rig, FEATURES)[1]["frames"] == "933", 10)
    level, values = last_values(rig, FEATURES)
    assert (level, values["bodies"], values["frame_id"]) == (OK, "873", "kinect2_depth_camera_link")
    assert {value for key, value in values.items() if key.startswith("dropped_")} == {"0"}
    assert 0 < float(values["features_p50_ms"]) <= float(values["features_p99_ms"])
    assert last_values(rig, CLASSIFIER)[1]["camera_to_action_p50_ms"] == "unavailable"


def test_one_process_gives_the_same_and_an_open_action_gets_its_end(rig, capsys, bag):
    events = played(rig, capsys, bag, live=["--single-process"])
    assert [(e.phase, e.label) for e in events[-2:]] == [("start", WAVE), ("end", WAVE)]
    assert events[-1].id == events[-2].id
    assert events[-1].latency_ms is None


@pytest.mark.parametrize("method", ["ammd", "tensor"])
def test_the_published_methods_run_through_the_nodes(rig, capsys, tmp_path, method):
    actions = [WAVE, "two_hand_wave", "hand_clap", "drink", KICK]
    write_recordings([script(actions, seed=20, person=1)], tmp_path / "bag")
    played(rig, capsys, tmp_path / "bag", "--method", method)
    assert len(set(rig.actions)) >= 2
    assert rig.actions == [action for action in actions if action in rig.actions]


def test_a_looping_bag_gives_the_same_events_again_until_ctrl_c(rig, bag):
    graph = rig.command("run", "--bag", bag, "--rate", 20, "--loop")
    until(lambda: len(rig.actions) >= 7)
    assert rig.actions[rig.actions.index(KICK) :][:6] == [KICK, WAVE] * 3
    assert "reset" in {event["reason"] for event in rig.events}
    children = graph.children()
    os.killpg(graph.pid, signal.SIGINT)
    assert graph.finish() == 0
    assert not any(map(is_alive, children.values()))
    until(lambda: rig.events[-1]["phase"] == "end", 10)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--model", "nowhere.npz"], "nowhere.npz does not exist"),
        (["--model", ROOT / "LICENSE"], "is damaged or not a model"),
        (["--bag", ROOT / "LICENSE"], "is not a recording"),
        (["--sensitivity", "2"], "give a number from 0 to 1"),
        (["--actions", "fly"], "actions names 'fly'"),
        (["--topic", "no good", "--single-process"], "topic cannot be"),
    ],
)
def test_bad_input_gets_one_line_and_a_failure(rig, options, words):
    graph = rig.command("run", "--log-level", "error", *options)
    assert graph.finish() == 1
    (line,) = graph.output.splitlines()
    assert words in line


def test_a_long_id_crosses_from_the_player_through_both_nodes(rig, capsys, tmp_path):
    frames, name = script([WAVE], seed=0, person=0).frames, "visitor at the desk"
    frames.ids[:] = ids.encode(name)
    write_recordings([Recording("named", frames)], tmp_path / "named.csv")
    played(rig, capsys, tmp_path / "named.csv")
    assert {event["person"] for event in rig.events} == {name}
