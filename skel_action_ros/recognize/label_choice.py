"""What to say when somebody asks for a label that the model lacks."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from skel_action_ros.errors import SkelActionError
from skel_action_ros.recognize.model import Model, read_description
from skel_action_ros.text import listed


def remedy(label: str, labels: Sequence[str]) -> str:
    """The `labels` that there are, and the bundled model that has `label`, if one does."""
    choices = f"choose from {listed(labels)}"
    for name in ("bundled", "kard"):
        with suppress(SkelActionError):
            if label in read_description(name).labels:
                return f"launch with model:={name} (or --model {name}), which has it, or {choices}"
    return choices


def check_known(setting: str, labels: Iterable[str], model: Model) -> None:
    """Refuse a setting that names a label which is not the model's."""
    for label in labels:
        if label not in model.labels:
            raise SkelActionError(
                f"{setting} names {label!r}, which {model.source} lacks: "
                + remedy(label, model.labels)
            )
