"""Turn serialised messages into upright joints, without making Python objects of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from skel_action_ros.arrays import F32, F64, I64, Records
from skel_action_ros.body import ids
from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.body.layouts import Layout, find_layout
from skel_action_ros.io.cdr import BadMessage, refusal
from skel_action_ros.io.drivers.layout_choice import choose_layout
from skel_action_ros.io.drivers.workspace import MAX_FRAME_ID, NAMED, UNSETTLED, WORK
from skel_action_ros.jit import bind
from skel_action_ros.settings.input import InputSettings

__all__ = ["BadMessage", "Decoder", "KernelDecoder"]


class Decoder(ABC):
    """Decodes the messages of one topic. Its attributes describe the last frame."""

    def __init__(self) -> None:
        self._work: Records = np.zeros(1, WORK)
        self._stamp = self._work["stamp"]
        self._stamp[0] = np.nan
        self.ids: I64 = self._work["ids"][0]
        self.joints: F32 = self._work["joints"][0]  # upright
        self.frame_id = ""
        self.axes: F64 = np.eye(3)  # upright = axes @ point in frame_id; replaced, never changed
        self.layout: Layout | None = None

    @property
    def stamp(self) -> float:
        """Seconds; NaN if zero or absent."""
        return self._stamp.item()  # type: ignore[no-any-return]

    @abstractmethod
    def decode(self, data: bytes, first: int = 0) -> int | None:
        """Fill `ids` and `joints` from index `first`, at most BATCH, and return how many bodies.

        None means that the frame is not whole yet. Raises BadMessage.
        """

    def _use(self, layout: Layout, frame_id: str) -> None:
        self.layout, self.frame_id, self.axes = layout, frame_id, layout.axes


class KernelDecoder(Decoder):
    """For types whose every message is a frame. Python steps in only when the layout changes."""

    def __init__(
        self,
        kernel: Callable[[bytes, Records, int], int],
        settings: InputSettings,
        usual: Sequence[str],
        generic: bool,
        own_frame: str,
        **flags: bool,
    ) -> None:
        """`usual` are the type's own layouts. A `generic` type may carry any other as well.

        `own_frame` is for a type that names none. `flags` are the first values of those in WORK.
        """
        super().__init__()
        self._settings, self._usual, self._generic = settings, usual, generic
        self._own_frame = own_frame
        self._named = None if settings.layout == "auto" else find_layout(settings.layout)
        self._chosen = self._named
        for name, value in flags.items():
            self._work[name] = value
        self._kernel = bind(kernel, (), like=(b"", self._work, 0))
        find_layout("skeleton").to_joints(np.zeros((JOINT_COUNT, 3)))  # `choose_layout`'s kernel

    def decode(self, data: bytes, first: int = 0) -> int:
        status: int = self._kernel(data, self._work, first)
        if 0 <= status < NAMED:
            return status
        if status == UNSETTLED:
            self._settle(data)
            status = self._kernel(data, self._work, first)
        if status == UNSETTLED:
            assert self.layout is not None
            size = self._work["group_size"][0, 0]
            text = f"the message has {size} points, and the layout {self.layout.name} "
            raise BadMessage("layout", f"{text}{len(self.layout)} a body: correct `layout`")
        if status < 0:
            raise refusal(status, data)
        if status >= NAMED:
            self._name_people(data, first)
        return status % NAMED

    def _settle(self, data: bytes) -> None:
        """Choose the layout and axes for the groups and frame that the kernel has just parsed."""
        work = self._work[0]
        frame = data[work["frame_at"] : work["frame_at"] + work["frame_length"]]
        if len(frame) > MAX_FRAME_ID:
            raise BadMessage("oversized", f"the frame's name is over {MAX_FRAME_ID} bytes")
        spans = zip(work["group_first"], work["group_size"][: work["groups"]], strict=False)
        groups = [work["points"][first : first + size] for first, size in spans]
        chosen = self._chosen
        if chosen is None or (not self._named and any(len(g) % len(chosen) for g in groups)):
            chosen = self._chosen = choose_layout(groups, self._usual, self._generic)
        frame_id = frame.decode(errors="replace") or self._own_frame
        layout = chosen.adjusted(self._settings, frame_id)
        work["size"], work["sources"], work["matrix"] = len(layout), layout.sources, layout.matrix
        work["frame"][: len(frame)], work["frame_size"] = list(frame), len(frame)
        self._use(layout, frame_id)

    def _name_people(self, data: bytes, first: int) -> None:
        work = self._work
        groups, size = work["groups"].item(), work["size"].item()
        columns = (
            work[name][0, :groups].tolist() for name in ("name_at", "name_length", "group_size")
        )
        for at, length, points in zip(*columns, strict=True):
            if length:
                self.ids[first] = _code(data[at : at + min(length, 256)])
            first += max(points // size, 1)


@lru_cache(maxsize=1024)
def _code(name: bytes) -> int:
    return ids.encode(name.decode(errors="replace"))
