"""Describe a whole clip for the fused method.

A clip is known to the end, so its description can use its mean posture and its progress. It has
four parts, from two views of the body:

- From the inputs of the stream's encoder: random units, pooled over the start, middle and end of
  the movement; and the logarithm of the inputs' covariance, in which a small movement of one limb
  counts beside a large one of another.
- From the joints as tracked, which keep what the standard body loses when a limb is foreshortened:
  their log covariance too, and the share of the time for which random filters are positive.
"""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F32, Array, Records
from skel_action_ros.body.joints import JOINT_COUNT, OPPOSITE, TORSO
from skel_action_ros.features import motion
from skel_action_ros.learn.fused.projection import LAGGED, scales_of, watched_by
from skel_action_ros.learn.random_units import sparse_links, standardised
from skel_action_ros.recognize.fused import inputs as encoder

RATE = 15.0  # Hz
_LONGEST = 450  # samples; a longer clip is thinned once its context is known

_UNITS, _FAN_IN, _BIAS = 1024, 12, (-0.4, 0.6)
_LAGS = (3, 8)  # samples
_STAGES, _STAGE_WIDTH = np.array([[1 / 6], [3 / 6], [5 / 6]]), 0.2  # progress
_LOPSIDED = 0.7  # the weight of what a mirror would change

_FILTERS, _TAPS, _DILATIONS = 512, np.arange(-2, 3), (1, 3, 8)
_CHANNELS = 3 * (JOINT_COUNT + 1)  # the joints about the torso, and the torso's path
_CHANNEL_TWINS = (3 * np.array([*OPPOSITE, JOINT_COUNT])[:, None] + np.arange(3)).ravel()
_CHANNEL_SIGNS = np.tile(np.array([1, -1, 1], np.float32), JOINT_COUNT + 1)

# The encoder's inputs, less the arms' manner: a whole clip shows that better than a running mean.
_READ = np.flatnonzero([i.kind not in ("swing", "stir", "straight") for i in encoder.INPUTS])
INPUTS = [encoder.INPUTS[index] for index in _READ]
COLUMNS, SIGNS = encoder.COLUMNS[_READ], encoder.SIGNS[_READ]
TWINS = np.searchsorted(_READ, encoder.TWINS[_READ])

_POSE = np.flatnonzero([i.kind in LAGGED for i in INPUTS])
_VARYING = np.flatnonzero([i.kind in (*LAGGED, "velocity", "speed") for i in INPUTS])
_VARYING_TWINS = np.searchsorted(_VARYING, TWINS[_VARYING])
# A context is the inputs, then the pose less its mean, then less itself at each lag.
_SOURCES = np.r_[np.arange(len(INPUTS)), np.tile(_POSE, 1 + len(_LAGS))]
_STARTS = len(INPUTS) + len(_POSE) * np.arange(1 + len(_LAGS))
_TWINS = np.r_[TWINS, np.add.outer(_STARTS, np.searchsorted(_POSE, TWINS[_POSE])).ravel()]

# Each part's size, and the variance that it should have among the others.
PARTS = (
    (2 * (len(_STAGES) + 1) * _UNITS, 1.0),
    ((len(_VARYING) + 1) * (len(_VARYING) + 2) // 2, 0.6),
    ((_CHANNELS + 1) * (_CHANNELS + 2) // 2, 0.4),
    (len(_DILATIONS) * _FILTERS, 0.5),
)


class ClipDescriber:
    """Draws its units for the clips that it is made with.

    `without` leaves kinds of input out, and `joints` among them the tracked joints.
    """

    def __init__(self, clips: Sequence[Records], seed: int, without: Collection[str] = ()) -> None:
        self._scales, self._joint_scale = (
            scales_of(without)[_READ],
            np.float32("joints" not in without),
        )
        rng = np.random.default_rng(seed)
        watched = watched_by(_UNITS)[_READ][_SOURCES] & (self._scales[_SOURCES, None] > 0)
        linked = sparse_links(rng, watched, _FAN_IN)
        weights = (rng.standard_normal(watched.shape) * linked).astype(np.float32)
        sample = np.vstack([self._context(_sampled(rows))[::4] for rows in clips])
        sample = np.vstack([sample, sample[:, _TWINS] * SIGNS[_SOURCES]])
        self._weights, bias = standardised(rng, weights, sample, _BIAS, 0.02)
        self._bias = bias.astype(np.float32)
        self._filters = [_draw_filters(rng, dilation) for dilation in _DILATIONS]

    def describe(self, rows: Records, images: int = 2) -> F32:
        """(images, all `PARTS`): the clip and, as the second, its mirror image."""
        rows = _sampled(rows)
        kept = np.arange(0, len(rows), 1 + len(rows) // _LONGEST)
        context, joints = self._context(rows)[kept], _levelled(rows) * self._joint_scale
        speed = rows["motion"][kept, motion.AT_SPEEDS : motion.AT_RISE].sum(axis=1) + 0.3
        progress = (np.cumsum(speed) - speed / 2) / speed.sum()
        views = (joints, joints[:, _CHANNEL_TWINS] * _CHANNEL_SIGNS)[:images]
        parts = (
            self._pooled(context, speed, progress),
            _log_covariance(context[:, _VARYING], progress, 3e-3, _VARYING_TWINS, SIGNS[_VARYING]),
            _log_covariance(joints[kept], progress / 2, 2e-4, _CHANNEL_TWINS, _CHANNEL_SIGNS),
            np.array([self._positive_shares(view, kept) for view in views]),
        )
        return np.hstack([part[:images] for part in parts]).astype(np.float32)

    def _context(self, rows: Records) -> F32:
        inputs = rows.view(np.float32).reshape(len(rows), -1)[:, COLUMNS] * self._scales
        pose, steps = inputs[:, _POSE], np.arange(len(inputs))
        changes = [pose - pose[np.maximum(steps - lag, 0)] for lag in _LAGS]
        return np.hstack([inputs, np.float32(1.5) * (pose - pose.mean(axis=0)), *changes])

    def _pooled(self, context: F32, speed: Array, progress: Array) -> Array:
        stages = speed * np.exp(-0.5 * ((progress - _STAGES) / _STAGE_WIDTH) ** 2)
        stages = (stages / stages.sum(axis=1, keepdims=True)).astype(np.float32)
        units = np.vstack([context, context[:, _TWINS] * SIGNS[_SOURCES]]) @ self._weights
        units += self._bias
        units = np.maximum(units, 0, out=units).reshape(2, len(context), _UNITS)
        own, image = (np.sqrt(np.vstack([stages @ u, u.max(axis=0)]).ravel()) for u in units)
        even, odd = own + image, _LOPSIDED * (own - image)
        return np.block([[even, odd], [even, -odd]])

    def _positive_shares(self, joints: F32, steps: Array) -> Array:
        shares = []
        for dilation, (weights, level) in zip(_DILATIONS, self._filters, strict=True):
            windows = joints[(steps[:, None] + dilation * _TAPS).clip(0, len(joints) - 1)]
            positive = windows.reshape(len(steps), -1) @ weights > level
            shares.append(positive.view(np.uint8).sum(axis=0, dtype=np.uint16))
        return np.asarray(np.concatenate(shares) / len(steps))


def _sampled(rows: Records) -> Records:
    stamps = rows["stamp"]
    return rows[np.searchsorted(stamps, np.arange(stamps[0], stamps[-1] + 1e-6, 1 / RATE) - 1e-3)]


def _levelled(rows: Records) -> F32:
    """The tracked joints (T, channels), under the turn and scale that best fit the postures."""
    postures, joints = rows["posture"], rows["joints"]
    torso = np.column_stack([rows[axis] for axis in "xyz"])
    seen = np.isfinite(joints)
    about = np.where(seen, joints - torso[:, None], np.float32(0))
    left, strengths, right = np.linalg.svd(about.reshape(-1, 3).T @ postures.reshape(-1, 3))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    placing = left @ right * (np.square(postures * seen).sum() / (strengths.sum() + 1e-9))
    about = np.where(seen, about @ placing, postures)
    about[:, TORSO] = 0
    path = (torso - torso.mean(axis=0)) @ placing
    return np.hstack([about.reshape(len(rows), -1), path]).astype(np.float32)


def _log_covariance(values: F32, progress: Array, floor: float, twins: Array, signs: F32) -> Array:
    """The upper triangle of log(I + covariance / floor), and of the mirror image's."""
    centred = np.column_stack([values, progress.astype(np.float32)])
    centred -= centred.mean(axis=0)
    variances, vectors = np.linalg.eigh(centred.T @ centred / len(centred))
    log = (vectors * np.log1p(np.maximum(variances, 0) / floor)) @ vectors.T
    twins, signs = np.append(twins, len(twins)), np.append(signs, np.float32(1))
    upper = np.tri(len(log), dtype=bool).T
    return np.array([log[upper], (log[twins][:, twins] * np.outer(signs, signs))[upper]])


def _draw_filters(rng: Generator, dilation: int) -> tuple[F32, F32]:
    """Filters that sum to zero over time, each on a few channels, and their levels."""
    taps = rng.standard_normal((len(_TAPS), 1, _FILTERS))
    ranks = rng.random((_CHANNELS, _FILTERS)).argsort(axis=0)
    mixes = rng.standard_normal(ranks.shape) * (ranks < rng.integers(1, 7, _FILTERS))
    weights = ((taps - taps.mean(axis=0)) * mixes).reshape(-1, _FILTERS)
    return weights.astype(np.float32), rng.normal(0, 0.06 * dilation**0.5, _FILTERS).astype("f4")
