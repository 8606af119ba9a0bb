"""The plots of an evaluation report, as SVG."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from skel_action_ros.body.joints import JOINTS, PARTS
from skel_action_ros.body.recording import Span
from skel_action_ros.learn.clips.checks import clip_rows
from skel_action_ros.learn.evaluation.cutting import Clip
from skel_action_ros.learn.evaluation.outcomes import NOTHING, Answer, Heard
from skel_action_ros.plots.drawing import plain
from skel_action_ros.settings.features import FeatureSettings

Mark = tuple[float, str]  # seconds and label

_WIDTH = 10.0  # inches
_TRUTH, _RIGHT, _WRONG, _MISSED = "#b8c7d9", "#0072b2", "#d55e00", "#f3c9a5"
_ENDS = ("left_hand", "right_hand", "left_foot", "right_foot", "head")


def _svg(figure: Figure) -> bytes:
    """Text stays text, so that the browser's fonts draw labels in any script."""
    file = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "report"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(file, format="svg", bbox_inches="tight", metadata={"Date": None})
    return file.getvalue()


def _timeline(
    hit: Sequence[Span],
    missed: Sequence[Span],
    right: Sequence[Mark],
    wrong: Sequence[Mark],
    first: float = 0.0,
) -> bytes:
    labels = sorted({span.label for span in (*hit, *missed)} | {label for _, label in wrong})
    row = {label: index for index, label in enumerate(labels)}
    figure = Figure((_WIDTH, 0.7 + 0.22 * len(labels)))
    axes = figure.subplots()
    for spans, colour, name in ((hit, _TRUTH, "performed"), (missed, _MISSED, "missed")):
        if spans:
            rows, starts = [row[s.label] for s in spans], [s.start for s in spans]
            axes.barh(rows, [s.end - s.start for s in spans], 0.7, starts, color=colour, label=name)
    for marks, colour, marker, name in (
        (right, _RIGHT, ".", "right"),
        (wrong, _WRONG, "x", "false"),
    ):
        if marks:
            rows = [row[label] for _, label in marks]
            axes.plot([time for time, _ in marks], rows, marker, color=colour, label=name)
    axes.set_yticks(range(len(labels)))
    axes.set_yticklabels(list(map(plain, labels)), fontsize=9)
    axes.set(xlabel="seconds", ylim=(len(labels) - 0.4, -0.6))
    axes.set_xlim(left=first)
    axes.ticklabel_format(axis="x", style="plain", useOffset=False)
    axes.locator_params(axis="x", nbins=6)
    axes.grid(axis="y", color="#eeeeee")
    axes.set_axisbelow(True)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return _svg(figure)


def stream_timeline(stream: Heard) -> bytes:
    """What was performed against the events, on the recording's own clock."""
    score, first = stream.score, float(np.nanmin(stream.recording.frames.stamps))
    right = [(event.stamp, event.label) for event, _ in score.hits]
    wrong = [(event.stamp, event.label) for event in score.false]
    return _timeline([span for _, span in score.hits], score.missed, right, wrong, first)


def clip_timeline(answers: Sequence[Answer]) -> bytes:
    """Clips end to end, each with the label that it was given."""
    spans: dict[bool, list[Span]] = {True: [], False: []}
    marks: dict[bool, list[Mark]] = {True: [], False: []}
    start = 0.0
    for answer in answers:
        end = start + len(answer.clip.joints) / answer.clip.rate
        spans[answer.right].append(Span(start, end, answer.clip.label))
        if answer.label != NOTHING:
            marks[answer.right].append(((start + end) / 2, answer.label))
        start = end
    return _timeline(spans[True], spans[False], marks[True], marks[False])


def _segments(axes: Any, rows: Any) -> None:
    for joint in _ENDS:
        path = rows["posture"][:, JOINTS.index(joint)]
        axes.plot(rows["stamp"], np.linalg.norm(path - path[:1], axis=1), label=joint)
    closed = rows["stamp"][1:][np.diff(rows["patch_count"]) > 0]
    edges = [*rows["stamp"][:1], *closed, *rows["stamp"][-1:]]
    for start, end in zip(edges[::2], edges[1::2], strict=False):
        axes.axvspan(start, end, color="#e8edf3", linewidth=0)
    axes.set(title=f"CMLP segments: {len(closed) + 1}", ylabel="metres from the first pose")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def clip_features(clip: Clip, features: FeatureSettings) -> bytes:
    """A clip's CMLP segments, and the singular values of the part that changes most."""
    rows = clip_rows(clip.joints, clip.rate, features)
    figure = Figure((_WIDTH, 8), constrained_layout=True)
    grid = figure.add_gridspec(3, 3)
    _segments(figure.add_subplot(grid[0, :]), rows)
    part = int(np.abs(np.diff(rows["temporal"], axis=0)).sum(axis=(0, 2, 3)).argmax())
    name = PARTS[part].replace("_", " ") if features.tensor_limbs else "body"
    for place, kind in enumerate(("spatial", "temporal"), 1):
        for mode, direction in enumerate(("forward", "left", "up")):
            axes = figure.add_subplot(grid[place, mode])
            values = rows[kind][:, part if features.tensor_limbs else 0, mode]
            for rank in range(values.shape[1]):
                axes.plot(rows["stamp"], values[:, rank], label=f"σ{rank + 1}")
            axes.set_title(f"{name}: {kind}, mode {mode + 1} ({direction})", fontsize=10)
            axes.set(xlabel="seconds" * (kind == "temporal"), ylabel="singular value" * (not mode))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return _svg(figure)
