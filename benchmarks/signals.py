"""The robot signals, on data never fitted: `python -m benchmarks.signals [MODEL] [--people WHO]`.

Each recording is played alone and as it is, so a clip that ends in a pose gives no time beyond it.
An event belongs to a performance from its start to 0.5 s after its end. Labels of the model that
are no signal are ignored. `cdta` names few people, so each of its source files stands for one.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks import natural
from benchmarks.data import dataset
from benchmarks.running import run
from skel_action_ros.body import joints as j
from skel_action_ros.body.recording import Recording
from skel_action_ros.learn.evaluation.evaluate import listen
from skel_action_ros.recognize.events import Event
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.synthetic.performer import SIGNALS

POSES = ("raise_hand", "hands_up", "point")
NEAR, NO_GESTURE = "too near to count either way", "no gesture"

# What each set's labels count as. One that is not listed is an unknown gesture.
COUNTS_AS = {
    "kinder_gator": {
        "wave": "wave_your_hand wave_your_other_hand",
        "raise_hand": "raise_your_hand raise_your_other_hand",
        "hands_up": "make_the_letter_y",
        "point": "point_at_the_camera raise_your_arm_to_one_side raise_your_arm_to_the_other_side",
        # An arm held straight ahead, and letters that are made with a hand held above the head.
        NEAR: "signal_someone_to_stop push_an_imaginary_button_in_front_of_you "
        + " ".join(f"make_the_letter_{letter}" for letter in "ackmpx"),
    },
    "webcam_commands": {
        "wave": "greeting",
        "raise_hand": "attention",
        "point": "left right",
        NEAR: "no stop random",  # a wagged finger, a palm held out, and anything at all
        NO_GESTURE: "static",
    },
    "cdta": {
        "wave": "hello",
        "point": "pointing",
        NEAR: "stop",  # here a hand that wags from side to side
        NO_GESTURE: "still coming going",
    },
    "bandai": {
        "wave": "wave_left_hand wave_right_hand",
        "two_hand_wave": "wave_both_hands",
        "raise_hand": "raise_up_left_hand raise_up_right_hand",
        "hands_up": "raise_up_both_hands",
        NEAR: "bye byebye call respond guide",  # waves by one hand or two, and an arm held out
    },
    "hdm05": {"lie_down": "lie_down_floor"},
    "msr_action3d": {
        "wave": "high_arm_wave",
        "two_hand_wave": "two_hand_wave",
        "hand_clap": "hand_clap",
        NEAR: "horizontal_arm_wave",
    },
    "utkinect": {
        "two_hand_wave": "two_hand_wave",
        "hand_clap": "hand_clap",
        "sit_down": "sit_down",
        "stand_up": "stand_up",
        NO_GESTURE: "walk carry",
    },
}
_ON_THE_WAY = {"lie_down": "sit_down"}  # which people really do first
_AFTER = 0.5  # seconds
_REACHED = 0.1  # metres of each hand from where it is held


class Performance(NamedTuple):
    """What was done, and the signals that were published."""

    source: str  # the recording's name
    label: str  # the dataset's
    signal: str | None  # None for an unknown gesture
    heard: list[str]
    delay: float | None  # seconds from reaching a pose to its event

    @property
    def others(self) -> set[str]:
        """The signals that should not have been published."""
        return set(self.heard) - {self.signal, _ON_THE_WAY.get(self.signal)}


def recordings_of(name: str, people: str) -> list[Recording]:
    """One of `COUNTS_AS`, by one of `natural.PEOPLE`."""
    return natural.chosen(
        dataset(name).recordings, people, lambda r: r.subject or r.name.rpartition("_")[0]
    )


def performances(recognizer: Recognizer, name: str, people: str) -> Iterator[Performance]:
    """Those of one set that count."""
    meanings = {own: kind for kind, labels in COUNTS_AS[name].items() for own in labels.split()}
    for recording in recordings_of(name, people):
        spans = [s for s in recording.spans if meanings.get(s.label) not in (NEAR, NO_GESTURE)]
        events = listen(recognizer, recording) if spans else []
        heard = defaultdict(list)
        for event in (e for e in events if e.phase == "start" and e.label in SIGNALS):
            during = [s for s in recording.spans if s.start <= event.stamp <= s.end + _AFTER]
            if during:
                heard[max(during, key=lambda s: (meanings.get(s.label) == event.label, s))] += [
                    event
                ]
        for span in spans:
            signal = meanings.get(span.label)
            poses = [event for event in heard[span] if event.label == signal and signal in POSES]
            delay = _delay(recording, poses[0]) if poses else None
            labels = [event.label for event in heard[span]]
            yield Performance(recording.name, span.label, signal, labels, delay)


def _delay(recording: Recording, event: Event) -> float:
    """The time since the higher hand first came near where it is just after the event."""
    stamps, joints = recording.frames.track()
    hands = joints[:, [j.LEFT_HAND, j.RIGHT_HAND]] - joints[:, [j.LEFT_SHOULDER, j.RIGHT_SHOULDER]]
    held = np.nanmedian(hands[(stamps >= event.stamp) & (stamps < event.stamp + 0.3)], axis=0)
    side = np.nan_to_num(held[:, 2], nan=-np.inf).argmax()
    near = np.linalg.norm(hands[:, side] - held[side], axis=1) < _REACHED
    return event.stamp - stamps[near.argmax()]


def _share(count: int, total: int) -> str:
    return f"{count}/{total} ({count / total:.0%})"


def _row(name: str, signal: str, group: Sequence[Performance]) -> str:
    hits = [p for p in group if p.signal in p.heard]
    others = Counter(
        o if p.signal else f"{o} in {p.label}" for p in group for o in sorted(p.others)
    )
    delays = [p.delay for p in hits if p.delay is not None]
    cells = (
        _share(len(hits), len(group)) if group[0].signal else "",
        _share(sum(bool(p.others) for p in group), len(group)),
        str(sum(p.heard.count(p.signal) > 1 for p in hits)) if hits else "",
        f"{np.median(delays):.2f}" if delays else "",
        ", ".join(f"{count} {label}" for label, count in others.most_common(4)),
    )
    return f"| {name} | {signal} | {' | '.join(cells)} |"


def show(by_set: dict[str, list[Performance]]) -> None:
    """Print a row for each set and signal, then the sums."""
    print("| Set | Signal | Hit | Publish another | Repeated | Median delay, s | Commonest |")
    print("|---" * 7 + "|")
    for name, found in by_set.items():
        for signal in (*SIGNALS, None):
            if group := [p for p in found if p.signal == signal]:
                print(_row(name, signal or "unknown", group))
    everything = [p for found in by_set.values() for p in found]
    print(_row("all", "signals", [p for p in everything if p.signal]))
    print(_row("all", "unknown", [p for p in everything if not p.signal]), end="\n\n")


def main() -> None:
    """Measure one model."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", nargs="?", default="bundled")
    parser.add_argument("--people", choices=natural.PEOPLE, default="development")
    arguments = parser.parse_args()
    labels = Recognizer.load(arguments.model).labels
    if not (signals := [label for label in labels if label in SIGNALS]):
        parser.error(f"{arguments.model} knows none of {', '.join(SIGNALS)}")
    recognizer = Recognizer.load(arguments.model, actions=signals)
    show({name: list(performances(recognizer, name, arguments.people)) for name in COUNTS_AS})
    natural.show(natural.measure(recognizer, arguments.people))


if __name__ == "__main__":
    run(main)
