"""Find a bag's skeleton topic, and decode it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from skel_action_ros.arrays import F64
from skel_action_ros.body.frames import Frames
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.reader import Bag
from skel_action_ros.io.drivers.catalog import (
    DRIVERS,
    is_ours,
    message_types,
    open_decoder,
    shows_people,
)
from skel_action_ros.io.drivers.decoder import BadMessage, Decoder
from skel_action_ros.io.drivers.tf.decoder import TfDecoder
from skel_action_ros.io.drivers.workspace import BATCH
from skel_action_ros.settings.input import InputSettings

_PROOF = 5  # messages that show people
_PATIENCE = 100  # messages that hold something other than people, before a topic is ruled out
_USUAL_NAMES = tuple(d.topic.rpartition("/")[2] for d in DRIVERS.values() if d.kernel)


def choose_topic(bag: Bag, settings: InputSettings) -> str:
    """The topic that the settings name, or else the only one that holds skeletons."""
    if settings.topic:
        for topic in bag.types:
            if topic.strip("/") == settings.topic.strip("/"):
                return topic
        raise SkelActionError(f"{bag.path} has no topic {settings.topic}: {_listing(bag)}")
    types = message_types(settings.driver)
    topics = [t for t, kind in bag.types.items() if kind in types and not is_ours(t)]
    plain = [topic for topic in topics if bag.types[topic] not in DRIVERS["tf"].types]
    moving = [topic for topic in topics if topic not in plain and not topic.endswith("_static")]
    found = (
        [topic for topic in plain if _holds_people(bag, topic, settings)]
        or [topic for topic in moving if _holds_people(bag, topic, settings)]
        or [topic for topic in plain if topic.endswith(_USUAL_NAMES)]
    )
    if len(found) > 1:
        raise SkelActionError(f"{bag.path} has skeletons on {' and '.join(found)}: set `topic`")
    if not found:
        raise SkelActionError(
            f"found no skeletons in {bag.path}: {_listing(bag)}. If one of them holds skeletons, "
            "set `topic` and `layout`; else record again with body tracking on"
        )
    return found[0]


def no_messages(bag: Bag, topic: str) -> SkelActionError:
    """The error for a topic that was advertised while the bag was recorded, but stayed silent."""
    return SkelActionError(
        f"{bag.path} has no messages on {topic}: record it again while its tracker sees somebody"
    )


def _listing(bag: Bag) -> str:
    topics = [f"{topic} ({kind.rpartition('/')[2]})" for topic, kind in bag.types.items()]
    return "it has " + (", ".join(topics[:12]) or "no topics") + (", …" if topics[12:] else "")


def _holds_people(bag: Bag, topic: str, settings: InputSettings) -> bool:
    decoder, verdicts = open_decoder(bag.types[topic], settings, bag.ros1), Counter[bool | None]()
    for _, data in _messages(bag, topic, decoder):
        verdicts[shows_people(decoder, data)] += 1
        if verdicts[True] == _PROOF or verdicts[False] == _PATIENCE:
            break
    return verdicts[True] == _PROOF or verdicts[True] > verdicts[False]


def _messages(bag: Bag, topic: str, decoder: Decoder) -> Iterator[tuple[int, bytes]]:
    static = f"{topic}_static"
    for name, time, data in bag.messages((topic, static)):
        if name == topic:
            yield time, data
        elif isinstance(decoder, TfDecoder):
            try:
                decoder.add_static(data)
            except BadMessage as error:
                bag.lost(bag.path, f"has a bad message on {static}: {error}")


def bag_frames(bag: Bag, settings: InputSettings) -> Iterator[Frames]:
    """The bag's frames in chunks, with the log times as arrivals. Bad messages are dropped."""
    topic = choose_topic(bag, settings)
    decoder = open_decoder(bag.types[topic], settings, bag.ros1)
    rows: list[tuple[float, int, int]] = []
    dropped: Counter[str] = Counter()
    reasons: dict[str, str] = {}
    bodies, anyone, heard = 0, False, False
    frame_id, axes = decoder.frame_id, decoder.axes
    for time, data in _messages(bag, topic, decoder):
        heard = True
        try:
            count = decoder.decode(data, bodies)
        except BadMessage as error:
            dropped[error.cause] += 1
            reasons.setdefault(error.cause, str(error))
            continue
        if count is None:
            continue
        if decoder.axes is not axes:  # a chunk has one frame
            if bodies:
                yield _chunk(decoder, rows, bodies, frame_id, axes)
                for array in (decoder.ids, decoder.joints):
                    array[:count] = array[bodies : bodies + count]
                rows, bodies = [], 0
            frame_id, axes, anyone = decoder.frame_id, decoder.axes, True
        rows.append((decoder.stamp, time, count))
        bodies += count
        if bodies >= BATCH or len(rows) >= BATCH:
            yield _chunk(decoder, rows, bodies, frame_id, axes)
            rows, bodies = [], 0
    reason = reasons[dropped.most_common()[0][0]] if dropped else ""
    if dropped and not anyone:
        raise SkelActionError(f"{bag.path}: {topic} cannot be read: {reason}")
    if not heard:
        raise no_messages(bag, topic)
    if rows:
        yield _chunk(decoder, rows, bodies, frame_id, axes)
    if dropped:
        causes = ", ".join(f"{count} {cause}" for cause, count in dropped.items())
        bag.lost(bag.path, f"has messages that were dropped ({causes}): {reason}")


def _chunk(
    decoder: Decoder, rows: list[tuple[float, int, int]], bodies: int, frame_id: str, axes: F64
) -> Frames:
    stamps, times, counts = (np.array(column) for column in zip(*rows, strict=True))
    ids, joints = decoder.ids[:bodies].copy(), decoder.joints[:bodies].copy()
    return Frames(stamps, times / 1e9, counts, ids, joints, frame_id, axes)
