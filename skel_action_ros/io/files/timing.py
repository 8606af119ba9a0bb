"""The times of a file's rows, in seconds."""

from pathlib import Path

import numpy as np

from skel_action_ros.arrays import F64
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files import columns
from skel_action_ros.io.files.table import Block, Table
from skel_action_ros.settings.input import InputSettings

# Seconds in a unit, and the steps in it that no other unit explains: 2 to 200 frames a second.
# Microseconds at under 4 Hz look like Windows' ticks at 30.
_STEPS = {1e-3: (5, 500), 1e-6: (5e3, 2.5e5), 1e-9: (5e6, 5e8)}
_DATES = (1e9, 4e9)  # Unix seconds, from 2001 to 2096


class NoRateError(SkelActionError):
    """A file has no times, and no setting gives its rate."""


def file_rate(path: Path, settings: InputSettings, lack: str = "has no times") -> float:
    """Frames a second, which only the user knows."""
    if not settings.file_rate:
        raise NoRateError(f"{path} {lack}: give its frames a second, such as --file-rate 30")
    return settings.file_rate


def runs_backwards(times: F64) -> bool:
    """Mostly, as opposed to at a late frame or a fresh start."""
    steps = np.diff(times)
    return bool((steps < 0).sum() > max(3, 0.4 * np.count_nonzero(steps)))


class RowTimes:
    """Reads a table's column of times, or else of frame numbers, or else counts its rows."""

    def __init__(self, table: Table, settings: InputSettings) -> None:
        self._table, self._settings = table, settings
        self._counted = 0
        self._fraction = None  # a column of nanoseconds beside one of whole seconds, as in ROS
        self.column, self._unit = table.time_column(*columns.TIME)
        for stem in ("", "stamp", "headerstamp"):
            whole, part = table.column(f"{stem}sec"), table.column(f"{stem}nanosec", f"{stem}nsec")
            if whole is not None and part is not None:
                self.column, self._unit, self._fraction = whole, 1.0, part
        if self.column is None:
            self.column = table.column(*columns.FRAME)
            self._unit = 1 / file_rate(table.path, settings, "has no column `time`")

    def read(self, block: Block) -> F64:
        """The rows' times as written."""
        if self.column is None:
            self._counted += len(block)
            return np.arange(self._counted - len(block), self._counted, dtype=np.float64)
        times = block.numbers([self.column])[:, 0]
        if self._fraction is not None:
            times = times + block.numbers([self._fraction])[:, 0] / 1e9
        for row in np.flatnonzero(~np.isfinite(times)).tolist():
            raise block.error(row, "the row has no time: give one, or remove the row")
        return times

    def seconds(self, block: Block, times: F64) -> F64:
        """`times` in seconds. The first that are given settle the unit."""
        steps = np.diff(times)
        steps = steps[steps != 0]
        if runs_backwards(times):
            row = min(int(np.argmax(np.diff(times) < 0)) + 1, len(block) - 1)
            raise block.error(row, "the rows are not in order of time: sort them")
        step = float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
        if self._unit is None:
            self._unit = self._unit_of(float(np.median(times)), step)
        if len(steps) > 3 and step * self._unit >= 1:
            raise SkelActionError(
                f"{self._table.path}: the time moves by {step:g} a frame, which is over a second "
                "or in an unclear unit: name the column time_ms, time_us, time_ns or time_ticks"
            )
        return times / float(f"{1 / self._unit:.12g}")  # 1 / 1e-9 is not quite 1e9

    def _unit_of(self, usual: float, step: float) -> float:
        for unit, (least, most) in _STEPS.items():
            if least <= step <= most:
                return unit
        for unit in _STEPS:
            if _DATES[0] < usual * unit < _DATES[1]:
                return unit
        if step in (1, 2, 3, 4):
            return 1 / file_rate(self._table.path, self._settings, "counts frames, not seconds")
        return 1.0
