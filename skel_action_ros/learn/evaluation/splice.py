"""Join clips into one continuous stream, with real idle movement in the pauses.

In a pause the person comes to rest, stays so, and gets ready for the next clip. Their own usual
pose, standing or seated, is the rest pose; the idle recording adds its movement about its mean, so
it may come from another body or tracker. Clips are moved so that nobody jumps in place, and
ordered so that one who sits down next does something that starts seated.
"""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np

from skel_action_ros.arrays import F32, Array
from skel_action_ros.body import joints as body
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.evaluation.cutting import Clip, resample, timed_track
from skel_action_ros.synthetic.figure import turned

_LIMB_SPEED = 0.5  # m/s, on the way to and from the rest pose
_TURN_SPEED = 60.0  # degrees a second
_SIT_SECONDS = 8.0  # for a change between standing and sitting that no clip shows
_COAST = 0.25  # seconds in which a walker's speed falls to 1/e
_DRIFT = 0.04  # m/s, back towards the place where the next clip was recorded
_IDLE_SECONDS = 2.0
_IDLE_REACH = 0.12  # metres that a joint of an idle person strays from its mean

_UP = 2
_LEFT, _RIGHT = [body.LEFT_SHOULDER, body.LEFT_HIP], [body.RIGHT_SHOULDER, body.RIGHT_HIP]
_HIPS, _KNEES = [body.LEFT_HIP, body.RIGHT_HIP], [body.LEFT_KNEE, body.RIGHT_KNEE]
_OUTWARDS = sorted(body.BONES, key=lambda bone: bone[0] != body.TORSO)  # parents first


def _yaw(pose: Array) -> float:
    x, y, _ = np.nansum(pose[_LEFT] - pose[_RIGHT], axis=0)
    return float(np.degrees(np.arctan2(-x, y)))


def _own(pose: Array) -> Array:
    """A pose (15, 3) from its torso, facing along x."""
    return turned(pose - pose[body.TORSO], _UP, -_yaw(pose))


def _seated(pose: Array) -> bool:
    thighs = pose[_HIPS] - pose[_KNEES]
    return bool(thighs[:, 2].sum() < 0.8 * np.linalg.norm(thighs, axis=1).sum())


def _edge(joints: Array) -> Array:
    """Each joint where it is first seen."""
    first = np.isfinite(joints).all(axis=2).argmax(axis=0)
    return np.asarray(joints[first, np.arange(body.JOINT_COUNT)], dtype=np.float64)


def _eased(count: int) -> Array:
    """`count` steps from just over 0 to just under 1, slow at both ends."""
    return np.asarray((1 - np.cos(np.pi * np.arange(1, count + 1) / (count + 1))) / 2)


def _between(start: Array, end: Array, count: int) -> Array:
    """Poses from one to another, in which bones swing instead of shrinking."""
    share = _eased(count)[:, None]
    poses = np.zeros((count, body.JOINT_COUNT, 3))
    for parent, joint in _OUTWARDS:
        a, b = start[joint] - start[parent], end[joint] - end[parent]
        bone = a + share * (b - a)
        length = np.linalg.norm(a) + share * (np.linalg.norm(b) - np.linalg.norm(a))
        bone *= length / np.maximum(np.linalg.norm(bone, axis=1, keepdims=True), 1e-6)
        poses[:, joint] = poses[:, parent] + bone
    return poses


def idle_stretches(recordings: Iterable[Recording], rate: float = 30.0) -> list[F32]:
    """Two-second stretches, outside every span, in which a fully seen person keeps their pose."""
    stretches = []
    steps = np.arange(round(_IDLE_SECONDS * rate)) / rate
    for recording in recordings:
        stamps, joints = timed_track(recording.frames)
        if not len(stamps):
            continue
        starts = np.arange(stamps[0], stamps[-1] - steps[-1], _IDLE_SECONDS)
        ends, free = starts + steps[-1], np.ones(len(starts), bool)
        for span in recording.spans:
            free[ends.searchsorted(span.start) : starts.searchsorted(span.end, "right")] = False
        for start in starts[free]:
            first, last = stamps.searchsorted((start, start + steps[-1]))
            near = slice(max(first - 1, 0), last + 1)
            stretch = resample(stamps[near], joints[near], start + steps)
            if 0 < np.linalg.norm(stretch - stretch.mean(axis=0), axis=2).max() < _IDLE_REACH:
                stretches.append(stretch)
    return stretches


def _sway(idle: Sequence[F32], count: int, random: np.random.RandomState) -> Array:
    """`count` frames of idle movement about zero, facing along x, that fade in and out."""
    pieces: list[Array] = []
    while (left := count - sum(map(len, pieces))) > 0:
        stretch = idle[random.randint(len(idle))][:left]
        mean = stretch.mean(axis=0)
        fade = np.minimum(1.0, 3 * np.sin(np.linspace(0, np.pi, len(stretch))))
        pieces.append(
            fade[:, None, None] * turned((stretch - mean).astype(float), _UP, -_yaw(mean))
        )
    return np.asarray(np.nan_to_num(np.concatenate(pieces)))


def _ordered(clips: Sequence[Clip], random: np.random.RandomState) -> list[Clip]:
    """A random order in which, where possible, each clip starts as the last one ended."""
    waiting: dict[bool, list[Clip]] = {False: [], True: []}
    for index in random.permutation(len(clips)):
        waiting[_seated(_edge(clips[index].joints))].append(clips[index])
    order: list[Clip] = []
    seated = False
    while waiting[False] or waiting[True]:
        order.append((waiting[seated] or waiting[not seated]).pop())
        seated = _seated(_edge(order[-1].joints[::-1]))
    return order


def _rest_poses(clips: Sequence[Clip]) -> dict[tuple[str, bool], Array]:
    """Each person's median pose at the ends of their clips, standing and seated."""
    edges: dict[tuple[str, bool], list[Array]] = {}
    for clip in clips:
        for pose in (_edge(clip.joints), _edge(clip.joints[::-1])):
            edges.setdefault((clip.subject, _seated(pose)), []).append(_own(pose))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # a joint that is never seen stays so
        return {key: np.nanmedian(poses, axis=0) for key, poses in edges.items()}


def _coasting(joints: Array, rate: float) -> Array:
    """How far (x, y, 0) the torso carries on past the last frame."""
    recent = joints[-max(2, round(_COAST * rate)) :, body.TORSO]
    velocity = (recent[-1] - recent[0]) * rate / max(1, len(recent) - 1)
    return np.asarray(np.nan_to_num(velocity) * (_COAST, _COAST, 0.0))


def _pause(
    before: Array, after: Array, rest: Array, seconds: float, rate: float
) -> tuple[Array, Array, Array]:
    """From the end of `before` to the start of `after`, resting for `seconds` on the way.

    Gives the poses, their yaws in degrees, and the shift that puts `after` where the pause ends.
    """
    start, end = _edge(before[::-1]), _edge(after)
    counts = []
    for pose in (start, end):
        reach = np.nan_to_num(np.linalg.norm(_own(pose) - rest, axis=1)).max()
        needed = _SIT_SECONDS if _seated(pose) != _seated(rest) else reach / _LIMB_SPEED
        counts.append(round(max(needed, 2 * _COAST) * rate))
    turn = (_yaw(end) - _yaw(start) + 180) % 360 - 180
    hold = max(round(seconds * rate), round(abs(turn) / _TURN_SPEED * rate) - sum(counts))
    settling, rising = _between(_own(start), rest, counts[0]), _between(rest, _own(end), counts[1])
    own = np.concatenate([settling, np.broadcast_to(rest, (hold, *rest.shape)), rising])

    share, elapsed = _eased(len(own))[:, None], np.arange(1, len(own) + 1)[:, None] / rate
    stopping, starting = _coasting(before, rate), -_coasting(after[::-1], rate)
    way = np.nan_to_num(end[body.TORSO] - start[body.TORSO]) - stopping - starting
    drift = way.copy()
    drift[:2] *= min(1.0, _DRIFT * len(own) / rate / max(float(np.hypot(*way[:2])), 1e-9))
    path = start[body.TORSO] + share * drift
    path += stopping * -np.expm1(-elapsed / _COAST) + starting * np.exp(-elapsed[::-1] / _COAST)
    yaws = _yaw(start) + share * turn
    return turned(own, _UP, yaws) + path[:, None], yaws, drift - way


def splice(
    clips: Sequence[Clip],
    idle: Sequence[F32],
    seed: int = 0,
    pause: tuple[float, float] = (1.0, 3.0),
) -> Recording:
    """One stream of all `clips`, best those of one person, with a span for each.

    `idle` comes from `idle_stretches` at the clips' rate. `pause` is the range of the seconds
    at rest, which the time to settle and to get ready adds to.
    """
    if not clips or not idle:
        raise SkelActionError("splicing needs at least one clip and one stretch of idle movement")
    random, rate = np.random.RandomState(seed), clips[0].rate
    rests, order = _rest_poses(clips), _ordered(clips, random)
    pieces: list[Array] = []
    spans, count = [], 0
    before = _edge(order[0].joints)[None]
    for clip in (*order, None):
        after = clip.joints if clip else _edge(before[::-1])[None]
        rest = rests[(clip or order[-1]).subject, _seated(_edge(after))]
        poses, yaws, shift = _pause(before, after, rest, random.uniform(*pause), rate)
        pieces.append(poses + turned(_sway(idle, len(poses), random), _UP, yaws))
        count += len(poses)
        if clip:
            pieces.append(before := after + shift)
            spans.append(Span(count / rate, (count + len(after) - 1) / rate, clip.label))
            count += len(after)
    subject = clips[0].subject if len({clip.subject for clip in clips}) == 1 else ""
    frames = Frames.of_person(np.arange(count) / rate, np.concatenate(pieces))
    return Recording(f"spliced clips of {subject or 'several'}", frames, tuple(spans), subject)
