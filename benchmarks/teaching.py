"""Teaching from a few takes, beside subsequence DTW given the same takes, as Markdown tables.

    python -m benchmarks.teaching [TABLE ...] [--people development]

A teacher shows each action of a dataset in turn: its first performances, with the time around
them and no bounds, go to `teach`. "Same person" is their further performances in those streams.
"Other people" is the streams of the next three teachers. The peer's settings are chosen on the
development people, and its figures are kept in the cache folder.
"""

import argparse
import logging
import math
import time
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import data, natural, running, subsequence, teaching_sets
from benchmarks.development import run_of
from benchmarks.subsequence import Choice, SubsequenceDtw
from benchmarks.teaching_sets import TeachingSet
from skel_action_ros import Recognizer, teach
from skel_action_ros.body.recording import Recording, keeping
from skel_action_ros.features.stream import Run
from skel_action_ros.learn.archive import recordings_of
from skel_action_ros.learn.evaluation.metrics import Score, covers, score_events, total
from skel_action_ros.learn.fused.sides import names_a_side
from skel_action_ros.learn.hearing import Hearing, takes_of
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.events import Event
from skel_action_ros.recognize.model import Model, open_model

NAMES = {"msrc12": "MSRC-12", "precog": "PRECOG"}
OURS, DTW = "ours", "subsequence DTW"
FEW_TEACHERS = 3

Listen = Callable[[Run], list[Event]]


def _score(
    listen: Listen, streams: Sequence[Recording], used: Collection = (), only: Collection[str] = ()
) -> Score:
    """Performances that were takes do not count, nor do the events in them.

    Given `only`, any event in a performance of another action is false.
    """
    scores = []
    for stream in streams:
        taught = [span for span in stream.spans if (stream.name, span) in used]
        events = [e for e in listen(run_of(stream)) if not any(covers(s, e) for s in taught)]
        fresh = [s for s in stream.spans if s not in taught and s.label in (only or [s.label])]
        scores.append(score_events(events, fresh))
    return total(scores)


def _firing(listen: Listen, streams: Sequence[Recording], wrong: Callable) -> np.ndarray:
    """The performances that publish one of the labels `wrong(label)`, and those that have any."""
    counts = np.zeros(2, int)
    for stream in streams:
        starts = [event for event in listen(run_of(stream)) if event.phase == "start"]
        for span in (span for span in stream.spans if wrong(span.label)):
            counts += any(e.label in wrong(span.label) and covers(span, e) for e in starts), 1
    return counts


def _listener(model: Model) -> Listen:
    classifier = Classifier(model)
    return lambda run: classifier.run(run) + classifier.flush()


def _taught(taken: TeachingSet) -> tuple[Model, float]:
    """The model, and the seconds from its last action's takes to a recogniser."""
    model = None
    for label, shown in taken.shown.items():
        began = time.perf_counter()
        model = teach(label, shown, model)
    with TemporaryDirectory() as folder:
        model.save(Path(folder, "taught.npz"))
        Recognizer.load(Path(folder, "taught.npz"))
    return model, time.perf_counter() - began


@cache
def _whole(name: str, person: str, count: int) -> tuple[Model, float]:
    return _taught(teaching_sets.of_person(name, person, count))


def _templates(taken: TeachingSet, speed: float) -> SubsequenceDtw:
    return SubsequenceDtw(taken.takes(), [*filter(names_a_side, taken.shown)], speed)


@cache
def _choice(name: str) -> Choice:
    """The best F1 on some teachers' own streams, another's and everyday movement together."""
    outcomes: dict[Choice, list[Score]] = {}
    teachers = teaching_sets.people(name, "development")[-FEW_TEACHERS:]
    for person, speed in product(teachers, subsequence.SPEEDS):
        taken, streams = teaching_sets.of_person(name, person), teaching_sets.streams(name, person)
        peer, calm = _templates(taken, speed), subsequence.everyday(1)
        streams = streams + teaching_sets.others(name, person)[: len(streams)]
        scores = {id(run): peer.scores(run) for run in (calm, *map(run_of, streams))}
        parts = range(len(subsequence.PARTS))
        for rest in product(parts, subsequence.THRESHOLDS, subsequence.HOLDS):
            choice = Choice(speed, *rest)

            def listen(run, peer=peer, scores=scores, choice=choice):
                return peer.events(run, scores[id(run)], choice)

            both = [_score(listen, streams, taken.used), score_events(listen(calm), ())]
            outcomes.setdefault(choice, []).extend(both)
    return max(outcomes, key=lambda choice: total(outcomes[choice]).f1)


def _peer(name: str, taken: TeachingSet) -> Listen:
    peer = _templates(taken, _choice(name).speed)
    return lambda run: peer.events(run, peer.scores(run), _choice(name))


def _f1(scores: Sequence[Score]) -> str:
    """With a 95% interval from a bootstrap over the teachers."""
    counts = np.array([(2 * len(s.hits), len(s.false) + len(s.missed)) for s in scores])
    drawn = counts[np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))]
    right, wrong = drawn.sum(axis=1).T
    low, high = np.percentile(right / np.maximum(right + wrong, 1), (2.5, 97.5))
    whole = total(scores)
    return (
        f"{whole.f1:.3f} ({low:.3f} to {high:.3f}; "
        f"{len(whole.hits)} hit, {len(whole.missed)} missed, {len(whole.false)} false)"
    )


def _share(counts: Sequence[int]) -> str:
    return f"{counts[0] / max(counts[1], 1):.1%} ({counts[0]} of {counts[1]})"


def _own_takes(models: Sequence[Model]) -> str:
    right = []
    for model in models:
        hearing = Hearing(model, takes_of(model, recordings_of(model)))
        pairs = zip(hearing.spans, hearing.events(model), strict=True)
        right += [heard == [span.label] for span, heard in pairs]
    return _share((sum(right), len(right)))


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _head(heading: str, *cells: str) -> None:
    print(f"\n### {heading}\n")
    _row("", *cells)
    _row(*["---"] * (len(cells) + 1))


def _beside_peer(table: str, name: str, flags, cells: Callable[[str], list[str]]) -> None:
    _row(f"{NAMES[name]}, {OURS}", *cells(OURS))
    if not flags.no_peer:
        case = f"teaching/{table}-{name}-{flags.people}"
        kept = running.kept(DTW, case, lambda: {"cells": cells(DTW)}, flags.rerun_peers)
        _row(f"{NAMES[name]}, {DTW}", *kept["cells"])


def _two_take_cells(name: str, people: str, who: str) -> list[str]:
    same, others, false = [], [], []
    for person in teaching_sets.people(name, people):
        taken = teaching_sets.of_person(name, person)
        listen = _listener(_whole(name, person, 2)[0]) if who == OURS else _peer(name, taken)
        same.append(_score(listen, teaching_sets.streams(name, person), taken.used))
        others.append(_score(listen, teaching_sets.others(name, person)))
        if who == OURS:
            false.append(natural.tallies(lambda r, listen=listen: listen(run_of(r)), people)[-1])
    if who != OURS:
        return [_f1(same), _f1(others), "", "", ""]
    # Every model hears the same hours, so the bound is that of one model with the mean count.
    mean, hours = np.mean([tally.false.total() for tally in false]), false[0].hours
    bound = Score(false=(None,) * math.ceil(mean), seconds=3600 * hours).false_per_hour_bound
    models, seconds = zip(
        *(_whole(name, p, 2) for p in teaching_sets.people(name, people)), strict=True
    )
    rate = f"{mean / hours:.1f} (95% bound {bound:.1f}, {hours:.1f} h)"
    return [_f1(same), _f1(others), rate, _own_takes(models), f"{np.median(seconds):.2f} s"]


def two_takes(flags) -> None:
    """Every action of a dataset."""
    columns = "F1, same person", "F1, other people", "false an hour in natural movement"
    _head("Two takes of every action", *columns, "own takes heard right", "last take to model")
    for name in NAMES:
        _beside_peer("two", name, flags, partial(_two_take_cells, name, flags.people))


def _unknown_cells(name: str, people: str, who: str) -> list[str]:
    scores, fired = [], np.zeros(2, int)
    for person in teaching_sets.people(name, people):
        taken = teaching_sets.few(name, person)
        listen = _listener(_taught(taken)[0]) if who == OURS else _peer(name, taken)
        streams, known = (
            teaching_sets.streams(name, person) + teaching_sets.others(name, person),
            taken.shown,
        )
        scores.append(_score(listen, streams, taken.used, taken.shown))
        fired += _firing(
            listen, streams, lambda label, known=known: () if label in known else known
        )
    return [_f1(scores), _share(fired)]


def unknown(flags) -> None:
    """Each teacher shows three actions, and then they and the others perform them all."""
    _head("Three actions, among the dataset's others", "F1", "unknown gestures that fire")
    for name in NAMES:
        _beside_peer("unknown", name, flags, partial(_unknown_cells, name, flags.people))


def opposites(flags) -> None:
    """Pairs of labels that differ only in direction or side."""

    def opposite(label: str, taken: TeachingSet) -> list[str]:
        words = {"left": "right", "right": "left"}
        other = "_".join(words.get(word, word) for word in label.split("_"))
        others = other, f"{label}_backwards", label.removesuffix("_backwards")
        return [other for other in others if other != label and other in taken.shown]

    def precog(person: str) -> tuple[TeachingSet, list[Recording]]:
        own = teaching_sets.streams("precog", person) + teaching_sets.others("precog", person)
        return teaching_sets.of_person("precog", person), own

    _head("Pairs of opposites", "performances that publish the opposite", "F1")
    for title, name, case in (
        ("Kinder-Gator's swipes", "kinder_gator", teaching_sets.swipes),
        ("Webcam `left` and `right`", "webcam_commands", teaching_sets.commands),
        ("PRECOG's kicks and punches", "precog", precog),
        ("KARD, forwards and backwards", "kard", partial(teaching_sets.directions, "kard")),
    ):
        fired, scores = np.zeros(2, int), []
        for taken, streams in map(case, teaching_sets.people(name, flags.people)):
            listen = _listener(_taught(taken)[0])
            fresh = [s for s in streams if {(s.name, span) for span in s.spans} - taken.used]
            fired += _firing(listen, fresh, partial(opposite, taken=taken))
            score = _score(listen, streams, taken.used, taken.shown)
            scores.append(total([score.of_label(n) for n in taken.shown if opposite(n, taken)]))
        _row(title, _share(fired), _f1(scores))


def webcam(flags) -> None:
    """Six commands from the takes at 4 and 6 m."""
    _head("Webcam commands", "F1, all other takes", "F1, the six alone", "own takes heard right")
    everything, six, models = [], [], []
    for taken, streams in map(
        teaching_sets.commands, teaching_sets.people("webcam_commands", flags.people)
    ):
        models.append(_taught(taken)[0])
        everything.append(_score(_listener(models[-1]), streams, taken.used, taken.shown))
        known = [stream for stream in streams if stream.spans[0].label in taken.shown]
        six.append(_score(_listener(models[-1]), known, taken.used))
    _row(OURS, _f1(everything), _f1(six), _own_takes(models))


def takes(flags) -> None:
    """MSRC-12 by the number of takes."""
    _head("By the number of takes", "F1, same person", "F1, other people")
    for count in (1, 2, 3, 5):
        same, others = [], []
        for person in teaching_sets.people("msrc12", flags.people)[:FEW_TEACHERS]:
            listen = _listener(_whole("msrc12", person, count)[0])
            used = teaching_sets.of_person("msrc12", person, count).used
            same.append(_score(listen, teaching_sets.streams("msrc12", person), used))
            others.append(_score(listen, teaching_sets.others("msrc12", person)))
        _row(str(count), f"{total(same).f1:.3f}", f"{total(others).f1:.3f}")


def bases(flags) -> None:
    """Each MSRC-12 gesture that KARD's model lacks is taught to that model alone."""
    base, teacher = open_model("kard"), teaching_sets.people("msrc12", flags.people)[0]
    taken, streams = (
        teaching_sets.of_person("msrc12", teacher),
        teaching_sets.streams("msrc12", teacher),
    )
    old = keeping(data.spliced("msr_action3d", base.labels), base.labels)
    old = natural.chosen(old, flags.people)
    before, losses, again = _score(_listener(base), old).f1, [], []
    for stream in (stream for stream in streams if stream.spans[0].label not in base.labels):
        label = stream.spans[0].label
        listen = _listener(teach(label, taken.shown[label], "kard"))
        losses.append(100 * (before - _score(listen, old).f1))
        again.append(_score(listen, [stream], taken.used))
    _head("Taught on KARD's model", "F1, same person", "points of F1 that its actions lose")
    _row(OURS, f"{total(again).f1:.3f}", f"{np.mean(losses):.1f}, at most {max(losses):.1f}")


TABLES = {table.__name__: table for table in (two_takes, unknown, opposites, webcam, takes, bases)}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.teaching",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"Any of {', '.join(TABLES)}.")
    parser.add_argument("--people", choices=("test", "development"), default="test")
    parser.add_argument("--no-peer", action="store_true", help="Leave out the peer.")
    parser.add_argument("--rerun-peers", action="store_true", help="Measure the peer again.")
    flags = parser.parse_args()
    for name in set(flags.tables) - set(TABLES):
        parser.error(f"there is no table {name!r}")
    logging.disable(logging.WARNING)
    for name in flags.tables or TABLES:
        TABLES[name](flags)


if __name__ == "__main__":
    running.run(main)
