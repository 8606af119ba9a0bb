"""Teaching over DDS while the graph runs."""

import pytest
from rig import KICK, Camera, acted, domain, new_rig, until  # noqa: F401
from teach_helpers import ODD_LABEL

from skel_action_ros.io.recordings import read_recordings


@pytest.fixture(scope="module")
def live(domain):  # noqa: F811
    with new_rig() as rig:
        rig.camera = Camera(rig)
        rig.command("run", "--reliable", "--max-age", 60)
        rig.ready()
        yield rig


def show(live, teacher, take, action):
    until(lambda: f"Take {take} of 2: GO" in teacher.output or teacher.poll() is not None)
    live.camera.play(acted(action))


def test_action_unmutes_and_the_takes_remain_when_teach_is_killed(live, tmp_path):
    teacher = live.command("teach", "kick", "-o", tmp_path / "m.npz", "--takes=2", "--countdown=0")
    show(live, teacher, 1, KICK)
    until(lambda: "Take 1 of 2: got it" in teacher.output)
    teacher.kill()
    assert live.actions == []
    live.state(lambda state: not state["muted_by"])
    assert live.perform(live.camera, KICK) == [KICK]
    (take,) = tmp_path.glob("m_takes_*/*.csv")
    assert read_recordings(take)[0].spans[0].label == "kick"


def test_an_action_taught_while_the_graph_runs_is_heard(live, tmp_path):
    options = "--takes=2", "--countdown=0", "--base=kard"
    teacher = live.command("teach", ODD_LABEL, "-o", tmp_path / "m.npz", *options)
    for take in (1, 2):
        show(live, teacher, take, "punch")
    assert teacher.finish() == 0
    assert [path.name for path in tmp_path.iterdir()] == ["m.npz"]
    state = live.state(lambda state: not state["muted_by"])
    assert ODD_LABEL in state["people"][0]["scores"]
    assert live.perform(live.camera, "punch", KICK) == [ODD_LABEL, KICK]
    assert live.set("actions", [ODD_LABEL]).successful
    assert live.perform(live.camera, "punch", KICK) == [ODD_LABEL]
    assert ODD_LABEL in [event["label"] for event in live.events]
