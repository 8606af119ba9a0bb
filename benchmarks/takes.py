"""How well `teach` finds a take's bounds, and names a take that is unlike the others.

    python -m benchmarks.takes

The rules' constants were chosen on the odd-numbered people; the figures are of the even ones.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from benchmarks import running
from benchmarks.data import dataset
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import mirrored
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.teaching.agreement import odd_takes
from skel_action_ros.learn.teaching.takes import find_take

SLACK = 1.5  # seconds on either side, as far as the neighbouring performances allow


def with_slack(recording: Recording) -> Iterator[tuple[Frames, Span]]:
    """Each performance of a stream, with the time around it."""
    stamps, joints = recording.frames.track()
    spans = recording.spans
    ends, starts = [-np.inf, *(s.end for s in spans)], [*(s.start for s in spans[1:]), np.inf]
    for span, previous, following in zip(spans, ends, starts, strict=False):
        kept = stamps >= max(span.start - SLACK, previous)
        kept &= stamps <= min(span.end + SLACK, following)
        yield Frames.of_person(stamps[kept], joints[kept]), span


def bounds(recordings: Iterable[Recording]) -> str:
    """The found bounds against the dataset's."""
    pairs, refused = [], 0
    for frames, span in (cut for recording in recordings for cut in with_slack(recording)):
        try:
            pairs.append((find_take(frames, span.label, "take").spans[0][:2], span[:2]))
        except SkelActionError:
            refused += 1
    found, truth = np.array(pairs).swapaxes(0, 1)
    inner, outer = np.minimum(found, truth), np.maximum(found, truth)
    overlap = (inner[:, 1] - outer[:, 0]).clip(0) / (outer[:, 1] - inner[:, 0])
    bias, error = np.median(found - truth, axis=0), np.median(abs(found - truth), axis=0)
    return (
        f"{len(pairs) + refused} takes, {refused} refused; median error {error[0]:.2f} s at the "
        f"start and {error[1]:.2f} s at the end (signed {bias[0]:+.2f}, {bias[1]:+.2f}); "
        f"median IoU {np.median(overlap):.2f}, over 0.5 in {np.mean(overlap > 0.5):.1%}"
    )


def oddness(recordings: Iterable[Recording]) -> str:
    """Sets of three takes by one person: all of one action, or with one of another action."""
    takes, refused = defaultdict(list), 0
    for recording in recordings:
        label = recording.spans[0].label
        try:
            takes[recording.subject, label].append(find_take(recording.frames, label, "take"))
        except SkelActionError:
            refused += 1
    whole = {key: three for key, three in takes.items() if len(three) == 3}
    alarms = sum(bool(odd_takes(three)) for three in whole.values())
    sided = sum(bool(odd_takes([a, b, _other_hand(c)])) for a, b, c in whole.values())
    named = [
        odd_takes([*three[:2], others[2]])
        for (subject, label), three in whole.items()
        for (same, another), others in whole.items()
        if same == subject and another != label
    ]
    return (
        f"{refused} takes refused; false alarms in {alarms} of {len(whole)} true sets, and in "
        f"{sided} with one take mirrored; the intruder named in {named.count([2])} of "
        f"{len(named)} sets, a true take in {named.count([0]) + named.count([1])}"
    )


def unbounded(name: str, idle: tuple[str, ...] = ()) -> str:
    """Recordings of one gesture each, with no true bounds, which seldom begin with the gesture."""
    recordings = dataset(name).recordings
    people = sorted({recording.subject for recording in recordings})[1::2]
    starts = []
    for recording in recordings:
        if recording.subject in people and recording.spans[0].label not in idle:
            try:
                starts.append(find_take(recording.frames, "label", "take").spans[0].start)
            except SkelActionError:
                starts.append(np.nan)
    refused, early = np.isnan(starts).sum(), np.less(starts, 0.1).sum()
    return f"{len(starts)} takes, {refused} refused; {early} start with the recording"


def _other_hand(take: Recording) -> Recording:
    return replace(take, frames=replace(take.frames, joints=mirrored(take.frames.joints)))


def _even(name: str) -> list[Recording]:
    return [recording for recording in dataset(name).recordings if int(recording.subject) % 2 == 0]


def main() -> None:
    print("MSRC-12:", bounds(_even("msrc12")))
    print("PRECOG:", bounds(_even("precog")))
    print("KARD:", oddness(_even("kard")))
    print("Kinder-Gator, which opens with a T-pose:", unbounded("kinder_gator"))
    print("Webcam commands:", unbounded("webcam_commands", idle=("static", "random")))


if __name__ == "__main__":
    running.run(main)
