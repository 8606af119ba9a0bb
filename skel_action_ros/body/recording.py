"""Frames together with what is known to happen in them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from skel_action_ros.body.frames import Frames

# Names that people give to time without an action. They never become labels.
NOTHING = "nothing"
NO_ACTION = ("background", "idle", "none", NOTHING)


class Span(NamedTuple):
    """One performance, from its first frame's stamp to its last's."""

    start: float
    end: float
    label: str
    person: int | None = None  # a code from `body.ids`; None where only one person is in view


@dataclass(frozen=True, eq=False)
class Recording:
    """A clip or a stream. Time outside the spans is background: no action."""

    name: str  # for messages: usually the file's path
    frames: Frames
    spans: tuple[Span, ...] = ()
    subject: str = ""  # who performs, for protocols
    trimmed: bool = False  # a clip: one performance and nothing else
    tags: Mapping[str, str] = field(default_factory=dict)  # such as `take` or `modality`

    def relabelled(self, rename: Callable[[str], str]) -> "Recording":
        """A copy in which each span's label has gone through `rename`."""
        return replace(self, spans=tuple(s._replace(label=rename(s.label)) for s in self.spans))


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled recordings, and where they come from."""

    name: str
    recordings: tuple[Recording, ...]
    credit: str = ""
    licence: str = ""


def keeping(recordings: Sequence[Recording], labels: Collection[str]) -> list[Recording]:
    """The same recordings, in which actions other than `labels` are background."""
    return [replace(r, spans=tuple(s for s in r.spans if s.label in labels)) for r in recordings]
