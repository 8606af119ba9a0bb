"""Where a command may write a drawing or an animation."""

from pathlib import Path

from skel_action_ros.atomic import check_writable
from skel_action_ros.errors import SkelActionError


def check_picture(path: Path, suffix: str, force: bool) -> None:
    """Refuse a name of another kind, such as the recording's own, even with `force`."""
    if path.suffix.lower() != suffix:
        raise SkelActionError(f"the picture is a {suffix[1:].upper()}: end {path} in {suffix}")
    check_writable(path, force)
