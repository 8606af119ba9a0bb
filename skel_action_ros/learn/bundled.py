"""Make the models that the package ships: `python -m skel_action_ros.learn.bundled KARD_FOLDER`."""

import argparse
from dataclasses import replace

import numpy as np

from skel_action_ros import synthetic
from skel_action_ros.body.recording import Recording
from skel_action_ros.io.datasets import load_dataset
from skel_action_ros.learn.fused import everyday, lookalikes
from skel_action_ros.learn.train import train
from skel_action_ros.recognize.model import BUNDLED
from skel_action_ros.synthetic.styles import in_every_style

_PEOPLE = range(1000, 1009)  # synthetic; tests and the demo use others
# More of the everyday movement that is none of its actions.
_CALM = ("standing", "talking", "handling", "working", "reaching", "seated")
_LENIENCE = 0.025  # off the threshold that suits KARD: with any other tracker, scores are lower


def main() -> None:
    """Write the blank model and the look-alikes, then two models of KARD that keep no frame."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kard", help="the KARD dataset's folder")
    dataset = load_dataset(parser.parse_args().kard)
    if dataset.name != "KARD":
        parser.error(f"that folder holds {dataset.name}: give KARD's")
    everyday.build().save(everyday.PATH)
    np.savez_compressed(lookalikes.PATH, **lookalikes.build(everyday.blank()))
    styles = tuple(recording for person in _PEOPLE for recording in in_every_style(person))
    calm = [Recording("calm", synthetic.everyday(600, seed, 15, _CALM)) for seed in _PEOPLE[:4]]
    fused = train(replace(dataset, recordings=dataset.recordings + styles), background=calm)
    fused.info["data"].append({"name": "synthetic actions", "credit": "", "licence": "Apache-2.0"})
    fused.arrays["thresholds"] -= _LENIENCE
    fused.arrays["calibration"][1] += _LENIENCE
    fused.save(BUNDLED / "fused.npz")
    train(dataset, "tensor").save(BUNDLED / "tensor.npz")


if __name__ == "__main__":
    main()
