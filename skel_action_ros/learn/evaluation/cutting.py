"""Cut recordings into evenly sampled clips, one for each performance."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import final

import numpy as np

from skel_action_ros.arrays import F32, F64
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.settings.recognition import LOST_AFTER

_SAME_TIME = 1e-4  # seconds
_LONGEST_GAP = 10.0  # seconds; a longer one is cut to this, or a wild stamp would fill the memory


@final
@dataclass(frozen=True, eq=False)
class Clip:
    """One performance and nothing else."""

    joints: F32  # (frames, 15, 3), upright, NaN where missing
    label: str
    subject: str = ""
    tags: Mapping[str, str] = field(default_factory=dict)
    name: str = ""  # for messages: the recording, and the time in it
    rate: float = 30.0

    def recording(self) -> Recording:
        """The same performance as a trimmed recording."""
        stamps = np.arange(len(self.joints)) / self.rate
        spans = (Span(0.0, float(stamps[-1]), self.label),)
        frames = Frames.of_person(stamps, self.joints)
        return Recording(self.name, frames, spans, self.subject, trimmed=True, tags=self.tags)


def resample(stamps: F64, joints: F32, times: F64) -> F32:
    """`joints` (frames, 15, 3) at `times`, linear between frames. `stamps` must increase.

    A joint is missing where the nearer frame lacks it, and so is everything inside a gap that is
    long enough to lose the person.
    """
    place = np.interp(times, stamps, np.arange(len(stamps)))
    near = np.rint(place).astype(np.int64)
    far = np.clip(near + np.sign(place - near).astype(np.int64), 0, len(stamps) - 1)
    step = np.nan_to_num(joints[far] - joints[near], nan=0.0, posinf=0.0, neginf=0.0)
    sampled: F32 = joints[near] + np.abs(place - near).astype(np.float32)[:, None, None] * step
    sampled[np.abs(times - stamps[near]) > LOST_AFTER / 2] = np.nan
    return sampled


def timed_track(frames: Frames, person: int | None = None) -> tuple[F64, F32]:
    """One person's stamps, strictly increasing, and joints."""
    stamps, joints = frames.track(person)
    stamps, first = np.unique(stamps, return_index=True)
    known = np.isfinite(stamps)
    return stamps[known], joints[first[known]]


def cut_clips(recordings: Iterable[Recording], rate: float = 30.0) -> list[Clip]:
    """Each span at `rate` frames a second. One in which nobody was tracked gives no clip."""
    clips = []
    for recording in recordings:
        people = {span.person for span in recording.spans}
        tracks = {person: timed_track(recording.frames, person) for person in people}
        for span in recording.spans:
            stamps, joints = tracks[span.person]
            inside = slice(
                *np.searchsorted(stamps, (span.start - _SAME_TIME, span.end + _SAME_TIME))
            )
            stamps, joints = stamps[inside], joints[inside]
            if not np.isfinite(joints).any():
                continue
            excess = (np.diff(stamps, prepend=stamps[0]) - _LONGEST_GAP).clip(min=0)
            stamps = stamps - np.cumsum(excess)
            times = stamps[0] + np.arange(round((stamps[-1] - stamps[0]) * rate) + 1) / rate
            name = recording.name
            if span.start or not recording.trimmed:
                name += f" at {span.start:.1f} s"  # as `recognize` prints times
            sampled = resample(stamps, joints, times)
            clips.append(Clip(sampled, span.label, recording.subject, recording.tags, name, rate))
    return clips
