"""What each group of features adds to the fused method, retrained without it.

    python -m benchmarks.ablation

Odd people train and even people test. Each change is given with a 95% interval from a paired
bootstrap over the test people. MSRC-12 is thinned to every third stream.
"""

from collections import defaultdict
from functools import cache

import numpy as np

from benchmarks import data, running
from skel_action_ros.learn.clips.fused import FusedClassifier
from skel_action_ros.learn.evaluation.cutting import cut_clips
from skel_action_ros.learn.evaluation.evaluate import heard, listen
from skel_action_ros.learn.evaluation.protocols import split
from skel_action_ros.learn.fused import blank, fit
from skel_action_ros.recognize.recognizer import Recognizer

TENSOR = ("spatial", "temporal")
CMLP = ("patch_mean", "patch_direction", "patch_age")
VELOCITIES = ("velocity", "speed")
POSTURE = ("bone", "end", "span", "joints")
VARIANTS = {
    "tensor features": TENSOR,
    "CMLP features": CMLP,
    "velocities": VELOCITIES,
    "posture": POSTURE,
    "all but the papers' features": (*POSTURE, *VELOCITIES),
}


@cache
def _fold(name: str):
    recordings = data.dataset(name).recordings[:: 3 if name == "msrc12" else 1]
    return split("cross-subject", recordings)[0]


@cache
def _blank(without: tuple[str, ...]):
    return blank.build(hours=0.5, without=without)


def clips(name: str, without: tuple[str, ...]) -> np.ndarray:
    """For each test person: right answers, and all answers."""
    train, test = cut_clips(_fold(name).train), cut_clips(_fold(name).test)
    fitted = FusedClassifier(without=without)
    fitted.fit([clip.joints for clip in train], [clip.label for clip in train])
    counts = defaultdict(lambda: np.zeros(2))
    for clip, label in zip(test, fitted.predict([c.joints for c in test]), strict=True):
        counts[clip.subject] += (label == clip.label, 1)
    return np.array(list(counts.values()))


def streams(name: str, without: tuple[str, ...]) -> np.ndarray:
    """For each test person: the numerator and the denominator of event F1."""
    recognizer = Recognizer(fit.fit(_blank(without), _fold(name).train))
    counts = defaultdict(lambda: np.zeros(2))
    for recording in _fold(name).test:
        score = heard(recording, listen(recognizer, recording)).score
        twice = 2 * len(score.hits)
        counts[recording.subject] += (twice, twice + len(score.false) + len(score.missed))
    return np.array(list(counts.values()))


COLUMNS = {
    "MSR Action3D clips": (clips, "msr_action3d"),
    "MSRC-12 clips": (clips, "msrc12"),
    "MSRC-12 streams": (streams, "msrc12"),
    "PRECOG streams": (streams, "precog"),
}


def _percent(counts: np.ndarray) -> np.ndarray:
    sums = counts.sum(axis=-2)
    return 100 * sums[..., 0] / sums[..., 1]


def _change(full: np.ndarray, reduced: np.ndarray) -> str:
    people = np.random.default_rng(0).integers(len(full), size=(2000, len(full)))
    low, high = np.percentile(_percent(reduced[people]) - _percent(full[people]), (2.5, 97.5))
    return f"{_percent(reduced) - _percent(full):+.1f} ({low:+.1f} to {high:+.1f})"


def main() -> None:
    print(f"| Without | {' | '.join(COLUMNS)} |\n{'|---' * (len(COLUMNS) + 1)}|")
    full = [measure(name, ()) for measure, name in COLUMNS.values()]
    print(f"| nothing | {' | '.join(f'{_percent(counts):.1f}' for counts in full)} |", flush=True)
    for title, without in VARIANTS.items():
        reduced = [measure(name, without) for measure, name in COLUMNS.values()]
        print(f"| {title} | {' | '.join(map(_change, full, reduced))} |", flush=True)


if __name__ == "__main__":
    running.run(main)
