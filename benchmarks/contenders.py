"""Ours and the peers, behind one interface."""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial

from benchmarks import clip_peers, data
from benchmarks.sliding import SlidingMiniRocket
from skel_action_ros import synthetic
from skel_action_ros.body.recording import Dataset, Recording
from skel_action_ros.learn.augment.random_gestures import random_gestures
from skel_action_ros.learn.evaluation import evaluate
from skel_action_ros.learn.evaluation.protocols import labels_of, split
from skel_action_ros.learn.evaluation.splice import idle_stretches
from skel_action_ros.learn.train import train
from skel_action_ros.recognize.events import Event
from skel_action_ros.recognize.recognizer import Recognizer

OURS, MINIROCKET, DTW = "ours", "MiniRocket", "DTW"
KARD = "kard"

# Kinds of synthetic everyday movement that are actions to some models.
_KINDS = {
    "walk": "walking",
    "sit_down": "sitting_down",
    "bend": "stooping",
    "drink": "hand_to_head",
}

warnings.filterwarnings("ignore", "Data seen by instance")  # aeon's, of a joint that keeps still


@dataclass(frozen=True)
class Listener:
    """A fitted recogniser of streams."""

    labels: Collection[str]
    listen: Callable[[Recording], list[Event]]


def classifiers(who: str) -> list[Callable]:
    """Functions from a fold of clips to its test labels: one for each form of input."""
    if who == OURS:
        return [partial(evaluate.classify, method="fused")]
    return [partial(clip_peers.classify, peer=who, form=form) for form in clip_peers.FORMS]


def _background(labels: Collection[str]) -> list[Recording]:
    """The synthetic movement that keeps our models quiet."""
    kinds = [k for k in synthetic.KINDS if k not in (_KINDS.get(label) for label in labels)]
    runs = [synthetic.everyday(600, seed, kinds=kinds) for seed in range(5)]
    return [Recording("background", frames) for frames in (*runs, random_gestures(600, 0))]


def _ours(recognizer: Recognizer) -> Listener:
    return Listener(recognizer.labels, partial(evaluate.listen, recognizer))


def sliding_peer(recordings: Sequence[Recording]) -> Listener:
    """The sliding MiniRocket detector, fitted."""
    peer = SlidingMiniRocket(recordings, _background(set().union(*map(labels_of, recordings))))
    return Listener(peer.labels, peer.listen)


@cache
def listener(who: str, name: str, odd: bool) -> Listener:
    """Trained on the odd or the even people of a dataset of streams, or the `KARD` model.

    The peer's counterpart of the bundled model trains on all of KARD, spliced.
    """
    if name == KARD and who == OURS:
        return _ours(Recognizer.load(KARD))
    if name == KARD:
        standing = Recording("idle", synthetic.everyday(600, kinds=["standing"]))
        return sliding_peer(data.spliced("kard", pauses=idle_stretches([standing])))
    (fold,) = split("cross-subject", data.dataset(name).recordings)
    recordings = tuple(fold.train if odd else fold.test)
    return (
        _ours(Recognizer(train(Dataset(name, recordings))))
        if who == OURS
        else sliding_peer(recordings)
    )
