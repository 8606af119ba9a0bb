"""What teachers show of each dataset, and the recordings on which the result is tested."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from benchmarks import data, natural
from benchmarks.takes import with_slack
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.evaluation.cutting import cut_clips
from skel_action_ros.learn.evaluation.splice import splice
from skel_action_ros.learn.teaching.sources import agreeing
from skel_action_ros.learn.teaching.takes import find_take

OTHERS = 3  # people who test a teacher's model
COMMANDS = ("stop", "attention", "left", "right", "come", "greeting")  # of `webcam_commands`
# Actions that are another action when played backwards.
REVERSIBLE = {
    "msr_action3d": ("draw_circle", "draw_tick", "draw_x", "horizontal_arm_wave"),
    "kard": ("draw_tick", "draw_x"),
}


class TeachingSet(NamedTuple):
    """What one person shows."""

    shown: dict[str, list[Recording]]  # uncut, by label
    used: frozenset[tuple[str, Span]]  # the streams' names and spans that those hold

    def takes(self) -> list[Recording]:
        """As `teach` finds and sifts them."""
        found = ([find_take(r.frames, n, r.name) for r in own] for n, own in self.shown.items())
        return [take for own in found for take in agreeing(own)]

    def of(self, labels: Collection[str]) -> "TeachingSet":
        """Only some of the actions."""
        shown = {label: own for label, own in self.shown.items() if label in labels}
        return TeachingSet(shown, frozenset(take for take in self.used if take[1].label in labels))


def people(name: str, who: str) -> list[str]:
    """A dataset's `development` or `test` people."""
    subjects = {r.subject for r in natural.chosen(data.dataset(name).recordings, who)}
    return sorted(subjects, key=natural.natural)


@cache
def streams(name: str, person: str) -> list[Recording]:
    """In MSRC-12, a person's first stream of each gesture: later ones follow other instructions."""
    own = [r for r in data.dataset(name).recordings if r.subject == person and r.spans]
    if name == "msrc12":
        return list({r.spans[0].label: r for r in reversed(own)}.values())[::-1]
    return own


def following(name: str, person: str) -> list[str]:
    """The next `OTHERS` of the person's own half of the dataset."""
    half = next(own for who in ("development", "test") if person in (own := people(name, who)))
    return [other for other in (half * 2)[half.index(person) + 1 :] if other != person][:OTHERS]


def others(name: str, person: str) -> list[Recording]:
    """The streams of those who follow the person."""
    return [stream for other in following(name, person) for stream in streams(name, other)]


def first_takes(recordings: Sequence[Recording], count: int) -> TeachingSet:
    """The first performances. One that `teach` refuses is followed by the next, and is tested."""
    shown, used = {}, set()
    for stream in recordings:
        for frames, span in with_slack(stream):
            if len(shown.get(span.label, ())) < count:
                with suppress(SkelActionError):
                    find_take(frames, span.label, stream.name)
                    shown.setdefault(span.label, []).append(Recording(stream.name, frames))
                    used.add((stream.name, span))
    return TeachingSet(shown, frozenset(used))


@cache
def of_person(name: str, person: str, count: int = 2) -> TeachingSet:
    """A person shows every action of a dataset."""
    return first_takes(streams(name, person), count)


def few(name: str, person: str, count: int = 3) -> TeachingSet:
    """A person shows a few actions, so that the others are unknown."""
    whole = of_person(name, person)
    return whole.of(np.random.default_rng(int(person)).permutation(sorted(whole.shown))[:count])


def commands(person: str) -> tuple[TeachingSet, list[Recording]]:
    """Six webcam commands from the takes at 4 and 6 m, and all takes of the person's half.

    The clips end while a pose is still held, so a tested one is given another second of it.
    """
    name = "webcam_commands"
    far = [r for r in streams(name, person) if r.name.endswith("_full")]
    shown = first_takes(far, 2).of(COMMANDS)
    used = {stream for stream, _ in shown.used}
    own = streams(name, person) + others(name, person)
    return shown, [_held_on(clip) for clip in own if clip.name not in used]


def swipes(person: str) -> tuple[TeachingSet, list[Recording]]:
    """Kinder-Gator's two swipes, which has one take a person: by two people, and by the rest."""
    everyone = [person, *following("kinder_gator", person)]
    own = [r for p in everyone for r in streams("kinder_gator", p) if "swip" in r.spans[0].label]
    return first_takes(own, 2), own


@cache
def both_ways(name: str, person: str) -> list[Recording]:
    """A person's `REVERSIBLE` clips, and the same played backwards under another label."""
    own = [r for r in streams(name, person) if r.spans[0].label in REVERSIBLE[name]]
    return [*own, *map(_backwards, own)]


def directions(name: str, person: str) -> tuple[TeachingSet, list[Recording]]:
    """Pairs that differ only in direction, and a stream of each tester's other performances."""
    shown = first_takes(both_ways(name, person), 2)
    used = {stream for stream, _ in shown.used}
    everyone = (both_ways(name, tester) for tester in (person, *following(name, person)))
    clips = (cut_clips(r for r in own if r.name not in used) for own in everyone)
    return shown, [splice(own, data.idle()) for own in clips if own]


@cache
def _held_on(clip: Recording) -> Recording:
    stamps, joints = clip.frames.track()
    if not len(stamps):
        return clip
    after = np.arange(1, 16) / 15
    still = joints[-1] + np.random.default_rng(0).normal(0, 0.002, (len(after), *joints[-1].shape))
    frames = Frames.of_person(np.r_[stamps, stamps[-1] + after], np.concatenate([joints, still]))
    return replace(clip, frames=frames, spans=(clip.spans[0]._replace(end=frames.stamps[-1]),))


def _backwards(clip: Recording) -> Recording:
    stamps, joints = clip.frames.track()
    frames = Frames.of_person(stamps[0] + stamps[-1] - stamps[::-1], joints[::-1])
    span = Span(stamps[0], stamps[-1], f"{clip.spans[0].label}_backwards")
    return replace(clip, name=f"{clip.name} backwards", frames=frames, spans=(span,))
