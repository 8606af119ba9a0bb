"""Which joint of which body a TF frame's name stands for."""

import re
from typing import NamedTuple

from skel_action_ros.body.joints import JOINTS

# ROS4HRI's link for each of our joints. Its `torso` is at the height of the shoulders, so ours is
# derived instead, like the neck.
_LIMBS = ("shoulder elbow wrist", "hip knee ankle")
ROS4HRI = ("head", "", "", *(f"{s}_{j}" for limb in _LIMBS for s in "lr" for j in limb.split()))

_BETWEEN = ("waist", "r_head", "y_head", "p_head")
_BETWEEN_LIMBS = (f"{s}_{a}_{j}" for s in "lr" for a in "yp" for j in ("shoulder", "hip"))

# Every link that a body may have. Our own joints come first, so they keep their indices.
LINKS = (*JOINTS, "body", *ROS4HRI[3:], *_BETWEEN, *_BETWEEN_LIMBS)
ROOT = LINKS.index("body")  # only ROS4HRI has it

_JOINT = "|".join(JOINTS)
_SPELLINGS = (
    rf"(?P<prefix>.*/)?(?P<link>{'|'.join(LINKS)})_(?P<id>[^/]+)",
    rf"(?P<prefix>.*?_)(?P<link>{_JOINT})_(?P<id>[0-9]+)",
    rf"(?P<prefix>.*?)(?P<id>[0-9]+)[/_](?P<link>{_JOINT})",
)
_PATTERNS = tuple(map(re.compile, _SPELLINGS))


class BodyName(NamedTuple):
    """What the names of one body's frames have in common."""

    prefix: str
    id: str
    id_first: bool  # as in `kinect/user_1/head`, which NiTE 2's trackers write


def parse_frame(name: str) -> tuple[BodyName, int] | None:
    """The body, and the index in LINKS. None for any other frame."""
    for pattern in _PATTERNS:
        if match := pattern.fullmatch(name):
            id_first = match.start("id") < match.start("link")
            body = BodyName(match["prefix"] or "", match["id"], id_first)
            return body, LINKS.index(match["link"])
    return None
