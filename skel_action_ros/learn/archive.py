"""The recordings that a model keeps, so that it can be fitted again from them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.model_file import SKELETONS

_FIELDS = {
    "stamps": (np.float64, ()),
    "arrivals": (np.float64, ()),
    "counts": (np.int64, ()),
    "ids": (np.int64, ()),
    "joints": (np.float32, (JOINT_COUNT, 3)),
}


def with_recordings(model: Model, recordings: Sequence[Recording]) -> Model:
    """The model, keeping exactly these recordings. Their paths are not kept."""
    arrays = {name: a for name, a in model.arrays.items() if not name.startswith(SKELETONS)}
    if recordings:
        whole = Frames.joined([recording.frames for recording in recordings])
        for name, (dtype, _) in _FIELDS.items():
            arrays[SKELETONS + name] = np.asarray(getattr(whole, name), dtype)
    index = [
        {
            "frames": len(recording.frames),
            "spans": [
                (float(start), float(end), label, None if person is None else int(person))
                for start, end, label, person in recording.spans
            ],
            "subject": recording.subject,
            "trimmed": recording.trimmed,
        }
        for recording in recordings
    ]
    return replace(model, arrays=arrays, recordings=tuple(index))


def recordings_of(model: Model) -> list[Recording]:
    """The recordings that the model keeps."""
    if not model.has_skeletons:
        return []
    arrays = {
        name: model.array(SKELETONS + name, dtype, (None, *shape))
        for name, (dtype, shape) in _FIELDS.items()
    }
    rest = Frames(**arrays)  # type: ignore[arg-type]
    try:
        sizes = [int(entry["frames"]) for entry in model.recordings]
        agree = sum(sizes) == len(rest) == len(rest.counts) == len(rest.arrivals)
        if not agree or not rest.counts.sum() == len(rest.ids) == len(rest.joints):
            raise ValueError
        return [
            Recording(
                f"recording {number + 1} in {model.source}",
                frames,
                tuple(Span(float(a), float(b), str(label), p) for a, b, label, p in entry["spans"]),
                str(entry["subject"]),
                bool(entry["trimmed"]),
            )
            for number, (entry, frames) in enumerate(
                zip(model.recordings, rest.pieces(sizes), strict=True)
            )
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise model.damaged("its recordings do not match their index") from error
