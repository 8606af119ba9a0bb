"""`ammd` and `tensor`, live: `python -m benchmarks.live_papers [METHOD…] [--people WHO]`.

Event F1 is on spliced streams of KARD's people whom the model has not seen, and false events are
counted as in `benchmarks.natural`.

    people        fitted on                F1 on             natural movement
    test          bundled: 1, 3, 5, 7, 9   2, 4, 6, 8, 10    its second, fourth, … people
    development   anew: 1, 5, 9            3, 7              its first, third, … people
"""

import argparse
from collections.abc import Collection

from benchmarks import natural
from benchmarks.data import dataset, spliced
from benchmarks.running import run
from skel_action_ros.learn.evaluation.evaluate import heard, listen
from skel_action_ros.learn.evaluation.metrics import Score, total
from skel_action_ros.learn.papers.kard import paper_model
from skel_action_ros.recognize.model import open_model
from skel_action_ros.recognize.recognizer import Recognizer

METHODS = ("ammd", "tensor")
DEVELOPMENT = 1, 5, 9
NEW_PEOPLE = {"development": (3, 7), "test": (2, 4, 6, 8, 10)}
SENSITIVITIES = (0.5, 0.3, 0.7)


def score(recognizer: Recognizer, people: Collection[int]) -> Score:
    """On one stream of each of these people."""
    streams = (stream for stream in spliced("kard") if int(stream.subject) in people)
    return total([heard(stream, listen(recognizer, stream)).score for stream in streams])


def show(name: str, recognizer: Recognizer, people: str) -> None:
    """Print one row."""
    found, tally = score(recognizer, NEW_PEOPLE[people]), natural.measure(recognizer, people)[-1]
    shares = (f"{share:.3f}" for share in (found.f1, found.precision, found.recall))
    false = f"{tally.false.total()} in {tally.hours:.2f} h"
    rates = f"{tally.per_hour:.1f}", f"{tally.upper_bound:.1f}"
    common = ", ".join(f"{n} {a} in {b}" for (a, b), n in tally.false.most_common(4))
    print(f"| {' | '.join((name, *shares, false, *rates, common))} |", flush=True)


def main() -> None:
    """Measure the methods that are named, or both."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("methods", nargs="*", default=METHODS, metavar="METHOD")
    parser.add_argument("--people", choices=NEW_PEOPLE, default="test")
    arguments = parser.parse_args()
    for unknown in set(arguments.methods) - set(METHODS):
        parser.error(f"there is no method {unknown!r}: choose from {', '.join(METHODS)}")
    print("| Model | F1 | Precision | Recall | False events | An hour | 95% bound | Commonest |")
    print("|---" * 8 + "|")
    for method in arguments.methods:
        test = arguments.people == "test"
        model = open_model("", method) if test else paper_model(method, dataset, DEVELOPMENT)
        for sensitivity in SENSITIVITIES:
            recognizer = Recognizer(model, sensitivity=sensitivity)
            show(f"{method}, sensitivity {sensitivity}", recognizer, arguments.people)


if __name__ == "__main__":
    run(main)
