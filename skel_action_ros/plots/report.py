"""An evaluation as one HTML page, which needs no other file and runs no script."""

import base64
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from html import escape
from pathlib import Path

import numpy as np

from skel_action_ros.body import ids
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.evaluation.cutting import Clip, cut_clips, timed_track
from skel_action_ros.learn.evaluation.outcomes import (
    NOTHING,
    ClipOutcome,
    Confusion,
    Evaluation,
    Heard,
    StreamOutcome,
)
from skel_action_ros.plots.markup import captioned, is_ours, row, tag, write_page
from skel_action_ros.plots.moving_person import MovingPerson
from skel_action_ros.plots.report_plots import (
    clip_features,
    clip_timeline,
    stream_timeline,
)
from skel_action_ros.settings.features import FeatureSettings

_MISTAKES = 20  # of each kind
_TIMELINES = 4
_TIMELINE_CLIPS = 60
_PLOTTED_SECONDS = 10

_STYLE = """
div:not(.row) { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .6rem; text-align: left; border-bottom: 1px solid #eef1f5 }
.matrix td { text-align: center; padding: .15rem .3rem; min-width: 1.5rem;
             border: 1px solid #dde3eb }
.matrix th { font-weight: normal; white-space: nowrap }
.matrix thead th { vertical-align: bottom; padding: .4rem .15rem; text-align: center;
                   border: 1px solid #dde3eb; border-top: 0 }
.matrix thead span { display: inline-block; writing-mode: vertical-rl; transform: rotate(180deg) }
img { max-width: 100% }
"""


def prepare_page(folder: Path, force: bool = False) -> Path:
    """Make `folder`, and give the page's path. Only an earlier report may be there, or `force`."""
    page = folder / "index.html"
    if page.exists() and not force and not is_ours(page):
        raise SkelActionError(f"{page} is not a report: choose another folder, or give --force")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SkelActionError(
            f"cannot make the folder {folder} ({error.strerror}): choose another for --report"
        ) from error
    return page


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = "".join(f"<tr>{''.join(tag('td', cell) for cell in own)}</tr>\n" for own in rows)
    titles = "".join(tag("th", title) for title in head)
    return f"<div><table><tr>{titles}</tr>\n{body}</table></div>" if body else "<p>None.</p>"


def _figure(svg: bytes, caption: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    image = f'<img alt="{escape(caption)}" src="{source}">'
    return f"<figure>{tag('figcaption', caption)}{image}</figure>"


def _shown(label: str) -> str:
    return "(nothing)" if label == NOTHING else label


def _matrix(counts: Confusion) -> str:
    labels = sorted({label for pair in counts for label in pair}, key=lambda x: (x == NOTHING, x))
    head = "".join(f"<th>{tag('span', _shown(label))}</th>" for label in labels)
    rows = []
    for truth in labels:
        cells, whole = [], sum(counts[truth, given] for given in labels)
        for given in labels:
            count, colour = counts[truth, given], "86,180,233" if truth == given else "230,120,40"
            shade = f"rgba({colour},{0.2 + 0.7 * count / max(whole, 1):.2f})"
            cells.append(f'<td style="background:{shade}">{count}</td>' if count else "<td></td>")
        rows.append(f"<tr>{tag('th', _shown(truth))}{''.join(cells)}</tr>\n")
    table = f"<thead><tr><th></th>{head}</tr></thead>\n{''.join(rows)}"
    return f'<div><table class="matrix">{table}</table></div>'


def _figures(counts: Confusion, by_label: Mapping[str, Mapping[str, float]]) -> Iterator[str]:
    yield tag("h3", "Confusion matrix")
    yield tag("p", "A row is what was performed, and a column the label that it was given.")
    yield _matrix(counts)
    yield tag("h3", "By action")
    names = list(next(iter(by_label.values()), ()))
    yield _table(["action", *names], ([label, *own.values()] for label, own in by_label.items()))


def _folds(name: str, figures: Mapping[str, float]) -> Iterator[str]:
    if len(figures) > 1:
        yield tag("h3", "By fold")
        yield _table(["fold", name], figures.items())


def _clips(outcome: ClipOutcome) -> Iterator[str]:
    counts, by_fold = outcome.confusion(), outcome.by_fold
    yield tag("h2", "Clips")
    yield from _figures(counts, outcome.by_label())
    yield from _folds("accuracy", by_fold)
    yield tag("h3", "Timeline")
    worst = min(by_fold, key=by_fold.__getitem__)
    answers = outcome.folds[worst]
    shuffled = np.random.RandomState(0).permutation(len(answers)).tolist()
    shuffled.sort(key=lambda index: answers[index].right)
    spread = [answers[index] for index in sorted(shuffled[:_TIMELINE_CLIPS])]
    caption = f"{len(spread)} of {len(answers)} clips, end to end, with mistakes given priority"
    caption += f", from the worst fold: {worst}" * (len(by_fold) > 1)
    yield _figure(clip_timeline(spread), caption)
    yield tag("h3", "Worst mistakes")
    wrong = {(a.clip.label, a.label): a.clip for a in reversed(outcome.answers) if not a.right}
    figures = []
    for pair in sorted(wrong, key=lambda pair: (-counts[pair], pair))[:_MISTAKES]:
        clip = wrong[pair].recording()
        what = f"{pair[0]} taken for {_shown(pair[1])}, in {counts[pair]} of its clips"
        figures.append(_mistake(clip, clip.spans[0], what, clip.name))
    yield _gallery(figures)


def _mistake(recording: Recording, span: Span, *caption: str) -> str:
    stamps, joints = timed_track(recording.frames, span.person)
    first, last = np.clip(span[:2], *(stamps[[0, -1]] if len(stamps) else span[:2]))
    return captioned(MovingPerson(stamps, joints, first, last).svg(), *caption)


def _gallery(figures: Sequence[str]) -> str:
    return row(figures) if figures else "<p>None.</p>"


def _streams(outcome: StreamOutcome) -> Iterator[str]:
    yield tag("h2", "Events")
    yield from _figures(outcome.confusion(), outcome.by_label())
    yield from _folds("F1", outcome.summary()["f1_by_fold"])
    yield tag("h3", "Timelines of the streams with most mistakes")
    streams = [s for s in outcome.streams if s.recording.spans or s.score.false]
    streams.sort(key=lambda stream: -len(stream.score.false) - len(stream.score.missed))
    for stream in streams[:_TIMELINES]:
        yield _figure(stream_timeline(stream), stream.recording.name)

    yield from _stream_mistakes(streams)


def _stream_mistakes(streams: Sequence[Heard]) -> Iterator[str]:
    """Times are on the recording's own clock, as `recognize` prints them."""
    false, missed = [], []
    for recording, events, score in streams:
        ends = {event.id: event for event in events}  # an end has the highest score
        false += [(ends[event.id], event.stamp, recording) for event in score.false]
        missed += [(span, recording) for span in score.missed]
    figures = []
    for end, stamp, recording in sorted(false, key=lambda each: -each[0].score)[:_MISTAKES]:
        person = ids.encode(end.person)
        span = Span(
            stamp - 2.5, stamp + 1.5, "", person if person in recording.frames.ids else None
        )
        what = f"{end.label}, score {end.score:.2f}, person {end.person}"
        where = f"{end.start:.2f} to {end.end or stamp:.2f} s of {recording.name}"
        figures.append(_mistake(recording, span, what, where))
    yield tag("h3", "Worst mistakes: the most confident false events")
    yield _gallery(figures)
    yield tag("h3", "Worst mistakes: misses in the worst streams")
    yield _gallery(
        [
            _mistake(r, span, span.label, f"{span.start:.2f} to {span.end:.2f} s of {r.name}")
            for span, r in missed[:_MISTAKES]
        ]
    )


def _example(result: Evaluation) -> Clip | None:
    """A clip worth a look: one that went wrong, if any did."""
    if result.clips:
        return min(result.clips.answers, key=lambda answer: answer.right).clip
    streams = result.streams.streams if result.streams else []
    streams.sort(key=lambda stream: not stream.score.missed)
    recordings = (replace(r, spans=(score.missed or r.spans)[:1]) for r, _, score in streams)
    return next((clip for recording in recordings for clip in cut_clips([recording])), None)


def _parts(result: Evaluation, features: FeatureSettings) -> Iterator[str]:
    yield f"<ul>{''.join(tag('li', sentence) for sentence in result.sentences())}</ul>"
    if result.dataset.credit:
        yield tag("p", f"Data: {result.dataset.credit}. Licence: {result.dataset.licence}.")
    if result.clips:
        yield from _clips(result.clips)
    if result.streams:
        yield from _streams(result.streams)
    if clip := _example(result):
        clip = replace(clip, joints=clip.joints[: round(_PLOTTED_SECONDS * clip.rate)])
        yield tag("h2", "The features of one clip")
        yield _figure(clip_features(clip, features), f"{clip.label}: {clip.name}")


def write_report(result: Evaluation, page: Path, features: FeatureSettings | None = None) -> None:
    """Write the page. `features` shape the plots of one clip's segments and singular values."""
    write_page(page, result.title, _STYLE, _parts(result, features or FeatureSettings()))
