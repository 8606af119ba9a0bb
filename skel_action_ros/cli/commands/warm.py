"""`skel-action warm`: use each kernel once, which leaves it in the cache."""

import argparse
import subprocess
import sys
from collections.abc import Callable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from skel_action_ros.jit import cache_folder

    # A second core fills the cache meanwhile. Should that fail, this process meets the same fault.
    command = [sys.executable, "-c", f"import {__name__} as warm; warm._independent()"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as second:
        try:
            parts: list[Callable[[], object]]
            parts = [_default_recogniser, _training, second.wait, _independent]
            for part in tqdm(parts, "Compiling", disable=None, leave=False, delay=1):
                part()
        finally:
            second.kill()
    print(f"The kernels are compiled, in {cache_folder()}")


def _default_recogniser() -> None:
    from skel_action_ros.recognize.recognizer import Recognizer

    Recognizer.load()


def _independent() -> None:
    """The kernels that the default recogniser does not use."""
    _decoders()
    _paper_scorers()


def _paper_scorers() -> None:
    from skel_action_ros.recognize.model import open_model
    from skel_action_ros.recognize.scorer import open_scorer

    for method in ("ammd", "tensor"):
        open_scorer(open_model("bundled", method), 1)


def _decoders() -> None:
    from skel_action_ros.io.drivers.catalog import message_types, open_decoder
    from skel_action_ros.io.drivers.decoded import DECODED_TYPE
    from skel_action_ros.settings.input import InputSettings

    for name in (*message_types(), DECODED_TYPE):
        open_decoder(name, InputSettings())


def _training() -> None:
    import numpy as np

    from skel_action_ros.features.row import ROW
    from skel_action_ros.learn.clips.estimator import ActionClassifier
    from skel_action_ros.learn.teaching.teach import rehearse
    from skel_action_ros.recognize.model import open_model
    from skel_action_ros.recognize.path_check import checks_of, distances
    from skel_action_ros.settings.recognition import METHODS
    from skel_action_ros.synthetic import ACTIONS, perform

    labels = 2 * list(ACTIONS)[:2]
    clips = [perform(label, seed) for seed, label in enumerate(labels)]
    for method in METHODS:
        ActionClassifier(method).fit(clips, labels).predict(clips[:1])
    rehearse()
    distances(checks_of(open_model("bundled")), 0, np.zeros(1, ROW))
