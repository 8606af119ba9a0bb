"""What a recogniser saw and decided in a recording, sampled evenly for an animation."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from skel_action_ros.arrays import F32
from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.errors import SkelActionError
from skel_action_ros.recognize.events import Event
from skel_action_ros.recognize.pointing import rays_of
from skel_action_ros.recognize.recognizer import Recognizer

MAX_SECONDS = 600
_RAY_LENGTH = 0.7  # metres
_LONGEST_GAP = 1.0  # seconds; a longer silence between frames is cut to this


class Moment(NamedTuple):
    """One picture's worth. People are in order of range, the nearest first."""

    joints: F32  # (people, 15, 3), upright
    actions: tuple[Event | None, ...]  # the start of what each is doing
    scores: F32  # (labels,) the highest that anyone has
    patch: int  # the number of the nearest person's CMLP patch; -1 with nobody in view
    rays: F32  # (pointers, 2, 3), upright: the hand of each who points, and a point further on


def replay(
    runs: Iterable[Frames], recognizer: Recognizer, period: float
) -> tuple[list[Moment], list[Event]]:
    """A moment every `period` seconds, and the events that `Recognizer.run` and `flush` give."""
    stream, classifier = recognizer.stream, recognizer.classifier
    moments: list[Moment] = []
    events: list[Event] = []
    doing: dict[ids.Person, Event] = {}
    clock, previous = 0.0, np.inf
    for frame in (frame for frames in runs for frame in frames.chunks(1)):
        stream.place(frame.axes.T, 0.0)
        classifier.frame_id = frame.frame_id or classifier.frame_id
        run = stream.run(frame)
        scores = classifier.score(run.rows)
        for event in classifier.run(run, scores):
            events.append(event)
            if event.phase == "start":
                doing[event.person] = event
            else:
                doing = {person: start for person, start in doing.items() if start.id != event.id}
        if run.counts[0] < 0:
            continue
        clock += min(max(run.times[0] - previous, 0.0), _LONGEST_GAP)
        previous = run.times[0]
        if clock > MAX_SECONDS:
            recognizer.flush()
            raise SkelActionError(f"cannot animate over {MAX_SECONDS} s: cut the recording")
        if clock >= len(moments) * period:
            rows = run.rows[np.argsort(run.rows["range"])]
            rays = [(r.origin, r.at(_RAY_LENGTH)) for r in rays_of(doing.values(), rows).values()]
            moment = Moment(
                (rows["joints"] @ frame.axes.T).astype(np.float32),
                tuple(doing.get(ids.decode(code)) for code in rows["person"].tolist()),
                scores.max(axis=0, initial=0),
                int(rows["patch_count"][0]) if len(rows) else -1,
                (np.reshape(rays, (-1, 2, 3)) @ frame.axes.T).astype(np.float32),
            )
            moments += moments[-1:] * (int(clock / period) - len(moments)) + [moment]
    return moments, events + recognizer.flush()
