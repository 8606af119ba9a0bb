"""`teach --from` and `forget`, and a sitting whose recogniser is played from memory."""

import json
import os
import select
import shlex
from contextlib import nullcontext
from html import escape
from itertools import cycle
from unittest.mock import Mock

import numpy as np
import pytest
from teach_helpers import ODD_LABEL, heard, shown, two_actions

from skel_action_ros import SkelActionError
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording
from skel_action_ros.cli.main import main
from skel_action_ros.cli.model_output import Output
from skel_action_ros.cli.teaching import delivery, live_takes, teach_run
from skel_action_ros.cli.terminal import Terminal
from skel_action_ros.io.recordings import read_recordings, write_recordings
from skel_action_ros.recognize.model import Model, model_path
from skel_action_ros.synthetic import Act, script


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def recorded(action):
    for number, joints in enumerate(shown(action, (3, 4))):
        frames = Frames.of_person(np.arange(len(joints)) / 30, joints)
        write_recordings([Recording("", frames)], f"{action}/{number}.csv")
    return action


def test_the_output_grows_and_shrinks_and_nothing_is_replaced_unasked(folder, capsys):
    two_actions().save("m.npz")
    (folder / "notes.txt").write_text("mine")
    stop = ["teach", "stop", "--from", recorded("stop")]
    before = (folder / "m.npz").read_bytes()
    assert main([*stop, "-o", "m.npz", "--base", "bundled"]) == 1
    assert main([*stop, "-o", "notes.txt"]) == 1
    assert main([*stop, "-o", str(model_path("bundled")), "--force"]) == 1
    assert main(["teach", "a", "b", "--from", "stop", "-o", "m.npz"]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 4
    assert ((folder / "m.npz").read_bytes(), (folder / "notes.txt").read_text()) == (before, "mine")

    assert main([*stop, "-o", "m.npz", "--sided"]) == 0
    assert "stop: well separated" in capsys.readouterr().out
    assert main(["forget", "squat", "-o", "m.npz"]) == 0
    acts = "squat", "stop", Act("stop", "left"), "come_here"
    assert heard(Model.load("m.npz"), *acts) == ["stop", "come_here"]
    assert main(["train", "stop", "-o", "m.npz"]) == 1
    assert "is a model already" in capsys.readouterr().err


def test_not_even_force_replaces_an_input(folder, capsys):
    take = folder / recorded("stop") / "0.csv"
    before = take.read_bytes()
    for command in (["teach", "x", "--from"], ["train"]):
        for source in ("stop", "stop/0.csv"):
            assert main([*command, source, "-o", str(take), "--force"]) == 1
    assert capsys.readouterr().err.count("would replace the input") == 4
    assert take.read_bytes() == before


def test_inspect_numbers_the_takes_that_forget_removes(capsys):
    two_actions().save("m.npz")
    assert (
        main(["teach", "halt, please", "--from", recorded("stop"), "-o", "m.npz", "--sided"]) == 0
    )
    assert main(["teach", "--nothing", "--from", recorded("salute") + "/0.csv", "-o", "m.npz"]) == 0
    assert main(["forget", "--takes", "1", "-o", "m.npz"]) == 0
    capsys.readouterr()
    assert main(["inspect", "m.npz"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert 'sided "halt, please"' in lines
    takes = "come_here: 1", "squat: 2 to 3", '"halt, please": 4 to 5', "nothing: 6"
    assert [line for line in lines if line.startswith("takes")] == [f"takes {t}" for t in takes]


def test_a_collision_from_recordings_is_saved_apart_and_never_goes_live(folder, capsys):
    two_actions().save("m.npz")
    again = ["teach", "beckon", "--from", recorded("come_here"), "-o", "m.npz"]
    assert main([*again, "--live"]) == 1
    assert "beckon" not in Model.load("m.npz").labels
    assert "beckon" in Model.load("m_colliding.npz").labels
    assert main(again) == 1
    assert "beckon" not in Model.load("m.npz").labels
    assert main([*again, "--accept-collisions"]) == 0
    assert "beckon" in Model.load("m.npz").labels
    assert capsys.readouterr().err.count("beckon collides with come_here") >= 3


def test_a_label_stays_plain_text(folder, capsys):
    assert main(["teach", ODD_LABEL, "--from", recorded("come_here"), "-o", "m.npz"]) == 0
    assert f"{ODD_LABEL}: well separated" in capsys.readouterr().out
    stream = script(["come_here"], 9, 15, person=1, pause=1.0)
    spans = (stream.spans[0]._replace(label=ODD_LABEL),)
    for name in ("s.csv", "bag"):
        write_recordings([Recording("", stream.frames, spans)], name)
        assert read_recordings(name)[0].spans[0].label == ODD_LABEL
    assert ',"=' not in (folder / "s.csv").read_text()

    quoted = '"{}"'.format(ODD_LABEL.replace('"', '""'))
    command = ["recognize", "s.csv", "--model", "m.npz", "--json", "--render", "s.gif"]
    assert main([*command, "--actions", quoted]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [json.loads(line)["label"] for line in lines] == [ODD_LABEL] * 2
    assert main(["evaluate", "s.csv", "--model", "m.npz", "--report", "report"]) == 0
    (page,) = (path.read_text() for path in folder.glob("report/*.html"))
    assert escape("<b>Viens") in page and "<b>Viens" not in page


class Stage:
    """A recogniser's link and a terminal. At each GO its person does the next of `actions`."""

    def __init__(self, monkeypatch, actions, answers=()):
        self.state = {"host": "robot", "actions": [], "active": True}
        self.actions, self.answers, self.swapped = list(actions), list(answers), []
        self._rest, self._queue, self._sent = cycle(shown("stop")[0][:2]), [], 0
        terminal = Terminal()
        terminal.attended, status = bool(answers), terminal.status
        terminal.status = lambda text, cue=False: (self._watch(text), status(text, cue))
        self._going = False
        monkeypatch.setattr(teach_run, "Terminal", lambda: terminal)
        monkeypatch.setattr(delivery, "connect", lambda _: nullcontext(self))
        monkeypatch.setattr(live_takes.time, "sleep", lambda _: None)
        terminal.ask = lambda *_: self.answers.pop(0) if terminal.attended else None
        self.swap = self.swapped.append

    def _watch(self, status):
        if "GO" in status and not self._going:
            action = self.actions.pop(0)
            if action is KeyboardInterrupt:
                raise action
            (joints,) = shown(action, [len(self.actions)])
            rest = next(self._rest)
            self._queue = list(joints[30:] + rest[2] - joints[0, 2])
            self._rest = cycle(self._queue[-2:])
        self._going = "GO" in status

    def frames(self, timeout=0.5):
        joints = [self._queue.pop(0) if self._queue else next(self._rest) for _ in range(10)]
        joints += np.random.default_rng(self._sent).normal(0, 0.002, (10, 15, 3))
        self._sent += 10
        return Frames.of_person(np.arange(self._sent - 10, self._sent) / 30, joints)


LIVE = ["-o", "m.npz", "--countdown", "0"]


def test_a_sitting_asks_about_sides_and_offers_a_retake(monkeypatch, folder, capsys):
    stage = Stage(monkeypatch, ["point", "squat", "point", "point"], ["y", ""])
    assert main(["teach", "there", *LIVE]) == 0
    assert "Person 1 is teaching" in capsys.readouterr().out
    assert (stage.actions, stage.answers) == ([], [])
    assert [path.name for path in (*stage.swapped, *folder.iterdir())] == ["m.npz"] * 2
    assert heard(Model.load("m.npz"), "point", Act("point", "left"), "squat") == ["there"]


@pytest.mark.parametrize("full_disk", [False, True], ids=["Ctrl-C", "a full disk"])
def test_takes_outlive_a_late_failure(monkeypatch, capsys, full_disk):
    def fail(*_):
        raise SkelActionError("No space left on device")

    stage = Stage(monkeypatch, ["come_here", "squat" if full_disk else KeyboardInterrupt])
    with monkeypatch.context() as disk:
        disk.setattr(Model, "save", fail)
        assert main(["teach", ODD_LABEL, "squat", "--takes", "1", *LIVE]) in (1, 130)
    assert not stage.swapped
    command = capsys.readouterr().out.partition("To use them: ")[2]
    assert main(shlex.split(command)[1:]) == 0
    expected = [ODD_LABEL, "squat"] if full_disk else [ODD_LABEL]
    assert heard(Model.load(stage.swapped[0]), "come_here", "squat") == expected


@pytest.mark.parametrize(("aside", "status"), [(0.1, 0), (1.5, 1)], ids=["a new id", "a bystander"])
def test_only_somebody_in_the_teachers_place_goes_on_teaching(monkeypatch, capsys, aside, status):
    stage = Stage(monkeypatch, ["stop"] * 3)  # one is cut short by the change
    own, keep, taken = stage.frames, teach_run.TakeBackup.keep, []

    def frames(_=None):
        seen = own()
        moved = seen.joints + np.array([0, aside, 0])
        return Frames.of_person(seen.stamps, moved, 2) if taken else seen

    def keep_and_leave(safe, take):
        taken.append(keep(safe, take))
        monkeypatch.setattr(live_takes, "_PATIENCE", 0.5 if status else 60)

    stage.frames = frames
    monkeypatch.setattr(teach_run.TakeBackup, "keep", keep_and_leave)
    assert main(["teach", "stop", "--takes", "2", *LIVE]) == status
    out, err = capsys.readouterr()
    assert ("Person 2 is teaching" in out, "where you stood" in err) == (not status, bool(status))


def test_a_sitting_does_not_erase_what_was_taught_meanwhile(monkeypatch, capsys):
    stage = Stage(monkeypatch, ["stop"])
    monkeypatch.setattr(teach_run.teach, "rehearse", lambda: two_actions().save("m.npz"))
    assert main(["teach", "stop", "--takes", "1", *LIVE]) == 1
    out, err = capsys.readouterr()
    assert "changed by something else" in err and not stage.swapped
    assert main(shlex.split(out.partition("To use them: ")[2])[1:]) == 0
    assert Model.load("m.npz").labels == ("come_here", "squat", "stop")


def test_trying_a_failed_save_again_spares_what_was_written_meanwhile(folder, monkeypatch):
    output, answers = Output(folder / "m.npz"), iter(["", "other.npz"])

    def ask(_):
        monkeypatch.setattr(Model, "save", save)
        output.path.write_text("theirs")
        return next(answers)

    save = Model.save
    monkeypatch.setattr(Model, "save", Mock(side_effect=SkelActionError("No space left")))
    assert delivery.save(two_actions(), output, Mock(ask=ask)).name == "other.npz"
    assert output.path.read_text() == "theirs"


def test_a_read_only_model_is_not_replaced(folder, capsys):
    two_actions().save("m.npz")
    (folder / "m.npz").chmod(0o444)
    assert main(["forget", "squat", "-o", "m.npz", "--force"]) == 1
    assert "m.npz is read-only" in capsys.readouterr().err
    assert Model.load("m.npz").labels == two_actions().labels


def test_a_model_that_the_recogniser_would_refuse_is_refused_first(monkeypatch, capsys):
    two_actions().save("m.npz")
    stage = Stage(monkeypatch, ["stop"])
    stage.state["actions"] = ["come_here", "squat"]
    assert main(["forget", "squat", "-o", "m.npz", "--live"]) == 1
    assert main(["teach", "stop", "-o", "new.npz"]) == 1
    assert "/action_classifier actions come_here\n" in capsys.readouterr().err
    assert (Model.load("m.npz").labels, stage.actions) == (two_actions().labels, ["stop"])


def test_a_terminal_asks_until_it_understands_and_a_late_answer_is_dropped(monkeypatch):
    keyboard, line = os.openpty()
    typed = [b"", b"perhaps\n", b"N\n", b"\n"]
    prompts = Mock()
    prompts.write.side_effect = lambda text: "?" in text and os.write(keyboard, typed.pop(0))
    with open(line) as stdin, open(keyboard, "rb"):
        monkeypatch.setattr("sys.stdin", stdin)
        monkeypatch.setattr("sys.stdout", prompts)
        terminal = Terminal()
        assert terminal.agrees("Again?", True, patience=0.01)
        os.write(keyboard, b"y\n")
        select.select([stdin], [], [])
        assert not terminal.agrees("Sided?", True)
        assert not terminal.agrees("Live?", False)
    assert not typed
