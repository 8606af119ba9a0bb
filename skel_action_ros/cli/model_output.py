"""Where a command may write a model, and what it tells the user about the file."""

from collections.abc import Iterable
from pathlib import Path

from skel_action_ros.atomic import check_writable
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.labels import is_label_table
from skel_action_ros.paths import among_inputs
from skel_action_ros.recognize.model import BUNDLED, Model, read_description
from skel_action_ros.text import listed


def check_output(path: Path, force: bool, inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse, before any work, a place that holds a file, unless that is the model to fit again.

    Not even `force` replaces one of the `inputs`, or a file among them, unless it is a model.
    """
    if path.resolve().parent == BUNDLED.resolve():
        raise SkelActionError(f"{path} is among the bundled models: choose another folder")
    if is_label_table(path):
        raise SkelActionError(
            f"{path} is the name of a label table: choose another, such as my.npz"
        )
    if path.is_dir() or not path.parent.is_dir():
        raise SkelActionError(f"cannot write {path}: give a file's name in a folder that exists")
    check_writable(path, force=True)
    if not path.exists() or not path.stat().st_size:
        return
    is_input = among_inputs(path, inputs)
    if force and not is_input:
        return
    try:
        read_description(path)
    except SkelActionError:
        if is_input:
            raise SkelActionError(f"{path} would replace the input: choose another name") from None
        raise SkelActionError(f"{path} exists and is no model: add --force to replace it") from None
    if not force and not is_input:
        raise SkelActionError(f"{path} is a model already: add --force to replace it")


class Output:
    """A model's file as it was when a command began, so that what another writes there is kept."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._found = self._version()

    def save(self, model: Model) -> None:
        """Write the model, and say whether it holds recordings of people."""
        if self._version() not in (self._found, None):
            raise SkelActionError(
                f"{self.path} was changed by something else meanwhile, and is left as it is: "
                "run the command again"
            )
        model.save(self.path)
        print(f"Wrote {self.path}: {listed(model.labels)}")
        if model.has_skeletons:
            print(
                "It keeps the skeletons that it was trained on. For a copy with only a few paths "
                "of the head, hands and feet: skel-action train MODEL --strip -o COPY"
            )
        elif "templates" in model.arrays:
            print("It keeps no skeletons, only a few paths of the head, hands and feet a label.")

    def _version(self) -> tuple[int, int] | None:
        if not self.path.exists():
            return None
        status = self.path.stat()
        return status.st_ino, status.st_mtime_ns
