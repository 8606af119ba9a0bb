"""Templates for the path check: a few takes of each label and rival, and what each label is
checked against."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from skel_action_ros.arrays import F32, F64, Array
from skel_action_ros.features.stream import extract
from skel_action_ros.learn.examples import Example
from skel_action_ros.recognize import path_check
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.path_check import CHECKED, OWN, SIZE, STATES, UPPER, mirrored
from skel_action_ros.settings.features import FeatureSettings

ARRAYS = ("templates", "owners", "checked", "checked_sizes")  # of a model
MOST = OWN // 2  # templates of one label, whose mirror images fill the rest of its share of a check
OF_ONE = 4  # templates of any one other label or rival in a check
_CANDIDATES = 100  # takes of a label, among which its templates are chosen
_PLACES = (path_check.AT[:, None] + np.arange(3)).ravel()
_STEP = 0.25  # metres that a foot moves in an action of the legs


class Template(NamedTuple):
    """One take's path."""

    name: str
    points: Array  # (STATES, SIZE)
    against: frozenset[str] | None = None  # for a rival, the labels that it is known not to be


def paths_of(examples: Sequence[Example], features: FeatureSettings) -> dict[str, F32]:
    """For each label in the examples, (n, STATES, SIZE): up to MOST takes that stand for all."""
    takes = Counter(e.labels[take] for e in examples for take in e.performed())
    rng, paths = np.random.default_rng(0), defaultdict(list)
    for example in examples:
        spans = [s for s in example.spans() if rng.random() * takes[s.label] < _CANDIDATES]
        if spans:
            rows = extract(example.frames(), features)
            stamps, points = rows["stamp"], path_check.points_of(rows)
        for span in spans:
            if (inside := (stamps >= span.start) & (stamps <= span.end)).sum() > 1:
                paths[span.label].append(_resampled(stamps[inside], points[inside]))
    return {label: _typical(np.array(own, np.float32)) for label, own in paths.items()}


def gaps(paths: Array, others: Array) -> F64:
    """For each of `others`: how far the nearest of `paths` stays from it, in any order."""
    points, theirs = paths.reshape(-1, paths.shape[-1]).astype(float), others.astype(float)
    # |a - b|² = |a|² + |b|² - 2a·b, as a matrix product: about three times as fast as `cdist`.
    squares = np.square(theirs).sum(axis=2, keepdims=True) + theirs @ (-2 * points.T)
    apart = np.sqrt((squares.min(axis=1) + np.square(points).sum(axis=1)).clip(0))
    return np.asarray(apart.reshape(len(others), len(paths), STATES).mean(axis=2).min(axis=1))


def templates_of(model: Model) -> list[Template]:
    """Those that the model has."""
    if "templates" not in model.arrays:
        return []
    path_check.checks_of(model)  # refuses a damaged index
    templates, owners, checked, _ = (model.arrays[name] for name in ARRAYS)
    names, labels = (*model.labels, *model.rivals), np.array(model.labels, object)
    return [
        Template(
            names[owner],
            points,
            None if owner < len(labels) else frozenset(labels[(checked // 2 == n).any(axis=1)]),
        )
        for n, (points, owner) in enumerate(zip(templates, owners, strict=True))
    ]


def with_paths(model: Model, paths: Mapping[str, F32], earlier: Sequence[Template] = ()) -> Model:
    """The model with the templates of `earlier` and of `paths`, where any other name is a rival.

    An earlier rival does not count against a new label, which may be that very movement.
    """
    templates = [t for t in earlier if t.against is not None]
    for label in model.labels:
        own = [t.points for t in earlier if t.name == label and t.against is None]
        own += list(paths.get(label, ()))
        templates += [Template(label, points) for points in _typical(np.array(own, np.float32))]
    rivals = ((name, own) for name, own in paths.items() if name not in model.labels)
    templates += [Template(name, p, frozenset(model.labels)) for name, own in rivals for p in own]
    arrays = {name: array for name, array in model.arrays.items() if name not in ARRAYS}
    if all(template.against is not None for template in templates):
        return replace(model, arrays=arrays, rivals=())

    points = np.array([template.points for template in templates], np.float32)
    both = np.stack([points, mirrored(points)], axis=1).reshape(-1, STATES, SIZE)
    checks = [_check_of(label, templates, both, model.sided) for label in model.labels]
    checked, sizes = (np.array(column, np.int32) for column in zip(*checks, strict=True))
    checked[sizes == 0] = checked[sizes.argmax()]
    # A rival that is near to no label is of no use.
    used = np.union1d(checked // 2, [n for n, t in enumerate(templates) if t.against is None])
    kept = [templates[n] for n in used]
    names = tuple(sorted({t.name for t in kept if t.against is not None}))
    owners = [
        model.labels.index(t.name) if t.against is None else len(model.labels) + names.index(t.name)
        for t in kept
    ]
    arrays |= {
        "templates": points[used].astype(np.float16),
        "owners": np.array(owners, np.int32),
        "checked": (2 * np.searchsorted(used, checked // 2) + checked % 2).astype(np.int32),
        "checked_sizes": sizes,
    }
    return replace(model, arrays=arrays, rivals=names)


def _check_of(
    label: str, templates: Sequence[Template], both: F32, sided: Collection[str]
) -> tuple[list[int], int]:
    """Indices into `both`, the label's own first, and the part of a point that is compared."""
    mine = [n for n, t in enumerate(templates) if t.name == label and t.against is None]
    own = [2 * n + image for n in mine for image in range(1 if label in sided else 2)]
    if not own:
        return [0] * CHECKED, 0
    feet = both[own][..., _PLACES[_PLACES >= UPPER]]
    size = SIZE if np.median(np.ptp(feet, axis=1).max(axis=1)) > _STEP else UPPER
    others, taken = [], Counter[str]()
    for index in np.argsort(gaps(both[own, :, :size], both[..., :size])).tolist():
        name, _, against = templates[index // 2]
        if index not in own and (against is None or label in against) and taken[name] < OF_ONE:
            others.append(index)
            taken[name] += 1
    return ((own * OWN)[:OWN] + others + own[:1] * CHECKED)[:CHECKED], size


def _resampled(stamps: F64, points: F32) -> Array:
    """At equal steps of movement. A tenth of the steps go by time, so that a pause has some."""
    smooth = gaussian_filter1d(points, len(stamps) / np.ptp(stamps) / path_check.RATE / 2, axis=0)
    travel = np.r_[0, np.linalg.norm(np.diff(smooth[:, _PLACES], axis=0), axis=1).cumsum()]
    done = 0.9 * travel / max(travel[-1], 1e-6) + 0.1 * np.linspace(0, 1, len(stamps))
    steps = np.linspace(0, done[-1], STATES)
    return np.transpose([np.interp(steps, done, column) for column in smooth.T])


def _typical(paths: F32) -> F32:
    """Up to MOST of the paths, each in turn the one that brings all of them nearest to a chosen."""
    if len(paths) <= MOST:
        return paths
    flat, images = (each.reshape(len(paths), -1) for each in (paths, mirrored(paths)))
    apart = np.minimum(cdist(flat, flat), cdist(flat, images))
    chosen, nearest = [], np.full(len(paths), np.inf)
    for _ in range(MOST):
        chosen.append(int(np.minimum(apart, nearest).sum(axis=1).argmin()))
        nearest = np.minimum(nearest, apart[chosen[-1]])
    return paths[sorted(set(chosen))]
