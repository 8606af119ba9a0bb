"""A run of skeleton frames: what every reader gives and the recogniser takes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from skel_action_ros.arrays import F32, F64, I64, Array


@dataclass(frozen=True, eq=False)
class Frames:
    """F frames that hold B bodies in all, frame after frame.

    Joints are *upright*: metres, right-handed, z up, with the camera at the origin and, where
    that is known, looking along +x. A missing joint is NaN.
    """

    stamps: F64  # (F,) seconds; NaN where the message had no stamp
    arrivals: F64  # (F,) seconds on any steady clock, which stands in for a missing stamp
    counts: I64  # (F,) bodies in each frame
    ids: I64  # (B,) codes from `body.ids`
    joints: F32  # (B, 15, 3)
    frame_id: str = ""
    axes: F64 = field(default_factory=lambda: np.eye(3))  # upright = axes @ point in frame_id
    unit: float = 1.0  # metres in the input's unit, where the size of its bodies showed that

    @classmethod
    def of_person(cls, stamps: Array, joints: Array, person: int = 1) -> "Frames":
        """One person's `joints` (F, 15, 3), present in every frame."""
        stamps = np.ascontiguousarray(stamps, dtype=np.float64)
        return cls(
            stamps=stamps,
            arrivals=stamps,
            counts=np.ones(len(stamps), dtype=np.int64),
            ids=np.full(len(stamps), person, dtype=np.int64),
            joints=np.ascontiguousarray(joints, dtype=np.float32),
        )

    @classmethod
    def joined(cls, runs: Sequence["Frames"]) -> "Frames":
        """One or more runs, end to end, in the frame and axes of the first that names one."""
        names = ("stamps", "arrivals", "counts", "ids", "joints")
        whole = {name: np.concatenate([getattr(run, name) for run in runs]) for name in names}
        named = next((run for run in runs if run.frame_id), runs[0])
        return cls(**whole, frame_id=named.frame_id, axes=named.axes, unit=named.unit)

    def __len__(self) -> int:
        return len(self.stamps)

    def chunks(self, size: int) -> Iterator["Frames"]:
        """Consecutive views of at most `size` frames."""
        return self.pieces([size] * -(-len(self) // size))

    def pieces(self, sizes: Iterable[int]) -> Iterator["Frames"]:
        """Consecutive views of these numbers of frames."""
        start = first = 0
        for size in sizes:
            frames = slice(start, start + size)
            bodies = slice(first, first + int(self.counts[frames].sum()))
            start, first = frames.stop, bodies.stop
            yield replace(
                self,
                stamps=self.stamps[frames],
                arrivals=self.arrivals[frames],
                counts=self.counts[frames],
                ids=self.ids[bodies],
                joints=self.joints[bodies],
            )

    def where(self, chosen: Array) -> "Frames":
        """The frames for which `chosen` (F,) is true."""
        bodies = np.repeat(chosen, self.counts)
        per_frame = {name: getattr(self, name)[chosen] for name in ("stamps", "arrivals", "counts")}
        return replace(self, **per_frame, ids=self.ids[bodies], joints=self.joints[bodies])

    def track(self, person: int | None = None) -> tuple[F64, F32]:
        """The stamps and joints of one person; by default, of the first body in each frame."""
        stamps = np.repeat(self.stamps, self.counts)
        if person is None:
            chosen = (np.cumsum(self.counts) - self.counts)[self.counts > 0]
        else:
            chosen = np.flatnonzero(self.ids == person)
        return stamps[chosen], self.joints[chosen]
