"""`skel-action review` on recordings and folders, from a script and in a terminal."""

import json
import os
import pty
import select
import subprocess
import sys
import time

import pytest
from page_helpers import Page
from review_helpers import FALSE, SQUAT, episodes_of, site, site_model
from teach_helpers import ODD_LABEL, heard

from skel_action_ros.cli.main import main
from skel_action_ros.io.recordings import write_recordings
from skel_action_ros.recognize.model import Model
from skel_action_ros.review.folder import EventFolder

ODD_NAME = "<img src=x onerror=alert(1)> & \x1b[31m.csv"


@pytest.fixture
def files(tmp_path, monkeypatch):
    """A model, a recording of a false event and a right one, and a folder of those two."""
    monkeypatch.chdir(tmp_path)
    site_model().save("my.npz")
    write_recordings([site()], "site.csv")
    for episode in episodes_of(site().frames, Model.load(tmp_path / "my.npz")):
        EventFolder(tmp_path / "events").save(episode)
    return tmp_path


@pytest.fixture
def listing(files, capsys):
    def run(*words):
        capsys.readouterr()
        assert main([*words, "--json"]) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def table(rows, labels):
    lines = (f"{r['start']},{r['end']},{label}\n" for r, label in zip(rows, labels, strict=True))
    return "start,end,label\n" + "".join(lines)


def test_a_recording_and_a_folder_show_the_events_of_recognize(listing):
    events = [e for e in listing("recognize", "site.csv", "--model=my.npz") if not e["end"]]
    shown = listing("review", "site.csv", "--model=my.npz", "--events-only")
    assert [(e["label"], e["stamp"]) for e in shown] == [(e["label"], e["stamp"]) for e in events]
    kept = listing("review", "events", "--events-only")[::-1]
    for played, saved in zip(shown, kept, strict=True):
        assert saved["stamp"] == pytest.approx(played["stamp"], abs=1e-5)
        assert saved["score"] == pytest.approx(played["score"], abs=2e-3)
        assert saved["score"] > saved["threshold"]
        assert "(take " in saved["nearest_take"]["name"] and saved["nearest_rival"]
    for source in ("site.csv", "events"):
        words = "review", source, "--model=my.npz", "--events-only"
        assert len(listing(*words, f"--start={site().spans[1].start}")) == 1
        assert len(listing(*words, f"--end={site().spans[1].start}")) == 1


@pytest.mark.parametrize("source", ["site.csv", "events"])
def test_a_table_of_verdicts_silences_the_false_event_once(listing, files, capsys, source):
    rows = sorted(
        listing("review", source, "--model=my.npz", "--events-only"), key=lambda r: r["stamp"]
    )
    (files / "said.csv").write_text(table(rows, ["None", SQUAT.upper()]))
    words = ["review", source, "--verdicts=said.csv", "-o", "my.npz"]
    assert main(words) == 0
    said = "The false event is silent; the right one still fires; all 4 earlier takes give their"
    assert said in capsys.readouterr().out
    model = Model.load("my.npz")
    assert heard(model, FALSE, "squat", "salute") == [SQUAT, ODD_LABEL]
    assert main(words) == 0
    assert len(Model.load("my.npz").recordings) == len(model.recordings)


def test_a_miss_at_any_time_becomes_a_take(files, capsys):
    (files / "said.csv").write_text(table([site().spans[1]._asdict()], [SQUAT]))
    words = ["site.csv", "--model=my.npz", "--verdicts=said.csv", "-o", "new.npz"]
    assert main(["review", *words, "--max-range=1"]) == 0
    assert "The missed action fires" in capsys.readouterr().out
    assert len(Model.load("new.npz").recordings) == 4  # the model was not at fault

    write_recordings([other := site("bend")], "bend.csv")
    (files / "said.csv").write_text(table([other.spans[0]._asdict()], [SQUAT]))
    assert main(["review", "bend.csv", *words[1:], "--force", "--accept-collisions"]) == 0
    assert SQUAT not in heard(site_model(), "bend")
    assert heard(Model.load("new.npz"), "bend") == [SQUAT]


def test_verdicts_that_cost_an_action_spare_the_model(files, capsys):
    before = (files / "my.npz").read_bytes()
    (files / "said.csv").write_text(table([site().spans[1]._asdict()], ["nothing"]))
    assert main(["review", "site.csv", "--verdicts=said.csv", "-o", "my.npz"]) == 1
    assert "--accept-collisions" in capsys.readouterr().err
    assert (files / "my.npz").read_bytes() == before
    assert (files / "my_colliding.npz").exists()


def test_labels_and_file_names_stay_text(files, capsys):
    (files / "site.csv").rename(ODD_NAME)
    words = ["review", ODD_NAME, "--model=my.npz"]
    assert main([*words, "--html=page.html"]) == main([*words, "--html=page.html"]) == 0
    page = Page(files / "page.html")
    assert not {"script", "img", "b", "link"} & {*page.tags} and not page.sources
    assert ODD_LABEL in page.texts and f"Review of {ODD_NAME}" in page.texts
    assert page.tags.count("animate") >= 2 * 8  # two people, and their nearest takes
    assert (files / "page.html").stat().st_mode & 0o077 == 0
    assert main(words) == 0
    said = capsys.readouterr().out
    assert f"{ODD_LABEL} fired at" in said and "\x1b" not in said


def test_a_damaged_event_costs_only_itself(listing, files, caplog):
    whole = listing("review", "events")
    path = sorted(files.glob("events/*.event"))[0]
    said = json.loads(path.read_text())
    for damage in ("", "[]", json.dumps(said | {"scores": {}}), json.dumps(said | {"end": 1e99})):
        path.write_text(damage)
        assert listing("review", "events") == whole[:-1]
        assert "is left out" in caplog.text


@pytest.mark.parametrize(
    ("words", "said", "cause"),
    [
        ("", "", "or else --last"),
        ("events --live", "", "add -o"),
        ("events --sensitivity 0.7", "", "is for recordings"),
        ("events -o my.npz", "", "no verdict"),
        ("site.csv --html site.csv --force", "", ".html"),
        ("site.csv --last", "", "give a new folder"),
        ("site.csv -o site.csv --force", "", "replace the input"),
        ("events --verdicts said.csv", "0,99,juggle", "no action 'juggle'"),
        ("events --verdicts said.csv", f"0,99,{SQUAT}\n0,98,nothing", "keep one"),
        ("site.csv --verdicts said.csv", "500,501,nothing", "not within the recording"),
    ],
)
def test_a_wrong_request_gets_one_line(files, capsys, words, said, cause):
    (files / "said.csv").write_text(f"start,end,label\n{said}\n")
    assert main(["review", *words.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_verdicts_typed_in_a_terminal_are_kept_and_taught(files, listing):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "skel_action_ros", "review", "events", "--events-only"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    process = subprocess.Popen(
        [*command, "-o", "my.npz"], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    )

    def read_until(text):
        said, deadline = b"", time.monotonic() + 120
        while text.encode() not in said:
            running = process.poll() is None
            ready = select.select([ours], [], [], 0.1)[0]
            assert time.monotonic() < deadline and (ready or running), said.decode()
            said += os.read(ours, 2**16) if ready else b""
        return said.decode(errors="replace")

    try:
        for answer in ("n", "b", "juggle", "R", "n"):
            screen = read_until("\nVerdict: ")
            assert any("\u2801" <= letter <= "\u28ff" for letter in screen) and "╌" in screen
            read_until("\x1b8")  # the next picture
            os.write(ours, f"{answer}\n".encode())
        assert "The false event is silent; the right one still fires" in read_until("Wrote")
        assert process.wait(120) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    rows = listing("review", "events", "--events-only")
    assert [row["verdict"] for row in rows] == [SQUAT, "nothing"]
