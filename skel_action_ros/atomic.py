"""Write a file so that a crash or a full disk leaves the old one or the new one, never half."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from skel_action_ros.errors import SkelActionError


def check_writable(path: Path, force: bool) -> None:
    """Refuse, before any work, an output that is there already or could not be written."""
    if path.exists() and not force:
        raise SkelActionError(f"{path} exists: choose another name, or give --force to replace it")
    if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
        raise SkelActionError(f"{path} is read-only: choose another name, or make it writable")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise SkelActionError(f"cannot write {path}: choose another folder than {folder}")


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` once the block ends without an error.

    Only its owner can read a new file that is `private`.
    """
    mode = 0o600 if private else 0o666
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise SkelActionError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if partial.exists():
            partial.unlink()
