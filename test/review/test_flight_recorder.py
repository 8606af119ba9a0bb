"""The folder stays private and within its budget, and no disk holds up the caller."""

import errno
import os
import threading
from dataclasses import replace

import numpy as np
import pytest
from review_helpers import SQUAT, episodes_of, remembered
from teach_helpers import ODD_LABEL

from skel_action_ros import SkelActionError
from skel_action_ros.io.recordings import read_recordings
from skel_action_ros.review.flight_recorder import FlightRecorder
from skel_action_ros.review.folder import EventFolder
from skel_action_ros.review.sources import read_episode, read_folder
from skel_action_ros.synthetic import script


@pytest.fixture(scope="module")
def frames():
    return script(["salute"], 50, person=1).frames


@pytest.fixture
def recording(frames, tmp_path):
    """A recorder, and a function that gives it one more event."""
    history = remembered(frames)
    recorder = FlightRecorder(history, tmp_path / "events", 100)

    def fire():
        recorder.note(history.stretches[0].events)
        recorder.tick(60.0)

    return recorder, fire


def test_an_episode_is_private_and_reads_back_as_a_recording_too(frames, tmp_path):
    (episode,) = episodes_of(frames)
    path = EventFolder(tmp_path / "events").save(episode)
    assert path.parent == tmp_path / "events" and episode.label == ODD_LABEL
    assert [p.stat().st_mode & 0o077 for p in tmp_path.rglob("*")] == [0, 0, 0]
    read = read_episode(path)
    for name in ("label", "stamp", "start", "end", "event", "person", "threshold"):
        assert getattr(read, name) == getattr(episode, name)
    assert read.setup.fingerprint == episode.setup.fingerprint
    np.testing.assert_allclose(read.scores[ODD_LABEL], episode.scores[ODD_LABEL], atol=1e-4)
    for joints in (read.frames.joints, read_recordings(path)[0].frames.joints):
        np.testing.assert_allclose(joints, episode.frames.joints, atol=1e-4)


def test_the_oldest_go_first_across_restarts_and_nothing_else_goes(frames, tmp_path):
    (episode,) = episodes_of(frames)
    first = EventFolder(tmp_path).save(episode)
    size = sum(path.stat().st_size for path in tmp_path.iterdir())
    (own := first.with_suffix(".labels.csv")).write_text("mine")
    for number in range(6):
        EventFolder(tmp_path, 3.5 * size).save(replace(episode, event=str(number)))
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 3.5 * size
    assert [e.event for e in read_folder(tmp_path)] == ["5", "4", "3"]
    assert own.read_text() == "mine"
    with pytest.raises(SkelActionError, match="keep_events_mb"):
        EventFolder(tmp_path, size / 2).save(episode)
    assert len(read_folder(tmp_path)) == 3


def test_a_stalled_disk_costs_events_and_no_time(recording, monkeypatch):
    (recorder, fire), resumed = recording, threading.Event()
    monkeypatch.setattr(os, "fsync", lambda _: resumed.wait(60))
    for _ in range(30):
        fire()
    assert recorder.saved == 0 and recorder.lost > 10 and "too slow" in recorder.trouble
    resumed.set()
    recorder.close()
    assert recorder.saved > 0


def test_a_full_disk_is_reported_and_leaves_no_scraps(recording, monkeypatch, tmp_path):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    recorder, fire = recording
    monkeypatch.setattr(os, "fsync", full)
    fire()
    recorder.close()
    assert (recorder.saved, recorder.lost) == (0, 1) and "No space" in recorder.trouble
    assert not list((tmp_path / "events").iterdir())


def test_an_event_waits_for_its_last_seconds_or_for_the_end(tmp_path):
    frames = script(["squat"], 50, person=1).frames
    (whole,) = episodes_of(frames)
    history = remembered(frames.where(frames.stamps < whole.stamp + 1))
    recorder = FlightRecorder(history, tmp_path, 100)
    recorder.note(history.stretches[0].events)
    recorder.tick(1.0)
    assert not list(tmp_path.iterdir())
    recorder.close()
    assert [episode.label for episode in read_folder(tmp_path)] == [SQUAT]
    with pytest.raises(SkelActionError, match="give a folder"):
        FlightRecorder(history, next(tmp_path.iterdir()), 100)
