"""Fit either published method for streams: its read-out, its templates and its thresholds."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from skel_action_ros.arrays import F32, Array
from skel_action_ros.body.recording import NO_ACTION, Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn import templates
from skel_action_ros.learn.alignment import BACKGROUND
from skel_action_ros.learn.augment.variation import varied
from skel_action_ros.learn.examples import Example, examples_of
from skel_action_ros.learn.fused.traits import traits_of
from skel_action_ros.learn.hearing import Hearing, takes_of
from skel_action_ros.learn.papers import ammd_model, tensor_model
from skel_action_ros.learn.papers.network import SigmoidNetwork
from skel_action_ros.learn.papers.samples import Samples, samples_of, synthetic_background
from skel_action_ros.recognize.model import Model

HIDDEN = 64
UPDATES = 7000  # of the network
LINGER = 0.5  # seconds
_THRESHOLDS = 0.3, 0.8  # the lowest and highest
_HOLD_SHARE = 0.2  # of an action's length: a brief one cannot wait for longer
_HEARD = 20  # varied takes of each label, whose median peak is the usual one


def fit(method: str, recordings: Sequence[Recording], rivals: Collection[str] = ()) -> Model:
    """A model of the recordings' labels. Time outside the spans is background.

    Spans of `rivals`, or of `nothing`, are background too, and give templates for the path check.
    """
    paper = ammd_model if method == "ammd" else tensor_model
    examples = examples_of(recordings, paper.FEATURES)
    labels = _labels(recordings, examples, {*rivals, *NO_ACTION})
    background = synthetic_background(paper.FEATURES)
    draft, encoder = paper.draft(labels, examples, background)
    samples = samples_of(draft, encoder, examples, background, paper.FAINT)
    for number in np.setdiff1d(np.arange(len(labels)), samples.labels):
        raise SkelActionError(f"{labels[number]!r} is too brief to learn: record more of it")
    arrays = _network(samples, tensor_model.fusion(samples) if method == "tensor" else None)
    traits = traits_of(examples)
    hold = np.minimum(paper.HOLD, [_HOLD_SHARE * traits[label].seconds for label in labels])
    for name, level in (("thresholds", 0.5), ("hold", hold), ("linger", LINGER)):
        arrays[name] = np.full(len(labels), level, np.float32)
    model = replace(draft, arrays=draft.arrays | arrays)
    thresholds = _thresholds(model, recordings, paper.MARGIN)
    model = replace(model, arrays=model.arrays | {"thresholds": thresholds})
    return templates.with_paths(model, templates.paths_of(examples, paper.FEATURES))


def _labels(
    recordings: Sequence[Recording], examples: Sequence[Example], rivals: Collection[str]
) -> tuple[str, ...]:
    """The actions, in order."""
    wanted = {s.label: r.name for r in recordings for s in r.spans if s.label not in rivals}
    if not wanted:
        raise SkelActionError("nothing in the recordings is labelled: label the actions")
    for label in sorted(wanted.keys() - {s.label for e in examples for s in e.spans()}):
        raise SkelActionError(
            f"{wanted[label]} shows no body doing {label!r} for two frames or more: record it again"
        )
    return tuple(sorted(wanted))


def _network(samples: Samples, projection: F32 | None) -> dict[str, Array]:
    """The layers. They are trained on `samples.codes @ projection`, if there is one."""
    parts = (part.astype(np.float32) for part in np.array_split(samples.codes, 16))
    inputs = np.vstack([part if projection is None else part @ projection for part in parts])
    network = SigmoidNetwork(HIDDEN, alpha=1e-4, iterations=UPDATES, batch=256)
    hidden, output = network.fit(inputs, samples.labels).layers()
    if projection is not None:
        hidden = np.column_stack([hidden[:, :-1] @ projection.T, hidden[:, -1]])
    return {
        "hidden": hidden.astype(np.float16),
        "output": output[network.classes_ != BACKGROUND].astype(np.float32),
    }


def _thresholds(model: Model, recordings: Sequence[Recording], margin: float) -> F32:
    """For each label, `margin` in log-odds below its usual peak.

    A label that is like no other scores high even on a poor likeness, so no one figure serves all.
    The takes are varied twice over, to stand for people whom the network has not seen.
    """
    rng, takes, heard = np.random.default_rng(1), takes_of(model, recordings), []
    for label in model.labels:
        own = [take for take in takes if take.labels[0] == label]
        heard += [varied(varied(take, rng), rng) for take in (own * _HEARD)[:_HEARD]]
    hearing = Hearing(model, [take for take in heard if take.spans()])
    performed, peaks = np.array([span.label for span in hearing.spans], object), hearing.peaks()
    peaks_of = (peaks[performed == label, row] for row, label in enumerate(model.labels))
    usual = [np.median(own) if len(own) else 1 for own in peaks_of]
    return np.asarray(expit(logit(usual) - margin).clip(*_THRESHOLDS), np.float32)
