"""MCAP files with every optional part left out, as the format's own library writes them."""

import io
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from io_helpers import marker_array, points_of, spheres

from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.reader import open_bag
from skel_action_ros.io.drivers.catalog import MARKER_ARRAY, TF_MESSAGE
from skel_action_ros.io.recordings import read_frames

mcap = pytest.importorskip("mcap.writer")
if mcap.lz4 is None:  # Python 3.15 has safelz4 in its place
    compress = pytest.importorskip("safelz4.frame").compress
    mcap.lz4 = SimpleNamespace(frame=SimpleNamespace(compress=lambda data: compress(bytes(data))))

TOPICS = ("/a", "/b", "/c")
PARTS = (
    *("repeat_channels", "repeat_schemas", "use_chunking", "use_statistics"),
    *("use_summary_offsets", "enable_crcs"),
)


def written(messages, kind=TF_MESSAGE, encoding="cdr", topics=TOPICS, **options):
    file = io.BytesIO()
    writer = mcap.Writer(file, **{"compression": mcap.CompressionType.NONE} | options)
    writer.start()
    schema = writer.register_schema(kind, "unheard-of", b"")
    channels = {topic: writer.register_channel(topic, encoding, schema) for topic in topics}
    for topic, time, data in messages:
        writer.add_message(channels[topic], time, data, time)
    writer.finish()
    return file.getvalue()


def read(path, topics=TOPICS):
    with open_bag(path) as bag:
        return list(bag.messages(topics)), bag.types, bag.lost.told


def numbered(times):
    return [(TOPICS[n // 7 % 3], time, b"message %d" % n) for n, time in enumerate(times)]


@given(
    st.fixed_dictionaries(dict.fromkeys(PARTS, st.booleans())),
    st.sampled_from(["NONE", "CHUNK", "MESSAGE", "ALL"]),
    st.sampled_from(["NONE", "ZSTD", "LZ4"]),
    st.sampled_from([60, 400, 2**20]),
    st.lists(st.integers(0, 2**62), min_size=1, max_size=60, unique=True),
    st.sets(st.sampled_from(TOPICS)),
)
def test_every_valid_file_gives_all_its_messages_in_order_of_time(
    tmp_path_factory, parts, index, compression, chunk_size, times, topics
):
    path, messages = tmp_path_factory.getbasetemp() / "valid.mcap", numbered(times)
    options = {"index_types": mcap.IndexType[index], "chunk_size": chunk_size} | parts
    path.write_bytes(written(messages, compression=mcap.CompressionType[compression], **options))
    expected = sorted((m for m in messages if m[0] in topics), key=lambda message: message[1])
    assert read(path, topics) == (expected, dict.fromkeys(TOPICS, TF_MESSAGE), [])


@pytest.mark.parametrize("chunked", [True, False])
def test_a_file_cut_anywhere_gives_every_whole_message(tmp_path, chunked):
    messages = numbered([5] * 22)
    whole = written(messages, use_chunking=chunked, chunk_size=400)
    for size in range(8, len(whole) - 37, 7):
        (tmp_path / "cut.mcap").write_bytes(whole[:size])
        found, _, told = read(tmp_path / "cut.mcap")
        assert found == [m for m in messages if whole.index(m[2]) + len(m[2]) <= size]
        assert len(told) == 1 and "cut short" in told[0]


def test_a_damaged_chunk_costs_only_its_own_messages(tmp_path):
    messages = numbered(range(100))
    whole = written(messages, chunk_size=400)
    (tmp_path / "bad.mcap").write_bytes(whole.replace(b"message 50", b"massage 50"))
    found, _, told = read(tmp_path / "bad.mcap")
    assert 88 < len(found) < 100 and set(found) < set(messages) and found[-1] == messages[-1]
    assert len(told) == 1 and "checksum" in told[0]


@pytest.mark.parametrize("compression", ["NONE", "ZSTD", "LZ4"])
def test_random_damage_raises_nothing(tmp_path, compression):
    method, random = mcap.CompressionType[compression], np.random.RandomState(0)
    whole = written(numbered(range(30)), chunk_size=400, compression=method, enable_crcs=False)
    for _ in range(200):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[random.randint(8, len(whole), 3)] = random.randint(256, size=3)
        (tmp_path / "bad.mcap").write_bytes(damaged.tobytes())
        assert len(read(tmp_path / "bad.mcap")[0]) <= 30


def test_a_ros1_bag_that_was_converted_to_mcap(tmp_path):
    data = marker_array(spheres(points_of("azure_32")), "ros1")
    messages = [("/a", time, data) for time in range(6)]
    (tmp_path / "old.mcap").write_bytes(written(messages, "visualization_msgs/MarkerArray", "ros1"))
    assert [chunk.counts.tolist() for chunk in read_frames(tmp_path / "old.mcap")] == [[1] * 6]


def test_a_silent_skeleton_topic_is_named(tmp_path):
    (tmp_path / "a.mcap").write_bytes(written([], MARKER_ARRAY, topics=["/k/body_tracking_data"]))
    with pytest.raises(SkelActionError, match="no messages on /k/body_tracking_data"):
        list(read_frames(tmp_path / "a.mcap"))


def test_a_plain_bag_needs_no_library(tmp_path):
    (tmp_path / "a.mcap").write_bytes(written(numbered(range(9))))
    code = (
        "import sys, pathlib\n"
        "sys.modules.update(dict.fromkeys(['rosbags', 'lz4', 'safelz4', 'backports']))\n"
        "from skel_action_ros.io.bags.reader import open_bag\n"
        "with open_bag(pathlib.Path(sys.argv[1])) as bag: print(len([*bag.messages(bag.types)]))"
    )
    command, root = [sys.executable, "-c", code, tmp_path / "a.mcap"], Path(__file__).parents[2]
    assert subprocess.check_output(command, cwd=root) == b"9\n"
