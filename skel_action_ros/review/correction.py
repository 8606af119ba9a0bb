"""Teach a model the verdicts, then play it every take and reviewed clip and say what changed."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from skel_action_ros.body.recording import NOTHING, Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.archive import recordings_of
from skel_action_ros.learn.evaluation.metrics import GRACE
from skel_action_ros.learn.hearing import Hearing, listen, takes_of
from skel_action_ros.learn.teaching.takes import find_take
from skel_action_ros.learn.teaching.teach import Taught, add_nothing, add_takes
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.review.verdicts import Judged

_LEAD_IN, _LEAD_OUT = 2.0, 1.5  # seconds of a take on either side of what was judged
_NAMED = 3  # clips in one sentence


def corrected(base: Model, clips: Sequence[Judged]) -> Taught:
    """`base`, from `open_base`, with the verdicts taught. It is `base` itself if none is news.

    A right event is only a test, unless the silencing costs it and a take of it brings it back.
    """
    before = _replayed(base, clips)
    wrong = [
        clip
        for clip, heard in zip(clips, before, strict=True)
        if (clip.heard or heard if clip.span.label == NOTHING else _unheard(clip, heard))
    ]
    taught = _taught(base, wrong)
    after = _replayed(taught.model, clips)
    if lost := [clip for clip in _spoilt(clips, before, after) if clip.span.label != NOTHING]:
        again = _taught(base, wrong + lost)
        if not _spoilt(clips, before, heard := _replayed(again.model, clips)):
            taught, after = again, heard
    takes, troubles = _takes_replayed(base, taught.model)
    if lost := _spoilt(clips, before, after):
        troubles.append(f"{_named(lost)} would now go wrong: check the verdicts, or add takes")
    report = "; ".join([*_changes(clips, after), *takes])
    still = [clip for clip, heard in zip(clips, after, strict=True) if not _right(clip, heard)]
    report = report[:1].upper() + report[1:] + "." + f"\nStill wrong: {_named(still)}" * bool(still)
    return Taught(taught.model, report, list(dict.fromkeys([*troubles, *taught.troubles])))


def _taught(base: Model, clips: Sequence[Judged]) -> Taught:
    """Actions come first, so that no new take undoes the silencing. Nothing is taught twice."""
    seen = {recording.frames.joints.tobytes() for recording in recordings_of(base)}
    takes = defaultdict(list)
    for clip in clips:
        take = _take(clip)
        if (key := take.frames.joints.tobytes()) not in seen:
            seen.add(key)
            takes[clip.span.label].append(take)
    model, troubles = base, []
    levels = (
        clip.spotting.sensitivity_by_label.get(label, clip.spotting.sensitivity)
        for clip in clips
        for label in clip.heard
    )
    sensitivity = max([0.5, *levels])
    for label, own in sorted(takes.items(), key=lambda pair: pair[0] == NOTHING):
        if label == NOTHING:
            taught = add_nothing(model, own, sensitivity)
        else:
            taught = add_takes(model, own, sided=False)
        model = taught.model
        troubles += taught.troubles
    return Taught(model, "", troubles)


def _take(clip: Judged) -> Recording:
    """The judged seconds and a little more."""
    span, stamps = clip.span._replace(person=None), clip.frames.stamps
    first, last = _widened(clip, _LEAD_IN, _LEAD_OUT)
    frames = clip.frames.where((stamps >= first) & (stamps <= last))
    if span.label != NOTHING:
        with suppress(SkelActionError):  # scores lag the movement, so its own bounds are better
            take = find_take(frames, span.label, clip.name)
            if take.spans[0].start < span.end and take.spans[0].end > span.start:
                return take
    return Recording(clip.name, frames, (span,))


def _widened(clip: Judged, before: float, after: float) -> tuple[float, float]:
    """The judged span with so many seconds more, as far as its neighbours leave room."""
    start, end, *_ = clip.span
    first = max([start - before, *(s.end for s in clip.others if s.start < start)])
    last = min([end + after, *(s.start for s in clip.others if s.start > start)])
    return min(first, start), max(last, end)


def _replayed(model: Model, clips: Sequence[Judged]) -> list[list[str]]:
    """The labels that fire in each clip's span, at the sensitivities that it was heard with."""
    recognizers: dict[object, Recognizer] = {}
    labels = []
    for clip in clips:
        if clip.spotting not in recognizers:
            own = {n: s for n, s in clip.spotting.sensitivity_by_label.items() if n in model.labels}
            settings = {"sensitivity": clip.spotting.sensitivity, "sensitivities": own}
            recognizers[clip.spotting] = Recognizer(model, **settings)  # type: ignore[arg-type]
        first, last = _widened(clip, GRACE, GRACE)
        events = listen(recognizers[clip.spotting], Recording(clip.name, clip.frames))
        starts = (e for e in events if e.phase == "start" and first <= e.stamp <= last + 1e-3)
        labels.append([event.label for event in starts])
    return labels


def _right(clip: Judged, heard: Sequence[str]) -> bool:
    return {*heard} == {clip.span.label} - {NOTHING}


def _unheard(clip: Judged, replayed: Sequence[str]) -> bool:
    return not _right(clip, clip.heard) and not _right(clip, replayed)


def _spoilt(
    clips: Sequence[Judged], before: Sequence[list[str]], after: Sequence[list[str]]
) -> list[Judged]:
    changes = zip(clips, before, after, strict=True)
    return [clip for clip, old, new in changes if _right(clip, old) and not _right(clip, new)]


def _changes(clips: Sequence[Judged], after: Sequence[list[str]]) -> list[str]:
    kinds = {
        "false": ("false event", "is silent", "are silent"),
        "right": ("right one", "still fires", "still fire"),
        "other": ("mistaken action", "now gives its own label", "now give their own label"),
        "missed": ("missed action", "fires", "fire"),
        "quiet": ("near miss of nothing", "stays silent", "stay silent"),
    }
    results = defaultdict(list)
    for clip, heard in zip(clips, after, strict=True):
        if clip.span.label == NOTHING:
            kind = "false" if clip.heard else "quiet"
        else:
            kind = "right" if _right(clip, clip.heard) else "other" if clip.heard else "missed"
        results[kind].append(_right(clip, heard))
    return [_share(results[kind], *words) for kind, words in kinds.items() if results[kind]]


def _takes_replayed(base: Model, model: Model) -> tuple[list[str], list[str]]:
    """What became of the base's own takes, and the troubles among that."""
    takes = takes_of(base, recordings_of(base))
    if not takes:
        return [], []
    old, new = (
        [
            span.label in heard and len({*heard}) == 1
            for span, heard in zip(hearing.spans, hearing.events(each), strict=True)
        ]
        for each, hearing in ((each, Hearing(each, takes)) for each in (base, model))
    )
    said = _share(new, "earlier take", "gives its action", "give their action")
    fewer = f"{sum(old)} earlier takes gave their action, and now {sum(new)} do: add takes"
    return [said], [fewer] * (sum(new) < sum(old))


def _share(results: Sequence[bool], noun: str, one: str, many: str) -> str:
    good, count = sum(results), len(results)
    nouns = noun.replace("miss ", "misses ") if "miss " in noun else noun + "s"
    if good == count:
        return f"the {noun} {one}" if count == 1 else f"all {count} {nouns} {many}"
    return f"{good} of {count} {nouns if count > 1 else noun} {one if 1 in (good, count) else many}"


def _named(clips: Sequence[Judged]) -> str:
    names = ", ".join(f"{clip.name} ({clip.span.label})" for clip in clips[:_NAMED])
    return names + f" and {len(clips) - _NAMED} more" * (len(clips) > _NAMED)
