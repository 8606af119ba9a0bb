"""Which episodes a row of the table judges, and what stays out of their takes."""

from dataclasses import replace

import pytest
from review_helpers import SQUAT, episodes_of, site_model

from skel_action_ros import SkelActionError
from skel_action_ros.body.frames import Frames
from skel_action_ros.learn.archive import recordings_of
from skel_action_ros.learn.teaching.teach import open_base
from skel_action_ros.review.correction import corrected
from skel_action_ros.review.verdicts import Verdicts, check_table
from skel_action_ros.settings.recognition import SpottingSettings
from skel_action_ros.synthetic import script


@pytest.fixture(scope="module")
def episodes():
    """Two events, one at once after the other."""
    found = episodes_of(script(["squat", "salute"], 50, person=1, pause=0.6).frames)
    return [replace(e, recording=f"/x/{n}.csv") for n, e in enumerate(found) if e.event]


def read(episodes, path, text=None):
    if text:
        path.write_text(text)
    verdicts = Verdicts(episodes, site_model().labels)
    verdicts.read(path)
    return verdicts


def test_typed_verdicts_read_back_and_the_last_one_counts(episodes, tmp_path):
    verdicts, (right, false) = Verdicts(episodes, site_model().labels), episodes
    for episode, label in ((right, "nothing"), (false, false.label), (right, SQUAT)):
        verdicts.give(episode, label)
    verdicts.write(path := tmp_path / "t.csv")
    check_table(path)
    assert list(map(read(episodes, path).of, episodes)) == [SQUAT, false.label]
    assert ",=" not in path.read_text() and ',"=' not in path.read_text()
    path.write_text(path.read_text().replace("recording", "recording,notes"))
    with pytest.raises(SkelActionError, match="other columns"):
        check_table(path)


def test_a_row_that_could_mean_two_people_needs_to_say_which(episodes, tmp_path):
    one = episodes[0]
    two = replace(one, frames=Frames.of_person(*one.frames.track(), 2), recording="two.csv")
    times, path = f"{one.start},{one.end}", tmp_path / "t.csv"
    with pytest.raises(SkelActionError, match="several people"):
        read([one, two], path, f"start,end,label\n{times},none\n")
    for column, cell in (("person", 2), ("recording", "/any/two.csv")):
        verdicts = read([one, two], path, f"start,end,label,{column}\n{times},none,{cell}\n")
        assert (verdicts.of(one), verdicts.of(two)) == (None, "nothing")


def test_a_verdict_on_an_event_that_is_gone_is_passed_over(episodes, tmp_path, caplog):
    verdicts = read(episodes, tmp_path / "t.csv", "start,end,label\n90,91,none\n")
    assert verdicts.clips(SpottingSettings()) == [] and "1 of 1 verdicts" in caplog.text


def test_an_event_that_nobody_judged_is_not_learnt_as_nothing(episodes):
    verdicts, (right, false) = Verdicts(episodes, site_model().labels), episodes
    verdicts.give(false, "nothing")
    model = corrected(open_base(site_model()), verdicts.clips(SpottingSettings())).model
    added = recordings_of(model)[len(site_model().recordings) :]
    assert added and all(take.frames.stamps[0] >= right.end for take in added)
