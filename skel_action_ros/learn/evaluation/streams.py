"""Turn a dataset's clips into streams that can be played to the nodes."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from skel_action_ros import synthetic
from skel_action_ros.arrays import F32
from skel_action_ros.body.recording import Recording
from skel_action_ros.learn.evaluation.cutting import Clip, cut_clips
from skel_action_ros.learn.evaluation.splice import idle_stretches, splice


def own_idle(recordings: Sequence[Recording]) -> list[F32]:
    """Idle movement from the data itself: between its actions, or else where they hold still."""
    idle = idle_stretches(recordings) or idle_stretches(replace(r, spans=()) for r in recordings)
    if not idle:
        logging.getLogger(__name__).warning(
            "nobody in the data keeps still for two seconds, so the pauses hold synthetic "
            "movement; --idle takes a recording of a real person at rest"
        )
    return idle or idle_stretches([Recording("", synthetic.everyday(120.0, seed=0))])


def as_streams(recordings: Sequence[Recording], idle: Sequence[F32]) -> list[Recording]:
    """One stream of each subject's clips, then the recordings that were streams already."""
    subjects: dict[str, list[Clip]] = {}
    for clip in cut_clips(recording for recording in recordings if recording.trimmed):
        subjects.setdefault(clip.subject, []).append(clip)
    spliced = [splice(clips, idle) for clips in subjects.values()]
    return spliced + [recording for recording in recordings if not recording.trimmed]
