"""What a live `ammd` model measures against: patches of the training takes."""

from collections.abc import Iterator, Sequence

import numpy as np

from skel_action_ros.arrays import Records
from skel_action_ros.features.stream import extract
from skel_action_ros.learn.examples import Example
from skel_action_ros.learn.papers.patches import PATCH
from skel_action_ros.learn.papers.references import References, spread
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.papers.ammd import AmmdScorer
from skel_action_ros.settings.features import FeatureSettings

# The tensors are not used, so they are made as cheap as they can be.
FEATURES = FeatureSettings(
    cmlp_k=2, cmlp_delta=1.02, cmlp_seconds=0.3, tensor_grid=4, tensor_refresh=1
)
TIME_CONSTANTS = 0.2, 0.6, 1.6  # seconds
HOLD = 0.3  # seconds for which a label must lead
MARGIN = 1.0  # log-odds from a label's usual peak down to its threshold
FAINT = 0.3  # as `samples_of` has it: a patch's direction shows neither speed nor size
REFERENCES = 9  # of each action
LONGEST = 40  # patches kept from the middle of a reference


def draft(
    labels: tuple[str, ...], examples: Sequence[Example], background: Sequence[Example]
) -> tuple[Model, AmmdScorer]:
    """The model without its read-out, and its encoder. Background gives no references."""
    acted = (e for e in examples if not {*labels}.isdisjoint(e.labels))
    found = [(name, take) for e in acted for name, take in _takes(e) if name in labels]
    names, takes = zip(*found, strict=True)
    chosen = spread(np.array([labels.index(name) for name in names]), REFERENCES)
    references = References.of([takes[index] for index in chosen])
    arrays = {
        "patches": np.array([references.postures, references.directions]),
        "starts": references.starts,
        "time_constants": np.array(TIME_CONSTANTS),
    }
    model = Model("ammd", labels, FEATURES, arrays)
    return model, AmmdScorer(model, 1, encoding=True)


def _takes(example: Example) -> Iterator[tuple[str, Records]]:
    """The label of each performance, and the patches that close in it or just after it."""
    rows = extract(example.frames(), FEATURES)
    rows = rows[np.diff(rows["patch_count"], prepend=-1) != 0]
    for span in example.spans() if len(rows) else ():
        first, last = np.searchsorted(rows["stamp"], (span.start, span.end)).clip(max=len(rows) - 1)
        first += max(last + 1 - first - LONGEST, 0) // 2
        own = rows[first : last + 1][:LONGEST]
        patches = np.zeros(len(own), PATCH)
        patches["mean"], patches["direction"] = own["patch_mean"], own["patch_direction"]
        yield span.label, patches
