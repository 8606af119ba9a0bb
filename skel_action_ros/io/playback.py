"""The skeleton messages of any recording, for the player to publish."""

from collections.abc import Iterator
from pathlib import Path

from skel_action_ros.body.frames import Frames
from skel_action_ros.io.bags.reader import open_bag, storage_files
from skel_action_ros.io.bags.skeletons import bag_frames, choose_topic, no_messages
from skel_action_ros.io.drivers.catalog import MARKER_ARRAY, POINT_CLOUD, POSE_ARRAY, open_decoder
from skel_action_ros.io.drivers.decoded import DECODED_TYPE, encode_decoded
from skel_action_ros.io.recordings import read_frames
from skel_action_ros.paths import expanded
from skel_action_ros.settings.input import InputSettings


def skeleton_messages(
    path: str | Path, settings: InputSettings
) -> Iterator[tuple[float, str, bytes]]:
    """(log time in seconds, type name, raw CDR), all of one type that every ROS 2 has.

    Standard types pass as they were recorded. Everything else is decoded here, under `settings`.
    """
    path = expanded(path)
    if path.exists() and storage_files(path) and not (settings.start or settings.end):
        with open_bag(path) as bag:
            topic = choose_topic(bag, settings)
            kind = bag.types[topic]
            if kind in (MARKER_ARRAY, POSE_ARRAY, POINT_CLOUD) and not bag.ros1:
                open_decoder(kind, settings)  # refuses settings that do not suit the topic
                time = None
                for _, time, data in bag.messages([topic]):
                    yield time / 1e9, kind, data
                if time is None:
                    raise no_messages(bag, topic)
            else:
                yield from _decoded(bag_frames(bag, settings.changed(topic=topic)))
    else:
        yield from _decoded(read_frames(path, settings))


def _decoded(chunks: Iterator[Frames]) -> Iterator[tuple[float, str, bytes]]:
    for chunk in chunks:
        for frame in chunk.chunks(1):
            data = encode_decoded(
                frame.stamps[0], frame.frame_id, frame.axes, frame.ids, frame.joints
            )
            yield float(frame.arrivals[0]), DECODED_TYPE, data
