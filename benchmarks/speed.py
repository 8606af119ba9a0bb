"""CPU time beside each peer's, in the same run and on one thread; and how it scales.

    python -m benchmarks.speed [PART ...] [--scale FACTOR] [--json]

The movement is KARD's. Run `skel-action warm` first, on a quiet machine.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from threadpoolctl import threadpool_limits

from benchmarks import clip_peers, contenders, data, rows, speed_scaling
from benchmarks import speed_peers as peers
from benchmarks.rows import row
from benchmarks.speed_inputs import best_seconds, real_frames, recognize, write_bag
from skel_action_ros import ActionClassifier, Recognizer, teach
from skel_action_ros.body.joints import TORSO
from skel_action_ros.cli.stopwatch import RATE, time_calls, time_decoding, time_steps
from skel_action_ros.features.stream import extract
from skel_action_ros.io.bags.reader import open_bag
from skel_action_ros.io.bags.writer import writing_bag
from skel_action_ros.io.drivers.catalog import DRIVERS, MARKER_ARRAY
from skel_action_ros.io.drivers.encoders import encode_frames
from skel_action_ros.learn.evaluation.cutting import cut_clips
from skel_action_ros.learn.train import train
from skel_action_ros.recognize.model import open_model
from skel_action_ros.recognize.path_check import checks_of, distances

STATISTICS = {
    "mean": np.mean,
    "p50": partial(np.percentile, q=50),
    "p99": partial(np.percentile, q=99),
}


def compared(what, ours, theirs, target=""):
    """Rows for two series of microseconds. The target is for the mean."""
    for name, of in STATISTICS.items():
        yield row(f"{what}, {name}", of(ours), of(theirs), "µs", target * (name == "mean"))


def frame(scale):
    """One person-frame through `Recognizer.step`, against one window through each peer."""
    recognizer, frames = Recognizer.load(), real_frames(18_000 * scale)
    postures = np.delete(extract(frames, recognizer.stream.features)["posture"], TORSO, axis=1)
    windows = sliding_window_view(postures.reshape(len(postures), -1), peers.WINDOW, axis=0)
    windows = np.ascontiguousarray(windows[::10])
    network, weights = peers.dd_net(len(recognizer.labels))
    rocket = peers.minirocket_window(windows, len(recognizer.labels))
    name, theirs = (
        f"against DD-Net ({weights / 1e6:.2f} M)",
        time_calls(network, [()] * len(frames)),
    )
    for model in ("kard", "bundled"):
        recognizer = Recognizer.load(model)
        ours = time_steps(recognizer, frames)
        yield from compared(f"{model} {name}", ours, theirs[10:], "0.25")
    yield from compared("bundled against MiniRocket", ours, time_calls(rocket, zip(windows)))
    checks, rows = checks_of(open_model("kard")), extract(frames, recognizer.stream.features)[:1]
    ours = time_calls(distances, [(checks, label, rows) for label in range(len(checks))] * 50)
    yield row(f"one path check, from Python, {name}", np.median(ours), theirs.mean(), "µs", "2")
    # A robot's process sleeps between frames, and wakes to cold caches.
    ours = time_steps(recognizer, real_frames(300 * scale), 1 / RATE)[1:]
    theirs = time_calls(network, [()] * len(ours), 1 / RATE)
    yield from compared(f"bundled {name} at 30 Hz", ours, theirs, "0.25")


def papers(scale):
    """We start from joints and end at events. The plain versions go from postures to scores."""
    sys.path.append(str(Path(__file__).parents[1] / "test" / "helpers"))
    from naive import LiveAmmd, LiveTensor

    for method, plain in (("ammd", LiveAmmd), ("tensor", LiveTensor)):
        model = open_model("", method)
        ours = time_steps(Recognizer(model), real_frames(9000 * scale))
        postures = extract(real_frames(900 * scale), model.features)["posture"]
        theirs = time_calls(plain(model).step, zip(postures))
        yield from compared(f"{model.method} against plain NumPy", ours, theirs, "0.02")


def decoding(scale):
    from rclpy.serialization import deserialize_message
    from visualization_msgs.msg import MarkerArray

    frames = real_frames(1000 * scale)
    theirs = time_calls(deserialize_message, [(m, MarkerArray) for m in encode_frames(frames)])
    yield from compared("32 markers against rclpy", time_decoding("azure", frames), theirs, "0.005")
    for driver in DRIVERS:
        ours = time_decoding(driver, frames).mean()
        yield row(f"one body from {driver}, against the same", ours, theirs.mean(), "µs", "0.005")


def bags(scale):
    """Opening an Azure Kinect bag that is in the page cache, and recognising all of it."""
    recognizer = Recognizer.load()
    for suffix in (".db3", ".mcap"):
        for minutes in (2, 20):
            with tempfile.TemporaryDirectory() as folder:
                frames = real_frames(minutes * 60 * RATE * scale)
                path = write_bag(frames, Path(folder, f"bag{suffix}"))
                calls = partial(recognize, recognizer), peers.read_with_rosbags
                each = (1e6 * best_seconds(call, path) / len(frames) for call in calls)
                what = f"{minutes * scale:g} minutes of {suffix} against rosbags"
                yield row(what, *each, "µs a frame", "2.5")


def bag_readers(scale):
    """Taking the skeletons out of an MCAP file that also holds the camera's depth images."""

    def ours(path, topic):
        with open_bag(path) as bag:
            return sum(1 for _ in bag.messages([topic]))

    frames, image = real_frames(10 * RATE * scale), bytes(640 * 576 * 2)
    with tempfile.TemporaryDirectory() as folder:
        with writing_bag(path := Path(folder, "bag.mcap")) as bag:
            for stamp, message in zip(frames.stamps, encode_frames(frames), strict=True):
                bag.write("/bodies", MARKER_ARRAY, stamp, message)
                bag.write("/depth", "sensor_msgs/msg/Image", stamp, image)
        each = (1e3 * best_seconds(f, path, "/bodies") for f in (ours, peers.stream_with_mcap))
        yield row("skeletons among images, against mcap", *each, "ms")


def training(scale):
    """All of KARD. MiniRocket's clips are cleaned and resampled beforehand, for nothing."""
    dataset = data.dataset("kard")
    clips = cut_clips(dataset.recordings)
    labels, length = np.array([clip.label for clip in clips]), clip_peers.LENGTHS["MiniRocket"]
    series = np.stack([clip_peers.series(clip, "posture", length) for clip in clips])
    peers.minirocket_fit(series[::20], labels[::20])  # compiles it
    theirs = best_seconds(peers.minirocket_fit, series, labels, runs=2)
    ours = best_seconds(ActionClassifier().fit, [clip.joints for clip in clips], labels, runs=2)
    yield row("ActionClassifier.fit against MiniRocket's", ours, theirs, "s")
    ours = best_seconds(train, data.dataset("precog"), runs=1)
    theirs = best_seconds(contenders.sliding_peer, data.dataset("precog").recordings, runs=1)
    yield row("train on PRECOG, against the sliding MiniRocket's fit", ours, theirs, "s", "0.5")


def teaching(scale):
    """From three takes to a recogniser that has loaded the saved model."""
    clips = cut_clips(data.dataset("utkinect").recordings)
    takes = [clip.joints for clip in clips if clip.label == "push"][:3]

    def teach_and_load(base, path):
        teach("push", takes, base, rate=clips[0].rate).save(path)
        Recognizer.load(path)

    with tempfile.TemporaryDirectory() as folder:
        for base in (None, "bundled"):
            seconds = best_seconds(teach_and_load, base, Path(folder, "model.npz"))
            yield row(f"teaching, on {base or 'no'} actions", seconds, unit="s", target="1")


def main():
    parts = (frame, papers, decoding, bags, bag_readers, training, teaching, *speed_scaling.PARTS)
    arguments = rows.parse(__doc__, parts)
    with threadpool_limits(1):
        rows.show((r for part in arguments.parts for r in part(arguments.scale)), arguments.json)


if __name__ == "__main__":
    main()
