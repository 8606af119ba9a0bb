"""Fit the fused method for streams: add labelled recordings to a base model.

Training and teaching are the same step. The base is the blank model or any fused one, and its
own examples are not needed.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from skel_action_ros.arrays import F32, Array
from skel_action_ros.body.recording import Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.examples import Example, examples_of
from skel_action_ros.learn.fused import ridge, sides, staging, tuning
from skel_action_ros.learn.fused.evidence import Evidence, gather
from skel_action_ros.learn.fused.lessons import Batch, Traits, batches, traits_of
from skel_action_ros.learn.fused.prototypes import prototypes_of
from skel_action_ros.recognize.fused import encoder, stages
from skel_action_ros.recognize.fused.encoder import CODE, CONTEXT
from skel_action_ros.recognize.fused.scorer import PROTOTYPES
from skel_action_ros.recognize.model import TRAINING, Model, check_labels
from skel_action_ros.text import listed

TAKES, MEANS = TRAINING + "takes", TRAINING + "means"
# The arrays that have one row for each label.
PER_LABEL = {
    "head": (np.float32, (ridge.SIZE,)),
    "prototypes": (np.float16, (PROTOTYPES, CODE)),
    "stages": (np.float32, stages.SHAPE),
    "stage_sums": (np.float32, stages.SHAPE),
    "patience": (np.float32, ()),
    "gates": (np.float32, (CONTEXT,)),
    "thresholds": (np.float32, ()),
    "hold": (np.float32, ()),
    "linger": (np.float32, ()),
    "release": (np.float32, ()),
    "refractory": (np.float32, ()),
    TAKES: (np.float32, ()),
    MEANS: (np.float32, (CONTEXT,)),
}
_LABEL_LISTS = "sided", "tuned", "one_armed"  # in `info`
_FOLDS = 3
# Late and brief: an action is then told from those that begin like it, and two repeats are parted.
_PHASES = 0.32, 0.51, 0.85


def fit(base: Model, recordings: Sequence[Recording], sided: Collection[str] = ()) -> Model:
    """`base` with the recordings' labels added, or refined where it has them.

    Trained actions that the recordings lack change as little as they can.
    Time outside the spans is background. A label in `sided` is silent for its mirror image.
    Given three or more subjects and a blank base, thresholds and calibration come from people
    left out in turn, and `info["confusions"]` lists what those were mistaken for.
    """
    examples = examples_of(recordings, base.features, _PHASES)
    traits = traits_of(examples)
    known = labels_of(base)
    _check(recordings, examples, {*known, *traits}, sided)
    labels = check_labels([*known, *sorted(traits.keys() - set(known))])
    model = _grown(base, labels, traits)
    worth = _worth(model)
    folds, rest = _folds(examples) if not known else ([], examples)
    parts = [part for part in (*folds, rest) if part]
    untouched = {*base.info.get("tuned", ())} - {*traits}
    spared = only(base, untouched) if traits and untouched else None
    lessons = (batches(base, part, labels, traits, worth) for part in parts)
    evidence = [gather(lesson, labels, spared) for lesson in lessons]
    prior = ridge.Sums.restored(base, model.arrays["head"])
    whole = reduce(add, evidence)
    model = _with_sides(model, whole.sample, len(known), sided)
    fitted, factor = _solved(model, prior, whole, len(known))
    if spared:
        fitted.arrays["stages"][np.isin(labels, spared.labels)] = spared.arrays["stages"]
    fitted = tuning.with_usual_thresholds(fitted, fitted.arrays[TAKES], traits)
    if folds:
        others = (reduce(add, evidence[:f] + evidence[f + 1 :]) for f in range(len(folds)))
        trials = [_solved(model, prior, part, 0)[0] for part in others]
        fitted = tuning.tuned(fitted, trials, folds)
    return replace(fitted, arrays=fitted.arrays | ridge.stored(factor))


def labels_of(model: Model) -> tuple[str, ...]:
    """The actions that a base knows: none for the blank model."""
    return model.labels if "head" in model.arrays else ()


def only(model: Model, labels: Collection[str]) -> Model:
    """The model with just these of its labels, which answer exactly as before."""
    rows = [row for row, label in enumerate(model.labels) if label in labels]
    arrays = {n: a[rows] if n in PER_LABEL else a for n, a in model.arrays.items()}
    info = model.info | {
        **{key: [n for n in model.info.get(key, []) if n in labels] for key in _LABEL_LISTS},
        "twins": [pair for pair in model.info.get("twins", []) if {*pair} <= {*labels}],
        "likeness": [e for e in model.info.get("likeness", []) if e.get("label") in [*labels]],
    }
    return replace(model, labels=tuple(model.labels[row] for row in rows), arrays=arrays, info=info)


def retained(model: Model, before: Model) -> F32:
    """For each label, its read-out along its prototypes as a share of that in `before`.

    This needs no takes, so it serves for the bundled actions too.
    """
    shares = np.ones(len(model.labels), np.float32)
    for old, label in enumerate(labels_of(before)):
        row = model.labels.index(label)
        along = before.arrays["prototypes"][old].sum(axis=0, dtype=np.float32)
        earlier = max(along @ before.arrays["head"][old, :-1], 1e-9)
        shares[row] = along @ model.arrays["head"][row, :-1] / earlier
    return shares


def _check(
    recordings: Sequence[Recording],
    examples: Sequence[Example],
    learnt: Collection[str],
    sided: Collection[str],
) -> None:
    unseen = {span.label for r in recordings for span in r.spans} - set(learnt)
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


def _grown(base: Model, labels: tuple[str, ...], traits: dict[str, Traits]) -> Model:
    """The base, with a row for each new label in the arrays that have one."""
    known = len(labels_of(base))
    arrays = {name: base.arrays[name] for name in encoder.ARRAYS}
    for name, (dtype, shape) in PER_LABEL.items():
        arrays[name] = np.zeros((len(labels), *shape), dtype)
        if known:
            arrays[name][:known] = base.array(name, dtype, (known, *shape))
    for label, trait in traits.items():
        row = labels.index(label)
        arrays[TAKES][row] += trait.takes
        arrays["hold"][row] = arrays["hold"][row] or tuning.hold(trait)
        arrays["linger"][row] = max(arrays["linger"][row], tuning.linger(trait))
        if row >= known:
            arrays["patience"][row] = tuning.patience(trait)
            arrays["release"][row] = tuning.release(trait)
            arrays["refractory"][row] = tuning.refractory(trait)
    tuned = base.info.get("tuned")
    arrays["calibration"] = base.arrays["calibration"] if tuned else tuning.USUAL_CALIBRATION
    so_far = [*base.info.get("one_armed", ()), *labels[known:]]
    one_armed = [label for label in so_far if label not in traits or traits[label].one_armed]
    return Model("fused", labels, base.features, arrays, base.info | {"one_armed": one_armed})


def _worth(model: Model) -> dict[str, float]:
    """The weight of a second of one take, by label.

    It is 1 / √n for n takes, so that more takes say more against everyday movement without drowning
    it. Beside trained actions a few takes would hardly score, so they count as many as theirs.
    """
    takes = model.arrays[TAKES].clip(1)
    trained = takes[np.isin(model.labels, model.info.get("tuned", []))]
    counted = takes.clip(np.median(trained) if len(trained) else 0)
    return dict(zip(model.labels, (np.sqrt(counted) / takes).tolist(), strict=True))


def _folds(examples: Sequence[Example]) -> tuple[list[list[Example]], list[Example]]:
    """Folds by subject, to leave out in turn, and the rest: what holds a label of too few."""
    subjects = sorted({example.subject for example in examples if example.labels})
    if len(subjects) < _FOLDS:
        return [], list(examples)
    fold_of = {subject: index % _FOLDS for index, subject in enumerate(subjects)}
    folds: list[list[Example]] = [[] for _ in range(_FOLDS)]
    for index, example in enumerate(examples):
        folds[fold_of.get(example.subject, index % _FOLDS)].append(example)
    held = Counter(label for fold in folds for label in tuning.performed_in(fold))
    if not (rare := {label for label, count in held.items() if count == 1}):
        return folds, []
    folds, rest = _folds([example for example in examples if rare.isdisjoint(example.labels)])
    return folds, rest + [example for example in examples if not rare.isdisjoint(example.labels)]


def _with_sides(model: Model, sample: Batch, known: int, sided: Collection[str]) -> Model:
    """Update each label's mean context, pair up mirror images, and fit the gates."""
    means, gates = model.arrays[MEANS], model.arrays["gates"]
    contexts: list[Array] = [sample.contexts[sample.labels == row] for row in range(len(means))]
    changed = {row for row, own in enumerate(contexts) if len(own)}
    changed |= {model.labels.index(label) for label in sided}
    for row in range(len(means)):
        earlier = np.tile(means[row], (max(len(contexts[row]), 20) if row < known else 0, 1))
        contexts[row] = np.vstack([contexts[row], earlier])
        means[row] = contexts[row].mean(axis=0)
    gated = {*np.flatnonzero(gates.any(axis=1)).tolist(), *map(model.labels.index, sided)}
    twins = _twins(model)
    free = {*gated, *range(known, len(means))} - {row for pair in twins for row in pair}
    twins += sides.find_twins(model.labels, means, known, free)
    for row in changed & gated:
        gates[row] = sides.fit_gate(contexts[row])
    for a, b in (pair for pair in twins if changed & set(pair)):
        gates[a] = sides.fit_gate(np.vstack([contexts[a], sides.mirror_image(contexts[b])]))
        gates[b] = -gates[a]
    named = [[model.labels[a], model.labels[b]] for a, b in twins]
    one_sided = [label for label, gate in zip(model.labels, gates, strict=True) if gate.any()]
    return replace(model, info=model.info | {"twins": named, "sided": one_sided})


def _twins(model: Model) -> list[tuple[int, int]]:
    return [(model.labels.index(a), model.labels.index(b)) for a, b in model.info.get("twins", [])]


def _solved(model: Model, prior: ridge.Sums, new: Evidence, known: int) -> tuple[Model, Array]:
    """The model with its head, prototypes and stages, and the Cholesky factor behind the head."""
    sums = prior + new.sums
    prototypes = model.arrays["prototypes"].copy()
    sharing = {row: [row] for row in range(len(model.labels))}
    for a, b in _twins(model):
        sums.moments[:, a] += new.sums.moments[:, b]
        sums.moments[:, b], sharing[a], sharing[b] = sums.moments[:, a], [a, b], [a, b]
    for row, rows in sharing.items():
        codes = new.sample.codes[np.isin(new.sample.labels, rows)]
        if len(codes) and rows[0] < known:
            halves = model.arrays["prototypes"][rows[0]], codes
            prototypes[row] = np.vstack([prototypes_of(half, PROTOTYPES // 2) for half in halves])
        elif len(codes):
            prototypes[row] = prototypes_of(codes, PROTOTYPES)
    factor = sums.factor()
    arrays = model.arrays | {"head": sums.solve(factor), "prototypes": prototypes}
    arrays |= staging.fitted(model, prior.gram, sums.gram, new.stages, _twins(model))
    return replace(model, arrays=arrays), factor
