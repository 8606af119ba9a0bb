"""What marking ten false events does for a site: `python -m benchmarks.review [--people WHO]`.

A *site* is a teacher and the next three people. Its model is taught three actions from two takes
each, or on MSR Action3D is `kard`. All four perform every action of the dataset, so most false
events are gestures that the model does not know. Each of their streams is cut in half. The earlier
halves are played in a random order, and their first ten false events are marked as nothing; a site
with fewer is left out. The figures are of the later halves, and of the streams of the three people
after those, whom nobody reviewed. The second row of each pair also marks the right events that came
up among those ten.
"""

import argparse
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks import data, natural, running, teaching_sets
from skel_action_ros.body.recording import NOTHING, Recording, keeping
from skel_action_ros.learn.evaluation.cutting import cut_clips
from skel_action_ros.learn.evaluation.evaluate import heard, listen
from skel_action_ros.learn.evaluation.metrics import GRACE, Score, total
from skel_action_ros.learn.evaluation.splice import splice
from skel_action_ros.learn.teaching.teach import add_takes, names_a_side, open_base
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.review.correction import corrected
from skel_action_ros.review.episodes import events_in
from skel_action_ros.review.sources import played
from skel_action_ros.review.verdicts import Judged, Verdicts

BUNDLED = "msr_action3d"  # its sites run `kard`, which knows half of its actions
NAMES = {"msrc12": "MSRC-12, taught", "precog": "PRECOG, taught", BUNDLED: "MSR Action3D, `kard`"}
MARKED = 10


def taught(name: str, teacher: str) -> Model:
    """The site's model."""
    if name == BUNDLED:
        return open_base("kard")
    model, takes = open_base(None), defaultdict(list)
    for take in teaching_sets.few(name, teacher).takes():
        takes[take.spans[0].label].append(take)
    for label, own in takes.items():
        model = add_takes(model, own, names_a_side(label, model)).model
    return model


@cache
def streams_of(name: str, person: str) -> list[Recording]:
    """Clips are spliced into one stream."""
    own = teaching_sets.streams(name, person)
    return [splice(cut_clips(own), data.idle())] if name == BUNDLED else own


def halves(stream: Recording) -> Iterator[Recording]:
    """Cut between the two performances in the middle."""
    middle, stamps = len(stream.spans) // 2, stream.frames.stamps
    cut = (stream.spans[middle - 1].end + stream.spans[middle].start) / 2
    yield replace(stream, frames=stream.frames.where(stamps < cut), spans=stream.spans[:middle])
    yield replace(stream, frames=stream.frames.where(stamps >= cut), spans=stream.spans[middle:])


def marked(model: Model, streams: Sequence[Recording]) -> list[Judged]:
    """Verdicts on the events up to the tenth false one, as `review` would take them; or none.

    Somebody who sees the right action, late or fired twice, does not call it nothing.
    """
    recognizer, clips, false = Recognizer(model), [], 0
    for stream in streams:
        episodes = [e for stretch in played(recognizer, stream.frames) for e in events_in(stretch)]
        verdicts = Verdicts(episodes, model.labels)
        for episode in episodes:
            doing = {s.label for s in stream.spans if s.start <= episode.stamp <= s.end + 3 * GRACE}
            if episode.label in doing:
                verdicts.give(episode, episode.label)
            elif false < MARKED and doing.isdisjoint(model.labels):
                verdicts.give(episode, NOTHING)
                false += 1
        clips += verdicts.clips(recognizer.classifier.spotting)
        if false == MARKED:
            return clips
    return []


def score(model: Model, streams: Sequence[Recording]) -> Score:
    """Actions that the model lacks are background."""
    recognizer = Recognizer(model)
    return total([heard(r, listen(recognizer, r)).score for r in keeping(streams, model.labels)])


def site(name: str, teacher: str) -> tuple[Model, list[Judged], dict[str, list[Recording]]]:
    """Its model, the verdicts, and the recordings to test on."""
    everyone = teaching_sets.people(name, "development")
    everyone = everyone if teacher in everyone else teaching_sets.people(name, "test")
    after = [p for p in (everyone * 2)[everyone.index(teacher) + 1 :] if p != teacher]
    others = list(dict.fromkeys(after))
    streams = [s for p in (teacher, *others[:3]) for s in streams_of(name, p) if s.spans[1:]]
    earlier, later = zip(*map(halves, streams), strict=True)
    order = np.random.default_rng(int(teacher)).permutation(len(earlier))
    model, strangers = taught(name, teacher), [streams_of(name, p) for p in others[3:6]]
    tests = {"later": list(later), "new people": [s for own in strangers for s in own]}
    return model, marked(model, [earlier[index] for index in order]), tests


def main() -> None:
    """Print a table."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", choices=list(natural.PEOPLE)[:2], default="test")
    parser.add_argument("--sites", type=int, help="only the first so many of each dataset")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    print("| Data | Marked | Recordings | Sites | Held back | False events | Hits, % |")
    print("|---" * 7 + "|")
    for name, title in NAMES.items():
        scores, held = defaultdict(list), defaultdict(int)
        for teacher in teaching_sets.people(name, arguments.people)[: arguments.sites]:
            model, clips, tests = site(name, teacher)
            if not clips:
                continue
            before = {where: score(model, streams) for where, streams in tests.items()}
            false = [clip for clip in clips if clip.span.label == NOTHING]
            for marks, own in (("ten false", false), ("and the right ones", clips)):
                after = corrected(model, own)
                held[marks] += bool(after.troubles)
                for where, streams in tests.items():
                    scores[where, marks].append((before[where], score(after.model, streams)))
        for (where, marks), pairs in sorted(scores.items(), key=lambda row: row[0][0]):
            old, new = map(total, zip(*pairs, strict=True))
            print(
                f"| {title} | {marks} | {where} | {len(pairs)} | {held[marks]} "
                f"| {len(old.false)} to {len(new.false)} "
                f"| {100 * old.recall:.1f} to {100 * new.recall:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    running.run(main)
