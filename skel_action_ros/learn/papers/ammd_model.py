"""Fit the `ammd` method for streams. The model holds patches of the training takes."""

from collections.abc import Iterator, Sequence

import numpy as np

from skel_action_ros.arrays import Records
from skel_action_ros.body.recording import Recording
from skel_action_ros.features.stream import extract
from skel_action_ros.learn.examples import Example
from skel_action_ros.learn.papers.patches import PATCH
from skel_action_ros.learn.papers.readout import gather_steps, labelled_examples, with_network
from skel_action_ros.learn.papers.references import References, spread
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.papers.ammd import AmmdScorer
from skel_action_ros.settings.features import FeatureSettings

# The tensors are not used, so they are made as cheap as they can be.
FEATURES = FeatureSettings(
    cmlp_k=2, cmlp_delta=1.02, cmlp_seconds=0.3, tensor_grid=4, tensor_refresh=1
)
REFERENCES = 9  # of each action
LONGEST = 40  # patches kept from the middle of a reference


def fit(recordings: Sequence[Recording], features: FeatureSettings = FEATURES) -> Model:
    """A model of the recordings' labels. Time outside the spans is background."""
    examples, labels = labelled_examples(recordings, features)
    names, takes = zip(*(take for e in examples for take in _takes(e, features)), strict=True)
    chosen = spread(np.array([labels.index(name) for name in names]), REFERENCES)
    references = References.of([takes[index] for index in chosen])
    arrays = {
        "patches": np.array([references.postures, references.directions]),
        "starts": references.starts,
    }
    draft = Model("ammd", labels, features, arrays)
    return with_network(draft, gather_steps(draft, AmmdScorer, len(chosen), examples))


def _takes(example: Example, features: FeatureSettings) -> Iterator[tuple[str, Records]]:
    """The label of each performance, and the patches that close in it or just after it."""
    rows = extract(example.frames(), features)
    rows = rows[np.diff(rows["patch_count"], prepend=-1) != 0]
    for span in example.spans() if len(rows) else ():
        first, last = np.searchsorted(rows["stamp"], (span.start, span.end)).clip(max=len(rows) - 1)
        first += max(last + 1 - first - LONGEST, 0) // 2
        own = rows[first : last + 1][:LONGEST]
        patches = np.zeros(len(own), PATCH)
        patches["mean"], patches["direction"] = own["patch_mean"], own["patch_direction"]
        yield span.label, patches
