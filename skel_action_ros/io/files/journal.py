"""Frames on the disk as they come, for a recording that can only be written once it has ended."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkstemp

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.csv_writer import write_csv, write_rows
from skel_action_ros.io.timeline import stamped


@contextmanager
def journal(path: Path) -> Iterator[Callable[[Frames], None]]:
    """Yield a function that adds frames to the skeleton CSV `NAME.*.partial.csv` beside `path`.

    It is removed unless a kill or an error ends the block while it holds somebody.
    """
    name, needed = "", False

    def add(frames: Frames) -> None:
        nonlocal needed
        write_rows(file, Recording("", stamped(frames)), [])
        file.flush()
        os.fsync(file.fileno())
        needed |= len(frames.ids) > 0

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, name = mkstemp(".partial.csv", f"{path.stem[:64]}.", path.parent)
        with open(descriptor, "wb") as file:
            write_csv(file, [], [], several=False)
            yield add
        needed = False
    except (OSError, SkelActionError) as error:
        cause = f"cannot write {path}: {error}" if isinstance(error, OSError) else str(error)
        raise SkelActionError(cause + f"; what came before is in {name}" * needed) from error
    finally:
        if name and not needed:
            Path(name).unlink()
