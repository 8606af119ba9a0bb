"""The tables and sweeps of both papers, as far as their data is public.

    python -m benchmarks.papers [ammd] [ammd-sweeps] [tensor] [tensor-sweeps]

Tables are printed as Markdown, and plots are written to docs/images.
"""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from tqdm import tqdm

from benchmarks import running
from benchmarks.paper_scoring import ammd_accuracy, tensor_accuracy
from skel_action_ros.learn.evaluation.protocols import SUBSETS
from skel_action_ros.learn.papers import ammd, tensor

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"

KARD, CAD60 = ("kard", "new-person"), ("cad60", "by-room")
G3D = ("g3d", "first-take")
FOR_CAD60 = {"k": 1, "delta": 1.2}  # the paper's own settings for it

Curves = Mapping[str, Sequence[float]]


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print each row as soon as it is known."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def plot(name: str, panels: Sequence[tuple[str, Sequence[float], Curves]]) -> None:
    """Accuracy against one setting in each panel."""
    figure = Figure(figsize=(4 * len(panels), 2.9), tight_layout=True)
    for axes, (setting, values, curves) in zip(
        figure.subplots(1, len(panels)), panels, strict=True
    ):
        for label, curve in curves.items():
            axes.plot(values, curve, "." * (len(values) < 20) + "-", label=label, linewidth=1.2)
        axes.set(xlabel=setting, ylabel="accuracy, %")
        if len(values) < 8:
            axes.set_xticks(values)
        axes.grid(alpha=0.3)
        axes.legend(fontsize="x-small")
    figure.savefig(IMAGES / f"{name}.png", dpi=80)


def ammd_tables() -> None:
    """New people, one improvement after another; then KARD's subsets."""
    cleaned = {"raw": False, "bones": True}
    steps = {
        "As published": {},
        "+ bone vectors of the standard body": cleaned,
        "+ signed MDD": cleaned | {"signed": True},
    }
    rows = [
        (
            name,
            ammd_accuracy(*KARD, **ammd.PUBLISHED | step),
            ammd_accuracy(*CAD60, **ammd.PUBLISHED | FOR_CAD60 | step),
        )
        for name, step in steps.items()
    ]
    later: dict[str, dict[str, Any]] = {
        "+ short patches, with a noise floor": {"vote": "nearest"},
        "+ ridge vote: the default": {},
        "The default with d = MPD × MDD": {"distance": "product"},
        "The default with d = √(MPD² + MDD²)": {"distance": "root"},
        "The default with MPD alone": {"distance": "mpd"},
        "The default with MDD alone": {"distance": "mdd"},
        "The default with DTW": {"matching": "dtw"},
    }
    rows += [(n, ammd_accuracy(*KARD, **p), ammd_accuracy(*CAD60, **p)) for n, p in later.items()]
    table(("ammd", "KARD", "CAD-60"), rows)

    tried = list(product((1, 2, 5), (1.02, 1.04, 1.2), ("sum", "product", "mpd"), (False, True)))
    names = ("k", "delta", "distance", "bones")
    found = {p: ammd_accuracy(*CAD60, **dict(zip(names, p, strict=True))) for p in tried}
    best = max(found, key=found.__getitem__)
    print(f"\nTuned on CAD-60's test people: {found[best]:.1f} with {names} = {best}")

    def setups(subset: str) -> list[str]:
        return [
            " / ".join(f"{ammd_accuracy('kard', f'setup-{s}', subset, **p):.1f}" for s in "abc")
            for p in (ammd.PUBLISHED, {})
        ]

    header = ("KARD subset", "As published, A / B / C", "Default, A / B / C")
    table(header, ((subset, *setups(subset)) for subset in SUBSETS))


def ammd_sweeps() -> None:
    """δ for each distance, and k for four values of δ, as published on KARD's new people."""
    variants: dict[str, dict[str, Any]] = {
        "MPD + MDD": {},
        "MPD": {"distance": "mpd"},
        "MDD": {"distance": "mdd"},
        "MPD + MDD, DTW": {"matching": "dtw"},
    }
    deltas, ks = np.linspace(1, 2.1, 111).round(2).tolist(), range(1, 8)
    found = [
        [ammd_accuracy(*KARD, **ammd.PUBLISHED | v | {"delta": delta}) for v in variants.values()]
        for delta in tqdm(deltas, "δ", disable=None, leave=False)
    ]
    by_delta = dict(zip(variants, np.transpose(found).tolist(), strict=True))
    by_k = {
        f"δ = {d}": [ammd_accuracy(*KARD, **ammd.PUBLISHED | {"k": k, "delta": d}) for k in ks]
        for d in (1.01, 1.04, 1.09, 1.14)
    }
    plot("ammd_sweeps", [("δ, with k = 5", deltas, by_delta), ("k", ks, by_k)])
    table(
        ("Distance", "δ = 1.04", "Best, tuned on the test people", "At δ", "Worst"),
        ((n, c[4], max(c), f"{deltas[np.argmax(c)]:.2f}", min(c)) for n, c in by_delta.items()),
    )
    table(("k", *map(str, ks)), ((name, *curve) for name, curve in by_k.items()))


def tensor_tables() -> None:
    """The paper's table; then each descriptor alone."""
    protocols = [("msrc12", "37-percent", 3), ("msrc12", "by-modality"), G3D, KARD]
    exact = tensor.PUBLISHED | {"solver": "gram"}
    limbs = {"limbs": True, "refresh": 10.0}
    steps: dict[str, dict[str, Any]] = {
        "As published": tensor.PUBLISHED,
        "+ exact singular values": exact,
        "+ one tensor a limb, at 10 Hz": exact | limbs,
        "+ ramp and window": exact | limbs | {"ramp": 8.0, "window": 0.5, "values": 8},
        "+ soft words, stages, whitening": {"hidden": 10},
        "+ ridge for the network: the default": {},
    }
    table(
        ("tensor", "MSRC-12, 37%", "MSRC-12, by modality", "G3D", "KARD"),
        ((name, *(tensor_accuracy(*p, **step) for p in protocols)) for name, step in steps.items()),
    )
    descriptors = ("spatial", "temporal", "both")
    table(
        ("", "Spatial", "Temporal", "Both, by DCA"),
        (
            (f"{p[0]}, {name}", *(tensor_accuracy(*p, **own, descriptor=d) for d in descriptors))
            for p in (protocols[0], G3D)
            for name, own in (("as published", exact), ("default", {}))
        ),
    )


def tensor_sweeps() -> None:
    """The number of singular values, the grid and the codebooks, on G3D in place of CERTH."""
    methods = {"as published": tensor.PUBLISHED | {"solver": "gram"}, "default": {}}
    sweeps = {"values": range(5, 16), "grid": (4, 8, 12, 16), "words": (16, 64, 128, 256)}
    panels = []
    for setting, values in sweeps.items():
        curves = {
            name: [tensor_accuracy(*G3D, **own | {setting: value}) for value in values]
            for name, own in methods.items()
        }
        table((setting, *map(str, values)), ((name, *curve) for name, curve in curves.items()))
        panels.append((setting, values, curves))
    plot("tensor_sweeps", panels)


PARTS = {
    "ammd": ammd_tables,
    "ammd-sweeps": ammd_sweeps,
    "tensor": tensor_tables,
    "tensor-sweeps": tensor_sweeps,
}


def main() -> None:
    """Run the parts that are named, or all."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parts = parser.parse_args().parts
    for unknown in set(parts) - PARTS.keys():
        parser.error(f"there is no part {unknown!r}: choose from {', '.join(PARTS)}")
    for part in parts:
        PARTS[part]()


if __name__ == "__main__":
    running.run(main)
