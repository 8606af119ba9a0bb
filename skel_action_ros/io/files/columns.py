"""The usual spellings of columns and joints. Letter case, spaces and punctuation do not count."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from skel_action_ros.body.layouts import builtin_layouts

# Of each kind of column, the first that a table has is taken.
TIME = (
    "time", "timestamp", "stamp", "seconds", "t", "ts", "datetime", "elapsed", "elapsed_time",
    "relative_time", "frame_time", "device_timestamp", "unix_time", "header_stamp",
)  # fmt: skip
FRAME = ("frame", "frame_number", "frame_num", "frame_no", "frame_index", "frame_idx", "frame_id")
PERSON = ("person", "person_id", "track_id", "body_id", "tracking_id", "skeleton_id", "body_index")
SUBJECT = ("subject", "subject_id", "participant", "participant_id", "performer")
LABEL = tuple(
    word + end
    for word in ("label", "action", "activity", "gesture", "class", "annotation")
    for end in ("", "s", "_label", "_name")
)
JOINT = tuple(
    word + end
    for end in ("_name", "", "_type", "_id", "_index", "_idx")
    for word in ("joint", "landmark", "keypoint", "marker", "point", "bone")
)
JOINT += ("name",)
START, END = (
    tuple(word + end for word in words for end in ("", "_time", "_stamp", "_offset"))
    for words in (("start", "begin", "onset", "from"), ("end", "stop", "finish", "to"))
)

# Seconds in each unit that may follow a time's name.
TIME_UNITS = {
    spelling: seconds
    for seconds, spellings in {
        1.0: "s sec secs seconds",
        1e-3: "ms msec millis milliseconds",
        1e-6: "us μs usec micros microseconds",
        1e-7: "ticks 100ns",
        1e-9: "ns nsec nanos nanosec nanoseconds",
    }.items()
    for spelling in spellings.split()
}

CONFIDENCE = "c"  # a point's fourth value, beside x, y and z
_CONFIDENCE = "confidencelevel|confidence|conf|visibility|vis|score|trackingstate|state|c|v"

# Further names of the layouts' points, without their side.
_PARTS = {
    "shoulder": ("sho", "shldr"),
    "elbow": ("elb",),
    "wrist": ("wri",),
    "knee": ("kne",),
    "ankle": ("ank",),
    "toe": ("footindex",),
    "spine_navel": ("spinenaval", "navalspine"),
    "spine_chest": ("chestspine",),
    "hip_center": ("hipcentre",),
    "shoulder_center": ("shouldercentre",),
}
# Words around a point's name that say nothing of which it is.
_FILLER = re.compile(
    "k4abt|jointtype|(joint|landmark|keypoint)(s(?![hp]))?|position|pos(e(?!lb|ye|ar))?"
    "|world|skeleton|body|3d"
)
_UNIT_NOTE = re.compile(r"[(\[]\s*[a-z]{0,12}(m|met(er|re)s?)\s*[)\]]", re.IGNORECASE)
_WAYS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<before>.*?)(?P<value>[xyz])(?P<after>(pos|position|world)?)(mm|cm|m)?",
        r"(?P<before>(pos|position|world)?)(?P<value>[xyz])(?P<after>.+)",
        rf"(?P<before>.*?)(?P<value>{_CONFIDENCE})(?P<after>)",
        rf"(?P<before>)(?P<value>{_CONFIDENCE})(?P<after>.+)",
    )
]
_LONGEST_NAME = 100  # characters


class Coordinate(NamedTuple):
    """What a column holds."""

    point: str | int  # a layout's name for it, or its number; empty in a table of a row a joint
    value: str  # x, y, z or CONFIDENCE
    series: str  # what stands beside a number, and tells `pose_3` from `face_3`
    in_world: bool  # as opposed to in the image


def squashed(name: str) -> str:
    """Only the letters and digits of `name`, in lower case."""
    return "".join(filter(str.isalnum, name.casefold()))


@cache
def _points() -> dict[str, str]:
    """The layouts' name for each squashed spelling of a point."""
    found = {}
    for point in {point for layout in builtin_layouts().values() for point in layout.joints}:
        side, _, part = (
            point.partition("_") if point.startswith(("left_", "right_")) else ("", "", point)
        )
        for name in (squashed(part), *_PARTS.get(part, ())):
            for mark in {side, side[:1]}:
                found[mark + name] = found[name + mark] = point
    return found


def point_named(name: str) -> str | None:
    """The layouts' name for a joint such as `LShoulder`, `SHOULDER_LEFT` or `ann:l_sho`."""
    plain = _FILLER.sub("", squashed(re.split("[:/]", name)[-1]))
    return _points().get(plain) or _points().get(plain.strip("0123456789"))


@lru_cache(4096)
def coordinate(cell: str) -> Coordinate | None:
    """The meaning of a header such as `HipCenterX`, `x_nose` or `L11_visibility`, if it has one."""
    if len(cell) > _LONGEST_NAME:
        return None
    name = squashed(_UNIT_NOTE.sub("", re.sub(r"^.*[:/](?=.{4})", "", cell)))
    for found in filter(None, (way.fullmatch(name) for way in _WAYS)):
        rest, value = found["before"] + found["after"], found["value"]
        value, in_world = value if value in "xyz" else CONFIDENCE, "world" in rest
        if point := point_named(rest):
            return Coordinate(point, value, "", in_world)
        if numbered := re.fullmatch(r"(\D*)(\d{1,3})(\D*)", rest):
            return Coordinate(int(numbered[2]), value, numbered[1] + numbered[3], in_world)
        if not _FILLER.sub("", rest):
            return Coordinate("", value, "", in_world)
    return None
