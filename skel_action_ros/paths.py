"""Paths as users type them."""

import os
from collections.abc import Iterable
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """`path` with a leading `~` as the home folder. A name such as `~old.csv` stays as it is."""
    return Path(os.path.expanduser(path))


def among_inputs(output: Path, inputs: Iterable[str | Path | None]) -> bool:
    """Whether `output` exists, and is, holds or lies in one of the `inputs` that are given."""
    own, others = output.resolve(), (expanded(path).resolve() for path in inputs if path)
    return own.exists() and any(own.is_relative_to(p) or p.is_relative_to(own) for p in others)
