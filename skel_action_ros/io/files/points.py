"""The layout of a file's points, from their names or else from the bodies that they make."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from skel_action_ros.arrays import Array
from skel_action_ros.body.joints import JOINTS
from skel_action_ros.body.layouts import Layout, builtin_layouts, find_layout
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.drivers.layout_choice import choose_layout
from skel_action_ros.settings.input import InputSettings


def confident(points: Array) -> Array:
    """x, y, z of `points` (..., n, 3 or 4), less those whose fourth value, a confidence, is 0.

    A body whose every confidence is 0 has none.
    """
    if points.shape[-1] == 3:
        return points
    unseen = (points[..., 3:] == 0) & (points[..., 3:] > 0).any(axis=-2, keepdims=True)
    return np.where(unseen, np.nan, points[..., :3])


def named_layout(path: Path, points: Sequence[str], settings: InputSettings) -> Layout:
    """The settings' layout, or a built-in one with nearly these points, or else these with z up."""
    if settings.layout == "auto":
        likeness = {
            layout: len({*layout.joints} & {*points} - {""}) / len({*layout.joints, *points} - {""})
            for layout in builtin_layouts().values()
        }
        base = max(likeness, key=likeness.__getitem__)
        base = base if likeness[base] > 0.85 else find_layout("skeleton")
    else:
        base = find_layout(settings.layout)
    layout = replace(base, joints=tuple(points)).adjusted(settings)
    missing = [
        joint for joint, first in zip(JOINTS, layout.sources[:, 0, 0], strict=True) if first < 0
    ]
    if arms := [joint for joint in missing if joint.endswith(("shoulder", "elbow", "hand"))]:
        raise SkelActionError(f"{path} has no columns for {', '.join(arms)}: add or rename them")
    if missing:
        logging.getLogger(__name__).warning("%s has no columns for %s", path, ", ".join(missing))
    return layout


def numbered_layout(path: Path, bodies: Array, settings: InputSettings) -> Layout:
    """The settings' layout, or the one that makes people of `bodies` (n, points, 3 or 4)."""
    size = bodies.shape[1]
    alike = [name for name, layout in builtin_layouts().items() if len(layout) == size]
    if settings.layout != "auto" or len(alike) == 1:
        layout = find_layout(alike[0] if settings.layout == "auto" else settings.layout)
    else:
        seen = bodies[np.nan_to_num(bodies[..., :3]).any(axis=(1, 2))]
        sample = confident(seen[:: len(seen) // 8 + 1] if len(seen) else bodies[:1])
        try:
            layout = choose_layout(list(sample), ["skeleton"] if "skeleton" in alike else [])
        except SkelActionError as error:
            raise SkelActionError(f"{path}: {error}") from error
    if len(layout) != size:
        raise SkelActionError(
            f"{path} has {size} joints, and {layout.name} {len(layout)}: set `layout`"
        )
    return layout.adjusted(settings)


def values_a_point(rows: Array, settings: InputSettings) -> int:
    """Whether flat `rows` (n, width) hold x, y, z of each point, or a confidence as well."""
    width = rows.shape[1]
    if settings.layout != "auto":
        return 4 if width == 4 * len(find_layout(settings.layout)) else 3
    if width % 4 or width % 3:
        return 3 if width % 4 else 4
    return (
        4
        if all(len(layout) * 3 != width for layout in builtin_layouts().values())
        or (_looks_like_confidence(rows[:, 3::4]))
        else 3
    )


def _looks_like_confidence(values: Array) -> bool:
    """From 0 to 1, or a tracking state. Some of a body's x, y and z always lie outside that."""
    return not ((values < 0) | ((values > 1) & (values != np.round(values))) | (values > 3)).any()
