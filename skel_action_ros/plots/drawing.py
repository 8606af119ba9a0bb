"""Skeletons on matplotlib axes. Figures are drawn off screen, so no display is needed."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from skel_action_ros.arrays import F64
from skel_action_ros.atomic import replacing
from skel_action_ros.body.frames import Frames
from skel_action_ros.plots.stick_figure import BONES, COLOURS, IS_HEAD, bounds, projected

_WIDTHS = np.where(IS_HEAD, 4.5, 1.0)  # the head is a thick dot
_PANELS = 8
_SMALLEST = 2.0  # points: the longest label fits at this size


def plain(text: str) -> str:
    """`text` escaped so that matplotlib does not read it as a formula."""
    return text.replace("$", r"\$")


def fit(text: Text, words: str, size: float, left: float, right: float) -> Bbox:
    """Show all of `words` between two columns of pixels, moved sideways or smaller if need be."""
    text.set(text=plain(words), size=size)
    while (box := text.get_window_extent()).width > right - left and size > _SMALLEST:
        size = max(size * min((right - left) / box.width, 0.95), _SMALLEST)
        text.set_fontsize(size)
    shift = max(left - box.x0, 0.0) + min(right - box.x1, 0.0)
    place = text.get_transform().transform(text.get_position()) + np.array([shift, 0.0])
    text.set_x(text.get_transform().inverted().transform(place)[0])
    return box.translated(shift, 0)


class Skeletons:
    """Any number of stick figures as one artist: left limbs blue, right limbs orange."""

    def __init__(self, axes: Axes, width: float = 2.0) -> None:
        self.artist = LineCollection(
            [], colors=COLOURS, linewidths=width * _WIDTHS, capstyle="round"
        )
        axes.add_collection(self.artist, autolim=False)

    def show(self, points: F64) -> None:
        """Move to `points` (people, 15, 2). Bones that end in a missing joint are left out."""
        bones = points[:, BONES]
        bones[:, -1, 1, 1] += 0.03  # a line of no length would not be drawn
        self.artist.set_segments(list(bones.reshape(-1, 2, 2)))


def contact_sheet(frames: Frames, path: Path, title: str = "") -> None:
    """Write a PNG of evenly spaced frames with people in them, from the camera and the side."""
    seen = np.isfinite(frames.joints).any(axis=(1, 2))
    owners = np.repeat(np.arange(len(frames)), frames.counts)
    peopled = np.unique(owners[seen])
    chosen = peopled[np.linspace(0, len(peopled) - 1, min(_PANELS, len(peopled))).astype(int)]
    clock = frames.stamps if np.isfinite(frames.stamps).all() else frames.arrivals
    shown = np.isin(owners, chosen)

    figure = Figure(figsize=(max(2.0 * len(chosen), 5), 5.6))
    for row, (view, degrees) in enumerate((("from the camera", 0), ("from its right", 90))):
        points = projected(frames.joints[shown], degrees)
        low, high = bounds(points)
        for column, frame in enumerate(chosen):
            axes = figure.add_subplot(2, len(chosen), row * len(chosen) + column + 1)
            Skeletons(axes).show(points[owners[shown] == frame])
            axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
            axes.set_title(f"{clock[frame] - clock[0]:.1f} s", fontsize=9)
            axes.set_ylabel("" if column else f"{view} (m)")
            axes.tick_params(labelsize=7, labelleft=not column)
            axes.locator_params(axis="x", nbins=3)
    figure.suptitle(plain(f"{title}\nleft limbs are blue, right limbs orange".strip()), fontsize=10)
    figure.subplots_adjust(left=0.8 / figure.get_figwidth(), right=0.99, bottom=0.06, wspace=0.06)
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=100)
