"""Save the seconds around each event. A thread does the work, so that no disk delays a frame."""

import math
import queue
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from skel_action_ros.atomic import check_writable
from skel_action_ros.errors import SkelActionError
from skel_action_ros.recognize.events import Event
from skel_action_ros.review.episodes import AFTER, BEFORE, events_in
from skel_action_ros.review.folder import EventFolder
from skel_action_ros.review.history import History, Stretch

_BACKLOG = 16  # batches of events that may wait for the disk
_PATIENCE = 3.0  # seconds for the last of them, at the end


class FlightRecorder:
    """Its methods, but for `close`, return at once. What cannot be saved is counted as `lost`."""

    def __init__(self, history: History, folder: Path, megabytes: float) -> None:
        if folder.exists() and not folder.is_dir():
            raise SkelActionError(f"keep_events cannot be the file {folder}: give a folder")
        check_writable(folder / "events", force=True)
        self.saved = 0
        self.trouble = ""  # why the latest event was lost, if it was
        self._dropped = self._failed = 0  # each is counted by one thread
        self._history, self._folder = history, EventFolder(folder, megabytes * 1e6)
        self._waiting: list[tuple[Stretch, Event]] = []
        self._queue: queue.Queue[tuple[Stretch, set[str]] | None] = queue.Queue(_BACKLOG)
        self._thread = threading.Thread(target=self._work, name="keep_events", daemon=True)
        self._thread.start()

    @property
    def lost(self) -> int:
        """Events that were not saved."""
        return self._dropped + self._failed

    def note(self, events: Sequence[Event]) -> None:
        """Take the events of the history's last frame."""
        self._waiting += [(self._history.stretches[-1], e) for e in events if e.phase == "start"]

    def tick(self, now: float) -> None:
        """Hand over the events whose last seconds have come, or never will."""
        waiting, self._waiting, due = self._waiting, [], defaultdict(list)
        for stretch, event in waiting:
            stamp, arrival, *_ = stretch.frames[-1] if stretch.frames else (math.inf, now)
            if max(stamp - event.stamp, now - arrival) >= AFTER:
                due[stretch].append(event)
            else:
                self._waiting.append((stretch, event))
        for stretch, events in due.items():
            around = stretch.between(events[0].stamp - BEFORE, events[-1].stamp + AFTER)
            try:
                self._queue.put_nowait((around, {event.id for event in events}))
            except queue.Full:
                self._dropped += len(events)
                self.trouble = f"the disk of {self._folder.path} is too slow"

    def close(self) -> None:
        """Save what is waiting, unless the disk keeps us."""
        self.tick(math.inf)
        with suppress(queue.Full):
            self._queue.put(None, timeout=_PATIENCE)
            self._thread.join(_PATIENCE)

    def _work(self) -> None:
        while batch := self._queue.get():
            episodes = events_in(*batch)
            self._failed += len(batch[1]) - len(episodes)
            for episode in episodes:
                try:
                    self._folder.save(episode)
                except (SkelActionError, OSError) as error:
                    self._failed += 1
                    self.trouble = str(error)
                else:
                    self.saved += 1
                    self.trouble = ""
