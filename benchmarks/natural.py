"""False events in natural movement: `python -m benchmarks.natural [MODEL] [--people WHO]`.

The movement is CAD-60, `handover`, and the people of `reactidle` and `accad` that no bundled model
is fitted on: the second, fourth and so on. Each recording is played alone, as it is.

What a person really does is not false: in `accad`, lying down and getting up. A `point` in
`handover` is somebody holding out an object, and is counted apart.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from scipy.stats import chi2

from benchmarks.data import dataset
from benchmarks.running import run
from skel_action_ros.body.recording import Recording
from skel_action_ros.learn.evaluation.evaluate import listen
from skel_action_ros.learn.evaluation.metrics import person_seconds
from skel_action_ros.learn.evaluation.protocols import natural
from skel_action_ros.recognize.events import POINT, Event
from skel_action_ros.recognize.recognizer import Recognizer

SETS = ("cad60", "handover", "reactidle", "accad")
PEOPLE = {"development": slice(0, None, 2), "test": slice(1, None, 2), "all": slice(None)}

# For a label of a model, the labels of the recordings in which people do that.
_REALLY = {
    "lie_down": "to_lie|lie_down",
    "stand_up": "lie_to|crouch_to_(ready|run|walk)",
    "bend": "box|crouch|bow|rinse_mouth",
    "bow": "box|crouch|rinse_mouth",
    "crouch": "box|crouch|crawl|lie",
    "walk": "walk|give|receive|random",
    "drink": "drink|rinse_mouth",
    "phone_call": "phone_call",
}


@dataclass(frozen=True)
class Tally:
    """The events of one set, or of several."""

    name: str
    hours: float
    false: Counter  # by the event's label and the recording's
    held_out: int  # points that are an object held out

    @property
    def per_hour(self) -> float:
        """False events a person-hour."""
        return self.false.total() / self.hours

    @property
    def upper_bound(self) -> float:
        """The one-sided 95% bound on that, for events that come independently."""
        return chi2.ppf(0.95, 2 * self.false.total() + 2) / 2 / self.hours


def chosen(
    recordings: Sequence[Recording],
    people: str,
    who: Callable[[Recording], str] = lambda recording: recording.subject,
) -> list[Recording]:
    """Those by one of `PEOPLE`: development is the first, third, … person in natural order."""
    wanted = set(sorted(set(map(who, recordings)), key=natural)[PEOPLE[people]])
    return [recording for recording in recordings if who(recording) in wanted]


def movement(name: str, people: str = "all") -> list[Recording]:
    """One of `SETS`. `handover` names nobody, so each handover stands for a person."""
    recordings = dataset(name).recordings
    if name == "handover":
        return chosen(recordings, people, lambda recording: recording.name.rpartition("_")[0])
    return chosen(recordings if name == "cad60" else chosen(recordings, "test"), people)


def measure(recognizer: Recognizer, people: str = "all") -> list[Tally]:
    """The `tallies` of a recogniser."""
    return tallies(partial(listen, recognizer), people)


def tallies(events_of: Callable[[Recording], list[Event]], people: str) -> list[Tally]:
    """A tally for each set that has such people, and last their sum."""
    found = ((name, movement(name, people)) for name in SETS)
    each = [_tally(events_of, name, recordings) for name, recordings in found if recordings]
    hours, held_out = sum(t.hours for t in each), sum(t.held_out for t in each)
    return [*each, Tally("all", hours, sum((t.false for t in each), Counter()), held_out)]


def _tally(events_of: Callable, name: str, recordings: Sequence[Recording]) -> Tally:
    false, held_out = Counter(), 0
    for recording in recordings:
        doing = recording.spans[0].label if recording.spans else recording.tags["activity"]
        for label in (e.label for e in events_of(recording) if e.phase == "start"):
            if name == "handover" and label == POINT:
                held_out += 1
            elif not (label in _REALLY and re.search(_REALLY[label], doing)):
                false[label, doing] += 1
    return Tally(name, sum(person_seconds(r.frames) for r in recordings) / 3600, false, held_out)


def show(tallies: Iterable[Tally]) -> None:
    """Print them as a table."""
    print(
        "| Natural movement | Hours | False | An hour | 95% bound | Objects held out | Commonest |"
    )
    print("|---" * 7 + "|")
    for t in tallies:
        common = ", ".join(
            f"{n} {label} in {doing}" for (label, doing), n in t.false.most_common(4)
        )
        figures = f"{t.hours:.2f} | {t.false.total()} | {t.per_hour:.1f} | {t.upper_bound:.1f}"
        print(f"| {t.name} | {figures} | {t.held_out} | {common} |")


def main() -> None:
    """Measure one model."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", nargs="?", default="bundled")
    parser.add_argument("--people", choices=PEOPLE, default="all")
    arguments = parser.parse_args()
    show(measure(Recognizer.load(arguments.model), arguments.people))


if __name__ == "__main__":
    run(main)
