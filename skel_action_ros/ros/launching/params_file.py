"""Read the two nodes' settings from a ROS parameter file that may serve a whole robot."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from skel_action_ros.errors import SkelActionError
from skel_action_ros.settings.graph import GraphSettings
from skel_action_ros.settings.nodes import NODE_GROUPS, declarations

_PARAMETERS = "ros__parameters"
_MAX_BYTES = 4 * 2**20
_MAX_SECTIONS = 10_000  # YAML aliases can make a small file a huge tree
_KNOWN = declarations(*(group for groups in NODE_GROUPS.values() for group in groups))
_KNOWN["use_sim_time"] = GraphSettings.describe()["use_sim_time"]


def read_params(path: Path, namespace: str) -> dict[str, Any]:
    """The checked values for the nodes in the absolute `namespace`, wherever each is written.

    A section that names a node beats a wildcard, and one that names its namespace beats both.
    Wildcard sections may hold other nodes' parameters; those that name ours may not.
    """
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise SkelActionError(f"it is over {_MAX_BYTES >> 20} MiB, so not a parameter file")
        sections = _sections(yaml.safe_load(path.read_bytes()))
        values: dict[str, Any] = {}
        for pattern, section in sorted(sections, key=lambda found: _precedence(found[0])):
            if any(_matches(pattern, f"{namespace.rstrip('/')}/{node}") for node in NODE_GROUPS):
                values.update(_checked(section, strict=not pattern.endswith("*")))
        return values
    except OSError as error:
        raise SkelActionError(f"cannot read the params_file {path}: {error.strerror}") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise SkelActionError(f"{path}: {' '.join(str(error).split())}") from error


def _sections(document: Any) -> list[tuple[str, Any]]:
    """Each `ros__parameters`, with the keys above it joined into a node's name."""
    sections, pending = [], [("", {} if document is None else document)]
    for name, tree in pending:
        if not isinstance(tree, dict) or len(pending) > _MAX_SECTIONS:
            raise SkelActionError(
                f"{name or 'the text'} is not under `NODE_NAME:` and `{_PARAMETERS}:`; "
                "start from config/recognize.yaml"
            )
        for key, branch in tree.items():
            if key == _PARAMETERS and name:
                sections.append((name, branch or {}))
            else:
                pending.append((f"{name}/{str(key).strip('/')}" if name else str(key), branch))
    return sections


def _precedence(pattern: str) -> tuple[bool, int]:
    return not pattern.endswith("*"), sum("*" not in part for part in pattern.strip("/").split("/"))


def _matches(pattern: str, node: str) -> bool:
    """ROS's wildcards. A relative name matches in any namespace."""
    wildcards = {"**": "(/[^/]+)*", "*": "/[^/]+"}
    pattern = re.sub(r"(/\*\*)+", "/**", pattern if pattern.startswith("/") else f"/**/{pattern}")
    parts = (wildcards.get(part, "/" + re.escape(part)) for part in pattern.split("/") if part)
    return re.fullmatch("".join(parts), node) is not None


def _checked(section: Any, strict: bool) -> Iterator[tuple[str, Any]]:
    if not isinstance(section, dict):
        raise SkelActionError(f"{_PARAMETERS} must hold lines such as `sensitivity: 0.5`")
    for key, value in section.items():
        name = str(key).strip().lower()
        if name in _KNOWN:
            if value is not None:
                yield name, _KNOWN[name].parse(value)
        elif strict and name in GraphSettings.describe():
            raise SkelActionError(f"{name} is not a node's parameter: give it as an argument")
        elif strict:
            raise SkelActionError(f"there is no parameter {key!r}: choose from {', '.join(_KNOWN)}")
