"""Prompt for takes from a running recogniser. The teacher needs no keyboard between them."""

import math
import time
from collections import deque
from typing import TYPE_CHECKING

import numpy as np

from skel_action_ros.arrays import Records
from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import LEFT_HAND, RIGHT_HAND
from skel_action_ros.body.recording import Recording
from skel_action_ros.cli.teaching.take_backup import TakeBackup
from skel_action_ros.cli.terminal import Terminal
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.teaching.agreement import odd_takes
from skel_action_ros.learn.teaching.sources import agreeing
from skel_action_ros.learn.teaching.takes import LiveTake, likely_teacher

if TYPE_CHECKING:
    from skel_action_ros.ros.tools.teaching_link import TeachingLink

_PATIENCE = 120.0  # seconds for the teacher to get into place
_SILENCE = 2.0  # seconds without frames that end a take
_LEAD_IN = 1.0  # seconds from before the cue, since people start early
_STEP = 0.3  # metres within the lead-in, past which somebody is still on their way
_SAME_PLACE = 0.6  # metres
_ASK = 6.0  # seconds for an answer from somebody who need not come to the keyboard
_TRIES = 3  # failed takes in a row
_NOTHING = 8.0  # seconds in a take of nothing


class LiveTakes:
    """The teacher is `person`, or else whoever is nearest and faces the camera.

    They stay the teacher for as long as they are in view. Once a take has begun, only somebody in
    their place can follow them, since a tracker may give them a new id.
    """

    def __init__(
        self,
        link: "TeachingLink",
        terminal: Terminal,
        safe: TakeBackup,
        person: int | None,
        countdown: float,
    ) -> None:
        self._link, self._terminal, self._backup = link, terminal, safe
        self._person, self._countdown = person, countdown
        self._teacher: int | None = None
        self._seen_at = self._place = math.nan, math.nan  # theirs: lately, and at the last GO
        self._label: str | None = ""  # of the last take
        self._recent: deque[Frames] = deque()

    def takes(self, label: str, count: int) -> list[Recording]:
        """`count` takes of an action, with a second go at any that is unlike the others."""
        self._terminal.say(
            f"At each GO, do {label} once, then stand at ease. Hold a pose for two seconds."
        )
        takes = [self._take(label, f"Take {number} of {count}") for number in range(1, count + 1)]
        for index in odd_takes(takes):
            question = f"Take {index + 1} looks unlike the others. Do it again? Yes in {_ASK:.0f} s"
            if self._terminal.attended and self._terminal.agrees(question, True, _ASK):
                earlier, takes[index] = takes[index], self._take(label, f"Take {index + 1} again")
                self._backup.drop(earlier)
        return agreeing(takes)

    def nothing(self, count: int) -> list[Recording]:
        """`count` takes of what must not fire."""
        self._terminal.say(f"At each GO, do what fired by mistake, for {_NOTHING:.0f} seconds.")
        return [self._take(None, f"Take {number} of {count}") for number in range(1, count + 1)]

    def _take(self, label: str | None, name: str) -> Recording:
        failures = 0
        while True:
            # A new action needs time to read about it, and perhaps to walk from the keyboard.
            patient, self._label = label != self._label, label
            self._get_ready(name, label or "the take", self._countdown * (2 if patient else 1))
            try:
                take = self._nothing(name) if label is None else self._action(label, name)
            except SkelActionError as error:
                if (failures := failures + 1) == _TRIES:
                    raise
                self._terminal.say(f"{error}. Once more.")
            else:
                self._backup.keep(take)
                start, end = take.spans[0][:2] if take.spans else take.frames.stamps[[0, -1]]
                self._terminal.say(f"{name}: got it, {end - start:.1f} s")
                return take

    def _action(self, label: str, name: str) -> Recording:
        take, frames = LiveTake(name, self._teacher), Frames.joined(self._recent)
        while not take.add(frames):
            cue = "that is enough, stand at ease" if take.enough else f"GO  {label}"
            self._terminal.status(f"{name}: {cue}", cue=True)
            frames = self._frames_of_take(name)
        return take.result(label)

    def _nothing(self, name: str) -> Recording:
        runs = list(self._recent)
        self._terminal.status(f"{name}: GO", cue=True)
        while abs(runs[-1].stamps[-1] - runs[0].stamps[0]) < _LEAD_IN + _NOTHING:
            runs.append(self._frames_of_take(name))
        return Recording(name, Frames.of_person(*Frames.joined(runs).track(self._teacher)))

    def _frames_of_take(self, name: str) -> Frames:
        if not len(frames := self._look(_SILENCE)):
            raise SkelActionError(f"{name}: the skeletons stopped: check that the tracker runs")
        if not any(self._teacher in frame.ids for frame in self._recent):
            raise SkelActionError(f"{name}: you were lost from view: stay in front of the camera")
        return frames

    def _get_ready(self, name: str, what: str, countdown: float) -> None:
        """Wait until the teacher has been in place throughout the countdown."""
        deadline, go = time.monotonic() + _PATIENCE, math.inf
        while True:
            time.sleep(0.1)
            obstacle, now = self._obstacle(), time.monotonic()
            go = math.inf if obstacle else min(go, now + countdown)
            if now >= go:
                self._place = self._seen_at
                return
            if obstacle and now > deadline:
                raise SkelActionError(f"gave up after {_PATIENCE:.0f} s: {obstacle}")
            status = (
                obstacle or f"{math.ceil(go - now)} ... you are in view; stand at ease for {what}"
            )
            self._terminal.status(f"{name}: {status}")

    def _obstacle(self) -> str:
        """What keeps a take from starting, if anything. It also settles who the teacher is."""
        if not len(self._look(0.5)):
            return "no skeletons come: stand in view, and check that the tracker runs"
        frames = Frames.joined(self._recent)
        if frames.stamps[-1] - frames.stamps[0] < 0.8 * _LEAD_IN:
            return "get ready"
        rows = likely_teacher(
            frames, self._teacher if self._teacher in frames.ids else self._person
        )
        if rows is None:
            who = "nobody is" if self._person is None else f"person {_name(self._person)} is not"
            return self._link.state.get("trouble") or f"{who} in view: stand 2 to 3 m away"
        self._seen_at = rows["x"][-1], rows["y"][-1]
        if (
            rows["person"][-1] != self._teacher
            and math.dist(self._seen_at, self._place) > _SAME_PLACE
        ):
            return "the teacher is not in view: go back to where you stood"
        if np.isnan(rows["joints"][:, [LEFT_HAND, RIGHT_HAND], 0]).mean() > 0.75:
            return "your hands are out of view: step back"
        if math.hypot(np.ptp(rows["x"]), np.ptp(rows["y"])) > _STEP:
            return "in view: take your place, and stand still"
        if rows["person"][-1] != self._teacher:
            self._teacher = int(rows["person"][-1])
            self._terminal.say(_introduction(rows, int(frames.counts[-1]) - 1))
        return ""

    def _look(self, timeout: float) -> Frames:
        """The frames that have come. Those of the last `_LEAD_IN` seconds are kept."""
        frames, recent = self._link.frames(timeout), self._recent
        recent.extend(frames.chunks(1))
        while recent and not 0 <= recent[-1].stamps[0] - recent[0].stamps[0] <= _LEAD_IN:
            recent.popleft()
        return frames


def _introduction(rows: Records, others: int) -> str:
    row = rows[-1]
    side = "left" if row["y"] > 0 else "right"
    aside = f"{abs(row['y']):.1f} m to its {side}" if abs(row["y"]) > 0.3 else "in the middle"
    where = f"{row['range']:.1f} m from the camera, {aside}"
    company = f" Others in view ({others}) are ignored; --person chooses." if others else ""
    return f"Person {_name(row['person'])} is teaching: {where}.{company}"


def _name(code: int) -> str:
    return ascii(ids.decode(int(code))).strip("'")
