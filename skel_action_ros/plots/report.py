"""An evaluation as one HTML page, which needs no other file and runs no script."""

import base64
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from html import escape
from pathlib import Path

import numpy as np

from skel_action_ros.atomic import replacing
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.evaluation.cutting import Clip, cut_clips
from skel_action_ros.learn.evaluation.outcomes import (
    NOTHING,
    ClipOutcome,
    Confusion,
    Evaluation,
    StreamOutcome,
)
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

_OPENING = (
    '<!DOCTYPE html>\n<meta charset="utf-8">\n<meta name="generator" content="skel-action">\n'
)
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: white;
       max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccd3dc }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .6rem; text-align: left; border-bottom: 1px solid #eef1f5 }
.matrix td { text-align: center; padding: .15rem .3rem; min-width: 1.3rem;
             border: 1px solid #eef1f5 }
.matrix th { font-weight: normal; white-space: nowrap }
.matrix thead th { vertical-align: bottom; padding: .3rem 0; text-align: center }
.matrix thead span { writing-mode: vertical-rl; transform: rotate(180deg) }
img { max-width: 100% }
figure { margin: 1rem 0 }
"""


def prepare_page(folder: Path, force: bool = False) -> Path:
    """Make `folder`, and give the page's path. Only an earlier report may be there, or `force`."""
    page = folder / "index.html"
    if page.exists() and not force and not page.read_bytes().startswith(_OPENING.encode()):
        raise SkelActionError(f"{page} is not a report: choose another folder, or give --force")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SkelActionError(
            f"cannot make the folder {folder} ({error.strerror}): choose another for --report"
        ) from error
    return page


def _tag(name: str, text: object) -> str:
    return f"<{name}>{escape(f'{text:.3f}' if isinstance(text, float) else str(text))}</{name}>"


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = "".join(f"<tr>{''.join(_tag('td', cell) for cell in row)}</tr>\n" for row in rows)
    titles = "".join(_tag("th", title) for title in head)
    return f"<div><table><tr>{titles}</tr>\n{body}</table></div>" if body else "<p>None.</p>"


def _figure(svg: bytes, caption: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    image = f'<img alt="{escape(caption)}" src="{source}">'
    return f"<figure>{_tag('figcaption', caption)}{image}</figure>"


def _shown(label: str) -> str:
    return "(nothing)" if label == NOTHING else label


def _matrix(counts: Confusion) -> str:
    labels = sorted({label for pair in counts for label in pair}, key=lambda x: (x == NOTHING, x))
    head = "".join(f"<th>{_tag('span', _shown(label))}</th>" for label in labels)
    rows = []
    for truth in labels:
        cells, whole = [], sum(counts[truth, given] for given in labels)
        for given in labels:
            count, colour = counts[truth, given], "86,180,233" if truth == given else "230,120,40"
            shade = f"rgba({colour},{0.2 + 0.7 * count / max(whole, 1):.2f})"
            cells.append(f'<td style="background:{shade}">{count}</td>' if count else "<td></td>")
        rows.append(f"<tr>{_tag('th', _shown(truth))}{''.join(cells)}</tr>\n")
    table = f"<thead><tr><th></th>{head}</tr></thead>\n{''.join(rows)}"
    return f'<div><table class="matrix">{table}</table></div>'


def _figures(counts: Confusion, by_label: Mapping[str, Mapping[str, float]]) -> Iterator[str]:
    yield _tag("h3", "Confusion matrix")
    yield _tag("p", "A row is what was performed, and a column the label that it was given.")
    yield _matrix(counts)
    yield _tag("h3", "By action")
    names = list(next(iter(by_label.values()), ()))
    yield _table(["action", *names], ([label, *own.values()] for label, own in by_label.items()))


def _folds(name: str, figures: Mapping[str, float]) -> Iterator[str]:
    if len(figures) > 1:
        yield _tag("h3", "By fold")
        yield _table(["fold", name], figures.items())


def _clips(outcome: ClipOutcome) -> Iterator[str]:
    counts, by_fold = outcome.confusion(), outcome.by_fold
    yield _tag("h2", "Clips")
    yield from _figures(counts, outcome.by_label())
    yield from _folds("accuracy", by_fold)
    yield _tag("h3", "Timeline")
    worst = min(by_fold, key=by_fold.__getitem__)
    answers = outcome.folds[worst]
    shuffled = np.random.RandomState(0).permutation(len(answers)).tolist()
    shuffled.sort(key=lambda index: answers[index].right)
    spread = [answers[index] for index in sorted(shuffled[:_TIMELINE_CLIPS])]
    caption = f"{len(spread)} of {len(answers)} clips, end to end, with mistakes given priority"
    caption += f", from the worst fold: {worst}" * (len(by_fold) > 1)
    yield _figure(clip_timeline(spread), caption)
    yield _tag("h3", "Worst mistakes")
    wrong = {(a.clip.label, a.label): a.clip.name for a in reversed(outcome.answers) if not a.right}
    pairs = sorted(wrong, key=lambda pair: (-counts[pair], pair))[:_MISTAKES]
    rows = ((pair[0], _shown(pair[1]), counts[pair], wrong[pair]) for pair in pairs)
    yield _table(["performed", "taken for", "times", "for example"], rows)


def _streams(outcome: StreamOutcome) -> Iterator[str]:
    yield _tag("h2", "Events")
    yield from _figures(outcome.confusion(), outcome.by_label())
    yield from _folds("F1", outcome.summary()["f1_by_fold"])
    yield _tag("h3", "Timelines of the streams with most mistakes")
    streams = [s for s in outcome.streams if s.recording.spans or s.score.false]
    streams.sort(key=lambda stream: -len(stream.score.false) - len(stream.score.missed))
    for stream in streams[:_TIMELINES]:
        yield _figure(stream_timeline(stream), stream.recording.name)

    false, missed = [], []
    for recording, events, score in streams:
        zero = float(np.nanmin(recording.frames.stamps))
        peaks = {event.id: event.score for event in events}  # an end has the highest
        false += [
            (peaks[e.id], e.label, recording.name, f"{e.stamp - zero:.1f}") for e in score.false
        ]
        missed += [(s.label, recording.name, f"{s.start - zero:.1f}") for s in score.missed]
    yield _tag("h3", "Worst mistakes: the most confident false events")
    false.sort(key=lambda row: -row[0])
    yield _table(["score", "event", "recording", "seconds in"], false[:_MISTAKES])
    yield _tag("h3", "Worst mistakes: misses in the worst streams")
    yield _table(["performed", "recording", "seconds in"], missed[:_MISTAKES])


def _example(result: Evaluation) -> Clip | None:
    """A clip worth a look: one that went wrong, if any did."""
    if result.clips:
        return min(result.clips.answers, key=lambda answer: answer.right).clip
    streams = result.streams.streams if result.streams else []
    streams.sort(key=lambda stream: not stream.score.missed)
    recordings = (replace(r, spans=(score.missed or r.spans)[:1]) for r, _, score in streams)
    return next((clip for recording in recordings for clip in cut_clips([recording])), None)


def _parts(result: Evaluation, features: FeatureSettings) -> Iterator[str]:
    yield _OPENING + '<meta name="viewport" content="width=device-width">'
    yield f"{_tag('title', result.title)}\n<style>{_STYLE}</style>\n{_tag('h1', result.title)}"
    yield f"<ul>{''.join(_tag('li', sentence) for sentence in result.sentences())}</ul>"
    if result.dataset.credit:
        yield _tag("p", f"Data: {result.dataset.credit}. Licence: {result.dataset.licence}.")
    if result.clips:
        yield from _clips(result.clips)
    if result.streams:
        yield from _streams(result.streams)
    if clip := _example(result):
        clip = replace(clip, joints=clip.joints[: round(_PLOTTED_SECONDS * clip.rate)])
        yield _tag("h2", "The features of one clip")
        yield _figure(clip_features(clip, features), f"{clip.label}: {clip.name}")


def write_report(result: Evaluation, page: Path, features: FeatureSettings | None = None) -> None:
    """Write the page. `features` shape the plots of one clip's segments and singular values."""
    text = "\n".join(_parts(result, features or FeatureSettings()))
    with replacing(page) as file:
        file.write(text.encode(errors="replace"))
