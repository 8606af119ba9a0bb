"""Save a driver's skeletons. However the recording ends, what came so far is kept."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from skel_action_ros.body.recording import Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.writer import BagWriter, writing_bag
from skel_action_ros.io.drivers.decoder import BadMessage
from skel_action_ros.io.files.journal import journal
from skel_action_ros.io.files.labels import table_beside
from skel_action_ros.io.recordings import check_output, is_recording, write_recordings
from skel_action_ros.ros.inputs.listening import SAVE_EVERY, Collector, find_feed, listen
from skel_action_ros.ros.inputs.subscription import Feed
from skel_action_ros.ros.session import tool_node
from skel_action_ros.ros.stops import catching_stops
from skel_action_ros.settings.input import InputSettings

_PATIENCE = 15.0  # seconds to find the topic


def record(path: Path, settings: InputSettings, namespace: str, seconds: float, force: bool) -> int:
    """Return the number of messages taken.

    A bag holds them as they were sent. Skeleton CSV, and bodies picked out of TF, are decoded.
    """
    check_output(path, force)
    if table := table_beside(path):
        raise SkelActionError(f"{table} would label the new recording: choose another name")
    replacing = path.exists() and is_recording(path)
    with tool_node("record", namespace) as node:
        feed = find_feed(node, settings, _PATIENCE)
        bar = tqdm(unit=" messages", disable=None, leave=False)
        count = 0

        def gather(take: Callable[[bytes], None]) -> None:
            def counted(data: bytes) -> None:
                nonlocal count
                take(data)
                count += 1
                bar.update()

            bar.write(f"recording {feed.topic}; Ctrl-C ends it", file=sys.stderr)
            listen(node, feed, counted, seconds, lambda: stops)

        nothing = SkelActionError(f"{feed.topic} sent no skeletons, so {path} was not written")
        with catching_stops() as stops, bar:
            if feed.shared or path.suffix.lower() == ".csv":
                with journal(path) as save:
                    collector = Collector(feed.decoder, save)
                    gather(collector.add)
                    if (frames := collector.frames()) is None or not len(frames.ids):
                        raise nothing
                    write_recordings([Recording(feed.topic, frames)], path, force=force)
                return count
            with writing_bag(path, force) as bag:
                gather(saver := _Saver(bag, feed, replacing))
                if not count:
                    raise nothing
                if saver.awaits_somebody:
                    bag.save()
                    kept = f": the messages are in {bag.saved}" if bag.saved else ""
                    raise SkelActionError(f"nobody was in view, so {path} is left as it is{kept}")
            return count


class _Saver:
    """Writes each message to a bag. While it `awaits_somebody`, it decodes them to find a body."""

    def __init__(self, bag: BagWriter, feed: Feed, awaits_somebody: bool) -> None:
        self.awaits_somebody = awaits_somebody
        self._bag, self._feed, self._saved = bag, feed, time.monotonic()

    def __call__(self, data: bytes) -> None:
        self._bag.write(self._feed.topic, self._feed.type_name, time.time(), data)
        if self.awaits_somebody:
            with suppress(BadMessage):
                self.awaits_somebody = not self._feed.decoder.decode(data)
        if time.monotonic() - self._saved > SAVE_EVERY:
            self._bag.save()
            self._saved = time.monotonic()
