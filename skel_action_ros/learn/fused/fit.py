"""Fit the fused method for streams: add labelled recordings to a base model.

Training and teaching are the same step. The base is the blank model or any fused one, and its
own examples are not needed.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from skel_action_ros.arrays import Array
from skel_action_ros.body.recording import NO_ACTION, Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn import templates
from skel_action_ros.learn.alignment import Align, aligned
from skel_action_ros.learn.examples import Example, examples_of
from skel_action_ros.learn.fused import levels, ridge, sides, staging
from skel_action_ros.learn.fused.batches import batches
from skel_action_ros.learn.fused.evidence import Evidence
from skel_action_ros.learn.fused.margin import Margin
from skel_action_ros.learn.fused.prototypes import prototypes_of
from skel_action_ros.learn.fused.traits import Traits, traits_of
from skel_action_ros.recognize.fused import encoder, stages
from skel_action_ros.recognize.fused.encoder import CODE, CONTEXT
from skel_action_ros.recognize.fused.scorer import PROTOTYPES
from skel_action_ros.recognize.model import Model, check_labels
from skel_action_ros.recognize.model_file import TRAINING
from skel_action_ros.text import listed

TAKES = TRAINING + "takes"
# The arrays that have one row for each label.
PER_LABEL = {
    "head": (np.float32, (ridge.SIZE,)),
    "prototypes": (np.float16, (PROTOTYPES, CODE)),
    "stages": (np.float32, stages.SHAPE),
    "stage_sums": (np.float32, stages.SHAPE),
    "gates": (np.float32, (CONTEXT,)),
    "thresholds": (np.float32, ()),
    "hold": (np.float32, ()),
    "linger": (np.float32, ()),
    TAKES: (np.float32, ()),
    sides.MEANS: (np.float32, (CONTEXT,)),
}


def fit(
    base: Model,
    recordings: Sequence[Recording],
    sided: Collection[str] = (),
    rivals: Collection[str] = (),
    align: Align = aligned,
) -> Model:
    """`base` with the recordings' labels added, or refined where it has them.

    Time outside the spans is background. A label in `sided` is silent for its mirror image. Spans
    of `rivals`, or of `nothing`, are background too, and give templates for the path check. With
    `rivals`, the read-out is fitted for a margin, which takes memory for every code.
    """
    examples = examples_of(recordings, base.features, align)
    traits, known = traits_of(examples), labels_of(base)
    shown = {label: traits[label] for label in traits if label not in (*rivals, *NO_ACTION)}
    _check(recordings, examples, {*known, *shown}, {*rivals, *NO_ACTION}, sided)
    model = _grown(base, check_labels([*known, *sorted(shown.keys() - {*known})]), shown)
    takes = dict(zip(model.labels, model.arrays[TAKES].tolist(), strict=True))
    coded, margin = batches(base, examples, takes, traits), Margin() if rivals else None
    evidence = Evidence(margin.keeping(coded) if margin else coded, len(model.labels))
    paths, earlier = templates.paths_of(examples, base.features), templates.templates_of(base)
    model = sides.paired(model, len(known), sided, paths, earlier)
    model = templates.with_paths(sides.gated(model, evidence, len(known)), paths, earlier)
    model = _solved(model, base, evidence, margin)
    # A label from a format 1 file has no stages, and scores on another scale.
    staged = {n: takes[n] for n in shown if model.arrays["stages"][model.labels.index(n)].any()}
    return levels.with_thresholds(model, staged, recordings) if staged else model


def labels_of(model: Model) -> tuple[str, ...]:
    """The actions that a base knows: none for the blank model."""
    return model.labels if "head" in model.arrays else ()


def only(model: Model, labels: Collection[str]) -> Model:
    """The model with just these of its labels. Nothing that names another is left."""
    rows = [row for row, label in enumerate(model.labels) if label in labels]
    kept = replace(
        model,
        labels=tuple(model.labels[row] for row in rows),
        arrays={n: a[rows] if n in PER_LABEL else a for n, a in model.arrays.items()},
        sided=tuple(label for label in model.sided if label in labels),
        twins=tuple(pair for pair in model.twins if {*pair} <= {*labels}),
        one_armed=tuple(label for label in model.one_armed if label in labels),
        inherited=tuple(label for label in model.inherited if label in labels),
    )
    return templates.with_paths(kept, {}, templates.templates_of(model))


def _check(
    recordings: Sequence[Recording],
    examples: Sequence[Example],
    learnt: Collection[str],
    rivals: Collection[str],
    sided: Collection[str],
) -> None:
    unseen = {span.label for r in recordings for span in r.spans} - {*learnt, *rivals}
    if unseen or not examples:
        during = f" during {listed(sorted(unseen))}" if unseen else ""
        raise SkelActionError(
            f"no upright person is seen{during}: check the labels' times, and the axes "
            "with `skel-action inspect`"
        )
    if not learnt:
        raise SkelActionError("nothing is labelled: add a label column or a label table")
    for label in set(sided) - set(learnt):
        raise SkelActionError(f"{label!r} is no label: choose from {listed(sorted(learnt))}")


def _grown(base: Model, labels: tuple[str, ...], shown: Mapping[str, Traits]) -> Model:
    """The base, with a row for each new label in the arrays that have one."""
    known = len(labels_of(base))
    arrays = {name: base.arrays[name] for name in encoder.ARRAYS}
    for name, (dtype, shape) in PER_LABEL.items():
        arrays[name] = np.zeros((len(labels), *shape), dtype)
        if known:
            arrays[name][:known] = base.array(name, dtype, (known, *shape))
    for label, traits in shown.items():
        row = labels.index(label)
        arrays[TAKES][row] += traits.takes
        arrays["hold"][row] = arrays["hold"][row] or levels.hold(traits.seconds)
        arrays["linger"][row] = max(arrays["linger"][row], levels.linger(traits.seconds))
    so_far = [*base.one_armed, *labels[known:]]
    one_armed = tuple(label for label in so_far if label not in shown or shown[label].one_armed)
    return replace(
        base, labels=labels, arrays=arrays, one_armed=one_armed, recordings=(), source="the model"
    )


def _solved(model: Model, base: Model, new: Evidence, margin: Margin | None) -> Model:
    """The model with its head, prototypes and stages. Twins share theirs."""
    prior, known = ridge.Sums.restored(base, model.arrays["head"]), len(labels_of(base))
    sums, prototypes = prior + new.sums, model.arrays["prototypes"].copy()
    twins = [(model.labels.index(a), model.labels.index(b)) for a, b in model.twins]
    sharing = {row: [row] for row in range(len(model.labels))}
    for a, b in twins:
        sums.moments[:, a] += new.sums.moments[:, b]
        sums.moments[:, b], sharing[a], sharing[b] = sums.moments[:, a], [a, b], [a, b]
    for row, rows in sharing.items():
        codes = np.vstack([new.codes(each) for each in rows])
        if len(codes) and rows[0] < known:
            halves = model.arrays["prototypes"][rows[0]], codes
            prototypes[row] = np.vstack([prototypes_of(half, PROTOTYPES // 2) for half in halves])
        elif len(codes):
            prototypes[row] = prototypes_of(codes, PROTOTYPES)
    factor = sums.factor()
    head = sums.solve(factor)
    if margin:
        others = np.array([rows[0] + rows[-1] - row for row, rows in sharing.items()])
        head = margin.widened(head, factor, others)
    arrays: dict[str, Array] = {"head": head, "prototypes": prototypes}
    arrays |= staging.fitted(model, known, prior.gram, sums.gram, new.stages, twins)
    return replace(model, arrays=model.arrays | arrays | ridge.stored(factor))
