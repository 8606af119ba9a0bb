"""The files that trackers and their users' scripts write."""

import json
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from io_helpers import person, points_of, walk

from skel_action_ros.body import joints as j
from skel_action_ros.body.axes import parse_axes
from skel_action_ros.body.layouts import find_layout
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.cli.main import main
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files import json_exports
from skel_action_ros.io.recordings import is_recording, read_recordings, write_recordings
from skel_action_ros.settings.input import InputSettings

COUNT = 6
TIMES = np.arange(COUNT) / 30
FILES = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], derandomize=True)


def points(layout):
    return np.array([points_of(layout, seed) for seed in range(COUNT)])


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def wide(header, values, time="time", times=TIMES):
    rows = ([t, *row.ravel()] for t, row in zip(times, values, strict=True))
    return lines([[time, *header], *rows])


def ours(**timing):
    return wide([f"{n}_{a}" for n in j.JOINTS for a in "xyz"], points("skeleton"), **timing)


def read(path, text, **given):
    path.write_text(text, encoding="utf-8")
    (recording,) = read_recordings(path, InputSettings(**given))
    return recording


def assert_right(frames, first=0.0):
    expected = [person(seed)[3:] for seed in range(COUNT)]
    np.testing.assert_allclose(frames.joints[:, 3:], expected, atol=1e-4)
    np.testing.assert_allclose(frames.stamps - first, TIMES, atol=1e-3)


def with_confidence(values):
    return np.dstack([values, np.full(values.shape[:2], 0.9)])


def title(name):
    return name.title().replace("_", "")


def side_last(name):
    return re.sub("(left|right)_(.*)", r"\2_\1", name)


def initial(name):
    return name.replace("left_", "l_").replace("right_", "r_")


SPELLINGS = [
    lambda n, a: f"{title(side_last(n))}{a.upper()}",
    lambda n, a: f"{title(initial(n))}_{a}",
    lambda n, a: f"{a}_{n}",
    lambda n, a: f"K4ABT_JOINT_{side_last(n).upper()}.position.{a}",
    lambda n, a: f"ann:{title(n)} {a.upper()} (m)",
    lambda n, a: f"{initial(n).replace('_', '')}{a}",
]


@pytest.mark.parametrize("spell", SPELLINGS)
@pytest.mark.parametrize("layout", ["skeleton", "kinect_v1", "azure_32", "mediapipe"])
def test_the_usual_spellings_of_joints(tmp_path, caplog, spell, layout):
    header = [spell(name, axis) for name in find_layout(layout).joints for axis in "xyz"]
    assert_right(read(tmp_path / "r.csv", wide(header, points(layout))).frames)
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "times", "first"),
    [
        ("Timestamp", 5000 + TIMES * 1e3, 5),
        ("time", 1.7e12 + TIMES * 1e3, 1.7e9),
        ("t", TIMES * 1e6, 0),
        ("stamp", [17 * 10**17 + round(t * 1e9) for t in TIMES], 1.7e9),
        ("Time (ms)", TIMES * 1e3, 0),
        ("timestamp_usec", TIMES * 1e6, 0),
        ("time_ticks", TIMES * 1e7, 0),
        ("time", [f"2023-11-14T22:13:{20 + t:.9f}Z" for t in TIMES], 1.7e9),
        ("datetime", [f"2023-11-14 23:13:{20 + t:.3f}+01:00" for t in TIMES], 1.7e9),
        ("sec,nanosec", [f"7,{round(t * 1e9)}" for t in TIMES], 7),
    ],
)
def test_times_in_any_unit(tmp_path, name, times, first):
    assert_right(read(tmp_path / "r.csv", ours(time=name, times=times)).frames, first)


def test_one_row_in_nanoseconds_ends_at_once(tmp_path):
    text = "".join(ours(times=[17 * 10**17] * COUNT).splitlines(keepends=True)[:2])
    assert read(tmp_path / "r.csv", text).frames.stamps.tolist() == [1.7e9]
    assert main(["recognize", str(tmp_path / "r.csv")]) == 0


@pytest.mark.parametrize("name", ["frame", "time", "note"])
def test_a_file_without_times_needs_its_rate_but_can_be_inspected(tmp_path, capsys, name):
    path, text = tmp_path / "r.csv", ours(time=name, times=range(COUNT))
    with pytest.raises(SkelActionError, match="--file-rate"):
        read(path, text)
    assert_right(read(path, text, file_rate=30).frames)
    assert main(["inspect", str(path), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["frames"], facts["rate"], facts["upright"]) == (COUNT, None, True)


@pytest.mark.parametrize("pattern", ["L{n}_{v}", "{v}{n}", "landmark_{n}.{v}", "joint[{n}] {v}"])
@pytest.mark.parametrize("layout", ["auto", "mediapipe"])
def test_numbered_columns(tmp_path, pattern, layout):
    header = [pattern.format(n=n, v=v) for n in range(33) for v in ("x", "y", "z", "visibility")]
    text = wide(header, with_confidence(points("mediapipe")))
    assert_right(read(tmp_path / "r.csv", text, layout=layout).frames)


@pytest.mark.parametrize("header", [[], [range(99)]])
def test_bare_numbers_need_a_layout(tmp_path, header):
    text = lines([*header, *points("mediapipe").reshape(COUNT, -1)])
    assert_right(read(tmp_path / "r.csv", text, layout="mediapipe", file_rate=30).frames)
    with pytest.raises(SkelActionError, match="need `layout`"):
        read(tmp_path / "r.csv", text)


@pytest.mark.parametrize(("seen", "unseen"), [(0.8, 0), ("Tracked", "NotTracked")])
def test_a_confidence_of_nothing_is_a_missing_joint(tmp_path, seen, unseen):
    values = np.dstack([points("skeleton").astype(object), np.full((COUNT, 15), seen, object)])
    values[2, j.LEFT_HAND, 3] = unseen
    header = [f"{name}_{value}" for name in j.JOINTS for value in ("x", "y", "z", "state")]
    joints = read(tmp_path / "r.csv", wide(header, values)).frames.joints
    assert np.argwhere(np.isnan(joints[..., 0])).tolist() == [[2, j.LEFT_HAND]]


def long_table(names=None, by_joint=False):
    names, values = names or range(32), points("azure_32") * 1000
    cells = [(frame, joint) for frame in range(COUNT) for joint in range(32)]
    cells = sorted(cells, key=lambda cell: -cell[1]) if by_joint else cells
    rows = ([TIMES[f] * 1000, 4, names[k], *values[f, k]] for f, k in cells)
    return lines([["timestamp", "body_id", "joint", "x", "y", "z"], *rows])


@pytest.mark.parametrize("names", [None, [n.upper() for n in find_layout("azure_32").joints]])
@pytest.mark.parametrize("by_joint", [False, True])
def test_a_row_a_joint(tmp_path, names, by_joint):
    frames = read(tmp_path / "r.csv", long_table(names, by_joint)).frames
    assert_right(frames)
    assert frames.ids.tolist() == [4] * COUNT


def trc(axes="kinect"):
    values = points("skeleton") @ parse_axes(axes) * 1000
    head = [
        ["PathFileType", 4, "(X/Y/Z)", "a.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [30, 30, COUNT, 15, "mm"],
        ["Frame#", "Time", *(c for name in j.JOINTS for c in (title(initial(name)), "", ""))],
        ["", "", *(f"{axis}{n}" for n in range(1, 16) for axis in "XYZ")],
        [],
    ]
    return lines([*head, *([n + 1, TIMES[n], *values[n].ravel()] for n in range(COUNT))], "\t")


def ntu():
    rows = [[COUNT]]
    for body in points("kinect_v2"):
        rows += [[1], [72057594037931101, 0, 1, 1, 1, 1, 0, 0.1, 0.2, 2], [25]]
        rows += [[*point, 250, 200, 900, 500, 1, 0, 0, 0, 2] for point in body]
    return lines(rows, " ")


def azure(indent=None):
    frames = [
        {"bodies": [{"body_id": 1.0, "joint_positions": body}], "timestamp_usec": round(t * 1e6)}
        for t, body in zip(TIMES, (points("azure_32") * 1000).tolist(), strict=True)
    ]
    whole = {"bone_list": [["NECK", "HEAD"]], "frames": frames, "joint_names": ["PELVIS"], "n": 12}
    return json.dumps(whole, indent=indent)


def zed_cpp():
    values = (points("zed_38") @ parse_axes("opengl") * 1000).tolist()
    frames = [
        {"timestamp": round(t * 1e9), "body_list": [{"tracking_state": 1, "keypoint": body}]}
        for t, body in zip(TIMES, values, strict=True)
    ]
    frames[2]["body_list"].append({"id": 9, "tracking_state": 2, "keypoint": values[0]})
    return json.dumps(dict(enumerate([*frames, {"timestamp": 10**9}])))


SAMPLES = {
    "y_up.trc": trc(),
    "z_up.trc": trc("body"),
    "S001.skeleton": ntu(),
    "azure.json": azure(),
    "indented.json": azure(4),
    "zed.json": zed_cpp(),
    "long.csv": long_table(),
    "wide.csv": ours(),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_export_is_read_with_no_setting(tmp_path, caplog, name):
    frames = read(tmp_path / name, SAMPLES[name]).frames
    assert_right(frames.where(frames.counts > 0))
    assert len(frames) == COUNT + (name == "zed.json") and not caplog.text
    assert name != "azure.json" or set(frames.ids) == {1}


@FILES
@given(st.sampled_from(["azure.json", "indented.json", "zed.json"]), st.integers(5, 400))
def test_json_is_the_same_wherever_its_blocks_end(tmp_path, monkeypatch, caplog, name, size):
    monkeypatch.setattr(json_exports, "_BLOCK", size)
    frames = read(tmp_path / name, SAMPLES[name]).frames
    assert_right(frames.where(frames.counts > 0))
    assert not caplog.text


@pytest.mark.parametrize("name", SAMPLES)
@FILES
@given(
    st.floats(0, 1) | st.floats(0, 0.1),
    st.sampled_from([0, 1, 7, 200, 10**6]),
    st.sampled_from(["", "\n", ",", "\t", '"', "]", "}", "{", "-", "x", "1e999", "9" * 30, "\0"]),
)
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path, name, place, lost, added):
    text = SAMPLES[name]
    at = int(place * len(text))
    (tmp_path / name).write_text(text[:at] + added + text[at + lost :])
    try:
        frames = read_recordings(tmp_path / name)[0].frames
    except SkelActionError as error:
        assert name in str(error) and "\n" not in str(error)
    else:
        assert frames.joints.shape == (frames.counts.sum(), 15, 3)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("r.csv", ours() + "1," * 40_000, "line of over 65536"),
        ("r.csv", lines([["t", "joint", *"xyz"], *([0, n, 1, 2, 3] for n in range(999))]), "160"),
        ("r.csv", long_table() + long_table(), "twice at one time"),
        ("r.skeleton", "1\n999\n", "line 2: the number of bodies"),
        ("r.skeleton", ntu().replace("6\n", "9" * 12 + "\n", 1), "ends early"),
        ("r.skeleton", ntu().replace("6\n", "5\n", 1), "more follows"),
        ("r.json", '{"a": ' + "[" * 10**6, "not a body-tracking export"),
        ("r.json", json.dumps(dict([*json.loads(zed_cpp()).items()][::-1])), "not in order"),
        ("r.csv", lines([[0, "#REF!", *[2] * 99], [333_333, *[2] * 100]]), "line 1: '#REF!'"),
    ],
    ids=range(9),
)
def test_what_is_past_a_limit_or_would_be_misread_is_refused(tmp_path, name, text, cause):
    with pytest.raises(SkelActionError, match=cause):
        read(tmp_path / name, text)


@pytest.mark.parametrize(
    "layout", ["body_25", "h36m_17", "coco_17", "smpl_24", "smpl_22", "nuitrack"]
)
def test_an_array_in_millimetres_tells_its_own_layout(tmp_path, caplog, layout):
    np.save(tmp_path / "r.npy", points(layout) * 1000)
    assert main(["convert", f"{tmp_path}/r.npy", "-o", f"{tmp_path}/r.csv", "--file-rate=30"]) == 0
    written = np.genfromtxt(tmp_path / "r.csv", delimiter=",", names=True)
    assert written["left_shoulder_x"][0] == pytest.approx(person()[j.LEFT_SHOULDER, 0], abs=1e-4)
    assert_right(read_recordings(tmp_path / "r.csv")[0].frames)
    assert not caplog.text


@pytest.mark.parametrize("layout", ["mediapipe", "skeleton", "zed_18"])
@pytest.mark.parametrize("shape", [(COUNT, -1), (COUNT, -1, 4)])
@pytest.mark.parametrize("named", [False, True])
def test_an_array_with_a_fourth_value(tmp_path, layout, shape, named):
    np.save(tmp_path / "r.npy", with_confidence(points(layout)).reshape(shape))
    given = InputSettings(file_rate=30, layout=layout if named else "auto")
    assert_right(read_recordings(tmp_path / "r.npy", given)[0].frames)


@pytest.mark.parametrize("name", ["activity", "Class", "GESTURE", "labels", "Activity Label"])
def test_the_usual_names_of_the_label_column(tmp_path, name):
    times = [f"{t},{'wave' * (0 < n < 4)}" for n, t in enumerate(TIMES)]
    recording = read(tmp_path / "r.csv", ours(time=f"time,{name}", times=times))
    assert recording.spans == (Span(TIMES[1], TIMES[3], "wave"),)


@pytest.mark.parametrize("name", ["s.Labels.csv", "s.labels.tsv", "s_LABELS.CSV", "s.label.txt"])
def test_the_usual_names_of_a_label_table(tmp_path, name):
    write_recordings([Recording("s", walk(60, 0))], tmp_path / "s.csv")
    (tmp_path / name).write_text("Begin (ms)\tStop (ms)\tGesture\n500\t1500\twave\n")
    assert read_recordings(tmp_path / "s.csv")[0].spans == (Span(0.5, 1.5, "wave"),)
    assert not is_recording(tmp_path / name)
    (tmp_path / "s-labels.csv").write_text("start,end,label\n")
    with pytest.raises(SkelActionError, match=r"both label s\.csv"):
        read_recordings(tmp_path / "s.csv")


@pytest.mark.parametrize("name", ["r.csv", "bag"])
def test_no_escape_sequence_reaches_the_terminal(tmp_path, capsys, name):
    escape = "\x1b[2J"
    times = [f"{t},a{escape},b{escape},c{escape}" for t in TIMES]
    recording = read(tmp_path / "r.csv", ours(time="time,person,subject,label", times=times))
    if name == "bag":
        spans = (Span(0, 0.1, escape),)
        write_recordings([Recording("r", recording.frames, spans, escape)], tmp_path / name)
        (recording,) = read_recordings(tmp_path / name)
    assert (recording.subject + recording.spans[0].label).isprintable()
    main(["inspect", str(tmp_path / name)])
    main(["inspect", str(tmp_path / f"{escape}.csv")])
    assert "\x1b" not in "".join(capsys.readouterr())
