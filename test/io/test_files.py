"""Skeleton CSV, label tables and the other plain files."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from io_helpers import person, points_of, walk

from skel_action_ros.body import ids
from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import JOINTS
from skel_action_ros.body.recording import Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.journal import journal
from skel_action_ros.io.files.table import BLOCK
from skel_action_ros.io.recordings import (
    is_recording,
    read_frames,
    read_recordings,
    write_recordings,
)
from skel_action_ros.settings.input import InputSettings

COLUMNS = ",".join(f"{joint}_{axis}" for joint in JOINTS for axis in "xyz")
CELLS = ",".join(f"{value:.4f}" for value in person().ravel())


def table(header, rows):
    lines = (",".join(map(str, row)) + f",{CELLS}\n" for row in rows)
    return f"{header},{COLUMNS}\n" + "".join(lines)


def read(tmp_path, text):
    (tmp_path / "r.csv").write_bytes(text.encode())
    return read_recordings(tmp_path / "r.csv")


CLEAN = table("time,label", [(0.0, ""), (0.1, "wave"), (0.2, "wave"), (0.3, "")])
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": "".join(
        ",".join(f'"{cell}"' for cell in line.split(",")).replace(".", ",") + "\n"
        for line in CLEAN.splitlines()
    ),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "other letter case": CLEAN.replace(COLUMNS, COLUMNS.upper()).replace("time", "Time (s)"),
    "words run together": CLEAN.replace("left_", "left").replace("right_", "RIGHT"),
    "a capital by autocorrection": CLEAN.replace("0.2,wave", "0.2,Wave\xa0"),
    "words in the header": CLEAN.replace("_", " "),
    "wrists and ankles": CLEAN.replace("hand", "wrist").replace("foot", "ankle"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "a title": "Takes of Monday, room 2\n\n" + CLEAN,
    "spaces and a last separator": CLEAN.replace(",", " , ").replace("\n", ",\n"),
    "a row of units": CLEAN.replace("\n", "\ns,-" + ",m" * 45 + "\n", 1),
    "colour codes": CLEAN.replace("0.2,wave", "0.2,\x1b[32mwave\x1b[0m"),
    "the header again": CLEAN + CLEAN.splitlines()[0],
}


@pytest.mark.parametrize("way", SAVED)
def test_a_csv_as_people_save_it(tmp_path, way):
    (recording,) = read(tmp_path, SAVED[way])
    assert recording.frames.stamps.tolist() == [0, 0.1, 0.2, 0.3]
    np.testing.assert_allclose(recording.frames.joints, [person()] * 4, atol=1e-4)
    assert recording.spans == (Span(0.1, 0.2, "wave"),) and not recording.trimmed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        (CLEAN.splitlines()[0], "no frames"),
        (CLEAN.replace("time", "when"), "no column `time`"),
        (CLEAN.replace("head_y", "other"), "no column head_y"),
        (CLEAN.replace("left_hand", "left_paw"), "no columns for left_hand"),
        (CLEAN.replace("label", "time"), "two columns named time"),
        (CLEAN.replace("\n0.2,", "\nsoon,"), "line 4: 'soon' is not a number"),
        (CLEAN.replace("\n0.2,", "\n,"), "line 4: the row has no time"),
        (CLEAN.replace("\n0.2,", "\n0,2,"), "line 4: 48 cells"),
        (CLEAN.replace("\n0.2,", '\n"1,234",'), "line 4: '1,234' has a comma"),
        (table("time", [(333_333 * i,) for i in range(9)]), "unclear unit.*time_ticks"),
        (table("time (s)", [(33 * i,) for i in range(9)]), "over a second"),
        (table("time", [(i,) for i in range(9)]), "counts frames.*--file-rate"),
        (table("time", [(-i / 30,) for i in range(9)]), "not in order of time"),
        (table("time", [(i // 2 / 30,) for i in range(10)]), "same time and person"),
        (table("time,person", [(0, i) for i in range(300)]), "over 256 rows"),
    ],
)
def test_a_wrong_csv_names_its_fault(tmp_path, text, cause):
    with pytest.raises(SkelActionError, match=f"r.csv.*{cause}"):
        read(tmp_path, text)


def test_an_empty_cell_is_a_missing_joint(tmp_path):
    (recording,) = read(
        tmp_path, table("time", [(0,)]).replace(CELLS, CELLS.rpartition(",")[0] + ",")
    )
    assert np.isnan(recording.frames.joints[0]).any(axis=1).tolist() == [False] * 14 + [True]


def test_plain_and_quoted_blocks_give_the_same_rows_and_lines(tmp_path):
    rows = [(i / 30, '"a\nb"' if i == BLOCK - 1 else "") for i in range(3 * BLOCK)]
    text = table("time,label", rows).replace(CELLS, ",,," + CELLS.split(",", 3)[3][:-1] + "0")
    (recording,) = read(tmp_path, text)
    assert [span.label for span in recording.spans] == ["a b"]
    joints = recording.frames.joints
    assert len(joints) == 3 * BLOCK and np.isnan(joints[:, 0]).all()
    assert (joints[:, 1:] == joints[0, 1:]).all()
    with pytest.raises(SkelActionError, match=f"line {3 * BLOCK + 2}: '.*x' is not a number"):
        read(tmp_path, text[:-1] + "x\n")


@pytest.mark.parametrize("at", [0, 4, 8])
def test_one_wild_time_costs_one_frame(tmp_path, caplog, at):
    rows = [(1.7e18 if i == at else i / 30, "wave") for i in range(9)]
    (clip,) = read(tmp_path, table("time,label", rows))
    assert len(clip.frames) == 8 and clip.spans[0].end < 1 and "1.7e+18" in caplog.text


def about(recordings):
    return [(r.subject, len(r.frames), [s.label for s in r.spans], r.trimmed) for r in recordings]


@pytest.mark.parametrize("restart", [True, False])
def test_takes_and_subjects_become_clips(tmp_path, restart):
    takes = [("ann", "wave", 1), ("ann", "wave", 2), ("ann", "sit", 2), ("bo", "sit", 2)]
    rows = [((i + 3 * n * (not restart)) / 30, *t) for n, t in enumerate(takes) for i in range(3)]
    recordings = read(tmp_path, table("time,subject,label,take", rows))
    assert about(recordings) == [(subject, 3, [label], True) for subject, label, _ in takes]
    assert [r.tags["take"] for r in recordings] == ["1", "2", "2", "2"]


def test_a_new_take_in_a_stream_is_a_new_span(tmp_path):
    cells = [("", ""), ("wave", 1), ("wave", 1), ("wave", 2), ("", "")]
    recordings = read(
        tmp_path, table("time,label,take", [(i / 4, *c) for i, c in enumerate(cells)])
    )
    assert [r.spans for r in recordings] == [(Span(0.25, 0.5, "wave"), Span(0.75, 0.75, "wave"))]


@pytest.mark.parametrize("by_person", [False, True])
def test_two_people_sorted_by_time_or_by_person(tmp_path, by_person):
    rows = [
        (i / 4, p, "wave" if (i, p) == (2, "bo") else "") for i in range(9) for p in ("3.0", "bo")
    ]
    rows = sorted(rows, key=lambda row: row[1]) if by_person else rows
    (recording,) = read(tmp_path, table("time,person,label", rows))
    assert recording.frames.ids.tolist() == [3, ids.encode("bo")] * 9
    assert recording.spans == (Span(0.5, 0.5, "wave", ids.encode("bo")),)


def test_a_frame_is_not_split_between_chunks(tmp_path):
    (tmp_path / "r.csv").write_text(
        table("time,person", [(i // 3 / 30, i % 3) for i in range(3 * BLOCK)])
    )
    chunks = list(read_frames(tmp_path / "r.csv"))
    assert len(chunks) > 1 and Frames.joined(chunks).counts.tolist() == [3] * BLOCK


LABELS = ["=1+1", "+x", "-x", "@x", "'quoted", 'a, "b"; c', "grüßen/<b>", "nan", "007"]


def dataset():
    clips = [
        Recording(
            "c", walk(5, 0), (Span(0, 4 / 30, label),), "ann", True, {"take": "1", "hand": "l"}
        )
        for label in LABELS
    ]
    crowd = replace(walk(8), counts=np.array([0, 2, 2, 0, 2, 2, 0, 0]), ids=np.array([4, 9] * 4))
    spans = (
        Span(100 + 1 / 30, 100 + 2 / 30, "wave", 9),
        Span(100 + 4 / 30, 100 + 5 / 30, "wave", 9),
    )
    streams = [Recording("s", crowd, spans, "=bo", tags={"take": "7"})] * 2
    return [*clips, *streams, Recording("idle", walk(), subject="ann")]


@pytest.mark.parametrize("name", ["all.csv", "bag", "folder.bag", "one.db3", "one.mcap"])
def test_a_dataset_comes_back_the_same(tmp_path, name):
    write_recordings(dataset(), tmp_path / name)
    back = sorted(read_recordings(tmp_path / name), key=lambda r: r.frames.stamps[0])
    assert about(back) == about(dataset())
    for got, sent in zip(back, dataset(), strict=True):
        shift = got.frames.stamps[0] - sent.frames.stamps[0]
        assert got.tags == sent.tags and got.frames.ids.tolist() == sent.frames.ids.tolist()
        np.testing.assert_allclose(got.frames.joints, sent.frames.joints, atol=1e-5)
        np.testing.assert_allclose(got.frames.stamps - shift, sent.frames.stamps, atol=1e-5)
        for a, b in zip(got.spans, sent.spans, strict=True):
            assert a == pytest.approx((b.start + shift, b.end + shift, *b[2:]), abs=1e-5)


def test_a_clip_that_starts_empty_and_spans_that_overlap(tmp_path, caplog):
    late = walk(4, 0)
    late = replace(late, counts=np.array([0, 1, 1, 1]), ids=late.ids[1:], joints=late.joints[1:])
    clip = Recording("c", late, (Span(1 / 30, 0.1, "wave"),), "ann", True, {"take": "2"})
    stream = Recording("s", walk(30, 0), (Span(0.1, 0.5, "push"), Span(0.4, 0.8, "pull")), "bo")
    write_recordings([clip, stream], tmp_path / "r.csv")
    clip, stream = read_recordings(tmp_path / "r.csv")
    assert clip.trimmed and clip.tags == {"take": "2"}
    assert [s.label for s in stream.spans] == ["push", "pull"] and "pull overlaps" in caplog.text


def test_many_overlaps_are_one_warning(tmp_path, caplog):
    stream = Recording("s", walk(30, 0), (Span(0.1, 0.5, "push"), Span(0.4, 0.8, "pull")))
    write_recordings([stream] * 3, tmp_path / "r.csv")
    assert len(caplog.records) == 1 and "so do 2 more" in caplog.text


def test_no_cell_is_a_formula(tmp_path):
    write_recordings(dataset(), tmp_path / "all.csv")
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        cells = {row[name] for row in csv.DictReader(file) for name in ("label", "subject")}
    assert {"'=1+1", "'007"} < cells and not any(
        cell.startswith(("=", "+", "-", "@")) for cell in cells
    )


def labelled(tmp_path, text, start=100.0):
    write_recordings([Recording("r", walk(300, start))], tmp_path / "r.csv")
    (tmp_path / "r.labels.csv").write_bytes(text.encode())
    assert not is_recording(tmp_path / "r.labels.csv")
    return read_recordings(tmp_path / "r.csv")[0].spans


@pytest.mark.parametrize(
    "text",
    [
        "start,end,label\n1.5,3,wave\n",
        "start,end,label,person\n101.5,103,wave,\n",
        "\ufeffMonday\r\n\r\nLabel;Start (s);END\r\n;;\r\n wave ;1,5;3\r\n",
        "start,end,label\n1.5,3,wave\n1.5,3,Wave\n",
        "start (mm:ss),end (min:s),label\n0:01.5,0:03,wave\n",
        "start  end  label\n0:01.5  0:03  wave\n",
    ],
)
def test_label_tables_on_either_clock(tmp_path, text):
    assert labelled(tmp_path, text) == (Span(101.5, 103, "wave"),)


@pytest.mark.parametrize(("kind", "start"), [("stamp", 4), ("offset", 6)])
def test_column_names_settle_the_clock(tmp_path, kind, start):
    text = f"start_{kind},end_{kind},label,person\n4,5,wave,1"
    assert labelled(tmp_path, text, start=2.0) == (Span(start, start + 1, "wave", 1),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("start,end,label\n4,5,wave", "could be on the recording's clock"),
        ("start,end,label\n40,50,wave", "not within the recording"),
        ("start,end,label\n5,4,wave", "line 2"),
        ("start,end,label\n5,,wave", "line 2"),
        ("start,end,label,person\n0,1,wave,8", "no such person"),
        ("start,end,label\n0,1,wave\n1,1.5,", "line 3.*no label"),
        ("start (min),end (min),label\n0,0.1,wave", "in seconds"),
        ("0,1,wave", "no header"),
    ],
)
def test_a_wrong_label_table_names_its_fault(tmp_path, text, cause):
    with pytest.raises(SkelActionError, match=f"r.labels.csv.*{cause}"):
        labelled(tmp_path, text, start=2.0)


def test_a_span_among_several_people_needs_its_person(tmp_path):
    rows = [(i / 10, p) for i in range(40) for p in (5, 6) if p == 6 or i == 3 or i > 20]
    (tmp_path / "r.labels.csv").write_text("start,end,label\n0,1,wave")
    assert read(tmp_path, table("time,person", rows))[0].spans == (Span(0, 1, "wave", 6),)
    (tmp_path / "r.labels.csv").write_text("start,end,label\n2.5,3.5,wave")
    with pytest.raises(SkelActionError, match="several people"):
        read_recordings(tmp_path / "r.csv")


@pytest.mark.parametrize("layout", ["skeleton", "kinect_v2", "nuitrack", "azure_32"])
@pytest.mark.parametrize("shape", [(6, -1, 3), (6, -1), (3, 2, -1, 3)])
def test_numpy_files(tmp_path, layout, shape):
    np.save(tmp_path / "r.npy", np.reshape([points_of(layout, seed) for seed in range(6)], shape))
    frames = read_recordings(tmp_path / "r.npy", InputSettings(file_rate=10))[0].frames
    np.testing.assert_allclose(frames.joints[:, 3:], [person(s)[3:] for s in range(6)], atol=1e-5)
    assert frames.stamps.tolist() == [index / 10 for index in range(shape[0])]


@pytest.mark.parametrize("array", [np.zeros((4, 15, 2)), np.ones((4, 7, 3)), np.array([{}])])
def test_a_wrong_array_is_refused(tmp_path, array):
    np.save(tmp_path / "r.npy", array)
    with pytest.raises(SkelActionError, match=r"r\.npy"):
        read_recordings(tmp_path / "r.npy")


def test_a_zed_export_is_read_as_far_as_it_is_whole(tmp_path, caplog):
    x, y, z = points_of("zed_34").T
    body = {"id": 2, "keypoint": np.c_[-y, z, -x].tolist()}
    frames = {
        str(i): {"timestamp": (i + 1) * 10**8, "body_list": [body] * (i > 0)} for i in range(200)
    }
    text = json.dumps(frames, indent=4)
    for size, count in (len(text), 200), (len(text) - 100, 199):
        assert not caplog.text
        (tmp_path / "r.json").write_text(text[:size])
        frames = read_recordings(tmp_path / "r.json")[0].frames
        assert frames.ids.tolist() == [2] * (count - 1) and frames.stamps[1] == 0.2
        np.testing.assert_allclose(frames.joints[-1], person(), atol=1e-5)
    assert "cut short" in caplog.text


def test_a_journal_outlives_an_error_only_if_it_holds_somebody(tmp_path):
    seconds = [
        Frames.of_person(n + np.arange(10) / 10, np.tile(person(), (10, 1, 1))) for n in (0, 1)
    ]

    def record(runs, error=None):
        with journal(tmp_path / "new" / "a.csv") as save:
            for frames in runs:
                save(frames)
            if error:
                raise error

    record(seconds)
    with pytest.raises(SkelActionError, match=r"^nobody$"):
        record([], SkelActionError("nobody"))
    assert not list(tmp_path.glob("new/*"))
    with pytest.raises(SkelActionError, match=r"disk full; what came before is in .*partial\.csv"):
        record(seconds, OSError("disk full"))
    (recording,) = read_recordings(*tmp_path.glob("new/*"))
    np.testing.assert_allclose(recording.frames.stamps, np.arange(20) / 10)
