"""What a `review` command line asks to see, and the model that goes with it."""

import argparse
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from skel_action_ros.body.frames import Frames
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.recordings import is_recording, read_frames
from skel_action_ros.io.timeline import bounds_of, cut_chunks, stamped
from skel_action_ros.recognize.model import BUNDLED, Model, model_path
from skel_action_ros.recognize.recognizer import Recognizer
from skel_action_ros.review import verdicts
from skel_action_ros.review.episodes import Episode
from skel_action_ros.review.folder import SUFFIX, EventFolder
from skel_action_ros.review.sources import episodes_in, played, read_episode, read_folder
from skel_action_ros.ros.installed import require_ros
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.nodes import declarations
from skel_action_ros.settings.recognition import SpottingSettings, TrackingSettings

SETTINGS = declarations(SpottingSettings, TrackingSettings, InputSettings)


@dataclass
class Material:
    """Episodes, and where the verdicts on them are kept."""

    place: Path  # a recording, or a folder
    episodes: list[Episode]
    model: Model
    frames: Frames | None = None  # all of a recording
    saved: bool = True  # not yet, after --last with no folder

    @property
    def table(self) -> Path:
        """Where typed verdicts go."""
        if self.frames is None:
            return self.place / verdicts.NAME
        whole = self.place.resolve()
        return whole.with_name(f"{whole.name}.{verdicts.NAME}")

    def save(self) -> None:
        """Put episodes that are only in memory into the folder."""
        folder = EventFolder(self.place)
        self.episodes[:] = [replace(e, recording=str(folder.save(e))) for e in self.episodes]
        self.saved = True


def gather(arguments: argparse.Namespace, model: str | Path | None) -> Material:
    """`model` is None where the command line names none."""
    place, given = arguments.source, vars(arguments)
    if not arguments.last and not _holds_episodes(place):
        return _of_recording(place, Model.load(model_path(model or "")), given)
    for name in SETTINGS.keys() - {"start", "end"}:
        if given[name] is not None:
            raise SkelActionError(
                f"--{name.replace('_', '-')} is for recordings, and these events were decided by "
                "the recogniser's own settings: leave it out"
            )
    if arguments.last:
        if place and place.exists() and not (place.is_dir() and _holds_episodes(place)):
            raise SkelActionError(f"--last cannot save into {place}: give a new folder")
        require_ros()
        from skel_action_ros.ros.tools.last_seen import last_seen

        episodes = episodes_in(last_seen(arguments.namespace), always=True)
        if not episodes:
            raise SkelActionError(
                "the recogniser has seen nobody in the last half minute: see `skel-action watch`"
            )
    elif place.is_file():
        episodes, place = [read_episode(place)], place.parent
    elif not (episodes := read_folder(place)):
        raise SkelActionError(f"{place} holds no events yet: launch with keep_events:={place}")
    newest = episodes[-1 if arguments.last else 0]
    first = min(float(episode.frames.stamps[0]) for episode in episodes)
    start, end = bounds_of(InputSettings.pick(given), first, str(place or "the history"))
    episodes = [episode for episode in episodes if start <= episode.stamp <= end]
    found = Model.load(model_path(model or _running(newest)))
    folder = place or Path(time.strftime("last_%Y%m%d-%H%M%S"))
    material = Material(folder, episodes, found, saved=not arguments.last)
    if arguments.last and place:
        material.save()
    return material


def _holds_episodes(place: Path) -> bool:
    if not place.is_dir():
        return place.suffix == SUFFIX
    return any(place.glob(f"*{SUFFIX}")) or not (
        is_recording(place) or any(map(is_recording, place.iterdir()))
    )


def _of_recording(path: Path, model: Model, given: dict[str, object]) -> Material:
    source = InputSettings.pick(given)
    frames = stamped(Frames.joined(list(read_frames(path, source.changed(start=0, end=0)))))
    (part,) = cut_chunks([frames], source, str(path))
    settings = asdict(SpottingSettings.pick(given)) | asdict(TrackingSettings.pick(given))
    return Material(path, episodes_in(played(Recognizer(model, **settings), part)), model, frames)


def _running(episode: Episode) -> Path:
    """The model that decided an episode. Another host has its bundled ones in another place."""
    path = Path(episode.setup.model)
    if path.parts[-3:-1] == BUNDLED.parts[-2:]:
        return BUNDLED / path.name
    if not path.is_file():
        raise SkelActionError(f"the recogniser's model, {path}, is not here: give it as --model")
    return path
