"""Make the models that the package ships: `python -m skel_action_ros.learn.bundled DATA [NAME…]`.

DATA is a folder that holds `kard/` and `precog/` as published, and the open sets as
`motion/NAME.npz`. The same data gives the same models. None of them keeps a recording.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from skel_action_ros import synthetic
from skel_action_ros.body.recording import Dataset, Recording
from skel_action_ros.io.datasets import load_dataset
from skel_action_ros.io.datasets.motion import SETS, load_motion
from skel_action_ros.learn import signals
from skel_action_ros.learn.evaluation.protocols import natural
from skel_action_ros.learn.fused import blank, everyday
from skel_action_ros.learn.train import train
from skel_action_ros.recognize.model import BUNDLED, Credit, Model
from skel_action_ros.synthetic.styles import in_every_style

Load = Callable[[str], Dataset]

OPEN_SETS = ("accad", "mhad", "reactidle", "ui_prmd")
_PEOPLE = range(1000, 1009)  # synthetic; tests and the demo use others
_CALM = ("standing", "talking", "handling", "working", "reaching", "seated")


def fitted_part(load: Load, name: str) -> Dataset:
    """An open set, less the people who are kept for measuring."""
    dataset = load(name)
    people = sorted({recording.subject for recording in dataset.recordings}, key=natural)
    people = people[::2] if name in signals.HALF_FITTED else people
    return replace(dataset, recordings=tuple(r for r in dataset.recordings if r.subject in people))


def blank_model(load: Load) -> Model:
    """The base of every fused model. The episodes of everyday movement are written with it."""
    model = blank.build([fitted_part(load, name) for name in OPEN_SETS])
    np.savez_compressed(everyday.PATH, **everyday.build(model))
    return model


def kard_model(load: Load) -> Model:
    """KARD's actions, in its people's styles and in synthetic ones."""
    dataset = load("kard")
    styles = tuple(recording for person in _PEOPLE for recording in in_every_style(person))
    calm = [Recording("calm", synthetic.everyday(600, seed, 15, _CALM)) for seed in _PEOPLE[:4]]
    model = train(replace(dataset, recordings=dataset.recordings + styles), background=calm)
    return replace(model, credits=(*model.credits, Credit("synthetic actions", "", "Apache-2.0")))


def tensor_model(load: Load) -> Model:
    """KARD's actions by the tensor method."""
    return train(load("kard"), "tensor")


MODELS = {"blank": blank_model, "kard": kard_model, "tensor": tensor_model}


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
