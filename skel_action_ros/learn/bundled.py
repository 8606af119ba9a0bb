"""Make the models that the package ships: `python -m skel_action_ros.learn.bundled DATA [NAME…]`.

DATA is a folder that holds `kard/` and `precog/` as published, and the open sets as
`motion/NAME.npz`. The same data gives the same models, apart from rounding. None of them keeps a
recording.
"""

import argparse
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import sklearn  # noqa: F401  # loaded now, so that the limit on threads covers it
from threadpoolctl import threadpool_limits

from skel_action_ros.body.recording import Dataset
from skel_action_ros.io.datasets import load_dataset
from skel_action_ros.io.datasets.motion import SETS, load_motion
from skel_action_ros.learn.fused import blank, everyday
from skel_action_ros.learn.kard import kard_model
from skel_action_ros.learn.material import Load, fitted_part
from skel_action_ros.learn.papers.kard import paper_model
from skel_action_ros.learn.signals import signals_model
from skel_action_ros.recognize.model import BUNDLED, Model

OPEN_SETS = ("accad", "mhad", "reactidle", "ui_prmd")


def blank_model(load: Load) -> Model:
    """The base of every fused model. The episodes of everyday movement are written with it."""
    model = blank.build([fitted_part(load, name) for name in OPEN_SETS])
    np.savez_compressed(everyday.PATH, **everyday.build(model))
    return model


MODELS: dict[str, Callable[[Load], Model]] = {
    "blank": blank_model,
    "signals": signals_model,
    "kard": kard_model,
    "ammd": partial(paper_model, "ammd"),
    "tensor": partial(paper_model, "tensor"),
}


def main() -> None:
    """Write the models, each in turn, since the later ones grow from the blank one."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(MODELS)}")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(MODELS):
        parser.error(f"there is no model {name!r}")

    @cache
    def load(name: str) -> Dataset:
        if name in SETS:
            return load_motion(arguments.data / "motion" / f"{name}.npz")
        return load_dataset(arguments.data / name)

    with threadpool_limits(1):  # more would sum in another order
        for name in (name for name in MODELS if name in (arguments.names or MODELS)):
            MODELS[name](load).save(BUNDLED / f"{name}.npz")


if __name__ == "__main__":
    main()
