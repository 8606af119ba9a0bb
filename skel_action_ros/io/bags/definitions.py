"""Message definitions for `rosbags`: the standard ones, and the drivers' own."""

from functools import cache
from pathlib import Path

import yaml
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

_OLDER_NAMES = {"zed_msgs": "zed_interfaces", "yolo_msgs": "yolov8_msgs"}


def driver_definitions() -> dict[str, str]:
    """The text of each `.msg` file, by type name."""
    packages = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    return {
        f"{name}/msg/{message}": "\n".join(fields)
        for package, messages in packages.items()
        for name in (package, _OLDER_NAMES.get(package, package))
        for message, fields in messages.items()
    }


@cache
def typestore(package: str) -> Typestore:
    """Jazzy's types, whose fields are also Humble's, and those of `package` if it is a driver's."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types = {}
    for name, text in driver_definitions().items():
        if name.startswith(f"{package}/"):
            types.update(get_types_from_msg(text, name))
    store.register(types)
    return store
