"""Bags of every kind, whole and damaged."""

import shutil
import sqlite3
import tracemalloc

import numpy as np
import pytest
import yaml
from io_helpers import (
    decoder_for,
    marker_array,
    points_of,
    pose_array,
    serialised,
    spheres,
    store,
    walk,
)
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.writer import writing_bag
from skel_action_ros.io.cdr_writer import CdrWriter
from skel_action_ros.io.drivers.catalog import DRIVERS, MARKER_ARRAY, POSE_ARRAY
from skel_action_ros.io.drivers.encoders import encode_frames
from skel_action_ros.io.playback import skeleton_messages
from skel_action_ros.io.recordings import (
    is_recording,
    read_frames,
    read_recordings,
    write_recordings,
)
from skel_action_ros.settings.input import InputSettings

FRAMES = walk(600)
MESSAGES = list(encode_frames(FRAMES))
TOPIC = "/body_tracking_data"


def record(path, storage="SQLITE3", compression=None, first=0, stop=None):
    """A bag as `rosbags` writes it."""
    writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connection = writer.add_connection(TOPIC, MARKER_ARRAY, typestore=store())
        for stamp, data in list(zip(FRAMES.stamps, MESSAGES, strict=True))[first:stop]:
            writer.write(connection, round(stamp * 1e9), data)
    return next(file for file in path.iterdir() if file.name != "metadata.yaml")


def count_read(path, **settings):
    """How many frames are read, which must be the first ones of FRAMES."""
    frames = Frames.joined(list(read_frames(path, InputSettings(**settings))))
    np.testing.assert_allclose(frames.joints, FRAMES.joints[: len(frames)], atol=1e-5)
    np.testing.assert_allclose(frames.stamps, FRAMES.stamps[: len(frames)])
    return len(frames)


def cut(file, share):
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * share)])


@pytest.mark.parametrize(
    ("storage", "compression"),
    [(s, c) for s in ("SQLITE3", "MCAP") for c in (None, "FILE", "MESSAGE")]
    + [("MCAP", "STORAGE")],
)
def test_whole_then_without_metadata_then_cut_short(tmp_path, caplog, storage, compression):
    bag = tmp_path / "bag"
    file = record(bag, storage, compression)
    assert count_read(bag) == count_read(file) == 600 and not caplog.text
    (bag / "metadata.yaml").unlink()
    assert is_recording(bag) and count_read(bag) == 600 and "metadata.yaml" in caplog.text
    cut(file, 0.6)
    assert (200 if compression else 340) < count_read(bag) < 400 and "cut short" in caplog.text


def test_a_bag_whose_recorder_was_killed_keeps_its_logged_messages(tmp_path, caplog):
    database = sqlite3.connect(record(tmp_path / "live", stop=10))
    database.execute("PRAGMA journal_mode=WAL")
    with database:
        rows = [(index, MESSAGES[index]) for index in range(10, 50)]
        database.executemany("INSERT INTO messages VALUES (NULL, 1, ?, ?)", rows)
    bag = shutil.copytree(tmp_path / "live", tmp_path / "killed? #1")
    database.close()
    before = {file: file.read_bytes() for file in bag.iterdir()}
    assert count_read(bag) == 50 and "never closed" in caplog.text
    assert {file: file.read_bytes() for file in bag.iterdir()} == before


def test_a_split_bag_and_its_lost_parts(tmp_path, caplog):
    bag, names = tmp_path / "run", [f"run_{part}.db3" for part in range(12)]
    bag.mkdir()
    for part, name in enumerate(names):
        record(tmp_path / str(part), first=5 * part, stop=5 * part + 5).rename(bag / name)
    metadata = {"rosbag2_bagfile_information": {"relative_file_paths": names}}
    (bag / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    assert count_read(bag) == 60 and not caplog.text
    (bag / names[-1]).unlink()
    (bag / names[-2]).write_bytes(b"")
    assert count_read(bag) == 50
    assert "lacks run_11.db3" in caplog.text and "run_10.db3 cannot be read" in caplog.text


def test_clips_side_by_side_are_not_one_split_bag(tmp_path):
    (tmp_path / "wave").mkdir()
    for take in "12":
        record(tmp_path / take, stop=5).rename(tmp_path / "wave" / f"ann_{take}.db3")
    assert not is_recording(tmp_path / "wave") and is_recording(tmp_path / "wave" / "ann_1.db3")


@pytest.mark.parametrize("compression", [None, "BZ2", "LZ4"])
def test_ros1_bags_whole_and_never_closed(tmp_path, caplog, compression):
    types, path = store("ROS1_NOETIC"), tmp_path / "old.bag"
    data = marker_array(spheres(points_of("azure_32")), "ros1")
    writer = rosbag1.Writer(path)
    writer.chunk_threshold = 4 * len(data)
    if compression:
        writer.set_compression(writer.CompressionFormat[compression])
    with writer:
        connection = writer.add_connection(TOPIC, MARKER_ARRAY, typestore=types)
        for index in range(100):
            writer.write(connection, (index + 1) * 10**8, data)
    assert read_recordings(path)[0].frames.counts.tolist() == [1] * 100 and not caplog.text
    cut(path, 0.6)
    (recording,) = read_recordings(path.rename(tmp_path / "old.bag.active"))
    assert 40 < len(recording.frames.ids) < 65 and "never closed" in caplog.text


@pytest.mark.parametrize("driver", DRIVERS)
def test_our_bags_describe_themselves_yet_need_no_definitions(tmp_path, driver):
    bag = tmp_path / "bag"
    spans = (Span(100.1, 100.2, "wave"),)
    write_recordings([Recording("r", walk(9), spans, "ann")], bag, driver)
    with AnyReader([bag]) as reader:
        decoded = [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()]
        assert set(reader.topics) == {"/ground_truth", DRIVERS[driver].topic}
    assert len(decoded) == 11

    # What Humble's parser needs, which Jazzy's also takes.
    metadata = yaml.safe_load((bag / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert metadata["version"] < 9 and metadata["storage_identifier"] == "sqlite3"
    for topic in metadata["topics_with_message_count"]:
        assert topic["topic_metadata"]["offered_qos_profiles"] == ""

    with sqlite3.connect(bag / "bag.db3") as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version=3")
    (recording,) = read_recordings(bag)
    assert (recording.spans, recording.subject, len(recording.frames)) == (spans, "ann", 9)

    played = list(skeleton_messages(bag, InputSettings(driver=driver)))
    assert played[0][1].split("/")[0] in (
        "std_msgs",
        "geometry_msgs",
        "sensor_msgs",
        "visualization_msgs",
    )
    decoder = decoder_for(played[0][1], driver=driver)
    for index, (time, _, data) in enumerate(played):
        assert decoder.decode(data) == 1
        assert DRIVERS[driver].headerless or time == pytest.approx(decoder.stamp)
        assert (decoder.joints[0] == recording.frames.joints[index]).all()
    assert decoder.frame_id == DRIVERS[driver].frame_id
    assert (decoder.axes == recording.frames.axes).all()


def mixed(path, topics):
    particles = np.random.RandomState(0).rand(150, 3)
    with writing_bag(path) as bag:
        for stamp, data in zip(FRAMES.stamps[:9], MESSAGES, strict=False):
            bag.write(
                "/particles", POSE_ARRAY, stamp, serialised(POSE_ARRAY, pose_array(particles))
            )
            for topic in ("/robot/action/markers", *topics):
                bag.write(topic, MARKER_ARRAY, stamp, data)
    return path


def test_the_skeleton_topic_is_found_and_never_guessed(tmp_path):
    assert count_read(mixed(tmp_path / "one", ["/people"])) == 9
    with pytest.raises(SkelActionError, match=r"no skeletons.*/particles \(PoseArray\)"):
        count_read(mixed(tmp_path / "none", []))
    two = mixed(tmp_path / "two", ["/left", "/right"])
    with pytest.raises(SkelActionError, match="/left and /right: set `topic`"):
        count_read(two)
    assert count_read(two, topic="right") == 9
    with pytest.raises(SkelActionError, match="no topic /middle"):
        count_read(two, topic="/middle")


def test_bad_messages_are_dropped_and_counted(tmp_path, caplog):
    with writing_bag(tmp_path / "bag") as bag:
        for index, data in enumerate([b"", *MESSAGES[:5], MESSAGES[5][:99], *MESSAGES[5:9]]):
            bag.write(TOPIC, MARKER_ARRAY, index, data)
    assert count_read(tmp_path / "bag") == 9 and "2 malformed" in caplog.text
    with pytest.raises(SkelActionError, match="32 points, and the layout coco_17 17"):
        count_read(tmp_path / "bag", layout="coco_17")


@pytest.mark.parametrize(
    "name", ["a.db3", "a.mcap", "a.bag", "a.db3.zstd", "a.txt", "a.json", "a.npy"]
)
@pytest.mark.parametrize("content", [b"", b"not a recording" * 99])
def test_a_file_that_is_no_recording_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SkelActionError, match=name.removesuffix(".zstd")):
        read_recordings(tmp_path / name)


def test_labels_published_as_plain_text(tmp_path):
    with writing_bag(tmp_path / "bag") as bag:
        for index in range(30):
            logged = 5000 + index  # another clock than the stamps'
            if (label := {3: "wave", 4: "wave", 10: "", 20: "sit"}.get(index)) is not None:
                data = bytes(CdrWriter().string(label))
                bag.write("/ground_truth", "std_msgs/msg/String", logged, data)
            bag.write(TOPIC, MARKER_ARRAY, logged, MESSAGES[index])
    spans = read_recordings(tmp_path / "bag")[0].spans
    assert [s.label for s in spans] == ["wave", "sit"]
    np.testing.assert_allclose([s[:2] for s in spans], FRAMES.stamps[[3, 9, 20, 29]].reshape(2, 2))


def test_a_change_of_frame_starts_a_chunk(tmp_path):
    with writing_bag(tmp_path / "bag") as bag:
        for index, frame in enumerate("aabbb"):
            data = marker_array(spheres(points_of("azure_32", index), index, frame))
            bag.write(TOPIC, MARKER_ARRAY, index, data)
    chunks = [(c.frame_id, c.ids.tolist()) for c in read_frames(tmp_path / "bag")]
    assert chunks == [("a", [0, 1]), ("b", [2, 3, 4])]


@pytest.mark.parametrize("name", ["bag", "long.csv"])
def test_long_recordings_stream_in_bounded_memory(tmp_path, name):
    peaks = []
    for count in 4200, 10400:
        write_recordings([Recording("r", walk(count))], tmp_path / name, "point_cloud", force=True)
        tracemalloc.start()
        assert sum(map(len, read_frames(tmp_path / name))) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 6e5  # the further frames alone are 1.3 MB


def test_nothing_is_overwritten_unasked_or_left_half_written(tmp_path):
    bag, recordings = tmp_path / "bag", [Recording("r", walk(3))]
    write_recordings(recordings, bag)
    with pytest.raises(SkelActionError, match="--force"):
        write_recordings(recordings, bag)
    with pytest.raises(KeyboardInterrupt), writing_bag(bag, force=True):
        raise KeyboardInterrupt
    assert count_read(bag) == 3 and list(tmp_path.iterdir()) == [bag]
    write_recordings([Recording("r", walk(5))], bag, force=True)
    (bag / "labels.csv").write_text("start,end,label")
    with pytest.raises(SkelActionError, match="not just a bag"):
        write_recordings(recordings, bag, force=True)
    assert count_read(bag) == 5


@pytest.mark.parametrize("name", ["a.db3", "a.mcap"])
def test_saving_uses_rosbags_storage_conn_chunk_close_chunk_and_bio(tmp_path, caplog, name):
    with writing_bag(tmp_path / name) as bag:
        for stamp, data in zip(FRAMES.stamps[:9], MESSAGES, strict=False):
            bag.write(TOPIC, MARKER_ARRAY, stamp, data)
        bag.save()
        assert not caplog.text
        assert count_read(shutil.copytree(bag.saved, tmp_path / "killed")) == 9


def test_a_recording_survives_a_rosbags_whose_private_parts_are_renamed(
    tmp_path, caplog, monkeypatch
):
    with writing_bag(tmp_path / "bag") as bag:
        bag.write(TOPIC, MARKER_ARRAY, FRAMES.stamps[0], MESSAGES[0])
        with monkeypatch.context() as renamed:
            renamed.delattr(bag._writer.storage, "conn")
            bag.save()
            bag.save()
    assert count_read(tmp_path / "bag") == 1 and caplog.text.count("cannot save") == 1
