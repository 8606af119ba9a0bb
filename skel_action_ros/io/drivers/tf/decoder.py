"""The decoder of /tf. Python steps in only for a new name, or a new frame to hang bodies from."""

from dataclasses import replace

import numpy as np

from skel_action_ros.body import ids
from skel_action_ros.body import joints as j
from skel_action_ros.body.axes import convention_of_frame, mounting, parse_axes
from skel_action_ros.body.layouts import find_layout
from skel_action_ros.io import cdr
from skel_action_ros.io.drivers.decoder import BadMessage, Decoder
from skel_action_ros.io.drivers.tf import gather
from skel_action_ros.io.drivers.tf.names import LINKS, BodyName, parse_frame
from skel_action_ros.io.drivers.workspace import UNSETTLED
from skel_action_ros.io.transforms import MAX_FRAMES, TransformParser
from skel_action_ros.jit import bind
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.limits import MAX_BODIES

NO_STATIC = "no_static"  # the cause of a BadMessage that does show people

_UPRIGHT = 0.7  # the cosine of a trunk's lean, from which axes are taken to be the right ones


class TfDecoder(Decoder):
    """Give it /tf through `decode`. ROS4HRI also needs /tf_static, through `add_static`."""

    def __init__(self, settings: InputSettings, ros1: bool = False) -> None:
        super().__init__()
        self._settings, self._parser = settings, TransformParser(ros1)
        trees = np.zeros(1, gather.TREE)
        self._tree = trees[0]
        self._table = np.zeros(gather.NAMES, gather.NAME)
        self._bodies = np.zeros(MAX_BODIES, gather.BODY)
        self._slots: dict[BodyName, int] = {}
        self._names: dict[int, str] = {}  # by hash: all in the table, and all that links hang from
        self._explained = 0
        self._links = np.zeros((MAX_BODIES, len(LINKS)), gather.LINK)
        state = trees, self._table, self._bodies, self._links, self._work
        parsed = self._parser.bounds, self._parser.numbers
        self._gather = bind(gather.gather, (*state, *parsed), like=(b"", 0, False, 0))

    def add_static(self, data: bytes) -> None:
        """Take in a message from /tf_static."""
        self._take(data, True, 0)

    def decode(self, data: bytes, first: int = 0) -> int | None:
        status = self._take(data, False, first)
        if status == UNSETTLED:
            self._settle()
            status = self._gather(data, 0, False, first)
        if status == gather.NO_STATIC:
            raise BadMessage(
                NO_STATIC,
                "ROS4HRI's wrists come from /tf_static, which was not recorded or is not heard: "
                "record or forward it together with /tf",
            )
        return status if status >= 0 else None

    def _take(self, data: bytes, static: bool, first: int) -> int:
        count = self._parser.parse(data)
        while (status := self._gather(data, count, static, first)) == gather.NEW_NAMES:
            self._explain(data, count)
        return status  # type: ignore[no-any-return]

    def _explain(self, data: bytes, count: int) -> None:
        """Tell the table what this message's names stand for, or else empty it to make room."""
        places = self._tree["places"][:count].ravel().tolist()
        names = dict(zip(places, self._parser.names(data, count), strict=True))
        parts = {place: parse_frame(name) for place, name in names.items()}
        named = dict.fromkeys(part[0] for part in parts.values() if part)
        if len(named) > MAX_BODIES:
            self._empty_table()
            raise cdr.refusal(cdr.CROWDED, data)
        if self._make_room(named) or self._explained >= MAX_FRAMES:
            self._empty_table()
            return
        self._explained += int((self._table["body"][list(parts)] == gather.UNEXPLAINED).sum())
        for place, part in parts.items():
            code = int(self._table["hash"][place])
            self._names[code] = names[place]
            body, link = (self._slots[part[0]], part[1]) if part else (gather.NO_BODY, 0)
            self._table[place] = code, body, link

    def _make_room(self, named: dict[BodyName, None]) -> bool:
        """Give each body a slot. Returns whether any was taken from one that is long silent."""
        new, taken = [body for body in named if body not in self._slots], False
        for body in new:
            slot = len(self._slots)
            if slot == MAX_BODIES:
                used = self._bodies["used"].tolist()
                oldest = min(self._slots.keys() - named.keys(), key=lambda b: used[self._slots[b]])
                slot, taken = self._slots.pop(oldest), True
            self._slots[body] = slot
            now = self._tree["messages"]
            self._bodies[slot] = ids.encode(body.id), body.id.isdigit(), now, 0, 0, 0, np.nan
        self._tree["slots"] = len(self._slots)
        return taken

    def _empty_table(self) -> None:
        self._table["hash"] = 0
        parents = self._names.keys() & set(np.unique(self._links["parent_hash"]).tolist())
        self._names, self._explained = {code: self._names[code] for code in parents}, 0

    def _settle(self) -> None:
        """Choose the axes for the frame that the kernel has just gathered."""
        tree, work = self._tree, self._work[0]
        frame = self._names[int(tree["frame"])]
        name, axes = "ros4hri" if tree["hri"] else "skeleton", parse_axes(self._convention(frame))
        layout = replace(find_layout("skeleton"), name=name, axes=axes).adjusted(self._settings)
        work["sources"], work["matrix"] = layout.sources, layout.matrix
        tree["settled"] = True
        tree["judges_sides"] = not (tree["hri"] or self._settings.swap_sides)
        self._use(layout, frame)

    def _convention(self, frame: str) -> str:
        """Trackers write their own axes under whatever name the camera's frame has.

        hri_body_detect's are optical, with the hips at y = 0. NiTE 2's trackers have y up.
        """
        points, promised = self._work["points"][0], convention_of_frame(frame)
        hips = points[[j.LEFT_HIP, j.RIGHT_HIP]].mean(axis=0)
        trunk = points[[j.LEFT_SHOULDER, j.RIGHT_SHOULDER]].mean(axis=0) - hips
        if self._tree["hri"] and (not promised or abs(hips[1]) < 1e-5):
            choices = ["optical", "body"]
        elif not promised and self._is_nite(int(self._tree["first_slot"])):
            choices = ["kinect", "body", "optical"]
        else:
            choices = [promised or "body"]
        up = mounting(self._settings.camera_roll, self._settings.camera_pitch)[2]
        least = _UPRIGHT * float(np.linalg.norm(trunk))
        upright = (choice for choice in choices if up @ parse_axes(choice) @ trunk > least)
        return next(upright, promised or choices[0])

    def _is_nite(self, slot: int) -> bool:
        return any(body.id_first for body, own in self._slots.items() if own == slot)
