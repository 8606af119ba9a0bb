"""Check the installation: libraries, ROS, the kernels' cache and the model. It needs no ROS."""

import os
import platform
import re
import sys
from collections.abc import Iterator
from importlib import import_module, metadata
from importlib.util import find_spec
from typing import NamedTuple

from skel_action_ros import __version__
from skel_action_ros.errors import SkelActionError
from skel_action_ros.ros.installed import require_ros

# The module, its name for pip, the oldest version that works, and what needs it.
_LIBRARIES = (
    ("numpy", "numpy", (1, 21), "everything"),
    ("numba", "numba", (0, 55), "everything"),
    ("yaml", "pyyaml", (5,), "everything"),
    ("rosbags", "rosbags", (0, 11), "bags"),
    ("tqdm", "tqdm", (4,), "bags and training"),
    ("scipy", "scipy", (1, 8), "training"),
    ("sklearn", "scikit-learn", (0, 23), "training"),
    ("matplotlib", "matplotlib", (3, 5), "plots"),
)


class Check(NamedTuple):
    """One finding. If it is not `good`, the text ends with the remedy."""

    good: bool
    subject: str
    text: str


def check_installation(model: str, method: str | None) -> Iterator[Check]:
    """Each check in turn. Those that need numba are left out if it does not load."""
    python = f"Python {platform.python_version()} on {platform.machine()}, {sys.executable}"
    yield Check(True, "package", f"skel_action_ros {__version__}, {python}")
    libraries = [_library(*entry) for entry in _LIBRARIES]
    if versions := [check.text for check in libraries if check.good]:
        yield Check(True, "libraries", ", ".join(versions))
    yield from (check for check in libraries if not check.good)
    yield _ros()
    if all(check.good for check in libraries[:3]):
        yield _cache()
        yield _model(model, method)


def _library(module: str, name: str, oldest: tuple[int, ...], purpose: str) -> Check:
    if find_spec(module) is None:
        return Check(False, name, f"is missing, and is needed for {purpose}: pip install {name}")
    try:
        if module == "numba":
            import_module("skel_action_ros.jit")  # which loads it as the nodes do
        version = getattr(import_module(module), "__version__", None) or metadata.version(name)
    except Exception as error:  # a mismatched library can raise anything
        return Check(False, name, f"fails to load ({error}): pip install --upgrade {name}")
    if tuple(map(int, re.findall(r"\d+", version))) < oldest:
        return Check(False, name, f"{version} is too old: pip install --upgrade {name}")
    return Check(True, name, f"{name} {version}")


def _ros() -> Check:
    try:
        require_ros()
        middleware = import_module("rclpy.utilities").get_rmw_implementation_identifier()
    except SkelActionError as error:
        return Check(False, "ros", str(error))
    except ImportError as error:
        cause = str(error).splitlines()[0]
        return Check(False, "ros", f"rclpy fails to load ({cause}): use your ROS's own Python")
    distribution, domain = os.environ.get("ROS_DISTRO", "wheels"), os.environ.get("ROS_DOMAIN_ID")
    typed = "" if find_spec("vision_msgs") else "; no vision_msgs, so no action/detections"
    return Check(True, "ros", f"{distribution}, {middleware}, domain {domain or 0}{typed}")


def _cache() -> Check:
    from skel_action_ros.jit import cache_folder

    folder = cache_folder()
    if folder.name != "skel_action_ros":
        remedy = "set NUMBA_CACHE_DIR to a lasting folder that only you can write"
        return Check(False, "cache", f"{folder} is temporary, so starts may be slow: {remedy}")
    if not any(folder.rglob("*.nbi")):
        return Check(False, "cache", f"{folder} is empty, so a start is slow: run skel-action warm")
    return Check(True, "cache", str(folder))


def _model(name: str, method: str | None) -> Check:
    from skel_action_ros.recognize.model import open_model

    try:
        model = open_model(name, method)
    except SkelActionError as error:
        return Check(False, "model", str(error))
    return Check(True, "model", f"{model.source}: {model.method}, {len(model.labels)} actions")
