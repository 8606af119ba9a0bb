"""What a node must know again after a respawn: its lifecycle state, parameters and model.

It lies in the launch's own folder, which only the user can open and which goes with the launch.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from skel_action_ros.atomic import replacing
from skel_action_ros.errors import SkelActionError
from skel_action_ros.recognize.model import Model


class Memory:
    """With no `folder`, as for a node started by hand, nothing is kept."""

    def __init__(self, folder: str, node: str) -> None:
        self._file = Path(folder, f"{node}.json") if folder else None
        self._model = Path(folder, "model.npz") if folder else None
        self._whole = True
        self.state: str | None = None  # None on a first start
        self.values: Mapping[str, Any] = {}
        if self._file and self._file.exists():
            try:
                self.state, self.values = json.loads(self._file.read_bytes())
            except ValueError:
                # Something could not be kept. Publishing nothing is the safe guess.
                self.state = "inactive"

    @property
    def model(self) -> str | None:
        """On a respawn, a copy of the model that was running. Its own file may have changed."""
        return str(self._model) if self.state and self._model and self._model.exists() else None

    def keep(self, state: str, values: Mapping[str, Any]) -> None:
        """Record the node's state, before the change is confirmed to whoever asked for it."""
        if self._file and self._whole:
            try:
                with replacing(self._file) as file:
                    file.write(json.dumps([state, values]).encode())
            except SkelActionError:
                self._spoil(self._file)

    def keep_model(self, model: Model) -> None:
        """Copy the model that now runs."""
        if self._file and self._model:
            try:
                model.save(self._model)
                self._whole = True
            except SkelActionError:
                self._whole = False
                self._spoil(self._file)

    @staticmethod
    def _spoil(file: Path) -> None:
        """Empty the record, which takes no space even on a full disk."""
        with suppress(OSError):
            file.touch()
            os.truncate(file, 0)
