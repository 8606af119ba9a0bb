"""Why an episode fired or did not, and which takes its movement was nearest to."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from skel_action_ros.arrays import F32
from skel_action_ros.body import ids
from skel_action_ros.body.recording import NOTHING, Recording
from skel_action_ros.features.stream import extract
from skel_action_ros.learn.archive import recordings_of
from skel_action_ros.learn.examples import examples_of
from skel_action_ros.learn.templates import paths_of
from skel_action_ros.recognize import path_check
from skel_action_ros.recognize.fingerprint import fingerprint
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.path_check import OWN, RATIO
from skel_action_ros.review.episodes import Episode

_SAME_PATH = 0.01  # the mean difference between a template and the take that it was made of
_JUST_AFTER = 1.5  # seconds


class Match(NamedTuple):
    """A template of the path check."""

    name: str  # in words
    distance: float  # from the person's last movement
    take: Recording | None  # with one span, where the model keeps it


class Explained(NamedTuple):
    """An episode, as it is shown."""

    episode: Episode
    why: str
    take: Match | None  # None where the model has no templates of the label
    rival: Match | None
    note: str  # a warning that it was another model which decided

    @property
    def title(self) -> str:
        """What happened, when and to whom."""
        episode = self.episode
        what = f"{episode.label} {'fired' if episode.event else 'did not fire'}"
        when = f"at {episode.stamp:.2f} s, person {ids.decode(episode.person)}"
        return f"{what if episode.scored else 'Nothing fired'} {when}"

    def matches(self) -> list[tuple[str, Match]]:
        """Those that there are, each with its caption."""
        both = ("Nearest take", self.take), ("Nearest rival", self.rival)
        return [(f"{role}: {m.name}, distance {m.distance:.2f}", m) for role, m in both if m]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        episode = self.episode
        named = ("recording", "label", "event", "stamp", "start", "end")
        both = {"nearest_take": self.take, "nearest_rival": self.rival}
        return {
            **{name: getattr(episode, name) for name in named},
            "person": ids.decode(episode.person),
            "score": round(episode.score, 3),
            "threshold": round(episode.threshold, 3),
            **{
                k: m and {"name": m.name, "distance": round(m.distance, 3)} for k, m in both.items()
            },
            "why": self.why,
            "fingerprint": episode.setup.fingerprint,
        }


class Explainer:
    """Scores are the episode's own. Distances are measured again, against `model`."""

    def __init__(self, model: Model) -> None:
        self._model, self._fingerprint = model, fingerprint(model)
        self._checks, self._kept = path_check.checks_of(model), recordings_of(model)
        self._paths: dict[str, list[tuple[int, F32]]] = {}

    def explain(self, episode: Episode) -> Explained:
        take, rival = self._nearest(episode)
        if episode.setup.fingerprint == self._fingerprint:
            return Explained(episode, _why(episode, take, rival), take, rival, "")
        note = (
            f"Another model decided this: {episode.setup.model}, as it was then "
            f"({episode.setup.fingerprint}). Takes and rivals are those of {self._model.source}."
        )
        return Explained(episode, _why(episode, None, None), take, rival, note)

    def _nearest(self, episode: Episode) -> tuple[Match | None, Match | None]:
        model, frames = self._model, episode.frames
        if episode.label not in model.labels or not episode.scored:
            return None, None
        row = model.labels.index(episode.label)
        rows = extract(frames.where(frames.stamps < episode.stamp + 1e-4), model.features)
        if not self._checks["size"][row] or not len(rows):
            return None, None
        found, checked = path_check.distances(self._checks, row, rows), model.arrays["checked"][row]
        own = int(found[:OWN].argmin())
        take = self._match(checked[own] // 2, found[own], False)
        others = np.flatnonzero(~np.isin(checked, checked[:OWN]))
        if not len(others):
            return take, None
        other = others[found[others].argmin()]
        return take, self._match(checked[other] // 2, found[other], checked[other] % 2)

    def _match(self, template: int, distance: float, mirrored: bool) -> Match:
        model = self._model
        owner = (*model.labels, *model.rivals)[model.arrays["owners"][template]]
        points = model.arrays["templates"][template]
        gaps = ((np.abs(path - points).mean(), number) for number, path in self._paths_of(owner))
        gap, number = min(gaps, default=(np.inf, 0))
        take = self._kept[number - 1] if gap < _SAME_PATH else None
        name = "a movement shown as nothing" if owner == NOTHING else owner
        name += f" (take {number})" * bool(take) + ", mirrored" * bool(mirrored)
        return Match(name, float(distance), take if take and len(take.spans) == 1 else None)

    def _paths_of(self, label: str) -> Sequence[tuple[int, F32]]:
        """Those of the kept takes, which are numbered as by `inspect`."""
        if label not in self._paths:
            features = self._model.features
            self._paths[label] = [
                (number, path)
                for number, take in enumerate(self._kept, 1)
                if any(span.label == label for span in take.spans)
                for path in paths_of(examples_of([take], features), features).get(label, ())
            ]
        return self._paths[label]


def _why(episode: Episode, take: Match | None, rival: Match | None) -> str:
    label, over = episode.label, episode.score > episode.threshold
    side = "over" if over or episode.event else "under"
    scored = f"{label} scored {episode.score:.2f}, {side} its threshold of {episode.threshold:.2f}"
    if episode.event:
        return (
            f"{scored}, and no rival fitted the movement clearly better." if rival else scored + "."
        )
    if not episode.scored:
        return "No action scored at all. If this was one, say which, and it becomes a take."
    if not over:
        return f"{scored}. Besides, {episode.obstacle}." if episode.obstacle else scored + "."
    return f"{scored}, but {episode.obstacle or _held_back(episode, take, rival)}."


def _held_back(episode: Episode, take: Match | None, rival: Match | None) -> str:
    """Why a label did not start, though it was over its threshold and the person counted."""
    stamps, hold = episode.frames.stamps, episode.setup.holds[episode.label]
    scores = np.array([*episode.scores.values()])
    over = scores > np.array([episode.setup.thresholds[n] for n in episode.scores])[:, None]
    leading = over[0] & ((scores * over).argmax(axis=0) == 0)
    runs = np.split(np.arange(len(stamps)), np.flatnonzero(np.diff(leading)) + 1)
    during = (stamps >= episode.start) & (stamps <= episode.end)
    led = max((np.ptp(stamps[r]) for r in runs if (leading & during)[r].any()), default=0.0)
    if led < hold - 1e-3:
        return f"it led for only {led:.2f} s, and must for {hold:.2f} s"
    if take and rival and rival.distance * RATIO < take.distance:
        return f"a rival fitted the movement better: {rival.name}"
    earlier = [s.label for s in episode.others if 0 <= episode.start - s.end < _JUST_AFTER]
    if episode.label in earlier:
        return "it had not dipped since its last event, and so counted as the same performance"
    return "a rival fitted better when it was due, or it began while actions did not count"
