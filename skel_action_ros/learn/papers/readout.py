"""Train the network of `recognize.readout` on the steps of varied examples and of background."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from skel_action_ros import synthetic
from skel_action_ros.arrays import F32, I64, Array, Records
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.features.stream import extract
from skel_action_ros.learn.alignment import BACKGROUND, UNSURE
from skel_action_ros.learn.augment.random_gestures import random_gestures
from skel_action_ros.learn.augment.variation import varied
from skel_action_ros.learn.examples import Example, examples_of
from skel_action_ros.learn.papers.network import SigmoidNetwork
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.papers.readout import MEMORIES, NetworkScorer
from skel_action_ros.settings.features import FeatureSettings

HIDDEN = 64
THRESHOLD, HOLD, LINGER = 0.85, 0.15, 0.3  # a score, then seconds
VARIANTS = 120  # takes of each label, real and varied, that the fit would like
EVERYDAY, GESTURES = 4000.0, 1000.0  # seconds of synthetic background
UPDATES = 8000  # of the network

# The examples' steps are thinned to about this many seconds' worth, which bounds the memory.
_SECONDS = 5000.0
_BACKGROUND_SHARE = 0.4  # of the synthetic steps
_COPIED_SECONDS = 1200.0  # a long recording gets fewer copies

# Words by which a label says that a kind of everyday movement is an action.
_NAMED_BY = {
    "walking": ("walk", "walking"),
    "sitting_down": ("sit", "sitting", "stand"),
    "stooping": ("bend", "bow", "pick", "stoop"),
}


class Steps(NamedTuple):
    """What a scorer's network would see, and what it should answer."""

    codes: F32
    labels: I64  # -1 for background


def labelled_examples(
    recordings: Sequence[Recording], features: FeatureSettings
) -> tuple[list[Example], tuple[str, ...]]:
    """The recordings' tracks, and their labels in order."""
    examples = examples_of(recordings, features)
    labels = tuple(sorted({span.label for example in examples for span in example.spans()}))
    wanted = {span.label: recording.name for recording in recordings for span in recording.spans}
    if not wanted:
        raise SkelActionError("nothing in the recordings is labelled: label the actions")
    for label in sorted(wanted.keys() - set(labels)):
        raise SkelActionError(
            f"{wanted[label]} shows no body doing {label!r} for two frames or more: record it again"
        )
    return examples, labels


def unrelated(labels: Sequence[str]) -> Iterator[Frames]:
    """Synthetic movement that is no action. Kinds of it that a label names are left out."""
    words = {word for label in labels for word in re.split(r"[\W_]+", label.casefold())}
    kinds = [kind for kind in synthetic.KINDS if words.isdisjoint(_NAMED_BY.get(kind, ()))]
    for seed in range(5):
        yield synthetic.everyday(EVERYDAY / 5, seed, (30, 15)[seed % 2], kinds)
        yield random_gestures(GESTURES / 5, seed)


def gather_steps(
    draft: Model,
    scorer: Callable[[Model, int], NetworkScorer],
    inputs: int,
    examples: Sequence[Example],
) -> Steps:
    """Run a model that has no network yet, whose scorer measures `inputs` values a step."""
    layers: dict[str, Array] = {
        "hidden": np.zeros((0, inputs * len(MEMORIES) + 1), np.float16),
        "output": np.zeros((len(draft.labels), 1), np.float32),
    }
    encoder = scorer(replace(draft, arrays=draft.arrays | layers), 4)
    copies = _copies(examples)
    seconds = sum(n * np.ptp(e.times) for n, e in zip(copies, examples, strict=True))
    random = np.random.default_rng(0)
    found = []

    def add(rows: Records, targets: I64, share: float) -> None:
        picked, codes = encoder.codes(rows)
        kept = (targets[picked] != UNSURE) & (random.random(len(picked)) < share)
        found.append((codes[kept], targets[picked][kept]))

    numbers = {label: number for number, label in enumerate(draft.labels)}
    for index, example in enumerate(tqdm(examples, "examples", disable=None, leave=False)):
        # A span's index gives its label's number; the two negative targets index themselves.
        meaning = np.array([*(numbers.get(n, UNSURE) for n in example.labels), UNSURE, BACKGROUND])
        for copy in range(copies[index]):
            version = varied(example, random) if copy else example
            rows = extract(version.frames(), draft.features)
            targets = version.targets[np.searchsorted(version.times, rows["stamp"])]
            add(rows, meaning[targets], _SECONDS / seconds)
    for frames in unrelated(draft.labels):
        rows = extract(frames, draft.features)
        add(rows, np.full(len(rows), BACKGROUND), _BACKGROUND_SHARE)
    steps = Steps(*map(np.concatenate, zip(*found, strict=True)))
    for number in np.setdiff1d(np.arange(len(draft.labels)), steps.labels):
        raise SkelActionError(f"{draft.labels[number]!r} is too brief to learn: record more of it")
    return steps


def _copies(examples: Sequence[Example]) -> list[int]:
    """How many versions of each example give its rarest label `VARIANTS` takes."""
    takes = Counter(label for example in examples for label in example.labels)
    copies = []
    for example in examples:
        fewest = min((takes[label] for label in example.labels), default=VARIANTS)
        copies.append(math.ceil(min(VARIANTS / fewest, _COPIED_SECONDS / np.ptp(example.times))))
    return copies


def with_network(draft: Model, steps: Steps, projection: Array | None = None) -> Model:
    """The finished model. The network sees `steps.codes @ projection`, if there is one."""
    inputs = steps.codes if projection is None else steps.codes @ projection
    network = SigmoidNetwork(HIDDEN, alpha=1e-4, iterations=UPDATES, batch=256)
    hidden, output = network.fit(inputs, steps.labels).layers()
    if projection is not None:
        hidden = np.column_stack([hidden[:, :-1] @ projection.T, hidden[:, -1]])
    arrays = {
        "hidden": hidden.astype(np.float16),
        "output": output[network.classes_ != BACKGROUND].astype(np.float32),
        "thresholds": np.full(len(draft.labels), THRESHOLD, np.float32),
        "hold": np.full(len(draft.labels), HOLD, np.float32),
        "linger": np.full(len(draft.labels), LINGER, np.float32),
    }
    return replace(draft, arrays=draft.arrays | arrays)
