"""Clips as the estimators take them: upright (frames, 15, 3), NaN where a joint is missing."""

import logging
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from skel_action_ros.arrays import F32, Records
from skel_action_ros.body.axes import parse_axes
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.body.orientation import IMAGE_COORDINATES, Evidence, corrections, doubt
from skel_action_ros.errors import SkelActionError
from skel_action_ros.features.stream import extract
from skel_action_ros.settings.features import FeatureSettings
from skel_action_ros.settings.limits import MAX_RATE


def check_clips(clips: Iterable[ArrayLike]) -> list[F32]:
    """The clips as float32 arrays, or an error that names the first that is none."""
    checked = [np.ascontiguousarray(clip, dtype=np.float32) for clip in clips]
    for index, clip in enumerate(checked):
        if clip.shape[1:] != (JOINT_COUNT, 3) or not len(clip):
            raise SkelActionError(
                f"clip {index} has the shape {clip.shape}: give (frames, {JOINT_COUNT}, 3)"
            )
    if not checked:
        raise SkelActionError("there are no clips: give at least one")
    return checked


def upright_clips(clips: Iterable[ArrayLike], axes: str = "auto") -> list[F32]:
    """A user's clips in our axes: from the stated ones, or else from what the bodies show."""
    checked = check_clips(clips)
    evidence = [Evidence.of(clip, 12 if axes == "auto" else 1) for clip in checked]
    for index, one in enumerate(evidence):
        if not one.powers:
            raise SkelActionError(f"clip {index} holds nobody, or no shoulders and arms: drop it")
        if axes == "auto" and one.in_image:
            raise SkelActionError(f"clip {index}: {IMAGE_COORDINATES}")
    if axes != "auto":
        turn = parse_axes(axes).T.astype(np.float32)
        return checked if (turn == np.eye(3)).all() else [clip @ turn for clip in checked]
    found = corrections(evidence, assumed=True)
    notices = [one.notice(np.eye(3)) for one in dict.fromkeys(found)]
    if notice := doubt(evidence, found) or max(notices):
        logging.getLogger(__name__).warning("%s", notice)
    return [one.apply(clip) for one, clip in zip(found, checked, strict=True)]


def clip_rows(clip: F32, rate: float, features: FeatureSettings) -> Records:
    """The clip's rows. Frames in which the body cannot be made out have none."""
    if not 1 < rate <= MAX_RATE:
        raise SkelActionError(f"the rate cannot be {rate}: give over 1 and up to {MAX_RATE:g} Hz")
    return extract(Frames.of_person(np.arange(len(clip)) / rate, clip), features)
