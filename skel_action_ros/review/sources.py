"""The episodes to review: of a recording, of a folder, or of a running recogniser's history."""

import json
import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.csv_reader import csv_frames
from skel_action_ros.recognize.model import check_labels
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.review.episodes import Episode, events_in, near_misses_in
from skel_action_ros.review.folder import SUFFIX, VERSION
from skel_action_ros.review.history import History, Setup, Stretch
from skel_action_ros.settings.input import InputSettings

_UPRIGHT = tuple(np.eye(3).ravel().tolist())


def episodes_in(stretches: Iterable[Stretch], always: bool = False) -> list[Episode]:
    """Events and near misses, oldest first. With `always`, everybody seen gives at least one."""
    found = ([*events_in(stretch), *near_misses_in(stretch, always)] for stretch in stretches)
    return [episode for own in found for episode in sorted(own, key=lambda e: e.stamp)]


def played(recognizer: Recognizer, frames: Frames) -> list[Stretch]:
    """The history that a classifier node would have of upright `frames`."""
    stream, classifier = recognizer.stream, recognizer.classifier
    history = History(classifier)
    stream.place(np.eye(3), 0.0)
    for frame in tqdm(frames.chunks(1), "Playing", len(frames), False, disable=None, delay=1):
        rows = stream.step(frame.stamps[0], frame.ids, frame.joints, frame.arrivals[0])
        if rows is not None:
            events = classifier.step(stream.stamp, rows)
            history.add(stream.stamp, 0.0, _UPRIGHT, rows)
            history.note(events)
    history.note(recognizer.flush())
    return list(history.stretches)


def read_folder(folder: Path) -> list[Episode]:
    """Those that the flight recorder saved, newest first. One that is damaged is logged."""
    episodes = []
    paths = sorted(folder.glob(f"[!.]*{SUFFIX}"), reverse=True)
    for path in tqdm(paths, "Reading", leave=False, disable=None, delay=1):
        try:
            episodes.append(read_episode(path))
        except (SkelActionError, OSError) as error:
            if path.exists():  # else the recorder has just made room
                logging.getLogger(__name__).warning("%s, so it is left out", error)
    return episodes


def read_episode(path: Path) -> Episode:
    """One of a folder's, by either of its files."""
    path, skeletons = path.with_suffix(SUFFIX), path.with_suffix(".csv")
    chunks = list(csv_frames(skeletons, InputSettings(axes="body")))
    try:
        said = json.loads(path.read_text(encoding="utf-8-sig"))
        if said["version"] > VERSION:
            raise SkelActionError(f"{path} is from a later release")
        frames, setup = Frames.joined(chunks), Setup.from_dict(said)
        labels = check_labels([said["label"], *(n for n in said["scores"] if n != said["label"])])
        scores = np.array([said["scores"][label] for label in labels], np.float32)
        stamp, start, end = (float(said[name]) for name in ("stamp", "start", "end"))
        inside = frames.stamps[0] - 1 < start <= stamp <= end < frames.stamps[-1] + 1
        sound = np.isfinite(scores).all() and all(0 < setup.thresholds[n] < 1 for n in labels)
        if not (inside and sound and scores.shape[1] == len(frames) == len(frames.ids)):
            raise ValueError
        others = tuple(Span(float(a), float(b), str(label)) for a, b, label in said["others"])
        event, obstacle = said["event"] and str(said["event"]), str(said["obstacle"])
    except (ValueError, KeyError, TypeError, IndexError, RecursionError):
        raise SkelActionError(f"{path} is damaged, or does not match {skeletons.name}") from None
    curves = dict(zip(labels, scores, strict=True))
    episode = Episode(frames, labels[0], stamp, start, end, event, obstacle, curves, others, setup)
    return replace(episode, recording=str(skeletons))
