"""Command-line flags made from the declarations of settings."""

import argparse
from collections.abc import Collection

from skel_action_ros.settings.declare import Group


def add_settings(
    parser: argparse.ArgumentParser, *groups: type[Group], without: Collection[str] = ()
) -> None:
    """Add a flag for each setting. One that is not given is None, which `Group.pick` skips."""
    for group in groups:
        for name, declared in group.describe().items():
            if name in without:
                continue
            flag, text = "--" + name.replace("_", "-"), declared.summary.replace("%", "%%")
            if isinstance(declared.default, bool):
                parser.add_argument(flag, nargs="?", const="true", metavar="BOOL", help=text)
            else:
                parser.add_argument(flag, help=text)
