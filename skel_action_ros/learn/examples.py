"""Turn recordings into examples: one person's postures, with what each frame should score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from skel_action_ros.arrays import F32, F64, I64, Array, Records
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import (
    LEFT_SHOULDER,
    REST,
    RIGHT_SHOULDER,
    TORSO,
)
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.features import motion
from skel_action_ros.features.row import NEVER_UPRIGHT, ROW
from skel_action_ros.features.stream import stream_for
from skel_action_ros.learn.alignment import HELD, SAME, UNSURE, Align, aligned, in_pose
from skel_action_ros.learn.augment.bones import assembled, directions
from skel_action_ros.settings.features import FeatureSettings

PLACE = (2, 0, 0)  # of the torso, before the camera
APART = 0.9  # seconds between examples end to end: the person is lost, and the clock does not jump

_PIECE = 120.0  # seconds
_KEPT = [(name, ROW[name]) for name in ("stamp", "born", "slot", "person", "posture")]
_KEPT += [("rise", np.dtype("f4"))]
_PAD_RATE = 15.0  # Hz
_LEAD_IN, _LEAD_OUT, _LOWERING, _STANCE = 0.5, 1.6, 0.6, 0.3  # seconds
_DWELLS, _STAYS = 0.4, 0.85  # the share in that pose of a clip, and of the time since reaching it


@dataclass(frozen=True, eq=False)
class Example:
    """One unbroken track."""

    times: F64  # (T,)
    joints: F32  # (T, 15, 3): postures, lifted by how far the torso has risen
    takes: I64  # (T,) the index of the span that a frame lies in, or -1
    targets: I64  # (T,) the index of the span that it should score for, BACKGROUND or UNSURE
    progress: F32  # (T,) from 0 to 1 through the span that a frame lies in, or -1
    labels: tuple[str, ...]  # of the spans
    subject: str = ""

    def at(self, frames: Array | slice, times: F64 | None = None) -> "Example":
        """Some of the frames, in any order if they are given new times."""
        return replace(
            self,
            times=self.times[frames] if times is None else times,
            joints=self.joints[frames],
            takes=self.takes[frames],
            targets=self.targets[frames],
            progress=self.progress[frames],
        )

    def thinned(self, rate: float, offset: float = 0.0) -> "Example":
        """Every so many frames, for about `rate` a second, from `offset` of a step in."""
        own = len(self.times) / (self.times[-1] - self.times[0])
        skip = max(min(round(own / rate), len(self.times) // 2), 1)
        return self.at(slice(int(offset * skip), None, skip))

    def performed(self) -> list[int]:
        """The takes that have frames to score."""
        return [take for take in np.unique(self.targets).tolist() if take >= 0]

    def rising(self) -> tuple[I64, F64]:
        """The targets, with the unsure frames before each take's own, and their scores, 0 to 1.

        Left out, those frames could score for another action that begins in the same way.
        """
        targets, scores = self.targets.copy(), np.zeros(len(self.times))
        for take in self.performed():
            own = np.flatnonzero(self.targets == take)
            lead_in = np.flatnonzero(((self.takes == take) & (self.targets == UNSURE))[: own[0]])
            times, risen = self.times[frames := np.r_[lead_in, own]], self.times[own[0]]
            targets[frames] = take
            scores[frames] = np.interp(times, (min(times[0], risen - 1e-3), risen), (0, 1))
        return targets, scores

    def frames(self) -> Frames:
        """As a tracker would send it."""
        return Frames.of_person(self.times, self.joints)

    def spans(self) -> list[Span]:
        """The performances."""
        inside = {take: self.times[self.takes == take] for take in self.performed()}
        return [Span(t[0], t[-1], self.labels[take]) for take, t in inside.items() if len(t)]


def examples_of(
    recordings: Sequence[Recording], features: FeatureSettings, align: Align = aligned
) -> list[Example]:
    """The tracks of each recording, long ones in pieces."""
    whole = (e for r in recordings for e in _examples(r, _follow(r.frames, features), align))
    return [piece for example in whole for piece in _pieces(example)]


def _follow(frames: Frames, features: FeatureSettings) -> Records:
    """The little that examples need of each row, so that a long recording fits in memory."""
    stream, kept = stream_for(frames, features), [np.empty(0, _KEPT)]
    for chunk in frames.chunks(4096):
        rows = stream.run(chunk).rows
        rows = rows[rows["flags"] & NEVER_UPRIGHT == 0]
        kept.append(np.empty(len(rows), _KEPT))
        for name in ("stamp", "born", "slot", "person", "posture"):
            kept[-1][name] = rows[name]
        kept[-1]["rise"] = rows["motion"][:, motion.AT_RISE]
    return np.concatenate(kept)


def _examples(recording: Recording, rows: Records, align: Align) -> Iterator[Example]:
    order = np.argsort(rows["slot"], kind="stable")
    breaks = (np.diff(rows["born"][order]) != 0) | (np.diff(rows["slot"][order]) != 0)
    for indices in np.split(order, np.flatnonzero(breaks) + 1):
        if len(indices) < 2:
            continue
        track = rows[indices]
        times, people = track["stamp"].copy(), {None, *track["person"].tolist()}
        height = np.cumsum(track["rise"] * np.diff(times, prepend=times[0]))
        joints = track["posture"] + np.outer(height, (0, 0, 1))[:, None] + PLACE
        spans = [s for s in recording.spans if s.person in people and _share(s, times) > 0.25]
        if recording.trimmed and recording.spans:
            if not spans:
                continue  # a scrap of the clip, cut off by a tracking fault
            times, joints, spans = _padded(times, joints, spans[0].label)
        joints = joints.astype(np.float32)
        labels = tuple(span.label for span in spans)
        yield Example(times, joints, *align(times, joints, spans), labels, recording.subject)


def _share(span: Span, times: F64) -> float:
    """How much of a span lies within a track."""
    inside = min(span.end, times[-1]) - max(span.start, times[0])
    return float(inside / max(span.end - span.start, 1e-3))


def _pieces(example: Example) -> Iterator[Example]:
    """Cut between performances, about every `_PIECE` seconds."""
    idle = np.flatnonzero((example.takes < 0) & (example.times < example.times[-1] - _PIECE / 4))
    period = (example.times[idle] - example.times[0]) // _PIECE
    cuts = [0, *idle[1:][np.diff(period) > 0].tolist(), len(example.times)]
    for piece in (example.at(slice(a, b)) for a, b in pairwise(cuts) if b - a > 1):
        # A brief take scores for a moment past its end, where the cut may fall.
        orphans = (piece.targets >= 0) & ~np.isin(piece.targets, piece.takes)
        yield replace(piece, targets=np.where(orphans, UNSURE, piece.targets))


def with_rest(example: Example) -> Example:
    """The example with rest before and after it."""
    times, joints, _ = _padded(example.times, example.joints, "")
    before = int(np.searchsorted(times, example.times[0]))
    room = before, len(times) - len(example.times) - before
    marks: tuple[Array, ...] = (example.takes, example.targets, example.progress)
    takes, targets, progress = [np.pad(mark, room, constant_values=-1) for mark in marks]
    return Example(times, joints.astype(np.float32), takes, targets, progress, example.labels)


def _padded(times: F64, joints: Array, label: str) -> tuple[F64, Array, list[Span]]:
    """Put rest around a clip. Arms that are up at either end move from and to rest.

    That way is part of a held pose, which goes on first. Around any other movement the ends are a
    stance, such as a boxer's guard, and taking it up is no action.
    """
    stroke = not _held(joints - joints[:, TORSO, None])
    before, raising = _to_rest(joints[0], _STANCE * stroke, _LEAD_IN)
    after, lowering = _to_rest(joints[-1], _STANCE if stroke else HELD, _LEAD_OUT)
    raising, lowering = (0.0, 0.0) if stroke else (raising, lowering)
    span = Span(times[0] - raising, times[-1] + lowering, label)
    earlier = times[0] - np.arange(len(before), 0, -1) / _PAD_RATE
    later = times[-1] + np.arange(1, len(after) + 1) / _PAD_RATE
    return np.r_[earlier, times, later], np.concatenate([before[::-1], joints, after]), [span]


def _held(postures: Array) -> bool:
    """Whether a clip comes to its first or last posture, stays, and goes no further from rest."""
    away = np.linalg.norm(postures - REST, axis=-1)
    end = max(0, -1, key=lambda frame: float(away[frame].sum()))
    near = np.flatnonzero(in_pose(postures, postures[end]))
    stays = len(near) > max(_DWELLS * len(postures), _STAYS * np.ptp(near))
    return bool(stays and (away - away[end]).max() < SAME)


def _to_rest(posture: Array, held: float, seconds: float) -> tuple[Array, float]:
    """Frames that hold the arms, lower them and wait, and how long it is until they are down."""
    rest = posture.copy()
    for shoulder in (LEFT_SHOULDER, RIGHT_SHOULDER):
        arm = slice(shoulder + 1, shoulder + 3)
        if posture[shoulder + 2, 2] > posture[TORSO, 2] - 0.1:
            rest[arm] = posture[shoulder] + REST[arm] - REST[shoulder]
    lowering = _LOWERING if (rest != posture).any() else 0.0
    held = held if lowering else 0.0
    elapsed = np.arange(1, (held + lowering + seconds) * _PAD_RATE) / _PAD_RATE - held
    share = (1 - np.cos(np.pi * np.clip(elapsed / _LOWERING, 0, 1)))[:, None, None] / 2
    frames = assembled(directions(posture + share * (rest - posture)), posture[TORSO])
    return frames + np.random.default_rng(0).normal(0, 0.002, frames.shape), held + lowering
