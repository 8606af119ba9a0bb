"""The graph as plain data, for both `skel-action run` and the launch file. It needs no ROS."""

import json
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from skel_action_ros.errors import SkelActionError
from skel_action_ros.paths import expanded
from skel_action_ros.ros.launching.params_file import read_params
from skel_action_ros.settings.graph import GRAPH_GROUPS, GraphSettings
from skel_action_ros.settings.nodes import CLASSIFIER_NODE, FEATURE_NODE, declarations
from skel_action_ros.settings.recognition import BUNDLED_NAMES

BOTH_NODES = "action_recognizer"
PLAYER_NODE = "skeleton_player"

REFUSED = 2  # the exit status of a process that would fail again if it were restarted
REFUSAL_FILE = "refusal"
RESPAWN_DELAY = 1.0  # seconds


class Next(Enum):
    """What follows when a process ends."""

    CARRY_ON = auto()
    RESPAWN = auto()
    FINISH = auto()
    FAIL = auto()


class Process(NamedTuple):
    """A command, to which the launcher adds the namespace as ROS arguments."""

    name: str
    command: list[str]
    after_success: Next
    after_failure: Next

    def after(self, status: int) -> Next:
        """What its exit with `status` calls for."""
        if status == REFUSED and self.after_failure is Next.RESPAWN:
            return Next.FAIL
        return self.after_failure if status else self.after_success


class Orders(NamedTuple):
    """What the graph tells each of its processes. A node started by hand has the defaults."""

    values: Mapping[str, Any] = {}  # settings that beat ROS's own parameters
    folder: str = ""  # private to the user and the launch; it outlives a respawn
    replay: str = ""  # the private prefix of a bag's topics
    parent: int = 0  # the launcher's process id


class Graph:
    """The processes for the `given` settings, in which None means not given.

    `within` is a namespace that an including launch file has pushed.
    """

    def __init__(self, given: Mapping[str, Any], python: str, within: str = "") -> None:
        known = declarations(*GRAPH_GROUPS)
        values = {n: known[n].parse(given[n]) for n in known if given.get(n) is not None}
        settings = GraphSettings.pick(values)
        self.namespace = absolute_namespace(settings.namespace, within)
        if settings.params_file:
            values = read_params(expanded(settings.params_file), self.namespace) | values
        for name in ("bag", "model"):
            if values.get(name, "") not in ("", *BUNDLED_NAMES):
                values[name] = _existing(name, str(values[name]))
        if settings.rviz and not shutil.which("rviz2"):
            raise SkelActionError("rviz2 is not on the PATH: install it, or leave rviz out")

        # The folder goes when this object does, or the interpreter.
        self._folder = tempfile.TemporaryDirectory(prefix="skel_action_ros-launch-")
        replay = f"_replay_{secrets.token_hex(4)}" if settings.bag else ""
        orders = json.dumps(Orders(values, self._folder.name, replay, os.getpid()))

        def ours(name: str, after_success: Next, after_failure: Next) -> Process:
            command = [python, "-m", "skel_action_ros.ros.launching.main", name, orders]
            return Process(name, command, after_success, after_failure)

        # A restart in the middle of a bag would lose frames.
        ended = Next.FAIL if settings.bag else Next.RESPAWN
        nodes = [BOTH_NODES] if settings.single_process else [FEATURE_NODE, CLASSIFIER_NODE]
        self.processes = [ours(name, ended, ended) for name in nodes]
        if settings.bag:
            self.processes.append(ours(PLAYER_NODE, Next.FINISH, Next.FAIL))
        if settings.rviz:
            view = Path(__file__).with_name("recognize.rviz")
            command = ["rviz2", "-d", str(view), "-f", view_frame(self.namespace)]
            self.processes.append(Process("rviz2", command, Next.CARRY_ON, Next.CARRY_ON))

    def failure(self, process: Process, status: int) -> SkelActionError:
        """Why the graph must stop, in the words of the process that refused, if one did."""
        refusal = Path(self._folder.name, f"{process.name}.{REFUSAL_FILE}")
        said = refusal.read_text() if refusal.exists() else ""
        return SkelActionError(said or f"{process.name} stopped with status {status}")

    def close(self) -> None:
        """Remove what the nodes remembered."""
        self._folder.cleanup()


def absolute_namespace(namespace: str, within: str = "") -> str:
    """`namespace` under `within`, unless a bringup file pushed the same one and passed it on."""
    inner, outer = (
        [part for part in name.strip().split("/") if part] for name in (namespace, within)
    )
    if not all(re.fullmatch(r"[A-Za-z_]\w*", part, re.ASCII) for part in inner):
        raise SkelActionError(
            f"namespace cannot be {namespace!r}: use letters, digits and _, starting with a letter"
        )
    if inner and (namespace.startswith("/") or outer[-len(inner) :] == inner):
        return "/" + "/".join(inner if namespace.startswith("/") else outer)
    return "/" + "/".join(outer + inner)


def view_frame(namespace: str) -> str:
    """The upright TF frame that RViz looks from, whatever the camera calls its own."""
    return f"{namespace}/skeleton_view".lstrip("/")


def _existing(name: str, given: str) -> str:
    path = expanded(given).absolute()
    if not path.exists():
        raise SkelActionError(f"the {name} {path} does not exist: check the path")
    return str(path)
