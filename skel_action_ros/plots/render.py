"""An animation of a recording: skeletons, actions, rays, scores and CMLP segments."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text
from tqdm import tqdm

from skel_action_ros.arrays import F32, U8
from skel_action_ros.body.frames import Frames
from skel_action_ros.plots import drawing, stick_figure
from skel_action_ros.plots.gif import write_gif
from skel_action_ros.plots.replay import Moment, replay
from skel_action_ros.recognize.events import POINT, Event
from skel_action_ros.recognize.recognizer import Recognizer

_PERIOD = 0.07  # seconds a picture; a GIF counts in hundredths
_PAGE = 430  # pictures that one timeline spans
_VIEW = 20  # degrees round from the camera, so that movement towards it shows
_NEAR_MISS = 0.5  # of its threshold: a label that scores less has no threshold drawn
_GREY = "#90a4ae"
_COLOURS = ("#00897b", "#8e24aa", "#ef8f00", "#3949ab", "#d81b60", "#558b2f", "#6d4c41", "#0097c7")


def render(
    frames: Frames | Iterable[Frames], recognizer: Recognizer, path: Path, caption: str = ""
) -> list[Event]:
    """Recognise a recording, whole or in chunks, write it as a GIF, and return its events.

    With several people, each carries their own label; the scores are the highest of anyone's,
    and the segments the nearest person's.
    """
    moments, events = replay(
        [frames] if isinstance(frames, Frames) else frames, recognizer, _PERIOD
    )
    fired = dict.fromkeys(event.label for event in events)
    colours = {label: _COLOURS[index % len(_COLOURS)] for index, label in enumerate(fired)}
    thresholds = recognizer.classifier.thresholds
    pictures = _Screen(moments, recognizer.labels, thresholds, colours, caption).pictures()
    inks = (stick_figure.INK, stick_figure.LEFT, stick_figure.RIGHT, _GREY, *_COLOURS)
    progress = tqdm(pictures, "drawing", len(moments), leave=False, disable=None)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it is drawn as a box
        write_gif(progress, inks, round(1000 * _PERIOD), path)
    return events


class _Screen:
    """A stage on the left and a timeline on the right.

    The timeline is drawn once a page, empty and full. A picture takes the full one up to the
    present and the empty one after it, so that only the people and the headline are redrawn.
    An action's name is added to both when the action starts, so that it appears whole.
    """

    def __init__(
        self,
        moments: list[Moment],
        labels: Sequence[str],
        thresholds: F32,
        colours: dict[str, str],
        caption: str,
    ) -> None:
        self._moments, self._labels, self._colours = moments, labels, colours
        self._thresholds = thresholds
        points = (part.reshape(-1, 3) for m in moments for part in (m.joints, m.rays))
        everything = np.concatenate([np.empty((0, 3)), *points])
        low, high = stick_figure.bounds(stick_figure.projected(everything, _VIEW))
        figure = Figure(figsize=(8.4, 3.4), dpi=100, facecolor="white")
        self._canvas: Any = FigureCanvasAgg(figure)

        stage = self._stage = figure.add_axes((0.0, 0.06, 3.2 / 8.4, 3.2 / 3.4))  # square
        centre, half = (low + high) / 2, (high - low).max() / 2
        stage.axis((centre[0] - half, centre[0] + half, centre[1] - half, centre[1] + half))
        stage.set_axis_off()
        self._skeletons = drawing.Skeletons(stage, width=min(4.5, 5.5 / half))
        self._skeletons.artist.set_animated(True)
        self._tag = stage.text(0, 0, "", ha="center", weight="bold", animated=True)
        self._ray = FancyArrowPatch((0, 0), (1, 1), arrowstyle="-|>", mutation_scale=14, lw=1.6)
        stage.add_artist(self._ray).set(animated=True, color=colours.get(POINT, _GREY))
        figure.draw_without_rendering()  # text can be measured from here on
        below = figure.text(0.19, 0.03, "", ha="center", color=stick_figure.INK)
        drawing.fit(below, caption, 8, *stage.bbox.intervalx)

        figure.text(0.45, 0.91, "/action", size=10, family="monospace", color=stick_figure.INK)
        figure.text(0.98, 0.91, "- - threshold", ha="right", size=8, color=stick_figure.INK)
        self._headline = figure.text(0.45, 0.79, "", weight="bold", animated=True)
        self._scores = figure.add_axes((0.45, 0.26, 0.53, 0.46))
        self._patches = figure.add_axes((0.45, 0.15, 0.53, 0.07))

    def pictures(self) -> Iterator[U8]:
        """Each moment as RGB (height, width, 3)."""
        span = min(_PAGE, len(self._moments))
        for first in range(0, len(self._moments), span):
            page = self._moments[first : first + span]
            self._clear_timeline(first, span)
            self._plot_thresholds(page)
            self._canvas.draw()
            empty = self._pixels().copy()
            self._plot_scores(first, page)
            self._plot_patches(first, page)
            names = self._plot_actions(first, page)
            self._canvas.draw()
            full = self._pixels().copy()
            for index, moment in enumerate(page, first + 1):
                present = round(self._scores.transData.transform((index * _PERIOD, 0))[0])
                pixels = self._pixels()
                while names and names[0][0] < index:
                    _, name = names.pop(0)
                    for layer in (empty, full):
                        pixels[:] = layer
                        self._scores.draw_artist(name)
                        layer[:] = pixels
                pixels[:, :present], pixels[:, present:] = full[:, :present], empty[:, present:]
                self._draw_people(moment)
                yield pixels[..., :3]

    def _pixels(self) -> U8:
        return np.asarray(self._canvas.buffer_rgba())

    def _clear_timeline(self, first: int, span: int) -> None:
        for axes, name in ((self._scores, "raw\nscore"), (self._patches, "CMLP")):
            axes.clear()
            axes.set_xlim(first * _PERIOD, (first + span) * _PERIOD)
            axes.set_ylabel(
                name, size=8, color=stick_figure.INK, rotation=0, ha="right", va="center"
            )
            axes.tick_params(labelsize=8, color=_GREY, labelcolor=stick_figure.INK, length=2)
            for side, spine in axes.spines.items():
                spine.set(color=_GREY, visible=axes is self._scores and side in ("left", "bottom"))
        self._scores.set(ylim=(0, 1.3), yticks=(0, 1), xticks=())
        self._scores.spines["left"].set_bounds(0, 1)
        self._patches.set(ylim=(0, 1), yticks=())
        self._patches.set_xlabel("seconds", size=8, color=stick_figure.INK, labelpad=2)

    def _plot_thresholds(self, page: list[Moment]) -> None:
        """Those of the labels that fire or come near it, or else that of the nearest."""
        reached = np.max([moment.scores for moment in page], axis=0) / self._thresholds
        for index in np.argsort(reached):
            if reached[index] >= min(_NEAR_MISS, reached.max()):
                colour = self._colours.get(self._labels[index], _GREY)
                self._scores.axhline(self._thresholds[index], color=colour, lw=0.8, ls=(0, (5, 4)))

    def _plot_scores(self, first: int, page: list[Moment]) -> None:
        times = (first + np.arange(len(page))) * _PERIOD
        for label, scores in zip(self._labels, np.array([m.scores for m in page]).T, strict=True):
            colour = self._colours.get(label, _GREY)
            weight = 0.8 if colour == _GREY else 1.6
            self._scores.plot(times, scores, color=colour, lw=weight, zorder=weight)

    def _plot_actions(self, first: int, page: list[Moment]) -> list[tuple[int, Text]]:
        """Shade each action. Returns the names, each with the picture from which it shows."""
        spans: dict[str, tuple[str, int, int]] = {}
        for index, moment in enumerate(page, first):
            for action in filter(None, moment.actions):
                start = spans[action.id][1] if action.id in spans else index
                spans[action.id] = (action.label, start, index + 1)
        names = []
        free_from = {1.06: 0.0, 1.18: 0.0}  # two lines of names; one that fits neither is left out
        for label, start, end in spans.values():
            colour, times = self._colours[label], (start * _PERIOD, end * _PERIOD)
            self._scores.fill_between(times, 0, 1, color=colour, alpha=0.15, lw=0)
            name = self._scores.text(times[0], 0, "", color=colour, animated=True)
            box = drawing.fit(name, label, 7, *self._scores.bbox.intervalx)
            if height := next((line for line, free in free_from.items() if free < box.x0), None):
                name.set_y(height)
                free_from[height] = box.x1 + 4
                names.append((start, name))
        return names

    def _plot_patches(self, first: int, page: list[Moment]) -> None:
        at = first
        for patch, members in groupby(moment.patch for moment in page):
            count = len(list(members))
            if patch >= 0:
                shade = (_GREY, stick_figure.INK)[patch % 2]
                self._patches.axvspan(at * _PERIOD, (at + count) * _PERIOD, color=shade, lw=0)
            at += count

    def _draw_people(self, moment: Moment) -> None:
        points = stick_figure.projected(moment.joints, _VIEW)
        self._skeletons.show(points)
        self._stage.draw_artist(self._skeletons.artist)
        for hand, beyond in stick_figure.projected(moment.rays, _VIEW):
            self._ray.set_positions(hand, beyond)
            self._stage.draw_artist(self._ray)
        acting = [(body, act) for body, act in zip(points, moment.actions, strict=True) if act]
        for body, action in acting if len(points) > 1 else ():
            above = (np.nanmean(body[:, 0]), np.nanmax(body[:, 1]) + 0.15)
            self._tag.set(position=above, color=self._colours[action.label])
            drawing.fit(self._tag, action.label, 8, *self._stage.bbox.intervalx)
            self._stage.draw_artist(self._tag)
        if acting:
            label = acting[0][1].label
            self._headline.set_color(self._colours[label])
            drawing.fit(self._headline, label, 21, *self._scores.bbox.intervalx)
            self._stage.draw_artist(self._headline)
