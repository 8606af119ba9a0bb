"""What a run of frames is like, and what is wrong with it: for `inspect` and `doctor`."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from skel_action_ros.arrays import F64, Array
from skel_action_ros.body import ids
from skel_action_ros.body import joints as j
from skel_action_ros.body.axes import CONVENTIONS, describe_axes, parse_axes
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.orientation import IMAGE_COORDINATES, Evidence
from skel_action_ros.body.proportions import mostly_human, size_ratios, unit_of
from skel_action_ros.io.timeline import stamped
from skel_action_ros.settings.recognition import LOST_AFTER

_SAMPLE = 2048  # bodies and steps that are kept: at least this many, at most twice
_MAX_IDS = 10_000
_LOW_RATE = 8.0  # Hz
_UPRIGHT = 50.0  # degrees of tilt
_UNITS = {0.01: "cm", 0.001: "mm"}


@dataclass(frozen=True)
class Summary:
    """Plain values, ready for JSON. None is not known."""

    frames: int
    empty_frames: int
    seconds: float | None
    start: float | None  # the first stamp
    rate: float | None  # Hz, from the median step
    gaps: int  # long enough to end an action
    longest_gap: float
    out_of_order: int  # frames whose stamp is not after the one before
    unstamped: int  # frames with people and no stamp
    people: list[ids.Person]  # empty if the tracker gives no ids
    most_at_once: int
    missing: dict[str, float]  # each joint's share of the bodies that lack it
    frame_id: str
    axes: str  # where the input's x, y and z are taken to point
    unit: str | None  # "m", "cm", "mm", or None if the bodies fit none
    tilt: float | None  # degrees between the usual spine and up
    upright: bool | None
    mirrored: bool | None  # left and right are swapped, so that people seem back to front
    findings: list[str]  # one sentence for each thing to mend, with its remedy


class _Bodies(NamedTuple):
    """The part of a `Summary` that the bodies alone give."""

    unit: str | None = None
    tilt: float | None = None
    upright: bool | None = None
    mirrored: bool | None = None
    findings: tuple[str, ...] = ()


class _Sample:
    """Every n-th item of all that were added, with n doubling as they grow."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.items: Array = np.empty((0, *shape))
        self._stride, self._seen = 1, 0

    def add(self, items: Array) -> None:
        self.items = np.concatenate([self.items, items[-self._seen % self._stride :: self._stride]])
        self._seen += len(items)
        while len(self.items) > 2 * _SAMPLE:
            self.items, self._stride = self.items[::2], 2 * self._stride


class Survey:
    """Takes frames a chunk at a time, in bounded memory."""

    def __init__(self) -> None:
        self._frames = self._empty = self._bodies = self._most = 0
        self._gaps = self._backwards = self._unstamped = 0
        self._seconds = self._longest = 0.0
        self._first = self._last = self._lag = math.nan
        self._people: dict[int, None] = {}
        self._missing: Array = np.zeros(j.JOINT_COUNT)
        self._steps, self._joints = _Sample(()), _Sample((j.JOINT_COUNT, 3))
        self._frame_id, self._unit = "", 1.0
        self._axes: F64 = np.eye(3)

    def add(self, frames: Frames) -> None:
        if not len(frames):
            return
        self._frames += len(frames)
        self._empty += int((frames.counts == 0).sum())
        self._unstamped += int((np.isnan(frames.stamps) & (frames.counts > 0)).sum())
        self._add_times(frames)
        if not len(frames.ids):
            return
        self._frame_id, self._axes, self._unit = frames.frame_id, frames.axes, frames.unit
        self._bodies += len(frames.ids)
        self._most = max(self._most, int(frames.counts.max()))
        self._missing += (~np.isfinite(frames.joints).all(axis=2)).sum(axis=0)
        self._joints.add(frames.joints)
        if len(self._people) < _MAX_IDS:
            self._people |= dict.fromkeys(frames.ids[frames.ids != ids.NO_ID].tolist())

    def _add_times(self, frames: Frames) -> None:
        # Without any stamp in this chunk, its arrivals are put on the clock of the last one.
        known = np.flatnonzero(np.isfinite(frames.stamps))
        if len(known):
            unrelated = self._frames > len(frames) and math.isnan(self._lag)
            self._lag = float((frames.stamps - frames.arrivals)[known[-1]])
            times = stamped(frames).stamps
            if unrelated:
                shift = times[0] - frames.arrivals[0]
                self._first, self._last = self._first + shift, self._last + shift
        else:
            times = frames.arrivals + np.nan_to_num(self._lag)
        steps = np.diff(times, prepend=self._last)
        self._first = times[0] if math.isnan(self._first) else self._first
        self._last = times[-1]
        self._backwards += int((steps <= 0).sum())
        steps = steps[steps > 0]
        self._steps.add(steps)
        self._seconds += float(steps.sum())
        self._gaps += int((steps > LOST_AFTER).sum())
        self._longest = float(steps.max(initial=self._longest))

    def summary(self) -> Summary:
        """All that has been added so far."""
        bodies = _describe_bodies(self._joints.items, self._axes)
        steps, shares = self._steps.items, self._missing / max(self._bodies, 1)
        summary = Summary(
            frames=self._frames,
            empty_frames=self._empty,
            seconds=self._seconds,
            start=float(self._first) if math.isfinite(self._first) else None,
            rate=1 / float(np.median(steps)) if len(steps) else None,
            gaps=self._gaps,
            longest_gap=self._longest,
            out_of_order=self._backwards,
            unstamped=self._unstamped,
            people=[ids.decode(code) for code in self._people],
            most_at_once=self._most,
            missing=dict(zip(j.JOINTS, shares.tolist(), strict=True)),
            frame_id=self._frame_id,
            axes=describe_axes(self._axes),
            unit=_UNITS.get(self._unit, bodies.unit) if bodies.unit == "m" else bodies.unit,
            tilt=bodies.tilt,
            upright=bodies.upright,
            mirrored=bodies.mirrored,
            findings=[],
        )
        return replace(summary, findings=_findings(summary, bodies))


def _findings(summary: Summary, bodies: _Bodies) -> list[str]:
    if summary.most_at_once == 0:
        return ["Nobody is in view: stand before the camera, and check that body tracking is on."]
    findings = list(bodies.findings)
    if summary.rate is not None and summary.rate < _LOW_RATE:
        findings.append(
            f"{summary.rate:.1f} frames a second is too few for quick actions: raise the "
            "tracker's rate to 15 or more (Azure Kinect: fps:=30)."
        )
    if summary.out_of_order > 0.05 * summary.frames:
        findings.append(
            f"{summary.out_of_order} frames repeat an earlier stamp or precede it, and will be "
            "dropped: check that only one tracker publishes, and its clock."
        )
    unseen = [name for name, share in summary.missing.items() if share > 0.5]
    if arms := [name for name in unseen if name.endswith(("shoulder", "elbow", "hand"))]:
        findings.append(
            f"Most frames lack {', '.join(arms)}: move back until the arms are in view, or "
            "check `layout`."
        )
    return findings


def _describe_bodies(joints: Array, axes: F64) -> _Bodies:
    """Of bodies (n, 15, 3) that were made upright with `axes`."""
    ratios = size_ratios(joints)
    if not np.isfinite(ratios).any():
        return _Bodies()
    evidence, size = Evidence.of(joints), float(np.nanmedian(ratios))
    if evidence.in_image:
        return _Bodies(findings=(f"It seems that {IMAGE_COORDINATES}.",))
    if (unit := unit_of(size)) is None:
        text = f"People are {size:.2g} times their usual size: state `unit` in a layout file."
        return _Bodies(findings=(text,))
    findings = []
    if not mostly_human(joints):
        findings.append("The bodies are not proportioned like people: check `layout`.")
    chest = joints[:, [j.LEFT_SHOULDER, j.RIGHT_SHOULDER]].mean(axis=1)
    hips = joints[:, [j.LEFT_HIP, j.RIGHT_HIP]].mean(axis=1)
    spine = _unit(np.where(np.isfinite(hips), chest - hips, joints[:, j.HEAD] - chest))
    if not (usable := np.isfinite(spine).all(axis=1)).any():
        return _Bodies(unit, findings=tuple(findings))
    up = _unit(np.median(spine[usable], axis=0))
    tilt = float(np.degrees(np.arccos(np.clip(up[2], -1, 1))))
    if not tilt < _UPRIGHT:
        remedy = _righting(up, np.median(chest[usable], axis=0), axes)
        findings.append(f"People lean by {tilt:.0f}°. Unless they are lying down, set {remedy}.")
    if mirrored := evidence.seems_left_handed:
        findings.append(
            "People seem to face away with their hands behind them: set `swap_sides` to true. "
            "If a raised right hand then shows as the left, set `mirrored` as well."
        )
    return _Bodies(unit, tilt, tilt < _UPRIGHT, mirrored, tuple(findings))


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


def survey(frames: Frames) -> Summary:
    """The summary of one run of frames."""
    whole = Survey()
    whole.add(frames)
    return whole.summary()
