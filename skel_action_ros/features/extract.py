"""The feature kernel: frames in, one row for each person and frame out."""

import math
from dataclasses import fields

import numpy as np

from skel_action_ros.arrays import F32, F64, I64, Record, Records
from skel_action_ros.body import pose, posture, upright
from skel_action_ros.body.clean import clean
from skel_action_ros.body.clock import CLOCK, DROP, RESTART, admit
from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.body.people import NO_SLOT, assign
from skel_action_ros.body.vectors import Vector, dot, get, known, minus, plus, put
from skel_action_ros.features import cmlp, motion, ray, tensor
from skel_action_ros.features.row import FROZEN, NEVER_UPRIGHT
from skel_action_ros.jit import inner, kernel
from skel_action_ros.settings.features import FeatureSettings

COUNTED = (
    "frames",  # received
    "late",  # frames dropped: not after the one before
    "time_jump",  # frames dropped: far from the one before
    "too_fast",  # frames dropped: over the rate limit
    "unstamped",  # frames with people and no stamp
    "bodies",  # received in the frames kept
    "over_limit",  # bodies dropped: too many people
    "unusable",  # bodies dropped: too few joints
    "flipped",  # bodies held still: suddenly back to front
    "frozen",  # bodies that repeat exactly
    "not_upright",  # bodies that have never been upright, and are not lying
)

_CONFIG = [
    (f.name, "f8" if isinstance(f.default, float) else "i8") for f in fields(FeatureSettings)
]
STREAM = np.dtype(
    [
        ("clock", CLOCK),
        ("counts", np.dtype([(name, "i8") for name in COUNTED], align=True)),
        ("config", np.dtype(_CONFIG, align=True)),
        ("ignore_legs", "i8"),
        ("numbered", "i8"),
        ("on_floor", "i8"),  # whether z = 0 is the floor, once placed
        ("placement", "f8", (4, 3)),  # upright to the message's frame: a rotation, then an offset
    ],
    align=True,
)
TRACK = np.dtype(
    [
        ("born", "f8"),
        ("updated", "f8"),
        ("trusted", "f8"),  # when the body was last not flipped
        ("changed", "f8"),  # when it last differed from the frame before
        ("checksum", "f8"),
        ("centre", "f4", (1, 3)),
        ("pose", pose.POSE),
        ("upright", upright.STATE),
        ("posture", posture.STATE),
        ("ray", ray.STATE),
        ("motion", motion.STATE),
        ("tensor", tensor.STATE),
        ("cmlp", cmlp.STATE),
    ],
    align=True,
)

_FLIP_LASTS = 0.5  # seconds; after that the person has really turned round
_FROZEN_AFTER = 0.25  # seconds


@kernel
def extract_rows(
    streams: Records,
    people: Records,
    tracks: Records,
    bodies: Records,
    times: F64,
    counts: I64,
    ids: I64,
    joints: F32,
    rows: Records,
) -> int:
    """Write the rows of a run of frames, and return their number.

    `times` (F, 2) holds stamps and arrivals, and `counts` (F,) the bodies in each frame. On
    return the stamps are the times given, and `counts` the rows written, or -1 for a dropped frame.
    """
    stream = streams[0]
    first = written = 0
    for f in range(len(counts)):
        sent = counts[f]
        stream.counts.frames += 1
        verdict = admit(stream.clock, stream.counts, times[f, 0], times[f, 1], sent == 0)
        counts[f] = -1
        if verdict != DROP:
            now = times[f, 0] = stream.clock.now
            for s in range(len(people) if verdict == RESTART else 0):
                people[s].seen = math.nan
            usable = _clean_all(stream, bodies, ids, joints, first, sent)
            stream.numbered = assign(people, bodies, usable, now, stream.numbered)
            counts[f] = 0
            for b in range(usable):
                slot = bodies[b].slot
                if slot == NO_SLOT:
                    stream.counts.over_limit += 1
                elif _describe(stream, people[slot], tracks[slot], bodies[b], rows[written]):
                    counts[f] += 1
                    written += 1
        first += sent
    return written


@inner
def _clean_all(
    stream: Record, bodies: Records, ids: I64, joints: F32, first: int, sent: int
) -> int:
    usable = 0
    stream.counts.bodies += sent
    for b in range(first, first + sent):
        if usable == len(bodies):
            stream.counts.over_limit += 1
        elif clean(joints[b], bodies[usable], stream.ignore_legs != 0):
            bodies[usable].person, bodies[usable].slot = ids[b], NO_SLOT
            usable += 1
        else:
            stream.counts.unusable += 1
    return usable


@inner
def _describe(stream: Record, person: Record, track: Record, body: Record, row: Record) -> bool:
    """Follow one body into this frame and fill its row. False if it cannot be used."""
    now = stream.clock.now
    if not pose.measure(track.pose, body.joints):
        stream.counts.unusable += 1
        person.seen = math.nan if person.fresh else track.updated
        return False
    flipped = not person.fresh and pose.flipped(track.pose)
    elapsed = now - track.updated
    stranger = body.doubtful and not flipped and pose.unlike(track.pose)
    stranger = stranger or pose.revealed(track.pose)
    if person.fresh or stranger or (flipped and now - track.trusted > _FLIP_LASTS):
        _begin(track, body, now)
        elapsed, flipped = math.inf, False
    climbed = 0.0
    if flipped:
        stream.counts.flipped += 1
    else:
        track.trusted = now
        pose.follow(track.pose, body.joints, elapsed)
        posture.update(track.posture, track.pose, now, elapsed)
        ray.update(track.ray, body, get(track.pose.axes, 2), now, elapsed)
        if not body.doubtful and elapsed < math.inf:
            moved = minus(get(body.centre, 0), get(track.centre, 0))
            climbed = dot(moved, get(track.pose.axes, 2)) / body.size
    track.updated = now
    put(track.centre, 0, get(body.centre, 0))

    row.stamp, row.born, row.person, row.slot = now, track.born, person.person, body.slot
    row.flags, row.posture_class = _flags(stream, track, body), track.posture.posture
    if row.flags & NEVER_UPRIGHT:
        row.posture_class = posture.UNKNOWN
    _locate(stream, track, body, row)
    pose.rebuild(track.pose, row.posture)
    motion.update(track.motion, track.pose.own, climbed, elapsed, row)
    tensor.update(track.tensor, stream.config, now, row.posture, row)
    cmlp.update(track.cmlp, stream.config, now, row.posture, row)
    return True


@inner
def _begin(track: Record, body: Record, now: float) -> None:
    track.born = now if now != track.born else now + 1e-6  # a looping bag repeats its stamps
    track.changed = now
    upright.reset(track.upright, get(body.centre, 0))
    tensor.reset(track.tensor)
    cmlp.reset(track.cmlp)


@inner
def _flags(stream: Record, track: Record, body: Record) -> int:
    checksum = 0.0
    for joint in range(JOINT_COUNT):
        point = get(body.joints, joint)
        checksum += dot(point, (1.0, 1.3, 1.7)) * (joint + 1) if known(point) else 0.0
    if checksum != track.checksum:
        track.checksum, track.changed = checksum, stream.clock.now
    frozen = stream.clock.now - track.changed > _FROZEN_AFTER
    misoriented = upright.misoriented(track.upright, track.pose, get(body.centre, 0))
    stream.counts.frozen += frozen
    stream.counts.not_upright += misoriented
    return (FROZEN if frozen else 0) | (NEVER_UPRIGHT if misoriented else 0)


@inner
def _locate(stream: Record, track: Record, body: Record, row: Record) -> None:
    centre, forward = get(body.centre, 0), get(track.pose.axes, 0)
    row.x, row.y, row.z = _placed(stream, centre)
    for joint in range(JOINT_COUNT):
        put(row.joints, joint, _placed(stream, get(body.joints, joint)))
    for origin in (ray.ORIGIN, ray.HELD_ORIGIN):
        put(row.rays, origin, _placed(stream, get(track.ray.rays, origin)))
        put(row.rays, origin + 1, _turned(stream, get(track.ray.rays, origin + 1)))
    row.on_floor = stream.on_floor
    row.range = math.sqrt(centre[0] ** 2 + centre[1] ** 2)
    towards = -(forward[0] * centre[0] + forward[1] * centre[1])
    aside = abs(forward[0] * centre[1] - forward[1] * centre[0])
    row.facing = math.atan2(aside, towards) if row.range > 0.1 else 0.0


@inner
def _placed(stream: Record, point: Vector) -> Vector:
    return plus(_turned(stream, point), get(stream.placement, 3), 1.0)


@inner
def _turned(stream: Record, vector: Vector) -> Vector:
    matrix = stream.placement
    return dot(get(matrix, 0), vector), dot(get(matrix, 1), vector), dot(get(matrix, 2), vector)
