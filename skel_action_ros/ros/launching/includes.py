"""Tell the arguments that are meant for our launch file from those of other included files.

`launch` keeps all arguments in one dictionary, and an include leaves its own there unless a group
scopes it. After yolo_ros's file, `namespace` is `yolo`: our nodes would go there, unheard.
"""

import inspect
from collections.abc import Mapping
from functools import partial
from itertools import takewhile
from operator import is_not
from typing import Any

from launch.actions import (
    DeclareLaunchArgument,
    IncludeLaunchDescription,
    ResetLaunchConfigurations,
    SetLaunchConfiguration,
)
from launch.substitutions import TextSubstitution
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions

from launch import LaunchDescription
from skel_action_ros.errors import SkelActionError
from skel_action_ros.settings.graph import GRAPH_GROUPS
from skel_action_ros.settings.nodes import declarations

_SETTINGS = declarations(*GRAPH_GROUPS)
_ROBOT_WIDE = ("use_sim_time", "params_file")  # they mean the same in every launch file
_YOLO_ARGUMENT = "input_depth_info_topic"


def refuse_strays(context: Any) -> None:
    """Raise if a setting has a value that no file above ours gave it. Call it before declaring."""
    given, visits = context.launch_configurations, _visits()
    # A timer or an event handler cuts the path to the files above, whose arguments then look stray.
    if not visits or not (isinstance(visits[0][0], LaunchDescription) or _YOLO_ARGUMENT in given):
        return
    meant: set[str] = set()
    for action in (action for _, done in visits for action in done):
        if isinstance(action, DeclareLaunchArgument):
            meant.add(action.name)
        elif isinstance(action, SetLaunchConfiguration):
            meant.add(perform_substitutions(context, action.name))
        elif isinstance(action, ResetLaunchConfigurations):
            meant.update(given)
        elif isinstance(action, IncludeLaunchDescription):  # it may overwrite the bringup's own
            meant -= {_text(name) for name, value in action.launch_arguments if _text(value)}
    if strays := [f"{n}:={given[n]}" for n in _SETTINGS if n not in meant and _matters(n, given)]:
        raise SkelActionError(
            f"another included launch file has set {' '.join(strays)}, which would apply to "
            "skel_action_ros too: put that include in a GroupAction, or pass ours its own values"
        )


def _visits() -> list[tuple[Any, list[Any]]]:
    """The files and groups around ours, the outermost first, each with its actions so far.

    `launch` has no call for this. It visits actions by recursion, so the stack holds them.
    """
    frames = (found.frame.f_locals for found in reversed(inspect.stack(0)))
    return [
        (frame["entity"], list(takewhile(partial(is_not, current), frame["sub_entities"])))
        for frame in frames
        if (current := frame.get("sub_entity")) and {"entity", "sub_entities"} <= set(frame)
    ]


def _text(value: Any) -> str:
    """Empty unless it is written out, as opposed to passed on from another argument."""
    parts = normalize_to_list_of_substitutions(value)
    literal = all(isinstance(part, TextSubstitution) for part in parts)
    return "".join(part.text for part in parts) if literal else ""


def _matters(name: str, given: Mapping[str, str]) -> bool:
    if name in _ROBOT_WIDE or not given.get(name):
        return False
    try:
        return bool(_SETTINGS[name].parse(given[name]) != _SETTINGS[name].default)
    except SkelActionError:
        return True
