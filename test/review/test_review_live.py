"""The whole loop over DDS: a false event, its review, and a model that no longer gives it."""

import json

import pytest
from review_helpers import FALSE, SQUAT, site, site_model
from rig import CLASSIFIER, WARN, Camera, domain, new_rig, until  # noqa: F401
from teach_helpers import ODD_LABEL

from skel_action_ros.synthetic import script


@pytest.fixture(scope="module")
def live(domain, tmp_path_factory):  # noqa: F811
    with new_rig() as rig:
        rig.folder = tmp_path_factory.mktemp("site")
        site_model().save(rig.folder / "my.npz")
        rig.camera = Camera(rig)
        rig.camera.cue([], then=site().frames.joints[:30])
        keeping = "--keep-events", rig.folder / "events", "--model", rig.folder / "my.npz"
        rig.command("run", "--reliable", "--max-age", 60, *keeping)
        rig.ready()
        yield rig


def heard(live, frames):
    seen = len(live.actions)
    live.camera.play(frames.joints, then=frames.joints[-30:])
    stamp = live.camera.stamp
    live.state(lambda state: (state["stamp"] or 0) > stamp)
    return live.actions[seen:]


def listing(live, *words):
    program = live.command("review", *words, "--json")
    assert program.finish() == 0
    return [json.loads(line) for line in program.output.splitlines() if line.startswith("{")]


def test_a_false_event_is_reviewed_and_then_stays_silent(live):
    events, model, table = (live.folder / name for name in ("events", "my.npz", "said.csv"))
    assert heard(live, site().frames) == [ODD_LABEL, SQUAT]
    until(lambda: len(list(events.glob("*.event"))) == 2)
    right, false = listing(live, events)
    starts = [event for event in live.events if event["phase"] == "start"]
    assert [false["event"], right["event"]] == [event["id"] for event in starts]
    assert false["fingerprint"] == live.state()["fingerprint"]

    rows = (f"{e['start']},{e['end']},{said}\n" for e, said in ((false, "none"), (right, SQUAT)))
    table.write_text("start,end,label\n" + "".join(rows))
    review = live.command("review", events, "--verdicts", table, "-o", model, "--live")
    assert review.finish() == 0
    assert "The false event is silent; the right one still fires" in review.output
    live.state(lambda state: not state["muted_by"] and state["fingerprint"] != false["fingerprint"])
    assert heard(live, site().frames) == [SQUAT]
    assert heard(live, script([FALSE, "salute"], 51, person=1).frames) == [ODD_LABEL]


def test_the_last_half_minute_explains_a_miss(live):
    assert live.set("max_range", 1.0).successful
    assert heard(live, script(["squat"], 50, person=1).frames) == []
    assert live.set("max_range", 0.0).successful
    miss = [
        each for each in listing(live, "--last", live.folder / "last") if each["label"] == SQUAT
    ][-1]
    assert miss["event"] is None and "out of range" in miss["why"]
    assert miss["why"] in [each["why"] for each in listing(live, live.folder / "last")]


def test_a_folder_that_cannot_be_written_is_a_warning_and_costs_no_action(live):
    (live.folder / "events").mkdir(exist_ok=True)
    (live.folder / "events").rename(live.folder / "moved")
    (live.folder / "events").touch()
    assert heard(live, script(["squat"], 50, person=1, pause=4).frames) == [SQUAT]
    level, _, values = live.status(CLASSIFIER, "events are not kept")
    assert level == WARN and int(values["events_not_kept"]) > 0
