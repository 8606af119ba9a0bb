"""The kernels of the fused path against plain NumPy, and streaming against batch."""

from dataclasses import replace

import numpy as np
import pytest
from stream_helpers import alone, bundled, play, scene

from skel_action_ros import Recognizer
from skel_action_ros.body import joints as body
from skel_action_ros.body.frames import Frames
from skel_action_ros.features import motion
from skel_action_ros.features.stream import FeatureStream, extract
from skel_action_ros.learn.fused import blank, ridge
from skel_action_ros.learn.fused.sides import mirror_image
from skel_action_ros.recognize.classifier import Classifier
from skel_action_ros.recognize.fused import encoder, scorer, stages
from skel_action_ros.recognize.fused.inputs import COLUMNS


@pytest.fixture(scope="module")
def frames():
    """Uneven, and with missing joints."""
    stamps, joints, _ = scene()
    rng = np.random.default_rng(0)
    joints[1:][rng.random(joints[1:].shape[:2]) < 0.03] = np.nan
    kept = rng.random(len(stamps)) < 0.8
    return Frames.of_person(stamps[kept], joints[kept])


@pytest.fixture(scope="module")
def rows(frames):
    return extract(frames, bundled().features)


def leaky(values, stamps, seconds):
    out = [values[0]]
    for value, elapsed in zip(values[1:], np.diff(stamps), strict=True):
        out.append(value + np.exp(-elapsed / seconds) * (out[-1] - value))
    return np.array(out)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def test_a_posture_is_the_body_turned_and_given_standard_bones():
    stamps, joints, _ = scene()
    postures = extract(Frames.of_person(stamps, joints), bundled().features)["posture"]
    ends = np.array([4, 5, 7, 8, 10, 11, 13, 14])
    sent, rebuilt = (points[:, ends] - points[:, ends - 1] for points in (joints, postures))
    lengths = np.linalg.norm(body.REST[ends] - body.REST[ends - 1], axis=1)
    np.testing.assert_allclose(np.linalg.norm(rebuilt, axis=2) - lengths, 0, atol=1e-5)
    angles = [unit(bones) @ unit(bones).transpose(0, 2, 1) for bones in (sent, rebuilt)]
    np.testing.assert_allclose(*angles, atol=1e-4)
    np.testing.assert_allclose(postures[0], body.REST, atol=0.15)


def test_motion_agrees_with_numpy(rows):
    postures, stamps = rows["posture"].astype(float), rows["stamp"]
    spans = np.linalg.norm(np.subtract(*postures[:, motion.SPANS.T].swapaxes(0, 1)), axis=2)
    movers = postures[:, motion.MOVERS]
    quotients = np.diff(movers, axis=0) / np.diff(stamps)[:, None, None]
    velocities = leaky(np.r_[0 * quotients[:1], quotients], stamps, motion.SMOOTHING)
    parts = [postures[:, motion.ENDS], spans, velocities, np.linalg.norm(velocities, axis=2)]
    expected = np.hstack([part.reshape(len(rows), -1) for part in parts])
    found = rows["motion"][:, motion.AT_ENDS : motion.AT_RISE]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_the_manner_of_each_arm_agrees_with_numpy(rows):
    hands, stamps = rows["posture"][:, [body.LEFT_HAND, body.RIGHT_HAND]], rows["stamp"]
    quotients = np.diff(hands, axis=0) / np.diff(stamps)[:, None, None]
    velocities = leaky(np.r_[0 * quotients[:1], quotients], stamps, motion.SMOOTHING)
    moving = velocities * abs(velocities) / (velocities**2 + motion.SLOW**2)
    either_way, net = (leaky(each, stamps, motion.SWING_MEMORY) for each in (abs(moving), moving))
    np.testing.assert_allclose(rows["swing"], either_way - abs(net), atol=1e-3)
    squares = np.square(velocities).sum(axis=2)
    np.testing.assert_allclose(rows["stir"], squares / (squares + motion.STIRRING**2), atol=1e-3)
    shoulders = rows["posture"][:, [body.LEFT_SHOULDER, body.RIGHT_SHOULDER]]
    reaches = np.linalg.norm(hands - shoulders, axis=2)
    straight = np.interp(reaches, (motion.BENT, motion.STRAIGHT), (0, 1))
    np.testing.assert_allclose(rows["straight"], straight, atol=1e-3)


@pytest.mark.parametrize("rate", [10, 15, 30, 90])
def test_a_small_wave_swings_alike_at_any_rate_and_one_stroke_does_not(rate):
    stamps = np.arange(4 * rate) / rate

    def sideways_swing(metres):
        joints = np.tile(body.REST + np.array([2, 0, 0]), (len(stamps), 1, 1))
        joints[:, body.RIGHT_HAND, 1] += metres
        swing = extract(Frames.of_person(stamps, joints), bundled().features)["swing"]
        return swing[2 * rate :, 1, 1].mean()

    assert sideways_swing(0.025 * np.sin(2 * np.pi * 2.2 * stamps)) == pytest.approx(0.46, abs=0.07)
    assert sideways_swing(-0.2 * (stamps - 2).clip(0, 1)) < 0.01


def naive_images(model, rows):
    """The code of the person and of their mirror image, and the contexts."""
    inputs = rows.view(np.float32).reshape(len(rows), -1)[:, COLUMNS].astype(float)
    contexts = np.hstack([inputs, leaky(inputs, rows["stamp"], encoder.LAG)])
    codes = []
    for image in (contexts, mirror_image(contexts)):
        units = image @ model.arrays["projection"] + model.arrays["bias"]
        units = units.clip(0, model.arrays["ceiling"])
        pools = [leaky(units, rows["stamp"], seconds) for seconds in encoder.MEMORIES]
        codes.append(np.sqrt(np.hstack(pools)) - model.arrays["centre"])
    return np.array(codes), contexts


def naive_codes(model, rows):
    images, contexts = naive_images(model, rows)
    return images.mean(axis=0), contexts


def test_the_encoder_agrees_with_numpy(rows):
    picked, codes, contexts = encoder.Encoder(bundled(), 4).encode(rows)
    assert len(picked) == pytest.approx(np.ptp(rows["stamp"]) * encoder.RATE, rel=0.1)
    expected = naive_codes(bundled(), rows[picked])
    np.testing.assert_allclose(codes, expected[0], atol=3e-3)
    np.testing.assert_allclose(contexts, expected[1], atol=1e-3)


def naive_looks(model, codes):
    readout = codes @ model.arrays["head"][:, :-1].T + model.arrays["head"][:, -1]
    cosines = np.einsum("tc,lpc->tlp", unit(codes), model.arrays["prototypes"]).max(axis=2)
    familiarity = (cosines - scorer.STRANGE) / (scorer.FAMILIAR - scorer.STRANGE)
    return np.prod(np.clip([readout, familiarity], 0, 1), axis=0) * (readout > scorer.NEGLIGIBLE)


def naive_matches(model, codes):
    """(codes, labels, stages)"""
    heads, sums = model.arrays["stages"], model.arrays["stage_sums"]
    own = np.einsum("lsu,lsu->ls", heads, sums / sums[..., -1:])
    short = codes[:, : encoder.UNITS]
    readouts = np.einsum("tu,lsu->tls", short, heads[..., :-1]) + heads[..., -1]
    readouts = readouts / own * np.sqrt(own.mean(axis=1, keepdims=True) / stages.FULL)
    return np.sqrt(readouts.clip(0, 1))


def naive_scores(model, stamps, codes):
    looks, matches = naive_looks(model, codes), naive_matches(model, codes)
    tallies, scores = np.zeros(matches.shape[1:]), []
    for elapsed, look, match in zip(np.diff(stamps, prepend=-np.inf), looks, matches, strict=True):
        passed, before = int(np.clip(elapsed * encoder.RATE + 0.6, 1, 4)), tallies.copy()
        for stage in range(stages.STAGES):
            earlier = (tallies if stage % passed else before)[:, stage - 1] if stage else 0
            kept = np.exp(-elapsed / stages.FADE)
            faded = before[:, stage] * (kept + (1 - kept) * match[:, stage]) * (kept > 0)
            tallies[:, stage] = np.fmax(faded, earlier + match[:, stage])
        progress = tallies[:, -1] / stages.STAGES
        scores.append(progress * (progress > scorer.NEGLIGIBLE) * np.sqrt(look))
    return np.array(scores)


def agree(found, expected):
    assert expected.max() > 0.3
    # Scores this low start nothing, and their roots magnify the rounding of 16-bit weights.
    np.testing.assert_allclose(found.clip(0.1), expected.clip(0.1), atol=2e-3)


@pytest.mark.parametrize("every", [1, 5])
def test_scores_agree_with_numpy(rows, every):
    gates = np.random.default_rng(0).normal(0, 0.01, bundled().arrays["gates"].shape)
    gates[::2] = 0
    model = replace(bundled(), arrays=bundled().arrays | {"gates": gates.astype("f4")})
    rows = np.ascontiguousarray(rows[::every])
    picked = encoder.Encoder(model, 4).encode(rows)[0]
    codes, contexts = naive_codes(model, rows[picked])
    gate = np.where(gates.any(axis=1), 0.5 + contexts @ gates.T, 1).clip(0, 1)
    expected = naive_scores(model, rows["stamp"][picked], codes) * gate
    agree(Classifier(model).score(rows)[picked], expected)


def test_the_one_armed_gate_agrees_with_numpy(rows):
    free = replace(bundled(), one_armed=())
    gated = replace(free, one_armed=free.labels[::2])
    picked = encoder.Encoder(free, 4).encode(rows)[0]
    arms = naive_images(free, rows[picked])[0][..., encoder.UNITS :][..., : encoder.ARM_UNITS]
    gate = np.interp((unit(arms[0]) * unit(arms[1])).sum(axis=1), (0.77, 0.92), (1, 0))
    before, after = (Classifier(model).score(rows)[picked] for model in (free, gated))
    assert (before - after).max() > 0.2
    before[:, ::2] *= gate[:, None]
    agree(after, before)


def test_rows_that_are_played_again_score_as_before(rows):
    classifier = Classifier(bundled())
    np.testing.assert_array_equal(classifier.score(rows), classifier.score(rows))


def test_a_mirror_image_has_the_same_code(frames, rows):
    image = extract(replace(frames, joints=body.mirrored(frames.joints)), bundled().features)
    own, other = (encoder.Encoder(bundled(), 4).encode(r) for r in (rows, image))
    np.testing.assert_allclose(own[1], other[1], atol=0.01)
    np.testing.assert_allclose(mirror_image(own[2]), other[2], atol=0.01)


def test_streaming_gives_the_rows_and_events_of_a_batch(frames, rows):
    stream = FeatureStream(bundled().features)
    for index, stamp in enumerate(frames.stamps):
        (row,) = stream.step(stamp, frames.ids[:1], frames.joints[index : index + 1])
        for name in rows.dtype.names:
            np.testing.assert_array_equal(row[name], rows[index][name])
    recognizer = Recognizer(bundled())
    batch = recognizer.run(frames) + recognizer.flush()
    stepped = play(alone(frames.stamps, frames.joints))
    assert len(batch) == 8
    assert [replace(e, id="") for e in batch] == [replace(e, id="") for e in stepped]


def test_ridge_goes_on_from_its_stored_factor_as_if_it_had_every_example():
    rng = np.random.default_rng(0)
    mixing = rng.standard_normal((60, encoder.CODE)).astype("f4") / 8
    codes = rng.standard_normal((600, 60)).astype("f4") @ mixing
    targets, weights = np.tanh(codes[:, :2]), rng.uniform(0.5, 1, 600)
    sums = ridge.Sums.empty(2, penalty=1.0)
    sums.add(codes[:400], weights[:400], targets[:400])
    head = sums.solve(sums.factor())
    model = replace(blank.load(), arrays=ridge.stored(sums.factor()))

    sums = ridge.Sums.restored(model, head)
    np.testing.assert_allclose(codes @ (sums.solve(sums.factor()) - head)[:, :-1].T, 0, atol=1e-3)
    sums.add(codes[400:], weights[400:], targets[400:])
    rows = np.column_stack([codes, np.ones(600)])
    dual = np.linalg.solve(rows @ rows.T + np.diag(1 / weights), targets)
    np.testing.assert_allclose(rows @ sums.solve(sums.factor()).T, rows @ rows.T @ dual, atol=0.06)
