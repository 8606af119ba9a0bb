"""Teaching from a few takes, beside subsequence DTW given the same takes, as Markdown tables.

    python -m benchmarks.teaching [--quick]

A teacher shows each action of a dataset in turn: its first performances, with the time around
them and no bounds, go to `teach`. "Same person" is their further performances in those streams.
"Other people" is the streams of the next three teachers. The teachers are the even-numbered people;
the peer's settings are chosen on odd ones, and its figures are kept in the cache folder.
PRECOG has at most six performances of an action by each person, so with five takes some actions
have fewer, and almost none is left for the same person's test.
"""

import argparse
import logging
import math
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks import data, running, subsequence
from benchmarks.accuracy_rows import EVERYDAY, free_of
from benchmarks.subsequence import Choice, SubsequenceDtw
from benchmarks.takes import with_slack
from skel_action_ros import Recognizer, SkelActionError, teach
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.features.stream import Run, stream_for
from skel_action_ros.learn.evaluation.evaluate import keeping
from skel_action_ros.learn.evaluation.metrics import (
    Score,
    covers,
    person_seconds,
    score_events,
    total,
)
from skel_action_ros.learn.teaching.sources import agreeing
from skel_action_ros.learn.teaching.takes import find_take
from skel_action_ros.learn.teaching.teach import add_takes, names_a_side, open_base
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.events import Event
from skel_action_ros.recognize.model import Model
from skel_action_ros.settings.features import FeatureSettings
from skel_action_ros.settings.recognition import SpottingSettings

NAMES = {"msrc12": "MSRC-12", "precog": "PRECOG"}
OURS, DTW = "ours", "subsequence DTW"
CURVE = (1, 2, 3, 5)  # takes
CURVE_TEACHERS, QUICK_TEACHERS, TUNING_TEACHERS, OTHERS = 3, 3, 3, 3
SENSITIVITIES = (0.5, 0.3, 0.2)
FEW = 3  # actions, where the rest are unknown

Listen = Callable[[Run], list[Event]]


class Lesson(NamedTuple):
    """What one person shows."""

    shown: dict[str, list[Recording]]  # uncut, by label
    used: frozenset[tuple[str, Span]]  # the streams' names and spans that those hold

    def takes(self) -> list[Recording]:
        """As `teach` finds and sifts them."""
        found = ([find_take(r.frames, n, r.name) for r in own] for n, own in self.shown.items())
        return [take for own in found for take in agreeing(own)]


def _people(name: str, even: bool) -> list[str]:
    subjects = sorted({r.subject for r in data.dataset(name).recordings}, key=int)
    return [subject for subject in subjects if int(subject) % 2 != even]


@cache
def _streams(name: str, person: str) -> list[Recording]:
    """In MSRC-12, a person's first stream of each gesture: later ones follow other instructions."""
    own = [r for r in data.dataset(name).recordings if r.subject == person and r.spans]
    if name == "msrc12":
        return list({r.spans[0].label: r for r in reversed(own)}.values())[::-1]
    return own


@cache
def _run(recording: Recording) -> Run:
    return stream_for(recording.frames, FeatureSettings()).run(recording.frames)


@cache
def _lesson(name: str, person: str, count: int) -> Lesson:
    """A performance that `teach` refuses is followed by the next, and stays in the test."""
    shown, used = {}, set()
    for stream in _streams(name, person):
        for frames, span in with_slack(stream):
            if len(shown.get(span.label, ())) < count:
                with suppress(SkelActionError):
                    find_take(frames, span.label, stream.name)
                    shown.setdefault(span.label, []).append(Recording(stream.name, frames))
                    used.add((stream.name, span))
    return Lesson(shown, frozenset(used))


def _score(
    listen: Listen, streams: Sequence[Recording], used: Collection = (), only: Collection[str] = ()
) -> Score:
    """Performances that were takes do not count, nor do the events in them."""
    scores = []
    for stream in streams:
        taught = [span for span in stream.spans if (stream.name, span) in used]
        fresh = [s for s in stream.spans if s not in taught and s.label in (only or [s.label])]
        score = score_events(listen(_run(stream)), fresh, person_seconds(stream.frames))
        false = tuple(e for e in score.false if not any(covers(span, e) for span in taught))
        scores.append(Score(score.hits, false, score.missed, score.seconds))
    return total(scores)


def _others(name: str, person: str) -> list[Recording]:
    people = _people(name, int(person) % 2 == 0)
    following = (people * 2)[people.index(person) + 1 :][:OTHERS]
    return [stream for other in following for stream in _streams(name, other)]


@cache
def _daily(name: str, labels: tuple[str, ...]) -> list[Recording]:
    """The everyday movement that there is besides CAD-60."""
    return [r for other in EVERYDAY[name] if other != "cad60" for r in free_of(other, labels)]


def _listener(model: Model, **settings: float) -> Listen:
    return lambda run: Classifier(model, SpottingSettings(**settings)).run(run)


def _taught(lesson: Lesson) -> tuple[Model, float]:
    """The model, and when the teaching of its last action began."""
    model = None
    for label, shown in lesson.shown.items():
        began = time.perf_counter()
        model = teach(label, shown, model)
    return model, began


def _ours(lesson: Lesson) -> tuple[Listen, float]:
    """The listener, and the seconds from the last action's takes to a recogniser."""
    model, began = _taught(lesson)
    with TemporaryDirectory() as folder:
        model.save(Path(folder, "taught.npz"))
        Recognizer.load(Path(folder, "taught.npz"))
        return _listener(model), time.perf_counter() - began


def _templates(lesson: Lesson, speed: float) -> SubsequenceDtw:
    blank = open_base(None)
    return SubsequenceDtw(
        lesson.takes(), [n for n in lesson.shown if names_a_side(n, blank)], speed
    )


@cache
def _choice(name: str, count: int, teachers: tuple[str, ...]) -> Choice:
    """The best F1 on the teachers' own streams, another's and everyday movement together."""
    outcomes: dict[Choice, list[Score]] = {}
    for person, speed in product(teachers, subsequence.SPEEDS):
        lesson = _lesson(name, person, count)
        peer, streams = _templates(lesson, speed), _streams(name, person)
        streams = streams + _others(name, person)[: len(streams)]
        calm = subsequence.everyday(1)
        scores = {id(run): peer.scores(run) for run in (calm, *map(_run, streams))}
        parts = range(len(subsequence.PARTS))
        for rest in product(parts, subsequence.THRESHOLDS, subsequence.HOLDS):
            choice = Choice(speed, *rest)

            def listen(run, peer=peer, scores=scores, choice=choice):
                return peer.events(run, scores[id(run)], choice)

            both = [_score(listen, streams, lesson.used), score_events(listen(calm), ())]
            outcomes.setdefault(choice, []).extend(both)
    return max(outcomes, key=lambda choice: total(outcomes[choice]).f1)


def _peer(choice: Choice, lesson: Lesson) -> tuple[Listen, float]:
    peer = _templates(lesson, choice.speed)
    return lambda run: peer.events(run, peer.scores(run), choice), math.nan


def _fitted(who: str, name: str, count: int, quick: bool, lesson: Lesson) -> tuple[Listen, float]:
    judges = tuple(_people(name, even=False)[-(2 if quick else TUNING_TEACHERS) :])
    return _ours(lesson) if who == OURS else _peer(_choice(name, count, judges), lesson)


@cache
def _outcome(who: str, name: str, person: str, count: int, quick: bool) -> tuple:
    lesson = _lesson(name, person, count)
    listen, seconds = _fitted(who, name, count, quick, lesson)
    calm = list(free_of("cad60", lesson.shown))
    odd = _score(listen, [r for r in calm if int(r.subject) % 2])
    even = _score(listen, [r for r in calm if not int(r.subject) % 2 and not quick])
    same = _score(listen, _streams(name, person), lesson.used)
    clips = [
        r for r in _daily(name, tuple(sorted(lesson.shown))) if int(r.subject) % 2 or not quick
    ]
    everyday = total([odd, even]), even, total([odd, even, _score(listen, clips)])
    return same, _score(listen, _others(name, person)), *everyday, seconds


def _false_rate(scores: Sequence[Score]) -> dict:
    """Every model hears the same hours, so the bound is that of one model with the mean count."""
    whole = total(scores)
    events = whole.false[: math.ceil(len(whole.false) / len(scores))]
    one = Score(false=events, seconds=whole.seconds / len(scores))
    return {"rate": whole.false_per_hour, "bound": one.false_per_hour_bound, "hours": one.hours}


def _measured(who: str, name: str, teachers: Sequence[str], count: int, quick: bool) -> dict:
    outcomes = (_outcome(who, name, person, count, quick) for person in teachers)
    same, others, calm, blind, everyday, seconds = zip(*outcomes, strict=True)
    return {
        "same": total(same).summary(),
        "others": total(others).summary(),
        "calm": _false_rate(calm),
        "blind": _false_rate(blind),
        "everyday": _false_rate(everyday),
        "seconds": float(np.median(seconds)),
    }


def _among_unknown(who: str, name: str, teachers: Sequence[str], quick: bool) -> dict:
    """Each teacher shows a few of the actions, and then they and the others perform them all."""
    scores, unknown = [], 0
    for person in teachers:
        whole = _lesson(name, person, 2)
        few = np.random.default_rng(int(person)).permutation(sorted(whole.shown))[:FEW].tolist()
        listen, _ = _fitted(
            who, name, 2, quick, whole._replace(shown={n: whole.shown[n] for n in few})
        )
        for stream in (*_streams(name, person), *_others(name, person)):
            known = [span for span in stream.spans if span.label in few]
            used = frozenset(take for take in whole.used if take[1] in known)
            scores.append(_score(listen, [stream], used, few))
            unknown += len(stream.spans) - len(known)
    return total(scores).summary() | {"unknown": unknown}


def _figures(who: str, case: Sequence, measure: Callable[[], dict], flags) -> dict:
    name = f"teaching/{'-'.join(map(str, case))}"
    return running.kept(who, name, measure, flags.rerun_peers) if who == DTW else measure()


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _head(heading: str, *cells: str) -> None:
    print(f"\n### {heading}\n")
    _row(*cells)
    _row(*["---"] * len(cells))


def _table(heading: str, counts: Sequence[int], most: int | None, flags) -> None:
    columns = "same person", "other people", "false an hour on CAD-60", "on its even people"
    columns += ("with UTKinect and KARD's daily actions",)
    _head(heading, "", "takes", "", *columns, "last take to model")
    f1 = "{f1:.3f} ({hits} hit, {missed} missed, {false} false)"
    false = "{rate:.1f} (95% bound {bound:.1f}, {hours:.2f} h)"
    for name, count, who in product(NAMES, counts, (OURS, DTW)):
        teachers = _people(name, even=not flags.quick)[:most]
        measure = partial(_measured, who, name, teachers, count, flags.quick)
        found = _figures(who, [name, "takes", count, *teachers], measure, flags)
        _row(
            f"{NAMES[name]}, {len(teachers)} teachers",
            str(count),
            who,
            *(f1.format(**found[key]) for key in ("same", "others")),
            *(
                false.format(**found[key]) if found[key]["hours"] else ""
                for key in ("calm", "blind", "everyday")
            ),
            f"{found['seconds']:.2f} s" if who == OURS else "",
        )


def _unknown_table(most: int | None, flags) -> None:
    heading = f"{FEW} actions taught from two takes, and the dataset's others performed too"
    _head(heading, "", "", "F1", "performances hit", "false events for each unknown performance")
    for name, who in product(NAMES, (OURS, DTW)):
        teachers = _people(name, even=not flags.quick)[:most]
        measure = partial(_among_unknown, who, name, teachers, flags.quick)
        found = _figures(who, [name, "unknown", *teachers], measure, flags)
        false = f"{found['false'] / found['unknown']:.3f} ({found['false']} in {found['unknown']})"
        _row(NAMES[name], who, f"{found['f1']:.3f}", f"{found['recall']:.1%}", false)


def _sensitivity_table() -> None:
    """On odd people alone, so that no default is chosen by it on the test people."""
    _head("By sensitivity, two takes", "", "", "same person", "other people", "false an hour")
    for name in NAMES:
        scores: dict[float, list] = {sensitivity: [] for sensitivity in SENSITIVITIES}
        for person in _people(name, even=False):
            lesson = _lesson(name, person, 2)
            model, _ = _taught(lesson)
            calm = [*free_of("cad60", lesson.shown), *_daily(name, tuple(sorted(lesson.shown)))]
            calm = [recording for recording in calm if int(recording.subject) % 2]
            for sensitivity, own in scores.items():
                score = partial(_score, _listener(model, sensitivity=sensitivity))
                same = score(_streams(name, person), lesson.used)
                own.append((same, score(_others(name, person)), score(calm)))
        for sensitivity, own in scores.items():
            same, others, false = map(total, zip(*own, strict=True))
            cells = f"{same.f1:.3f}", f"{others.f1:.3f}", f"{false.false_per_hour:.1f}"
            _row(NAMES[name], str(sensitivity), *cells)


def _cost_to_bundled(quick: bool) -> None:
    """Each MSRC-12 gesture that the bundled model lacks is taught to it alone, from two takes."""
    bundled, teacher = open_base("bundled"), _people("msrc12", not quick)[0]
    lesson = _lesson("msrc12", teacher, 2)
    new = [label for label in lesson.shown if label not in bundled.labels][: 3 if quick else None]
    taught = {}
    for label in new:
        takes = [take for take in lesson.takes() if take.spans[0].label == label]
        taught[label] = add_takes(bundled, takes, names_a_side(label, bundled))
    heading = "What teaching one action costs the bundled model's others: points of event F1"
    columns = "before", "mean loss", "worst", "worst where no collision is reported"
    _head(heading, "", "false events counted", *columns)
    for name, title in (("kard", "KARD (trained on)"), ("msr_action3d", "MSR Action3D")):
        streams = keeping(data.spliced(name, bundled.labels), bundled.labels)
        streams = [stream for stream in streams if int(stream.subject) % 2 == quick]
        before = _score(_listener(bundled), streams).f1
        scores = {label: _score(_listener(taught[label].model), streams) for label in new}
        theirs = {n: total([s.of_label(old) for old in bundled.labels]) for n, s in scores.items()}
        for counted, after in (("the bundled actions'", theirs), ("the new one's too", scores)):
            losses = {label: 100 * (before - after[label].f1) for label in new}
            worst = max(new, key=losses.get)
            cells = f"{100 * before:.1f}", f"{np.mean([*losses.values()]):.2f}"
            clear = [losses[label] for label in new if not taught[label].troubles]
            unwarned = f"{max(clear, default=math.nan):.2f} ({len(clear)} of {len(new)} actions)"
            _row(title, counted, *cells, f"{losses[worst]:.2f} ({worst})", unwarned)
    own = {stream.spans[0].label: [stream] for stream in _streams("msrc12", teacher)}
    again = total([_score(_listener(taught[n].model), own[n], lesson.used) for n in new])
    print(f"\nThe taught actions themselves, by their teacher: F1 {again.f1:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.teaching",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--quick", action="store_true", help="For trying changes: a few odd people only."
    )
    parser.add_argument("--rerun-peers", action="store_true", help="Measure the peer again.")
    flags = parser.parse_args()
    logging.disable(logging.WARNING)
    targets = "targets: 0.988, half the peer's error, under 2 an hour, under 1 s"
    most = QUICK_TEACHERS if flags.quick else None
    _table(f"Two takes: event F1 ({targets})", [2], most, flags)
    _unknown_table(most, flags)
    if not flags.quick:
        _table("By the number of takes", CURVE, CURVE_TEACHERS, flags)
        _sensitivity_table()
    _cost_to_bundled(flags.quick)


if __name__ == "__main__":
    running.run(main)
