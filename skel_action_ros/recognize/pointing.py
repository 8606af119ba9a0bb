"""Give `point` events, and people while they point, the ray that their rows carry."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from skel_action_ros.arrays import Record, Records
from skel_action_ros.body import ids
from skel_action_ros.features.ray import HELD_ORIGIN, ORIGIN
from skel_action_ros.recognize.events import POINT, Event, Pointing
from skel_action_ros.settings.limits import MAX_POINTING_RANGE


class Pointers:
    """The ray with which each open `point` started."""

    def __init__(self) -> None:
        self._started: dict[str, Pointing | None] = {}

    def attach(self, events: Sequence[Event], rows: Records) -> None:
        """Set `pointing` from the `rows` of the frames that gave the events.

        By its end the arm has dropped, so an end has the ray that was last held steady, or else
        that of its start.
        """
        points = [event for event in events if event.label == POINT]
        if not points:
            return
        rows = rows[np.isin(rows["stamp"], [event.stamp for event in points])]
        row_of = {(float(row["stamp"]), ids.decode(int(row["person"]))): row for row in rows}
        for event in points:
            row = row_of.get((event.stamp, event.person))
            if event.phase == "start":
                event.pointing = self._started[event.id] = None if row is None else ray_of(row)
            else:
                started = self._started.pop(event.id, None)
                event.pointing = (None if row is None else ray_of(row, HELD_ORIGIN)) or started


def rays_of(starts: Iterable[Event], rows: Records) -> dict[ids.Person, Pointing]:
    """The present ray of each person in one frame's `rows` who points, in the order of `starts`."""
    pointers = [start.person for start in starts if start.label == POINT]
    if not pointers or not len(rows):
        return {}
    index = {ids.decode(code): at for at, code in enumerate(rows["person"].tolist())}
    return {who: ray for who in pointers if who in index and (ray := ray_of(rows[index[who]]))}


def ray_of(row: Record, origin: int = ORIGIN) -> Pointing | None:
    """A row's present ray, or with `HELD_ORIGIN` the last that was held steady."""
    (x, y, z), (dx, dy, dz) = row["rays"][origin : origin + 2].tolist()
    if math.isnan(x + dx):
        return None
    floor = None
    if row["on_floor"] and z > 0 > dz and z * math.hypot(dx, dy) <= -dz * MAX_POINTING_RANGE:
        floor = round(x - dx * z / dz, 3), round(y - dy * z / dz, 3), 0.0
    direction = round(dx, 6), round(dy, 6), round(dz, 6)
    return Pointing((round(x, 3), round(y, 3), round(z, 3)), direction, floor)
