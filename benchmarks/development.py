"""Small training and teaching tasks on the development people alone, on which the design is chosen.

A task's tests add to *figures*. Each figure is a ratio of two counts, kept for each test person.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from skel_action_ros.body.recording import Recording
from skel_action_ros.features.stream import Run, stream_for
from skel_action_ros.learn.evaluation.metrics import covers, person_seconds, score_events
from skel_action_ros.recognize.events import Event
from skel_action_ros.settings.features import FeatureSettings

F1, UNKNOWN, HOURLY = "F1", "unknown gestures that fire", "false an hour"
Counts = dict[tuple[str, str], dict[str, np.ndarray]]  # by figure and kind, then by person


class Test(NamedTuple):
    """Recordings that count towards one figure."""

    figure: str
    kind: str
    recordings: Sequence[Recording]


class Task(NamedTuple):
    """One model to fit."""

    takes: Sequence[Recording]
    sided: Sequence[str]
    tests: Sequence[Test]
    used: frozenset = frozenset()  # performances that were takes, and do not count


@cache
def run_of(recording: Recording) -> Run:
    """A recording's features."""
    return stream_for(recording.frames, FeatureSettings()).run(recording.frames)


def count(task: Task, listen: Callable[[Run], list[Event]], counts: Counts) -> None:
    """Add what a task's model hears to `counts`."""
    labels = {span.label for take in task.takes for span in take.spans}
    for figure, kind, recordings in task.tests:
        for recording in recordings:
            events = [event for event in listen(run_of(recording)) if event.phase == "start"]
            taught = [s for s in recording.spans if (recording.name, s) in task.used]
            events = [event for event in events if not any(covers(s, event) for s in taught)]
            spans = [span for span in recording.spans if span not in taught]
            if kind == F1:
                score = score_events(events, [span for span in spans if span.label in labels])
                found = 2 * len(score.hits), len(score.hits) + len(events) + len(score.missed)
            elif kind == UNKNOWN:
                spans = [span for span in spans if span.label not in labels]
                found = sum(any(covers(span, e) for e in events) for span in spans), len(spans)
            else:
                found = len(events), person_seconds(recording.frames) / 3600
            own = counts.setdefault((figure, kind), defaultdict(lambda: np.zeros(2)))
            own[recording.subject] += found


def tasks() -> Iterator[Task]:
    """Trained models, then taught ones."""
    from benchmarks import data, natural, teaching_sets
    from skel_action_ros.learn.fused.sides import names_a_side

    cad60 = natural.movement("cad60", "development")
    daily = [r for r in cad60 if r.tags["activity"] not in ("random", "rinse_mouth", "drink")]
    daily += natural.movement("reactidle", "development")[:2]
    calm = [r for r in daily if r.tags.get("activity") != "phone_call"]
    calm += natural.movement("handover", "development")[::5]
    gestures = [
        s
        for p in teaching_sets.people("msrc12", "development")[:4]
        for s in teaching_sets.streams("msrc12", p)
    ]

    for name in ("msrc12", "precog", "kard", "msr_action3d"):
        everyone = teaching_sets.people(name, "development")
        for turn in range(1 if name == "msrc12" else 2):
            takes = [r for p in everyone[turn::2] for r in teaching_sets.streams(name, p)]
            tested = [r for p in everyone[1 - turn :: 2] for r in teaching_sets.streams(name, p)]
            if tested[0].trimmed:
                tested = [r for r in data.spliced(name) if r.subject in everyone[1 - turn :: 2]]
            tests = [Test(f"trained {name}", F1, tested)]
            tests += [Test("trained", UNKNOWN, gestures)] if name == "kard" else []
            tests += [Test("trained", HOURLY, calm)] if name != "kard" else []
            yield Task(takes, [], tests)

    def taught(teacher, *tests):
        return Task(teacher.takes(), [*filter(names_a_side, teacher.shown)], tests, teacher.used)

    for name, teachers in (("msrc12", 4), ("precog", 5)):
        for number, person in enumerate(teaching_sets.people(name, "development")[:8]):
            own, others = teaching_sets.streams(name, person), teaching_sets.others(name, person)
            if number < teachers:
                tests = Test(f"teacher {name}", F1, own), Test(f"others {name}", F1, others)
                yield taught(
                    teaching_sets.of_person(name, person), *tests, Test("taught", HOURLY, calm)
                )
            tests = Test("three actions", F1, own + others), Test("taught", UNKNOWN, own + others)
            yield taught(teaching_sets.few(name, person), *tests)
    for person in teaching_sets.people("webcam_commands", "development"):
        teacher, tested = teaching_sets.commands(person)
        yield taught(teacher, Test("webcam", F1, tested))
    for person in teaching_sets.people("kinder_gator", "development"):
        teacher, tested = teaching_sets.swipes(person)
        yield taught(teacher, Test("swipes", F1, tested))
    for name in teaching_sets.REVERSIBLE:
        for person in teaching_sets.people(name, "development")[:3]:
            teacher, tested = teaching_sets.directions(name, person)
            yield taught(teacher, Test("directions", F1, tested))
