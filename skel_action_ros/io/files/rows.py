"""Skeletons as a table holds them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skel_action_ros.arrays import F32, F64, I64, Array
from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.io.files.table import Block

TAG = "tag_"  # begins the name of a column that holds one of a recording's tags


@dataclass(frozen=True, eq=False)
class Rows:
    """One row a person and frame. A row without any joint is a frame with nobody in it."""

    times: F64
    ids: I64
    joints: F32
    texts: dict[str, Array]  # by column: label, subject, take, recording, and any tags
    axes: F64

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, index: slice | Array) -> "Rows":
        texts = {name: column[index] for name, column in self.texts.items()}
        return Rows(self.times[index], self.ids[index], self.joints[index], texts, self.axes)

    @staticmethod
    def joined(parts: Sequence["Rows"]) -> "Rows":
        texts = {name: np.concatenate([p.texts[name] for p in parts]) for name in parts[0].texts}
        arrays = (
            np.concatenate([getattr(p, n) for p in parts]) for n in ("times", "ids", "joints")
        )
        times, people, joints = arrays
        return Rows(times, people, joints, texts, parts[0].axes)

    @property
    def present(self) -> Array:
        """Which rows hold a body."""
        return np.asarray(np.isfinite(self.joints[..., 0]).any(axis=1))

    def frames(self) -> Frames:
        """Consecutive rows of one time make a frame. A person's row that is repeated is dropped."""
        new = np.diff(self.times, prepend=np.nan) != 0
        frame, kept = np.cumsum(new) - 1, self.present
        if not new.all():
            order = np.lexsort((self.ids, frame))
            again = (np.diff(frame[order]) == 0) & (np.diff(self.ids[order]) == 0)
            kept[order[1:][again & (self.ids[order[1:]] != ids.NO_ID)]] = False
        stamps = self.times[new]
        counts = np.bincount(frame[kept], minlength=len(stamps))
        return Frames(stamps, stamps, counts, self.ids[kept], self.joints[kept], "", self.axes)


def person_code(text: str) -> int:
    """The code of a track id. A spreadsheet's `3.0` is 3, and an empty text NO_ID."""
    return ids.encode(re.sub(r"^(\d+)[.,]0+$", r"\1", text)) if text != "-1" else ids.NO_ID


def person_codes(block: Block, column: int | None) -> I64:
    """The codes of a column of track ids."""
    cells = block.texts(column)
    codes = {cell: person_code(cell) for cell in set(cells)}
    return np.array(list(map(codes.__getitem__, cells)), dtype=np.int64)
