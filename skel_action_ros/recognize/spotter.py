"""The spotter: from each person's scores to one start and one end for each performance.

A label starts once it has led, above its threshold, for its hold time, and has passed the path
check. It ends once its score has stayed well below its recent peak, and starts again only after
rising from that dip, so two performances in quick succession give two events. One that may not be
published runs its course in silence, so that the runner-up does not fire in its place.
"""

import math

import numpy as np

from skel_action_ros.arrays import F32, F64, I64, Record, Records
from skel_action_ros.features.row import FROZEN
from skel_action_ros.jit import inner, kernel
from skel_action_ros.recognize import path_check
from skel_action_ros.settings.recognition import LOST_AFTER

NONE = -1
ALL, NEAREST, ONE = 0, 1, 2
WAIT, PUBLISH, SILENCE = 0, 1, 2  # what becomes of a performance that is due to start
REASONS = (None, "finished", "lost", "paused", "reset")
STARTED, FINISHED, LOST = 0, 1, 2
RESET = REASONS.index("reset")
SIDES = ("left", "right", "both")

# The rows of `levels`, which has a column for each label.
THRESHOLD, HOLD, LINGER, ALLOWED = range(4)

RELEASE = 0.8  # the share of its peak under which a score is low
PEAK_MEMORY = 4.0  # seconds: a score that sinks more slowly, as in a held pose, is not low
RISE = 0.1  # above the dip, for a label to start again

SPOTTER = np.dtype(
    [
        ("max_range", "f8"),
        ("max_facing", "f8"),
        ("release", "f8"),  # this and the next three are constants, which an ablation changes
        ("memory", "f8"),
        ("rise", "f8"),
        ("ratio", "f8"),
        ("attend", "i8"),  # ALL, NEAREST or ONE
        ("person", "i8"),  # the ONE
        ("nearest", "i8"),  # a slot
        ("used", "i8"),  # slots below this have been occupied
        ("started", "i8"),  # performances so far
        ("written", "i8"),  # marks of this call
    ],
    align=True,
)
# A start or an end. Its fields up to `z` describe the performance while it is open.
MARK = np.dtype(
    [(name, "i8") for name in ("serial", "label", "person", "side", "reason")]
    + [(name, "f8") for name in ("score", "stamp", "start", "end", "x", "y", "z")],
    align=True,
)
WATCH = np.dtype(
    [
        ("seen", "f8"),  # NaN in a free slot
        ("born", "f8"),
        ("person", "i8"),
        ("range", "f8"),
        ("facing", "f8"),
        ("left", "f8"),  # each side's recent activity
        ("right", "f8"),
        ("leader", "i8"),  # the label over its threshold, or NONE
        ("leading", "f8"),  # since when
        ("quiet", "f8"),  # when no label was last stirring
        ("held", "f8"),  # when the open label was last near its peak
        ("peak", "f8"),
        ("ended", "i8"),  # the label that ended last, or NONE
        ("dip", "f8"),  # its lowest score since
        ("checked", "i8"),  # the trail's count at the last path check
        ("published", "i8"),
        ("open", MARK),
        ("trail", path_check.TRAIL),
    ],
    align=True,
)

_STIRRING = 0.5  # of a label's threshold
_ACTIVITY_MEMORY = 0.5  # seconds
_ONE_SIDED = 1.3  # times the other side's activity
_RANGE_SLACK = 0.3  # metres that an attended person may be beyond the limit, or the nearest


@kernel
def spot(
    spotters: Records,
    watches: Records,
    latest: F32,
    levels: F32,
    checks: Records,
    works: Records,
    times: F64,
    counts: I64,
    rows: Records,
    scores: F32,
    policy: int,
    marks: Records,
) -> int:
    """Run over frames whose `rows` have `scores`, and return the number of `marks` written.

    `marks` needs room for two a row and one a slot. `latest` keeps each slot's last scores.
    """
    spotter = spotters[0]
    spotter.written = first = 0
    for f in range(len(counts)):
        if counts[f] < 0:
            continue
        now, last = times[f], first + counts[f]
        _expire(spotter, watches, now, marks)
        for r in range(first, last):
            _observe(spotter, watches[rows[r].slot], rows[r], now, marks)
        if spotter.attend == NEAREST:
            _choose_nearest(spotter, watches)
        for r in range(first, last):
            slot, row = rows[r].slot, rows[r]
            for label in range(levels.shape[1]):
                latest[slot, label] = scores[r, label]
            watch = watches[slot]
            if watch.open.label != NONE:
                _continue(spotter, watch, row, scores[r], levels, marks)
            due = _leads(spotter, watch, scores[r], levels) and watch.open.label == NONE
            due = due and policy != WAIT and row.flags == 0 and watch.facing <= spotter.max_facing
            if due and attended(spotter, watch, slot):
                label = _checked(spotter, watch, checks[watch.leader], works[0])
                if label >= 0 and _ready(spotter, watch, label, scores[r], levels):
                    _start(spotter, watch, label, scores[r], levels, policy == PUBLISH, marks)
        first = last
    written: int = spotter.written
    return written


@kernel
def end_some(
    spotters: Records, watches: Records, levels: F32, now: float, reason: int, marks: Records
) -> int:
    """End the published performances whose label is not allowed."""
    spotter = spotters[0]
    spotter.written = 0
    for slot in range(spotter.used):
        label = watches[slot].open.label
        if label != NONE and not levels[ALLOWED, label]:
            _end(spotter, watches[slot], now, reason, marks)
    written: int = spotter.written
    return written


@inner
def attended(spotter: Record, watch: Record, slot: int) -> bool:
    """Whether this person is one whose actions count."""
    if watch["range"] > spotter["max_range"] + (_RANGE_SLACK if watch["published"] else 0.0):
        return False
    if spotter["attend"] == NEAREST:
        return bool(slot == spotter["nearest"])
    return bool(spotter["attend"] == ALL or watch["person"] == spotter["person"])


@inner
def _expire(spotter: Record, watches: Records, now: float, marks: Records) -> None:
    for slot in range(spotter.used):
        watch = watches[slot]
        unseen = now - watch.seen
        if unseen > LOST_AFTER or unseen < 0:
            _end(spotter, watch, now, LOST if unseen > 0 else RESET, marks)
            watch.seen, watch.open.label = math.nan, NONE


@inner
def _observe(spotter: Record, watch: Record, row: Record, now: float, marks: Records) -> None:
    if math.isnan(watch.seen) or watch.born != row.born:
        _end(spotter, watch, now, LOST, marks)
        watch.born, watch.open.label, watch.leader, watch.quiet = row.born, NONE, NONE, now
        watch.seen, watch.left, watch.right, watch.ended = now, 0.0, 0.0, NONE
        watch.trail.born, spotter.used = math.nan, max(spotter.used, row.slot + 1)
    share = min((now - watch.seen) / _ACTIVITY_MEMORY, 1.0)
    watch.peak *= math.exp((watch.seen - now) / spotter.memory)
    watch.left += share * (row.activity[0] - watch.left)
    watch.right += share * (row.activity[1] - watch.right)
    watch.seen, watch.person, watch.range, watch.facing = now, row.person, row.range, row.facing
    watch.open.x, watch.open.y, watch.open.z = row.x, row.y, row.z
    path_check.extend(watch.trail, row)


@inner
def _choose_nearest(spotter: Record, watches: Records) -> None:
    """Attention stays with one person until another is clearly nearer."""
    nearest, least = NONE, math.inf
    for slot in range(spotter.used):
        watch = watches[slot]
        distance = watch.range - (_RANGE_SLACK if slot == spotter.nearest else 0.0)
        turned_away = watch.facing > spotter.max_facing and not watch.published
        if not math.isnan(watch.seen) and not turned_away and distance < least:
            nearest, least = slot, distance
    spotter.nearest = nearest


@inner
def _continue(
    spotter: Record, watch: Record, row: Record, scores: F32, levels: F32, marks: Records
) -> None:
    now, label = watch.seen, watch.open.label
    frozen = row.flags & FROZEN
    score = scores[label] + 0.0
    watch.open.score, watch.peak = max(watch.open.score, score), max(watch.peak, score)
    least = max(spotter.release * watch.peak, _STIRRING * levels[THRESHOLD, label])
    if score >= least and not frozen:
        watch.held = now
    if now - watch.held > (LOST_AFTER if frozen else levels[LINGER, label]):
        _end(spotter, watch, now, LOST if frozen else FINISHED, marks)
        watch.open.label, watch.quiet, watch.ended, watch.dip = NONE, watch.held, label, score
        watch.leader = NONE if watch.leader == label else watch.leader
    elif not attended(spotter, watch, row.slot):
        _end(spotter, watch, now, LOST, marks)


@inner
def _leads(spotter: Record, watch: Record, scores: F32, levels: F32) -> bool:
    """Whether one label has led for its hold time."""
    leader, best, stirring = NONE, 0.0, False
    for label in range(levels.shape[1]):
        stirring |= scores[label] >= _STIRRING * levels[THRESHOLD, label]
        if scores[label] > levels[THRESHOLD, label] and scores[label] > best:
            leader, best = label, scores[label] + 0.0
    if watch.ended != NONE:
        watch.dip = min(watch.dip, scores[watch.ended] + 0.0)
    if leader != NONE and not _ready(spotter, watch, leader, scores, levels):
        leader = NONE
    if not stirring:
        watch.quiet = watch.seen
    if leader != watch.leader:
        watch.leader, watch.leading = leader, watch.seen
    return bool(leader != NONE and watch.seen - watch.leading >= levels[HOLD, leader] - 1e-3)


@inner
def _ready(spotter: Record, watch: Record, label: int, scores: F32, levels: F32) -> bool:
    """Whether the label is above its threshold and, if it ended last, has risen again."""
    risen = label != watch.ended or scores[label] >= watch.dip + spotter.rise
    return bool(risen and scores[label] > levels[THRESHOLD, label])


@inner
def _checked(spotter: Record, watch: Record, check: Record, work: Record) -> int:
    """The leader, or the label whose path fits clearly better, or none. It runs once a point."""
    label: int = watch.leader
    if check.size and watch.checked == watch.trail.count:
        label = NONE
    elif check.size:
        watch.checked = watch.trail.count
        label = path_check.best_fit(check, watch.trail, work, spotter.ratio)
    return label


@inner
def _start(
    spotter: Record,
    watch: Record,
    label: int,
    scores: F32,
    levels: F32,
    aloud: bool,
    marks: Records,
) -> None:
    performance = watch.open
    spotter.started += 1
    performance.serial, performance.label = spotter.started, label
    performance.person, performance.score = watch.person, scores[label]
    performance.start = watch.quiet
    left, right = watch.left > _ONE_SIDED * watch.right, watch.right > _ONE_SIDED * watch.left
    performance.side = 0 if left else 1 if right else 2
    watch.peak, watch.ended = performance.score, NONE
    watch.held, watch.published = watch.seen, aloud and levels[ALLOWED, label] > 0
    if watch.published:
        _mark(spotter, watch, watch.seen, STARTED, marks)


@inner
def _end(spotter: Record, watch: Record, now: float, reason: int, marks: Records) -> None:
    if watch.published:
        _mark(spotter, watch, now, reason, marks)
        watch.published = False


@inner
def _mark(spotter: Record, watch: Record, now: float, reason: int, marks: Records) -> None:
    watch.open.stamp, watch.open.end, watch.open.reason = now, watch.held, reason
    marks[spotter.written] = watch.open
    spotter.written += 1
