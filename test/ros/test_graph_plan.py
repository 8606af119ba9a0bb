"""From arguments and a parameter file to processes. None of it needs ROS."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from xml.etree import ElementTree

import pytest

from skel_action_ros import SkelActionError, __version__
from skel_action_ros.ros.launching.graph import REFUSED, Graph, Next, Orders, absolute_namespace
from skel_action_ros.ros.launching.params_file import read_params
from skel_action_ros.settings.nodes import NODE_GROUPS

ROOT = Path(__file__).parents[2]

ROBOT = """
controller: {ros__parameters: {model: not_ours, frequency: 20}}
/cam1/action_classifier: {ros__parameters: {sensitivity: 0.3}}
cam2:
  action_classifier: {ros__parameters: {sensitivity: 0.9}}
/**/action_classifier: {ros__parameters: {sensitivity: 0.2, max_range: 3, actions: [wave, 7]}}
/**: {ros__parameters: {sensitivity: 0.1, use_sim_time: true, somebody_elses: 1, rate: 50}}
"""


@pytest.fixture
def params(tmp_path):
    def write(text):
        (tmp_path / "params.yaml").write_text(text)
        return tmp_path / "params.yaml"

    return write


def values_of(given):
    graph = Graph(given, "python")
    graph.close()
    return Orders(*json.loads(graph.processes[0].command[-1])).values


@pytest.mark.parametrize(("namespace", "sensitivity"), [("/", 0.2), ("/cam1", 0.3), ("/cam2", 0.9)])
def test_a_robots_own_file_gives_each_namespace_its_values(params, namespace, sensitivity):
    assert read_params(params(ROBOT), namespace) == {
        "sensitivity": sensitivity,
        "max_range": 3.0,
        "actions": ("wave", "7"),
        "use_sim_time": True,
    }


def test_an_argument_beats_the_file_even_at_its_default(params):
    values = values_of({"params_file": str(params(ROBOT)), "sensitivity": "0.5", "attend": None})
    assert (values["sensitivity"], values["max_range"], "attend" in values) == (0.5, 3.0, False)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("action_classifier: {ros__parameters: {sensitivty: 1}}", "no parameter 'sensitivty'"),
        ("action_classifier: {ros__parameters: {sensitivity: high}}", "from 0 to 1"),
        ("action_classifier: {ros__parameters: {bag: a}}", "give it as an argument"),
        ("action_classifier: {sensitivity: 0.5}", "is not under"),
        ("sensitivity: 0.5", "is not under"),
        ("a: &a {b: *a}", "is not under"),
        ("a: [", "expected"),
    ],
)
def test_a_wrong_file_is_refused_in_one_line(params, text, words):
    with pytest.raises(SkelActionError, match=rf"\A.*params.yaml: .*{re.escape(words)}.*\Z"):
        read_params(params(text), "/")


def test_the_shipped_file_holds_every_parameter_at_its_default():
    groups = [asdict(group()) for groups in NODE_GROUPS.values() for group in groups]
    defaults = {name: value for group in groups for name, value in group.items()}
    assert read_params(ROOT / "config" / "recognize.yaml", "/anywhere") == defaults


@pytest.mark.parametrize(
    ("namespace", "within", "full"),
    [
        ("", "", "/"),
        ("cam", "/robot", "/robot/cam"),
        ("robot", "/robot", "/robot"),
        ("/cam", "/robot", "/cam"),
        ("", "/robot", "/robot"),
    ],
)
def test_namespaces_nest_but_are_not_doubled(namespace, within, full):
    assert absolute_namespace(namespace, within) == full


def test_a_bad_namespace_is_refused():
    with pytest.raises(SkelActionError, match="namespace cannot be"):
        absolute_namespace("1st camera")


def test_live_nodes_respawn_but_those_of_a_bag_do_not():
    live, replay = Graph({}, "python"), Graph({"bag": __file__, "single_process": True}, "python")
    assert [[p.after(status) for status in (0, -9, REFUSED)] for p in live.processes] == [
        [Next.RESPAWN, Next.RESPAWN, Next.FAIL]
    ] * 2
    assert [(p.after(0), p.after(-9)) for p in replay.processes] == [
        (Next.FAIL, Next.FAIL),
        (Next.FINISH, Next.FAIL),
    ]
    live.close(), replay.close()


def test_the_manifest_has_the_packages_version():
    assert ElementTree.parse(ROOT / "package.xml").findtext("version") == __version__


def test_rviz_looks_from_the_namespaces_frame_and_may_be_closed(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: None)
    with pytest.raises(SkelActionError, match="rviz2 is not on the PATH"):
        Graph({"rviz": True}, "python")
    monkeypatch.setattr("shutil.which", lambda name: name)
    rviz = Graph({"rviz": True, "namespace": "front"}, "python").processes[-1]
    _, _, view, _, frame = rviz.command
    assert frame == "front/skeleton_view" and "Value: action/markers" in Path(view).read_text()
    assert rviz.after(0) is rviz.after(1) is Next.CARRY_ON
