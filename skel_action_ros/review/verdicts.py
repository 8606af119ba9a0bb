"""Verdicts: rows of a label table that say what a person really did, and the clips of those."""

import logging
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from skel_action_ros.atomic import check_writable, replacing
from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import NO_ACTION, NOTHING, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.csv_writer import csv_line
from skel_action_ros.io.files.labels import read_labels, read_spans
from skel_action_ros.learn.evaluation.metrics import GRACE
from skel_action_ros.review.episodes import AFTER, BEFORE, Episode
from skel_action_ros.settings.recognition import SpottingSettings
from skel_action_ros.text import Spellings, folded, listed

NAME = "verdicts.labels.csv"  # a label table by its name, so that nothing takes it for a recording

_HEADER = "start_stamp,end_stamp,label,person,recording"
_ROUNDED = 0.01  # seconds by which a typed time may be off

Row = tuple[str, Span]  # the name of a file in a folder, or else empty


class Judged(NamedTuple):
    """One person's clip, and what they did in `span`: an action, or NOTHING."""

    name: str
    frames: Frames
    span: Span
    others: tuple[Span, ...]  # their other performances, and their events that nobody has judged
    spotting: SpottingSettings
    heard: tuple[str, ...]  # what fired at the time


def verdict_of(typed: str, labels: Sequence[str]) -> str | None:
    """NOTHING, or the one of `labels` that is meant, in any letter case."""
    label = Spellings(labels).of(typed)
    return label if label in labels else NOTHING if folded(typed) in NO_ACTION else None


class Verdicts:
    """Those on the episodes of a folder, or on a recording, whose stamped `frames` are given."""

    def __init__(
        self, episodes: Sequence[Episode], labels: Sequence[str], frames: Frames | None = None
    ) -> None:
        self.rows: dict[Row, list[Episode]] = {}  # each with those that it judges
        self._labels, self._episodes, self._frames = labels, episodes, frames
        self._stamps = np.array([episode.stamp for episode in episodes])
        self._said: dict[Episode, str] = {}

    def read(self, path: Path) -> None:
        """Take in a table."""
        if not path.is_file():
            raise SkelActionError(f"{path} does not exist: give a table of start, end and label")
        frames = self._frames
        rows = read_spans(path) if frames is None else [("", s) for s in read_labels(path, frames)]
        for name, span in rows:
            if (label := verdict_of(span.label, self._labels)) is None:
                raise SkelActionError(
                    f"{path}: the model has no action {span.label!r}: teach it first, or choose "
                    f"from {listed([*self._labels, NOTHING])}"
                )
            row = Path(name).name, span._replace(label=label)
            self.rows[row] = meant = self._meant(row)
            by_time = sorted(meant, key=lambda episode: episode.stamp)
            if frames is None and any(_strangers(*pair) for pair in pairwise(by_time)):
                raise SkelActionError(
                    f"{path}: several people or runs have an event at {span.start:.2f}: say "
                    "which in a `person` or `recording` column"
                )
            for episode in meant:
                earlier = self._said.setdefault(episode, label)
                if (earlier == NOTHING) != (label == NOTHING):
                    raise SkelActionError(
                        f"{path} calls the moment at {episode.stamp:.2f} both {earlier} and "
                        f"{label}: keep one"
                    )

    def of(self, episode: Episode) -> str | None:
        """What the person did, if that has been said."""
        return self._said.get(episode)

    def give(self, episode: Episode, label: str) -> None:
        """Say what the person did, in place of what was given for this episode."""
        name = self._name(episode)
        self.rows.pop((name, episode.judged(self._said.get(episode, ""))), None)
        self.rows[name, episode.judged(label)], self._said[episode] = [episode], label

    def write(self, path: Path) -> None:
        """Write the table, whole or not at all."""
        lines = [_HEADER]
        for name, (start, end, label, person) in self.rows:
            who = "" if person is None else str(ids.decode(person))
            lines.append(f"{start:.4f},{end:.4f},{csv_line([label, who, name])}")
        with replacing(path, private=True) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())

    def clips(self, spotting: SpottingSettings) -> list[Judged]:
        """A clip for each verdict. `spotting` is that under which a recording was played."""
        clips = [list(self._clips(row, spotting)) for row in self.rows]
        if unused := clips.count([]):
            text = "%d of %d verdicts are left out: nobody, or no saved event, is at their time"
            logging.getLogger(__name__).warning(text, unused, len(self.rows))
        return [clip for own in clips for clip in own]

    def _clips(self, row: Row, spotting: SpottingSettings) -> Iterator[Judged]:
        span, meant = row[1], self.rows[row]
        heard: tuple[str, ...]
        if self._frames is None or (span.label == NOTHING and meant):
            for episode in meant:
                own = episode.judged(span.label)
                name = self._name(episode) or f"the moment at {episode.stamp:.2f} s"
                heard = (episode.label,) if episode.event else ()
                others = self._around(own, row, episode.others)
                yield Judged(name, episode.frames, own, others, episode.setup.spotting, heard)
            return
        stamps, first, last = self._frames.stamps, span.start - BEFORE, span.end + AFTER
        near = self._frames.where((stamps >= first) & (stamps <= last))
        alone = Frames.of_person(*near.track(span.person))
        if ((alone.stamps >= span.start) & (alone.stamps <= span.end)).sum() > 1:
            fired = [e for e in self._between(first, last, span.person) if e.event]
            others = self._around(span, row, [e.judged(e.label) for e in fired if e not in meant])
            heard = tuple(episode.label for episode in meant if episode.event)
            yield Judged(f"the moment at {span.start:.2f} s", alone, span, others, spotting, heard)

    def _around(self, span: Span, row: Row, events: Sequence[Span]) -> tuple[Span, ...]:
        """What must stay out of a take of `span`: judged actions, and events not known as false."""
        said = [
            other
            for _, other in self.rows
            if other.end > span.start - BEFORE and other.start < span.end + AFTER
            if other is not row[1] and other.person in (None, span.person)
        ]
        false = [(s.start + _ROUNDED, s.end + GRACE) for s in said if s.label == NOTHING]
        unjudged = (e for e in events if not any(first < e.end < last for first, last in false))
        return (*unjudged, *(other for other in said if other.label != NOTHING))

    def _meant(self, row: Row) -> list[Episode]:
        """The episodes with the row's own times, or else those whose stamp it covers.

        An action's own label may fire a little after it, as for a hit.
        """
        name, (start, end, label, person) = row
        covered = [
            episode
            for episode in self._between(start - _ROUNDED, end + GRACE, person)
            if name in ("", self._name(episode))
            if episode.label == label or episode.stamp <= end + _ROUNDED
        ]
        same = [e for e in covered if max(abs(e.start - start), abs(e.end - end)) < _ROUNDED]
        return same or covered

    def _between(self, first: float, last: float, person: int | None) -> list[Episode]:
        inside = np.flatnonzero((self._stamps >= first) & (self._stamps <= last)).tolist()
        return [e for e in map(self._episodes.__getitem__, inside) if person in (None, e.person)]

    def _name(self, episode: Episode) -> str:
        return Path(episode.recording).name if self._frames is None else ""


def check_table(path: Path) -> None:
    """Refuse, before any verdict is typed, a table that cannot be written without loss."""
    check_writable(path, force=True)
    if path.exists() and path.read_bytes().splitlines()[:1] != [_HEADER.encode()]:
        raise SkelActionError(
            f"{path} has other columns than review writes: give it as --verdicts, or move it"
        )


def _strangers(a: Episode, b: Episode) -> bool:
    """Whether two episodes cannot be one person's, one after the other or saved twice."""
    at_once = a.start < b.stamp < a.end or b.start < a.stamp < b.end
    return a.person != b.person or (at_once and a.stamp != b.stamp and a.event != b.event)
