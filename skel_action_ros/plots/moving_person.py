"""One person who moves, from the front and the side: as SVG for a page, or as text."""

import numpy as np

from skel_action_ros.arrays import F32, F64, Array
from skel_action_ros.learn.evaluation.cutting import resample
from skel_action_ros.plots import stick_figure

RATE = 12.0  # pictures a second
_WIDTH, _HEIGHT = 304, 190  # pixels of the SVG
_VIEWS = (0, 90)  # degrees round from the camera
_LONGEST = 12.0  # seconds
_DOTS = np.array([(1, 8), (2, 16), (4, 32), (64, 128)])  # of a Braille letter


class MovingPerson:
    """Upright `joints` at increasing `stamps`, from `first` to `last`, over and over."""

    def __init__(self, stamps: F64, joints: F32, first: float, last: float) -> None:
        self.times: F64 = np.arange(first, min(last, first + _LONGEST) + 1e-3, 1 / RATE)
        near = (stamps > first - 1) & (stamps < self.times[-1] + 1)
        self._joints = (
            resample(stamps[near], joints[near], self.times) if near.any() else joints[:0]
        )

    @property
    def seconds(self) -> float:
        """Of one round."""
        return len(self.times) / RATE

    def svg(self) -> str:
        """Left limbs are blue and right limbs orange. It needs the style of `markup`."""
        lines = self._lines(_WIDTH, _HEIGHT - 14)
        colours = np.array(stick_figure.COLOURS * len(_VIEWS))
        heads = np.tile(stick_figure.IS_HEAD, len(_VIEWS))
        parts = [
            (colours == ink) & ~heads
            for ink in (stick_figure.INK, stick_figure.LEFT, stick_figure.RIGHT)
        ]
        paths = []
        for part in (*parts, heads) if len(lines) else ():
            poses = [_path(pose) for pose in lines[:, part]]
            style = f"stroke:{colours[part][0]}" + ";stroke-width:13" * (part is heads)
            paths.append(
                f'<path style="{style}" d="{poses[len(poses) // 2]}"><animate attributeName="d" '
                f'dur="{self.seconds:.3f}s" calcMode="discrete" repeatCount="indefinite" '
                f'values="{";".join(poses)}"/></path>'
            )
        names = ("from the camera", "from its right") if paths else ("nobody is seen",)
        texts = (
            f'<text x="{(2 * n + 1) * _WIDTH // 4}" y="{_HEIGHT - 5}" text-anchor="middle">'
            f"{name}</text>"
            for n, name in enumerate(names)
        )
        box = f'viewBox="0 0 {_WIDTH} {_HEIGHT}"'
        return f'<svg class="person" {box}>{"".join([*paths, *texts])}</svg>'

    def text(self, columns: int, rows: int) -> list[list[str]]:
        """The lines of each picture, in Braille letters, which have 2 by 4 dots."""
        width, height, pictures = 2 * columns, 4 * rows, []
        ring = np.exp(2j * np.pi * np.arange(16) / 16).view(float).reshape(-1, 2) * height / 22
        along = np.linspace(0, 1, height)[:, None, None]
        for lines in self._lines(width, height):
            heads = lines[len(stick_figure.BONES) - 1 :: len(stick_figure.BONES), :1] + ring
            points = np.vstack([*(lines[:, 0] + along * (lines[:, 1] - lines[:, 0])), *heads])
            x, y = points[((points >= 0) & (points < (width, height))).all(axis=1)].astype(int).T
            cells = np.zeros((rows, columns), int)
            np.bitwise_or.at(cells, (y // 4, x // 2), _DOTS[y % 4, x % 2])
            pictures.append(["".join(chr(0x2800 + c) if c else " " for c in r) for r in cells])
        return pictures or [[""] * rows] * len(self.times)

    def _lines(self, width: float, height: float) -> Array:
        """(pictures, bones of both views, 2 ends, 2) in a box whose y points down."""
        if not np.isfinite(self._joints).all(axis=-1).any():
            return np.zeros((0, len(_VIEWS) * len(stick_figure.BONES), 2, 2))
        views = [stick_figure.projected(self._joints, degrees) for degrees in _VIEWS]
        low, high = np.transpose([stick_figure.bounds(view) for view in views], (1, 0, 2))
        cell = np.array([width / len(views), height])
        scale = (cell / (high - low)).min() * np.array([1, -1])
        placed = (
            (view - (low[n] + high[n]) / 2) * scale + cell * (n + 0.5, 0.5)
            for n, view in enumerate(views)
        )
        return np.concatenate([points[:, stick_figure.BONES] for points in placed], axis=1)


def _path(lines: Array) -> str:
    whole = lines[np.isfinite(lines).all(axis=(1, 2))].reshape(-1, 4).round().astype(int)
    return "".join("M{} {} {} {}".format(*line) for line in whole.tolist()) or "M0 0"
