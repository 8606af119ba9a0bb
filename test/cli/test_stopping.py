"""A command that is stopped, or cannot go on, loses nothing and leaves nothing behind."""

import signal
import subprocess
import sys

import pytest

from skel_action_ros import SkelActionError
from skel_action_ros.cli.main import main
from skel_action_ros.io.recordings import check_output, write_recordings
from skel_action_ros.synthetic import script

STOPPED_WHILE_SAVING = """
import os, signal, sys
from skel_action_ros.cli.main import main
signal.signal(signal.SIGHUP, signal.SIG_DFL)
os.fsync = lambda _: signal.raise_signal(int(sys.argv[1]))
sys.exit(main(sys.argv[2:]))
"""


@pytest.fixture
def recording(tmp_path):
    write_recordings([script(["bend"], pause=0.2)], tmp_path / "in.csv")
    return tmp_path / "in.csv"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_saving_leaves_the_old_file_and_no_other(tmp_path, recording, stop):
    old = tmp_path / "old.csv"
    old.write_text("mine")
    words = [int(stop), "convert", recording, "-o", old, "--force"]
    done = subprocess.run(
        [sys.executable, "-c", STOPPED_WHILE_SAVING, *map(str, words)], capture_output=True
    )
    assert done.returncode == 130 and b"Traceback" not in done.stderr
    assert old.read_text() == "mine" and set(tmp_path.iterdir()) == {recording, old}


@pytest.mark.parametrize("name", ["in.csv/a.csv", "in.csv/bag", "folder.csv", "a?b/bag"])
def test_an_output_that_cannot_be_written_is_refused_before_recording(tmp_path, recording, name):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(SkelActionError, match="choose"):
        check_output(tmp_path / name, force=True)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "words",
    [
        "in.csv -o days",
        "in.csv -o takes",
        "in.csv -o backed",
        "in.csv -o bag/bag.db3",
        "in.csv -o bag/bag_1.db3",
        "in.csv -o bag/labels.csv",
        "in.csv -o in.labels.csv",
        "in.csv --labels other.csv -o other.csv",
        "in.csv --idle other.csv -o other.csv",
        "clips -o clips/bend/1_1.csv",
    ],
)
def test_force_replaces_one_earlier_output_and_nothing_else(
    tmp_path, recording, monkeypatch, capsys, words
):
    monkeypatch.chdir(tmp_path)
    names = "days/days.mcap days/days_off.db3 takes/a_1.db3 takes/a_2.db3 backed bag other.csv"
    for name in (*names.split(), "clips/bend/1_1.csv"):
        write_recordings([script(["bend"], pause=0.2)], name)
    (tmp_path / "backed/backed.tar.zstd").write_text("mine")
    before = contents(tmp_path)
    assert main(["convert", *words.split(), "--force"]) == 1
    assert "choose another" in capsys.readouterr().err and contents(tmp_path) == before
    for earlier in ("bag", "days/days.mcap", "other.csv"):
        assert main(["convert", "in.csv", "-o", earlier, "--force"]) == 0


def test_a_tilde_is_the_home_folder_unless_it_begins_a_name(tmp_path, recording, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    recording.rename("~old.csv")
    assert main(["inspect", "~old.csv", "--draw=~/new/a.png"]) == 0
    assert main(["evaluate", "~old.csv", "--model", "kard", "--report=~/report"]) == 0
    assert {"a.png", "index.html"} <= {path.name for path in contents(tmp_path / "home")}
    assert not (tmp_path / "~").exists()


@pytest.mark.parametrize(("command", "flag"), [("recognize", "--render"), ("inspect", "--draw")])
def test_a_picture_never_replaces_its_recording(recording, command, flag):
    before = recording.read_bytes()
    assert main([command, str(recording), flag, str(recording), "--force"]) == 1
    assert recording.read_bytes() == before


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(MemoryError(), "out of memory"), (ModuleNotFoundError(name="rosbags"), "lacks rosbags")],
)
def test_a_lack_of_memory_or_of_a_library_gets_one_line(monkeypatch, capsys, fault, cause):
    def run(arguments):
        raise fault

    monkeypatch.setattr("skel_action_ros.cli.commands.inspect.run", run)
    assert main(["inspect", "bag"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
