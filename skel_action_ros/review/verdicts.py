"""Verdicts: rows of a label table that say what a person really did, and the clips of those."""

import logging
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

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
        self.rows: list[Row] = []
        self.labels, self._episodes, self._frames = labels, episodes, frames

    def read(self, path: Path) -> None:
        """Take in a table."""
        frames = self._frames
        rows = read_spans(path) if frames is None else [("", s) for s in read_labels(path, frames)]
        for name, span in rows:
            if (label := verdict_of(span.label, self.labels)) is None:
                raise SkelActionError(
                    f"{path}: the model has no action {span.label!r}: teach it first, or choose "
                    f"from {listed([*self.labels, NOTHING])}"
                )
            self.rows.append((Path(name).name, span._replace(label=label)))
        for row in self.rows if frames is None else ():
            if any(_rivals(*pair) for pair in combinations(self._meant(row), 2)):
                raise SkelActionError(
                    f"{path}: several people or runs have an event at {row[1].start:.2f}: say "
                    "which in a `person` or `recording` column"
                )
        for episode in self._episodes:
            said = sorted({row[1].label for row in self.rows if self._means(row, episode)})
            if NOTHING in said and said[1:]:
                raise SkelActionError(
                    f"{path} calls the moment at {episode.stamp:.2f} {' and '.join(said)}: keep one"
                )

    def of(self, episode: Episode) -> str | None:
        """What the person did, if that has been said."""
        said = [row[1].label for row in self.rows if self._means(row, episode)]
        return episode.label if episode.label in said else next(iter(said), None)

    def give(self, episode: Episode, label: str) -> None:
        """Say what the person did, in place of what was said of just this episode."""
        row = self._name(episode), episode.judged(label)
        self.rows = [old for old in self.rows if (old[0], *old[1][:2]) != (row[0], *row[1][:2])]
        self.rows.append(row)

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
        clips, unused = [], 0
        for row in self.rows:
            clips += (own := list(self._clips(row, spotting)))
            unused += not own
        if unused:
            text = "%d of %d verdicts are left out: nobody, or no saved event, is at their time"
            logging.getLogger(__name__).warning(text, unused, len(self.rows))
        return clips

    def _clips(self, row: Row, spotting: SpottingSettings) -> Iterator[Judged]:
        span, meant = row[1], self._meant(row)
        if self._frames is None or (span.label == NOTHING and meant):
            for episode in meant:
                own = episode.judged(span.label)
                name = self._name(episode) or f"the moment at {episode.stamp:.2f} s"
                heard: tuple[str, ...] = (episode.label,) if episode.event else ()
                others = self._around(own, row, episode.others)
                yield Judged(name, episode.frames, own, others, episode.setup.spotting, heard)
            return
        stamps = self._frames.stamps
        near = self._frames.where((stamps >= span.start - BEFORE) & (stamps <= span.end + AFTER))
        alone = Frames.of_person(*near.track(span.person))
        if ((alone.stamps >= span.start) & (alone.stamps <= span.end)).sum() > 1:
            fired = [e for e in self._episodes if e.event and span.person in (None, e.person)]
            others = self._around(span, row, [e.judged(e.label) for e in fired if e not in meant])
            heard = tuple(episode.label for episode in meant if episode.event)
            name = f"the moment at {span.start:.2f} s"
            yield Judged(name, alone, span, others, spotting, heard)

    def _around(self, span: Span, row: Row, events: Sequence[Span]) -> tuple[Span, ...]:
        """What must stay out of a take of `span`."""
        said = [
            other[1]
            for other in self.rows
            if other is not row and (other[1].person == span.person or other[1].person is None)
        ]
        false = [(s.start + _ROUNDED, s.end + GRACE) for s in said if s.label == NOTHING]
        unjudged = (e for e in events if not any(first < e.end < last for first, last in false))
        return (*unjudged, *(other for other in said if other.label != NOTHING))

    def _meant(self, row: Row) -> list[Episode]:
        return [episode for episode in self._episodes if self._means(row, episode)]

    def _means(self, row: Row, episode: Episode) -> bool:
        """A row covers the episode's stamp. An action's may end a little before, as for a hit."""
        name, span = row
        late = GRACE if span.label == episode.label else _ROUNDED
        return (
            span.start - _ROUNDED <= episode.stamp <= span.end + late
            and span.person in (None, episode.person)
            and name in ("", self._name(episode))
        )

    def _name(self, episode: Episode) -> str:
        return Path(episode.recording).name if self._frames is None else ""


def check_table(path: Path) -> None:
    """Refuse, before any verdict is typed, a table that cannot be written without loss."""
    check_writable(path, force=True)
    if path.exists() and path.read_bytes().splitlines()[:1] != [_HEADER.encode()]:
        raise SkelActionError(
            f"{path} has other columns than review writes: give it as --verdicts, or move it"
        )


def _rivals(a: Episode, b: Episode) -> bool:
    """Whether two episodes cannot be one person's, one after the other or saved twice."""
    at_once = a.start < b.stamp < a.end or b.start < a.stamp < b.end
    return a.person != b.person or (at_once and a.stamp != b.stamp and a.event != b.event)
