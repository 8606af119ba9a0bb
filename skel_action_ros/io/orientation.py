"""Tell from bodies alone whether their unit, axes, joint order and sides were read rightly."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from skel_action_ros.arrays import F64, Array
from skel_action_ros.body import joints as j
from skel_action_ros.body.axes import CONVENTIONS, parse_axes
from skel_action_ros.body.proportions import mostly_human, size_ratios, unit_of
from skel_action_ros.body.recording import Recording

_SAMPLE = 2000  # bodies
_UPRIGHT = 50.0  # degrees of tilt
_SHOULDERS, _HIPS = [j.LEFT_SHOULDER, j.RIGHT_SHOULDER], [j.LEFT_HIP, j.RIGHT_HIP]


class Bearing(NamedTuple):
    """None is not known."""

    unit: str | None = None
    tilt: float | None = None
    upright: bool | None = None
    mirrored: bool | None = None
    findings: tuple[str, ...] = ()


def bearing_of(joints: Array, axes: F64) -> Bearing:
    """Judge bodies (n, 15, 3) that were made upright with `axes`."""
    ratios = size_ratios(joints)
    if not np.isfinite(ratios).any():
        return Bearing()
    size = float(np.nanmedian(ratios))
    unit = unit_of(size)
    if unit is None:
        text = f"People are {size:.2g} times their usual size: state `unit` in a layout file."
        return Bearing(findings=(text,))
    joints = joints / size
    findings = []
    if not mostly_human(joints):
        findings.append("The bodies are not proportioned like people: check `layout`.")

    chest, hips = joints[:, _SHOULDERS].mean(axis=1), joints[:, _HIPS].mean(axis=1)
    spine = _unit(np.where(np.isfinite(hips), chest - hips, joints[:, j.HEAD] - chest))
    usable = np.isfinite(spine).all(axis=1)
    if not usable.any():
        return Bearing(unit, findings=tuple(findings))
    up = _unit(np.median(spine[usable], axis=0))
    tilt = float(np.degrees(np.arccos(np.clip(up[2], -1, 1))))
    if not tilt < _UPRIGHT:
        remedy = _righting(up, np.median(chest[usable], axis=0), axes)
        findings.append(f"People lean by {tilt:.0f}°. Unless they are lying down, set {remedy}.")
    mirrored = _is_back_to_front(joints[usable], chest[usable], spine[usable])
    if mirrored:
        findings.append(
            "People seem to face away with their hands behind them: set `swap_sides` to true. "
            "If a raised right hand then shows as the left, set `mirrored` as well."
        )
    return Bearing(unit, tilt, tilt < _UPRIGHT, mirrored, tuple(findings))


def warn_of_misreading(recordings: Sequence[Recording]) -> None:
    """Log it if people in one recording seem to lie flat, or in all to be back to front."""
    if not (seen := [r for r in recordings if len(r.frames.ids)]):
        return
    each = max(_SAMPLE // len(seen), 8)
    samples = [r.frames.joints[:: 1 + len(r.frames.ids) // each] for r in seen]
    flat = [r for r, joints in zip(seen, samples, strict=True) if _lies_flat(joints)]
    if flat:
        name = flat[0].name + (f" and {len(flat) - 1} more" if flat[1:] else "")
        joints, axes = samples[seen.index(flat[0])], flat[0].frames.axes
    else:
        name = seen[0].name + (" and the rest" if seen[1:] else "")
        joints, axes = np.concatenate(samples), seen[0].frames.axes
    bearing = bearing_of(joints, axes)
    if flat or bearing.mirrored:
        logging.getLogger(__name__).warning("%s: %s", name, " ".join(bearing.findings))


def _lies_flat(joints: Array) -> bool:
    """In nearly every frame, which no bow does."""
    spines = _unit(joints[:, _SHOULDERS].mean(axis=1) - joints[:, _HIPS].mean(axis=1))
    return bool(np.mean(spines[:, 2] < np.cos(np.radians(_UPRIGHT))) > 0.9)


def _unit(vectors: Array) -> F64:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12))


def _righting(up: F64, place: F64, axes: F64) -> str:
    """The setting that stands up people whose spines point along `up`, at `place`."""
    changes = {name: parse_axes(name) @ axes.T for name in CONVENTIONS}
    upright = [name for name, change in changes.items() if (change @ up)[2] > 0.7]
    ahead = [name for name in upright if _unit(changes[name] @ place)[0] > 0.5]
    if abs(up[0]) > 0.7:
        turn = f"`camera_pitch` to {-np.degrees(np.arcsin(up[0])):.0f}"
    else:
        quarters = round(np.arctan2(up[1], up[2]) * 2 / np.pi)
        turn = f"`camera_roll` to {180 if abs(quarters) == 2 else 90 * quarters}"
    if not upright:
        return turn
    named = f"`axes` to {(ahead or upright)[0]}"
    return f"{turn}, or {named}" if _unit(place)[0] > 0.5 else named


def _is_back_to_front(joints: Array, chest: Array, spine: Array) -> bool | None:
    """Hands are mostly in front of the body, and knees bend forwards.

    Swapped sides, or left-handed axes, turn `forward` = left × up round. A true mirror image
    passes, since it is a possible person: only a known movement can show that.
    """
    forward = _unit(np.cross(joints[:, j.LEFT_SHOULDER] - joints[:, j.RIGHT_SHOULDER], spine))
    hands = joints[:, [j.LEFT_HAND, j.RIGHT_HAND]] - (chest - 0.23 * spine)[:, None]
    ends = joints[:, _HIPS] + joints[:, [j.LEFT_FOOT, j.RIGHT_FOOT]]
    knees = joints[:, [j.LEFT_KNEE, j.RIGHT_KNEE]] - ends / 2
    reach = 0.0
    for part, weight in ((hands, 1.0), (knees, 0.5)):
        ahead = (part * forward[:, None]).sum(axis=2)
        reach += weight * np.nansum(ahead) / max(np.isfinite(ahead).sum(), 1)
    away = np.mean((forward * chest).sum(axis=1) > 0) > 0.5
    # People mostly face the camera, so a verdict that says so needs less evidence.
    if reach > (0.05 if away else 0.01):
        return False
    return True if reach < (-0.01 if away else -0.25) else None
