"""What each part of the fused method adds, on the development people.

    python -m benchmarks.ablation [PART ...]

Every task of `benchmarks.development` is run with the part and without it. Each change has a 95%
interval from a paired bootstrap over the test people. A part of the fit takes two minutes.
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks import data, development, running
from benchmarks.development import F1, HOURLY, UNKNOWN, Counts
from skel_action_ros.learn import alignment, bundled
from skel_action_ros.learn.fused import batches, blank, fit, levels, staging
from skel_action_ros.recognize import path_check, spotter
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.model_file import TRAINING

HOURS = 3  # of synthetic movement in the blank model
TENSOR, CMLP = ("spatial", "temporal"), ("patch_mean", "patch_direction", "patch_age")


class Part(NamedTuple):
    """How to go without one."""

    constants: Sequence[tuple] = ()  # a module, a name in it, and the value to give that
    edit: Callable[[Model], Model] = lambda model: model
    inputs: tuple[str, ...] = ()  # kinds to leave out
    real: bool = True  # whether the blank model has real movement

    @property
    def refits(self) -> bool:
        """Whether the models must be fitted anew."""
        in_fit = any(module not in (spotter, path_check) for module, *_ in self.constants)
        return in_fit or bool(self.inputs) or not self.real


def _filled(name: str, value: float) -> Callable[[Model], Model]:
    return lambda m: replace(m, arrays=m.arrays | {name: np.full_like(m.arrays[name], value)})


PARTS = {
    "path check": Part([(path_check, "RATIO", np.inf)]),
    "side gate": Part(edit=_filled("gates", 0)),
    "one-arm gate": Part(edit=lambda model: replace(model, one_armed=())),
    "hold by length": Part(edit=_filled("hold", 0.25)),
    "dip and rise": Part([(spotter, "RELEASE", 0)]),
    "threshold by label": Part(edit=_filled("thresholds", levels.LEAST + 0.14)),
    "real background": Part(real=False),
    "frozen copies": Part([(batches, "FROZEN", 0)]),
    "webcam copies": Part([(batches, "WEBCAM", 0)]),
    "all copies": Part([(batches, "MOST_COPIES", 1)]),
    "held poses": Part([(alignment, "HELD", np.inf)]),
    "contrast of stages": Part([(staging, "CONTRAST", 0)]),
    "swing of the arms": Part(inputs=("swing", "stir", "straight")),
    "tensor": Part(inputs=TENSOR),
    "CMLP": Part(inputs=CMLP),
}
# The figures in each column, by the first word of their names.
COLUMNS = {
    "F1, trained": (F1, "trained"),
    "F1, teacher": (F1, "teacher"),
    "F1, other people": (F1, "others", "three", "webcam"),
    "F1, directions": (F1, "directions", "swipes"),
    "Unknown that fire, %": (UNKNOWN, "trained", "taught"),
    "False an hour": (HOURLY, "trained", "taught"),
}


@cache
def _tasks() -> list[development.Task]:
    return list(development.tasks())


@cache
def _blank(inputs: tuple[str, ...], real: bool) -> Model:
    sets = [bundled.fitted_part(data.dataset, name) for name in bundled.OPEN_SETS if real]
    return blank.build(sets, HOURS, inputs)


def _fitted(part: Part) -> list[Model]:
    models = (fit.fit(_blank(part.inputs, part.real), t.takes, t.sided) for t in _tasks())
    return [
        replace(m, arrays={n: a for n, a in m.arrays.items() if not n.startswith(TRAINING)})
        for m in models
    ]


def _counts(part: Part, whole: Sequence[Model]) -> Counts:
    counts: Counts = {}
    with ExitStack() as stack:
        for constant in part.constants:
            stack.enter_context(patch.object(*constant))
        for task, model in zip(_tasks(), _fitted(part) if part.refits else whole, strict=True):
            classifier = Classifier(part.edit(model))
            development.count(task, lambda run, c=classifier: c.run(run) + c.flush(), counts)
    return counts


def _drawn(counts: Counts, kind: str, *words: str) -> np.ndarray:
    """The mean of a column's figures: as measured, and then for 1,000 draws of the people."""
    rng, figures = np.random.default_rng(0), []
    for (name, own_kind), by_person in counts.items():
        if own_kind == kind and name.split()[0] in words:
            pairs = np.array([*by_person.values()])
            people = rng.integers(len(pairs), size=(1001, len(pairs)))
            people[0] = np.arange(len(pairs))
            part, whole = pairs[people].sum(axis=1).T
            figures.append(part / np.maximum(whole, 1e-9))
    return np.mean(figures, axis=0) * (1 if kind == HOURLY else 100)


def _columns(counts: Counts) -> Mapping[str, np.ndarray]:
    return {title: _drawn(counts, *column) for title, column in COLUMNS.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
    names = parser.parse_args().parts or PARTS
    for name in set(names) - set(PARTS):
        parser.error(f"there is no part {name!r}")
    whole = _fitted(Part())
    full = _columns(_counts(Part(), whole))
    print(f"| Without | {' | '.join(COLUMNS)} |\n{'|---' * (len(COLUMNS) + 1)}|")
    print(f"| nothing | {' | '.join(f'{drawn[0]:.1f}' for drawn in full.values())} |", flush=True)
    for name in names:
        changes = (
            own - full[title] for title, own in _columns(_counts(PARTS[name], whole)).items()
        )
        cells = (
            "{:+.1f} ({:+.1f} to {:+.1f})".format(c[0], *np.percentile(c[1:], (2.5, 97.5)))
            for c in changes
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    running.run(main)
