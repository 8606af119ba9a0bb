"""The path check: before a label is published, does something else explain the movement better?

A *point* of a path is where the head and hands are and which way they move, then the same for the
feet. A *template* is one take as `STATES` such points. Dynamic time warping matches a person's
last `WINDOW` points to any stretch of a template, in order, and the latest points count most.

Each label is checked against its own templates and the nearest others: those of other labels, of
its mirror image if it is sided, and of rivals, which are never published.
"""

import math

import numpy as np

from skel_action_ros.arrays import F32, Array, Record, Records
from skel_action_ros.body.joints import HEAD, LEFT_FOOT, LEFT_HAND, OPPOSITE, RIGHT_FOOT, RIGHT_HAND
from skel_action_ros.features import motion
from skel_action_ros.features.row import ROW
from skel_action_ros.jit import inner, kernel
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.weights import aligned_zeros

RATE = 15.0  # Hz
WINDOW = 20  # points
STATES = 16
OWN, CHECKED = 16, 48  # templates in one check: the label's own, and all
RATIO = 1.15  # of the label's distance to another's, beyond which it is held back
KEPT = 0.9  # the weight of a point, as a share of the next one's
STILL = 0.35  # m/s, at which a direction counts half
RIVAL = -1  # in place of a label

# A point has 3 numbers of place and 3 of direction for each joint. The torso's rise follows the
# upper body's, and a 0 after it makes both parts a multiple of four.
JOINTS = np.array([HEAD, LEFT_HAND, RIGHT_HAND, LEFT_FOOT, RIGHT_FOOT])
AT = np.array([0, 6, 12, 20, 26])
RISE, UPPER, SIZE = 18, 20, 32
_VELOCITIES = motion.AT_VELOCITIES + 3 * np.searchsorted(motion.MOVERS, JOINTS)

CHECK = np.dtype(
    [
        ("states", "f4", (STATES, SIZE, CHECKED)),
        ("labels", "i4", (CHECKED,)),  # whose each template is
        ("size", "i8"),  # of the part of a point that is compared; 0 for a label with no templates
        ("spare", "i8", (7,)),  # to a whole number of cache lines
    ],
    align=True,
)
TRAIL = np.dtype(
    [
        ("points", "f4", (WINDOW, SIZE)),  # a ring
        ("count", "i8"),  # of points so far
        ("born", "f8"),
        ("due", "f8"),
    ],
    align=True,
)
WORK = np.dtype(
    [
        ("totals", "f4", (2, WINDOW, CHECKED)),  # for the last two states
        ("cost", "f4", (CHECKED,)),
        ("distances", "f4", (CHECKED,)),  # the result
    ],
    align=True,
)


def mirrored(points: Array) -> Array:
    """Points (..., SIZE) as they would be for the person's mirror image."""
    image = points.copy()
    for joint, at in zip(JOINTS, AT, strict=True):
        other = AT[JOINTS.tolist().index(OPPOSITE[joint])]
        image[..., at : at + 6] = points[..., other : other + 6] * (1, -1, 1, 1, -1, 1)
    return image


def points_of(rows: Records) -> F32:
    """Each row's point."""
    points = np.zeros((len(rows), SIZE), np.float32)
    _describe_each(np.ascontiguousarray(rows, ROW), points)
    return points


def checks_of(model: Model) -> Records:
    """Each label's templates, laid out so that all of them are matched at once.

    The array `checked` lists them: 2n for template n, and 2n + 1 for its mirror image.
    """
    count = len(model.labels)
    checks = aligned_zeros(count, CHECK)
    if "templates" not in model.arrays:
        return checks
    templates = model.array("templates", np.float16, (None, STATES, SIZE))
    owners = model.array("owners", np.int32, (len(templates),))
    checked = model.array("checked", np.int32, (count, CHECKED))
    sizes = model.array("checked_sizes", np.int32, (count,))
    sound = checked.min() >= 0 and checked.max() < 2 * len(templates)
    sound = sound and owners.min() >= 0 and owners.max() < count + len(model.rivals)
    if not sound or not np.isin(sizes, (0, UPPER, SIZE)).all():
        raise model.damaged("its templates do not match their index")
    both = np.stack([templates, mirrored(templates)], axis=1).reshape(-1, STATES, SIZE)
    checks["states"], checks["size"] = both[checked].transpose(0, 2, 3, 1), sizes
    meanings = np.full((count + len(model.rivals), 2), RIVAL)  # of a template and of its image
    meanings[:count] = np.arange(count)[:, None]
    twins = dict(model.twins) | {b: a for a, b in model.twins}
    for label in model.sided:
        twin = model.labels.index(twins[label]) if label in twins else RIVAL
        meanings[model.labels.index(label), 1] = twin
    checks["labels"] = meanings[owners[checked // 2], checked % 2]
    return checks


def distances(checks: Records, label: int, rows: Records) -> F32:
    """From one person's latest `rows` to each template in the label's check."""
    trail, work = np.zeros(1, TRAIL), np.zeros(1, WORK)
    trail["born"] = math.nan
    _measure_after(checks[label:], trail, work, np.ascontiguousarray(rows, ROW))
    found: F32 = work["distances"][0]
    return found


@kernel
def _describe_each(rows: Records, points: F32) -> None:
    for r in range(len(rows)):
        _describe(rows[r], points[r])


@kernel
def _measure_after(checks: Records, trails: Records, works: Records, rows: Records) -> None:
    for r in range(len(rows)):
        extend(trails[0], rows[r])
    _measure(checks[0], trails[0], works[0])


@inner
def extend(trail: Record, row: Record) -> None:
    """Add the row to a person's trail: once for each tick, and throughout for a new person."""
    ticks = WINDOW
    if row.born == trail.born and row.stamp > trail.due - 1:
        late = (row.stamp - trail.due) * RATE + 1.2
        ticks = int(late) if late < WINDOW else WINDOW
    trail.born, trail.due = (
        row.born,
        trail.due if ticks < WINDOW else row.stamp - (ticks - 1) / RATE,
    )
    for _ in range(ticks):
        _describe(row, trail.points[trail.count % WINDOW])
        trail.count += 1
        trail.due += 1 / RATE


@inner
def best_fit(check: Record, trail: Record, work: Record, ratio: float) -> int:
    """The checked label, unless another or a RIVAL fits better by `ratio`."""
    _measure(check, trail, work)
    best, least = check.labels[0], np.float32(np.inf)
    for t in range(CHECKED):
        distance = work.distances[t] * (1.0 if t < OWN else ratio)
        if distance < least:
            best, least = check.labels[t], distance
    label: int = best
    return label


@inner
def _describe(row: Record, point: F32) -> None:
    upper, legs = row.motion[motion.AT_RISE] ** 2, np.float32(0)
    for j in range(len(JOINTS)):
        for axis in range(3):
            square = row.motion[_VELOCITIES[j] + axis] ** 2
            upper, legs = (upper + square, legs) if AT[j] < UPPER else (upper, legs + square)
    upper, legs = np.sqrt(upper) + np.float32(STILL), np.sqrt(legs) + np.float32(STILL)
    for j in range(len(JOINTS)):
        speed = upper if AT[j] < UPPER else legs
        for axis in range(3):
            point[AT[j] + axis] = row.posture[JOINTS[j], axis]
            point[AT[j] + 3 + axis] = row.motion[_VELOCITIES[j] + axis] / speed
    point[RISE] = row.motion[motion.AT_RISE] / upper


@inner
def _measure(check: Record, trail: Record, work: Record) -> None:
    """A point stays on the state of the point before it, or moves on by one or two."""
    totals, cost, kept = work.totals, work.cost, np.float32(KEPT)
    for t in range(CHECKED):
        work.distances[t] = np.inf
        for p in range(WINDOW):
            totals[0, p, t] = totals[1, p, t] = np.inf
    for s in range(STATES):
        now, last, states = totals[s % 2], totals[1 - s % 2], check.states[s]
        # Backwards, so that `now` still holds the state before last at the earlier point.
        for p in range(WINDOW - 1, -1, -1):
            for t in range(CHECKED):
                now[p, t] = min(now[p - 1, t], last[p - 1, t]) if p else np.float32(0)
        for p in range(WINDOW):
            point = trail.points[(trail.count + p) % WINDOW]
            for t in range(CHECKED):
                cost[t] = 0
            for d in range(0, check.size, 4):
                w, x, y, z = point[d], point[d + 1], point[d + 2], point[d + 3]
                for t in range(CHECKED):
                    a, b = states[d, t] - w, states[d + 1, t] - x
                    c, e = states[d + 2, t] - y, states[d + 3, t] - z
                    cost[t] += a * a + b * b + c * c + e * e
            stay = max(p - 1, 0)
            for t in range(CHECKED):
                before = min(now[p, t], now[stay, t])
                now[p, t] = kept * before + (np.float32(1) - kept) * np.sqrt(cost[t])
        for t in range(CHECKED):
            work.distances[t] = min(work.distances[t], now[WINDOW - 1, t])
