"""Tell a layout from the points themselves."""

from collections.abc import Sequence

import numpy as np

from skel_action_ros.arrays import Array
from skel_action_ros.body.layouts import Layout, builtin_layouts
from skel_action_ros.body.proportions import mostly_human
from skel_action_ros.io.cdr import BadMessage


def choose_layout(groups: Sequence[Array], usual: Sequence[str], others: bool = True) -> Layout:
    """The layout of `groups`, each the points (n, 3) of one body or of several end to end.

    Of the built-in layouts whose size fits, it is the only one that makes people of the points.
    One of the `usual` layouts wins a tie, and is taken on its size alone.
    """
    layouts = builtin_layouts()
    fitting = [
        layout
        for name, layout in layouts.items()
        if (others or name in usual) and not any(len(group) % len(layout) for group in groups)
    ]
    human = [layout for layout in fitting if _makes_people(layout, groups)]
    for layout in human or fitting:
        if layout.name in usual:
            return layout
    if len(human) == 1:
        return human[0]
    sizes = " and ".join(map(str, sorted({len(group) for group in groups})[:3]))
    if human:
        names = " or ".join(layout.name for layout in human)
        raise BadMessage("layout", f"{sizes} points could be {names}: set `layout` to one")
    raise BadMessage(
        "not_skeleton",
        f"{sizes} points make no person in any known joint order: if they are a skeleton, "
        "set `layout` to its name or YAML file",
    )


def _makes_people(layout: Layout, groups: Sequence[Array]) -> bool:
    bodies = np.concatenate([group.reshape(-1, len(layout), 3) for group in groups])
    return mostly_human(layout.to_joints(bodies))
