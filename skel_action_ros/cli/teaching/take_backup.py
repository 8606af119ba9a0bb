"""Live takes are written to disk as they come, and stay there until a model holds them."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from skel_action_ros.body.recording import Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.recordings import write_recordings


class TakeBackup:
    """A folder of skeleton CSV beside the output; on a full disk, among the temporary files."""

    def __init__(self, output: Path, warn: Callable[[str], None]) -> None:
        self._output, self._warn = output, warn
        self._folders: dict[Path | None, Path] = {}
        self._files: dict[Recording, Path] = {}
        self._count = 0

    @property
    def folders(self) -> list[Path]:
        """Those that hold a take."""
        return sorted({path.parent for path in self._files.values()})

    @property
    def labels(self) -> list[str]:
        """Those that have a take."""
        return list(dict.fromkeys(span.label for take in self._files for span in take.spans))

    def keep(self, take: Recording) -> None:
        """Write a take. If no disk has room, teaching goes on from memory."""
        self._count += 1
        for place in (self._output.parent, None):
            try:
                path = self._folder(place) / f"{self._count:02}.csv"
                write_recordings([take], path)
            except (SkelActionError, OSError) as error:
                cause = error
            else:
                self._files[take] = path
                return
        self._warn(f"{cause}: free some space before the last take")

    def drop(self, take: Recording) -> None:
        """Remove a take that is not wanted."""
        if path := self._files.pop(take, None):
            path.unlink(missing_ok=True)

    def release(self) -> None:
        """Remove all, now that a saved model holds the takes."""
        self._files.clear()
        self.tidy()

    def tidy(self) -> None:
        """Remove the folders that hold no take."""
        for folder in set(self._folders.values()) - set(self.folders):
            with suppress(OSError):
                shutil.rmtree(folder)

    def _folder(self, place: Path | None) -> Path:
        if place not in self._folders:
            prefix = f"{self._output.stem[:100]}_takes_"
            self._folders[place] = Path(tempfile.mkdtemp(prefix=prefix, dir=place))
        return self._folders[place]
