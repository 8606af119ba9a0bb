"""Teaching and forgetting from Python."""

from dataclasses import replace

import numpy as np
import pytest
from teach_helpers import events, heard, shown, two_actions

from skel_action_ros import Recognizer, SkelActionError, forget, teach
from skel_action_ros.body.frames import Frames
from skel_action_ros.features.stream import extract
from skel_action_ros.learn.archive import recordings_of, with_recordings
from skel_action_ros.learn.teaching.separation import retained
from skel_action_ros.learn.teaching.sources import takes_in
from skel_action_ros.learn.teaching.teach import open_base
from skel_action_ros.learn.train import refit
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.synthetic import Act, everyday, script
from skel_action_ros.synthetic.figure import pose
from skel_action_ros.synthetic.moves import MOVES, Move


def kept(model):
    return [span.label for recording in recordings_of(model) for span in recording.spans]


def test_two_takes_give_an_action_for_either_hand_and_silence_otherwise():
    model, recognizer = two_actions(), Recognizer(two_actions())
    acts = "come_here", "side_kick", "squat", Act("come_here", "left"), "two_hand_wave"
    assert heard(model, *acts) == ["come_here", "squat", "come_here"]
    assert recognizer.run(everyday(300, seed=77, rate=15)) == []
    assert kept(model) == ["come_here"] * 2 + ["squat"] * 2


@pytest.mark.parametrize("sided", [False, True])
def test_a_one_armed_action_is_silent_for_both_arms_until_a_take_shows_them(sided):
    model = teach("hello", shown("high_arm_wave"), sided=sided)
    assert heard(model, "two_hand_wave", "high_arm_wave") == ["hello"]
    assert heard(teach("squat", shown("squat"), model), "two_hand_wave") == []
    assert heard(teach("hello", shown("two_hand_wave"), model), "two_hand_wave") == ["hello"]


def test_only_an_action_of_one_arm_is_one_armed():
    model = two_actions()
    for action in ("hand_clap", "side_kick", "bend", "point"):
        model = teach(action, shown(action), model)
    assert model.one_armed == ("come_here", "point")
    assert forget(model, "come_here").one_armed == ("point",)


@pytest.mark.parametrize("frames", [None, 85], ids=["released", "held to the end"])
def test_a_held_pose_is_one_event_that_ends_promptly(frames):
    model = teach("stop", [take[:frames] for take in shown("stop", seconds=3.0)])
    start, end = events(model, Act("stop", seconds=12.0))
    (span,) = script([Act("stop", seconds=12.0)], 50, person=1).spans
    assert start.stamp < span.start + 2
    assert span.end - 1.5 < end.stamp < span.end + 0.7


def test_a_wave_that_was_shown_briefly_is_one_event_however_long_it_goes_on():
    model = teach("hello", shown("two_hand_wave", seconds=2.2))
    start, end = events(model, Act("two_hand_wave", seconds=15.0))
    assert end.stamp - start.stamp > 12


def test_a_stroke_from_a_guard_is_an_event_each_time_and_the_guard_is_none():
    guard = pose((0.22, -0.05, -0.02, 10), (0.22, -0.05, -0.02, 10))
    jab = ((0.25, pose((0.57, -0.1, 0.03, 50), guard[1])), (0.3, guard), (0.6, guard))

    def boxing(jabs, seed):
        move = Move(((0.6, guard), (1.5, guard)), jab, jabs, ((1.0, guard),))
        recording = script([Act("jab", move=move)], seed, person=1)
        return recording.frames, recording.spans[0]

    takes = []
    for frames, span in (boxing(1, seed) for seed in (1, 2)):
        takes.append(frames.joints[abs(frames.stamps - np.mean(span[:2])) < 1.1])
    recognizer = Recognizer(teach("jab", takes))
    for jabs in (0, 4):
        heard_now = recognizer.run(boxing(jabs, 3)[0]) + recognizer.flush()
        assert sum(event.phase == "start" for event in heard_now) == jabs


def test_the_idle_arm_may_hold_something():
    cup, move = (0.27, -0.06, -0.24, 20), MOVES["come_here"]
    holding = (tuple((gap, pose(key[2], cup)) for gap, key in keys) for keys in move[:2])
    act = Act("come_here", move=Move(*holding, move.repeats))
    assert heard(two_actions(), act, act) == ["come_here"] * 2


def test_teaching_leaves_the_bundled_actions_as_they_were_unless_they_answer_to_the_takes():
    before, model = open_base("kard"), teach("bow", shown("bend"), "kard")
    shares = dict(zip(model.labels, retained(model, before), strict=True))
    assert min(shares, key=shares.get) == "bend"
    assert np.median([*shares.values()]) == pytest.approx(1, abs=0.02)
    np.testing.assert_array_equal(model.arrays["thresholds"][:-1], before.arrays["thresholds"])


def test_an_action_is_not_heard_backwards():
    corners = [(0.5, MOVES[name].loop[0][1]) for name in ("point", "high_arm_wave", "stop")]
    move = Move(tuple(corners))
    *takes, joints = shown("round", (1, 2, 5), move=move)
    model = teach("round", takes)
    times = np.arange(len(joints)) / 30
    rows = (extract(Frames.of_person(times, j), model.features) for j in (joints, joints[::-1]))
    forwards, backwards = (Classifier(model).score(each).max() for each in rows)
    assert backwards < model.arrays["thresholds"][0] < forwards


def test_an_action_waits_for_a_longer_one_that_begins_with_it():
    stop, point = MOVES["stop"], MOVES["point"]
    signal = Act("signal", move=Move((*stop.into, *point.into[1:]), point.loop, 2, point.out))
    brief = Act("brief", move=Move(stop.into, stop.loop, 1, stop.out))
    model = None
    for act in (brief, signal):
        model = teach(act.action, shown(act.action, move=act.move), model)
    assert heard(model, signal, brief, signal) == ["signal", "brief", "signal"]


def test_a_long_activity_is_heard_from_its_middle():
    model = teach("beckon", shown("come_here", seconds=8.0))
    frames = script([Act("come_here", seconds=12.0)], 50, person=1).frames
    late = frames.stamps > frames.stamps[0] + 6
    start, *_ = Recognizer(model).run(Frames.of_person(frames.stamps[late], frames.joints[late]))
    assert start.stamp < frames.stamps[late][0] + 1.5


@pytest.mark.parametrize("action", ["stop", "come_here"])
def test_an_action_taught_beside_the_bundled_ones_is_not_outweighed(action):
    model = teach(action, shown(action, (1, 2, 3)), "kard")
    assert heard(model, *[action] * 6, "high_arm_wave") == [action] * 6 + ["high_arm_wave"]


def test_a_label_that_names_a_side_is_sided_and_its_mirror_image_can_be_another_action():
    sides = Act("point", "left"), Act("point", "right")
    model = teach("point left", shown("point", side="left"))
    assert heard(model, *sides) == ["point left"]
    model = teach("da drüben", shown("point"), model, sided=True)
    assert heard(model, *sides) == ["point left", "da drüben"]
    assert heard(forget(model, "point left"), *sides) == ["da drüben"]


def test_more_takes_join_the_earlier_ones_and_a_stray_one_is_left_out(caplog):
    model = teach("come_here", [*shown("come_here", (3, 4)), *shown("bend", [5])], two_actions())
    assert "take 3 is left out" in caplog.text
    assert kept(model).count("come_here") == 4
    assert heard(model, "come_here", "bend", "squat") == ["come_here", "squat"]


def test_a_wrong_take_that_comes_later_is_named_and_can_be_taken_out(caplog):
    model = teach("come_here", shown("come_here"))
    model = teach("come_here", shown("come_here", [3], side="left"), model)
    assert not caplog.text
    model = teach("come_here", shown("squat", [3]), model)
    assert "new takes of come_here are unlike" in caplog.text and "--takes 4`" in caplog.text
    mended = forget(model, takes=[4])
    assert (len(kept(mended)), heard(mended, "squat", "come_here")) == (3, ["come_here"])


def test_a_kept_clip_in_which_nobody_is_seen_does_not_stop_more_takes(caplog):
    first, *rest = recordings_of(two_actions())
    empty = replace(first, frames=replace(first.frames, joints=first.frames.joints * np.nan))
    teach("come_here", shown("come_here", [3]), with_recordings(two_actions(), [empty, *rest]))
    assert not caplog.text


def test_takes_of_two_different_things_draw_a_warning(caplog):
    teach("stop", [*shown("stop"), *shown("squat")])
    assert "the takes of stop are unlike each other" in caplog.text
    teach("point left", [*shown("point", side="left"), *shown("point", [3])])
    assert "are they all one action, on one side?" in caplog.text


def test_copies_of_a_take_do_not_outvote_the_others(caplog):
    model = teach("salute", [*shown("salute"), *shown("squat", [1, 1, 1])])
    assert "take 5 is left out: it is the same take as take 3" in caplog.text
    assert heard(model, "salute", "squat") == ["salute"]


def test_takes_that_the_model_keeps_do_not_count_twice(caplog):
    grown = teach("squat", shown("squat", [1, 2, 3]), two_actions())
    assert kept(grown).count("squat") == 3
    assert "take 1 is left out: it is the same take as recording 3" in caplog.text
    again = teach("squat", shown("squat", [1, 2, 3]), grown)
    assert kept(again) == kept(grown)
    assert np.array_equal(again.arrays["head"], grown.arrays["head"])
    sided = teach("come_here", shown("come_here"), grown, sided=True)
    assert heard(sided, "come_here", Act("come_here", "left")) == ["come_here"]


def test_input_settings_are_not_ignored_for_arrays():
    with pytest.raises(SkelActionError, match="settings describe files"):
        teach("stop", shown("stop"), mirrored=True)


def test_letter_case_does_not_make_another_action():
    stream = script(["squat", "squat"], 7, person=1)
    loud = replace(stream, spans=tuple(span._replace(label="SQUAT") for span in stream.spans))
    model = teach("Squat", loud, two_actions())
    assert model.labels == two_actions().labels and kept(model).count("squat") == 4


def test_an_accent_is_the_same_however_it_is_encoded():
    model = teach("caf\u00e9", shown("stop"))
    assert teach("cafe\u0301", shown("stop", [3]), model).labels == model.labels


def test_a_collision_is_named(caplog):
    teach("salute", shown("salute"), two_actions())
    assert not caplog.text
    teach("beckon", shown("come_here", (3, 4)), two_actions())
    assert "beckon collides with come_here" in caplog.text
    teach("bow", shown("bend"))
    assert "bow collides with everyday movement (stooping)" in caplog.text


def test_nothing_takes_silence_a_false_event_and_spare_the_action(caplog):
    model, acts = teach("hello", shown("salute")), ("drink", "salute")
    assert heard(model, *acts, sensitivity=0.7) == ["hello", "hello"]
    model = teach(None, shown("drink", [3]), model)
    assert heard(model, *acts, sensitivity=0.7) == ["hello"]
    assert heard(refit(model), *acts) == ["hello"]
    assert not caplog.text
    teach(None, shown("salute", [3]), model)
    assert "hello collides with what was shown as nothing" in caplog.text


def test_a_mistaken_take_of_nothing_can_be_taken_out(caplog):
    model = teach(None, shown("come_here", [3]), two_actions())
    numbers = caplog.text.partition("--takes ")[2].partition("`")[0].split()
    assert heard(model, "come_here") == []
    mended = forget(model, takes=[*map(int, numbers)])
    assert (len(recordings_of(mended)), heard(mended, "come_here")) == (4, ["come_here"])


def test_an_action_goes_with_its_last_take_unless_it_is_bundled():
    assert forget(two_actions(), takes=[1, 2]).labels == ("squat",)
    model = teach("hello", shown("stop"), teach("bend", shown("bend"), "kard"))
    assert forget(model, takes=[1, 2, 3, 4]).labels == open_base("kard").labels
    for numbers, cause in (
        ([5], "no take 5"),
        ([], "nothing to"),
        ([1, 2, 3, 4], "no action left"),
    ):
        with pytest.raises(SkelActionError, match=cause):
            forget(two_actions(), takes=numbers)


def test_forgetting_leaves_no_trace_of_an_action():
    model = forget(two_actions(), "come_here")
    assert (model.labels, kept(model)) == (("squat",), ["squat"] * 2)
    np.testing.assert_array_equal(
        model.arrays["head"], teach("squat", shown("squat")).arrays["head"]
    )
    with pytest.raises(SkelActionError, match="no action left"):
        forget(model, "squat")
    with pytest.raises(SkelActionError, match="choose from squat"):
        forget(model, "come_here")


def test_a_forgotten_bundled_action_does_not_fight_its_successor():
    model = teach("hello", shown("high_arm_wave"), forget("kard", "high_arm_wave", "bend"))
    model = teach("bend", shown("squat"), model)
    acts = "high_arm_wave", "bend", "squat", "side_kick"
    assert heard(model, *acts) == heard(refit(model), *acts) == ["hello", "bend", "side_kick"]


def test_a_model_without_skeletons_can_forget_and_learn_again():
    model = forget(with_recordings(two_actions(), []), "come_here")
    assert heard(model, "come_here", "squat") == ["squat"]
    model = teach("come_here", shown("come_here", (3, 4)), model)
    assert heard(model, "come_here", "squat") == ["come_here", "squat"]
    with pytest.raises(SkelActionError, match="only some actions"):
        refit(model)
    with pytest.raises(SkelActionError, match="forget the whole action"):
        forget(model, takes=[1])


def test_a_labelled_stream_gives_its_takes_and_a_forgotten_action_is_cut_out_of_it():
    stream = script(["squat", "come_here", "squat"], 3, person=1)
    assert kept(teach("squat", stream)) == ["squat"] * 2
    (rest,) = recordings_of(forget(with_recordings(two_actions(), [stream]), "come_here"))
    start, end, *_ = stream.spans[1]
    assert not ((rest.frames.stamps >= start) & (rest.frames.stamps <= end)).any()
    assert rest.spans == stream.spans[::2]


def test_recordings_of_other_actions_are_no_takes_unless_they_are_all_there_is():
    actions = ["squat", "punch", "squat", "punch"]
    recordings = [replace(script([a], n, person=1), name=a) for n, a in enumerate(actions)]
    assert [take.name[:5] for take in takes_in(recordings, ["squat"])["squat"]] == ["squat"] * 2
    assert len(takes_in(recordings[::2], ["duck"])["duck"]) == 2
    with pytest.raises(SkelActionError, match="choose from punch, squat"):
        takes_in(recordings, ["sqat"])


@pytest.mark.parametrize(
    ("label", "takes", "cause"),
    [
        ("a", [], "no takes"),
        ("Idle", shown("stop"), "--nothing"),
        ("a\nb", shown("stop"), "cannot be a label"),
        ("a", [np.zeros((30, 20, 3))], "shape"),
        ("a", [np.full((90, 15, 3), np.nan)], "nobody"),
        ("a", [shown("stop")[0][:30]], "nothing happens"),
        (None, shown("stop"), "no action to silence"),
    ],
)
def test_bad_takes_are_refused_with_the_cause(label, takes, cause):
    with pytest.raises(SkelActionError, match=cause):
        teach(label, takes)


def test_a_base_of_another_method_is_refused():
    with pytest.raises(SkelActionError, match="only fused"):
        teach("a", shown("stop"), replace(two_actions(), method="ammd"))
