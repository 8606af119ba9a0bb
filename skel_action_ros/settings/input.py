"""Where skeletons come from, and what mends a camera's mounting."""

from dataclasses import dataclass

from skel_action_ros.settings.declare import Group, setting
from skel_action_ros.settings.limits import MAX_RATE

DRIVER_NAMES = (
    "azure",
    "zed",
    "yolo",
    "nuitrack",
    "tf",
    "pose_array",
    "marker_array",
    "point_cloud",
)
OF_RECORDINGS = ("file_rate", "start", "end")  # settings that mean nothing for a live topic

_LATEST = 1e11  # seconds


@dataclass(frozen=True)
class InputSettings(Group):
    """The same for a live topic and for a recording."""

    driver: str = setting(
        "auto",
        "The kind of tracker. `auto` takes the only skeleton topic that there is.",
        choices=("auto", *DRIVER_NAMES),
    )
    topic: str = setting("", "The skeleton topic. Empty finds it.")
    layout: str = setting(
        "auto", "The order of the joints: a built-in layout or a YAML file. `auto` tells by itself."
    )
    axes: str = setting(
        "auto",
        "Where the input's x, y and z point: body, optical, kinect, openni, opengl, or three "
        "words such as right,down,forward. `auto` goes by the frame's name and the layout, "
        "and in a recording by the bodies too.",
    )
    mirrored: bool = setting(
        False, "The tracker sees a mirror image, so that a right hand acts as a left one."
    )
    swap_sides: bool = setting(
        False, "The tracker calls the person's right side left, so that they seem to face away."
    )
    camera_roll: float = setting(
        0.0,
        "How far the camera is turned clockwise, seen from behind. 180 is upside down.",
        unit="degrees",
        limits=(-180, 180),
    )
    camera_pitch: float = setting(
        0.0,
        "How far the camera looks down. Only a steep tilt needs it.",
        unit="degrees",
        limits=(-90, 90),
    )
    file_rate: float = setting(
        0.0,
        "The frame rate of a file that has no times, which cannot be read without it.",
        unit="Hz",
        limits=(0, MAX_RATE),
    )
    start: float = setting(
        0.0,
        "Read a recording from this time, as `recognize` prints it. A time before the first "
        "frame's stamp counts from that frame.",
        unit="seconds",
        limits=(0, _LATEST),
    )
    end: float = setting(
        0.0, "Read a recording up to this time. 0 is its end.", unit="seconds", limits=(0, _LATEST)
    )
