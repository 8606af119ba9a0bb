"""What a newcomer is told after a slip, or when nothing is recognised."""

import subprocess
import sys
from pathlib import Path

import pytest

from skel_action_ros.cli.main import main
from skel_action_ros.io.recordings import write_recordings
from skel_action_ros.synthetic import script

DEMO = Path(__file__).resolve().parents[2] / "examples" / "demo.py"


def recorded(path, *actions):
    write_recordings([script(actions, pause=1.0)], path)
    return str(path)


def refusal(capsys, *words):
    with pytest.raises(SystemExit, match="2"):
        main(words)
    return capsys.readouterr().err


def test_a_mistyped_flag_points_to_the_help_that_lists_the_flags(capsys):
    message = refusal(capsys, "recognize", "take.csv", "--sensitivty", "0.7")
    assert "--sensitivty" in message
    assert "`skel-action recognize --help`" in message


def test_a_launch_argument_is_answered_with_the_form_of_a_flag(capsys):
    assert "--name value" in refusal(capsys, "run", "bag:=my_bag")


def test_recognize_tells_a_terminal_that_it_found_nothing(tmp_path, capsys, monkeypatch):
    words = ["recognize", recorded(tmp_path / "kick.csv", "side_kick"), "--model=kard", "--actions"]
    assert main([*words, "drink"]) == 0
    assert capsys.readouterr().out == ""
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert main([*words, "drink"]) == 0
    assert capsys.readouterr().out == "No action found. Looked for: drink\n"
    assert main([*words, "side_kick"]) == 0
    assert "No action" not in capsys.readouterr().out


def test_the_demo_says_what_it_plays_and_what_it_listened_for(tmp_path):
    pytest.importorskip("rclpy")
    command = [sys.executable, DEMO, recorded(tmp_path / "idle.csv")]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert "idle.csv in real time" in done.stdout
    assert "0 actions heard" in done.stdout
    assert "raise_hand" in done.stdout
