"""The classifier: rows of features in, events out."""

import math
import secrets
from itertools import starmap
from typing import Any, cast

import numpy as np

from skel_action_ros.arrays import F32, Record, Records
from skel_action_ros.body import ids
from skel_action_ros.body.posture import POSTURES
from skel_action_ros.errors import SkelActionError
from skel_action_ros.features.row import ROW
from skel_action_ros.features.stream import Run
from skel_action_ros.jit import bind
from skel_action_ros.recognize import path_check, spotter
from skel_action_ros.recognize.events import POINT, Event
from skel_action_ros.recognize.label_choice import check_known
from skel_action_ros.recognize.model import Model
from skel_action_ros.recognize.pointing import Pointers, ray_of
from skel_action_ros.recognize.scorer import Scorer, open_scorer
from skel_action_ros.recognize.weights import aligned_zeros
from skel_action_ros.settings.limits import MAX_PEOPLE
from skel_action_ros.settings.recognition import SpottingSettings

_SENSITIVITY_SPAN = 3.0  # log-odds by which thresholds move from sensitivity 0 to 1
CALIBRATION = 4.5  # the odds that an event is right are its score over its threshold, to this power


class Classifier:
    """Scores each person with a model, and spots performances in the scores.

    Rows come from a `FeatureStream`. Whoever takes them from another process checks `slot`.
    """

    def __init__(
        self, model: Model, spotting: SpottingSettings | None = None, scorer: Scorer | None = None
    ) -> None:
        self.frame_id = ""
        self._run_id = secrets.token_hex(6)
        self._pointers = Pointers()
        self._rows = np.zeros(0, ROW)  # those given last
        self._described: dict[int, Record] = {}  # by slot, for people missing from a frame
        self._spotter = np.zeros(1, spotter.SPOTTER)
        rules = spotter.RELEASE, spotter.PEAK_MEMORY, spotter.RISE, path_check.RATIO
        self._spotter[["release", "memory", "rise", "ratio"]] = rules
        self._nearest = cast(Any, self._spotter["nearest"].data)
        self._watches = np.zeros(MAX_PEOPLE, spotter.WATCH)
        self._marks = np.zeros(3 * MAX_PEOPLE, spotter.MARK)
        self._frame = np.zeros(1), np.zeros(1, np.int64)
        self._time, self._count = (cast(Any, a.data) for a in self._frame)  # quicker to index
        spotting = spotting or SpottingSettings()
        scorer = scorer or open_scorer(model, MAX_PEOPLE)
        self._install(model, scorer, _levels(model, spotting), path_check.checks_of(model))
        self.configure(spotting)

    def step(self, stamp: float, rows: Records, policy: int = spotter.PUBLISH) -> list[Event]:
        """The events of one frame. With another `policy`, it can only end actions."""
        if len(rows) > MAX_PEOPLE:
            raise SkelActionError(f"a frame holds at most {MAX_PEOPLE} people")
        rows, scores, marks = np.ascontiguousarray(rows, ROW), self._scores, self._marks
        self._time[0], self._count[0], self._rows = stamp, len(rows), rows
        self._scorer.score(rows, scores)
        written = self._spot_one(rows, scores, policy, marks)
        return self._events(marks[:written]) if written else []

    def last_step(self) -> tuple[bytes, int]:
        """The raw scores of the last `step`'s rows as float32, and the slot of the `nearest`."""
        return self._scores[: len(self._rows)].tobytes(), self._nearest[0]

    def score(self, rows: Records) -> F32:
        """Advance the scorer alone over the rows of many frames: (rows, labels)."""
        scores = np.zeros((len(rows), len(self.model.labels)), np.float32)
        self._scorer.score(np.ascontiguousarray(rows, ROW), scores)
        return scores

    def run(self, run: Run, scores: F32 | None = None) -> list[Event]:
        """The events of many frames: the same as `step` gives. `scores` replace the scorer's."""
        scores = self.score(run.rows) if scores is None else scores
        marks = np.empty(2 * len(run.rows) + MAX_PEOPLE, spotter.MARK)
        written = spotter.spot(*self._state, *run, scores, spotter.PUBLISH, marks)
        self._rows = run.rows
        kept = run.times[run.counts >= 0]
        self._time[0] = kept[-1] if len(kept) else self._time[0]
        return self._events(marks[:written])

    def flush(self, reason: str = "finished") -> list[Event]:
        """End every open action, and forget everyone."""
        events = self._end_disallowed(np.zeros_like(self._levels), reason)
        self._forget()
        return events

    def pause(self) -> list[Event]:
        """End every open action. Each runs its course in silence, and so is not published again."""
        return self._end_disallowed(np.zeros_like(self._levels), "paused")

    def configure(self, spotting: SpottingSettings) -> list[Event]:
        """Change the settings. An open action that is no longer in `actions` ends as paused."""
        self._levels[:] = _levels(self.model, spotting)
        self.spotting = spotting
        modes = {"all": spotter.ALL, "nearest": spotter.NEAREST}
        self._spotter["attend"] = modes.get(spotting.attend.lower() or "all", spotter.ONE)
        self._spotter["person"] = ids.encode(spotting.attend)
        self._spotter["max_range"] = spotting.max_range or math.inf
        self._spotter["max_facing"] = math.radians(spotting.max_facing_angle) + 1e-6
        return self._end_disallowed(self._levels, "paused")

    def swap(self, model: Model) -> list[Event]:
        """Use another model from the next frame on. On an error the present one stays."""
        if model.features != self.model.features:
            raise SkelActionError(
                f"{model.source} needs other feature settings than those running: "
                "restart the launch with it as the model"
            )
        scorer, levels = open_scorer(model, MAX_PEOPLE), _levels(model, self.spotting)
        checks = path_check.checks_of(model)
        events = self.flush("reset")
        self._install(model, scorer, levels, checks)
        return events

    @property
    def thresholds(self) -> F32:
        """The score above which each label can start, at the present sensitivities."""
        thresholds: F32 = self._levels[spotter.THRESHOLD].copy()
        return thresholds

    def people(self) -> list[dict[str, Any]]:
        """Everyone in view: id, position, open action, whether attended, posture, ray, scores."""
        labels, people = self.model.labels, []
        self._described |= {int(row["slot"]): row for row in self._rows[-MAX_PEOPLE:].copy()}
        for slot in np.flatnonzero(np.isfinite(self._watches["seen"])).tolist():
            watch = self._watches[slot]
            _, label, *_, x, y, z = watch["open"].tolist()
            scores = starmap(self._calibrated, enumerate(self._latest[slot].tolist()))
            action = labels[label] if watch["published"] else None
            row = self._described.get(slot)
            row = row if row is not None and row["born"] == watch["born"] else None
            ray = ray_of(row) if row is not None and action == POINT else None
            people.append(
                {
                    "person": ids.decode(int(watch["person"])),
                    "position": _rounded(x, y, z),
                    "action": action,
                    "attended": spotter.attended(self._spotter[0], watch, slot),
                    "posture": None if row is None else POSTURES[row["posture_class"]],
                    "pointing": ray and ray.to_dict(),
                    "scores": dict(zip(labels, scores, strict=True)),
                }
            )
        return people

    def _install(self, model: Model, scorer: Scorer, levels: F32, checks: Records) -> None:
        self.model, self._scorer, self._levels = model, scorer, levels
        self._trained = model.arrays["thresholds"].clip(1e-4).tolist()
        self._scores = np.zeros((MAX_PEOPLE, len(model.labels)), np.float32)
        self._latest = np.zeros_like(self._scores)
        work = aligned_zeros(1, path_check.WORK)
        self._state = (self._spotter, self._watches, self._latest, levels, checks, work)
        like = np.zeros(0, ROW), self._scores, spotter.PUBLISH, self._marks
        self._spot_one = bind(spotter.spot, (*self._state, *self._frame), like)
        self._forget()

    def _calibrated(self, label: int, score: float) -> float:
        """The chance that an action with this score is really being performed."""
        odds: float = (score / self._trained[label]) ** CALIBRATION
        return round(odds / (1 + odds), 3)

    def _forget(self) -> None:
        self._watches["seen"] = math.nan
        self._watches["open"]["label"] = spotter.NONE

    def _end_disallowed(self, levels: F32, reason: str) -> list[Event]:
        now, code = self._time[0], spotter.REASONS.index(reason)
        written = spotter.end_some(self._spotter, self._watches, levels, now, code, self._marks)
        return self._events(self._marks[:written])

    def _events(self, marks: Records) -> list[Event]:
        events = [
            Event(
                "end" if reason else "start",
                f"{self._run_id}-{serial}",
                self.model.labels[label],
                self._calibrated(label, score),
                ids.decode(person),
                stamp,
                start,
                end if reason else None,
                spotter.REASONS[reason],
                spotter.SIDES[side],
                _rounded(x, y, z),
                self.frame_id,
            )
            for serial, label, person, side, reason, score, stamp, start, end, x, y, z in (
                marks.tolist()
            )
        ]
        self._pointers.attach(events, self._rows)
        return events


def _rounded(x: float, y: float, z: float) -> tuple[float, float, float]:
    return round(x, 3), round(y, 3), round(z, 3)


def _levels(model: Model, spotting: SpottingSettings) -> F32:
    """The spotter's rows, from `THRESHOLD` to `ALLOWED`, with a column for each label."""
    own = spotting.sensitivity_by_label
    check_known("actions", spotting.actions, model)
    check_known("sensitivities", own, model)
    sensitivity = np.array([own.get(label, spotting.sensitivity) for label in model.labels])
    shape = (len(model.labels),)
    hold, linger = (model.array(name, np.float32, shape) for name in ("hold", "linger"))
    trained = model.array("thresholds", np.float32, shape).clip(1e-4, 1 - 1e-4)
    odds = trained / (1 - trained) * np.exp(_SENSITIVITY_SPAN * (0.5 - sensitivity))
    thresholds = odds / (1 + odds)
    allowed = [not spotting.actions or label in spotting.actions for label in model.labels]
    rows = np.broadcast_arrays(thresholds, hold, linger, allowed)
    return np.array(rows, np.float32)
