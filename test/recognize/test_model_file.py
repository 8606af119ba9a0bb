"""A model file opens whole, or gives one clear line."""

import io
import json
import zipfile
from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stream_helpers import bundled

from skel_action_ros import Recognizer, SkelActionError
from skel_action_ros.recognize.model import BUNDLED, Model, open_model, read_description

OPEN_LICENCES = {"Apache-2.0", "BSD 2-Clause", "CC BY 3.0", "CC BY 4.0", "MIT", "PDDL 1.0"}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.npz"
    bundled().save(path)
    return path


def rewritten(saved, path, description=None, **arrays):
    with np.load(saved, allow_pickle=False) as file:
        old = dict(file)
    text = json.dumps(json.loads(old["description"].tobytes()) | (description or {}))
    np.savez(path, **old | {"description": np.frombuffer(text.encode(), np.uint8)} | arrays)
    return path


def test_a_model_comes_back_as_it_was_saved(saved):
    model = Model.load(saved)
    for name in {field.name for field in fields(Model)} - {"arrays", "source"}:
        assert getattr(model, name) == getattr(bundled(), name)
    for name, array in bundled().arrays.items():
        np.testing.assert_array_equal(model.arrays[name], array)
    assert read_description(saved).arrays == {}


def test_the_bundled_models_are_small_credited_and_hold_no_frames():
    assert sum(path.stat().st_size for path in BUNDLED.glob("*.npz")) < 15e6
    for name, labels in ("signals", 9), ("kard", 18):
        model = Model.load(BUNDLED / f"{name}.npz")
        assert len(model.labels) == labels and not model.has_skeletons
        assert {credit.licence for credit in model.credits} <= OPEN_LICENCES


@pytest.mark.parametrize(
    ("description", "arrays", "message"),
    [
        ({"format_version": 99}, {}, "newer"),
        ({"features_version": 99}, {}, "newer"),
        ({"method": "magic"}, {}, "unknown method"),
        ({"labels": ["a", "a"]}, {}, "different labels"),
        ({"labels": ["x" * 101]}, {}, "too long"),
        ({"labels": ["a\nb"]}, {}, "one line"),
        ({"labels": ["a"], "one_armed": []}, {}, "wrong shape"),
        ({"labels": None}, {}, "not a model"),
        ({"credits": 3}, {}, "list of the wrong kind"),
        ({"twins": [["bend", "x"]]}, {}, "labels that it lacks"),
        ({"base": "../other.npz"}, {}, "base is unknown"),
        ({"settings": {"cmlp_k": 99}}, {}, "cmlp_k"),
        ({}, {"bias": np.full(512, np.nan, "f4")}, "NaN"),
        ({}, {"bias": np.zeros(3, "f4")}, "wrong shape"),
        ({}, {"bias": np.array([{}], dtype=object)}, "not the numbers"),
    ],
)
def test_a_bad_model_gets_one_line(saved, tmp_path, description, arrays, message):
    path = rewritten(saved, tmp_path / "bad.npz", description, **arrays)
    with pytest.raises(SkelActionError, match=message) as caught:
        Recognizer.load(path)
    assert str(path) in str(caught.value) and "\n" not in str(caught.value)


def test_sizes_are_checked_before_anything_is_unpacked(saved, tmp_path, monkeypatch):
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (2**40,)}
    np.lib.format.write_array_header_1_0(header, claim)
    path = rewritten(saved, tmp_path / "liar.npz", {"arrays": ["huge"]})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("huge.npy", header.getvalue())
    with pytest.raises(SkelActionError, match="not the numbers"):
        Model.load(path)
    monkeypatch.setattr("skel_action_ros.recognize.model_file.MAX_MODEL_BYTES", 2**18)
    with pytest.raises(SkelActionError, match="unpacks to more"):
        Model.load(saved)


@given(st.floats(0, 0.9999), st.booleans())
def test_a_cut_or_scratched_file_is_refused_or_unharmed(saved, where, cut):
    data = bytearray(saved.read_bytes())
    at = int(where * len(data))
    data[at] ^= 0xFF
    path = saved.with_name("hurt.npz")
    path.write_bytes(data[:at] if cut else data)
    try:
        model = Model.load(path)
    except SkelActionError as error:
        assert "hurt.npz" in str(error)
    else:
        assert all((model.arrays[name] == a).all() for name, a in bundled().arrays.items())


def test_other_files_are_no_models(tmp_path):
    np.savez(tmp_path / "other.npz", x=np.zeros(3))
    for path in (tmp_path / "other.npz", tmp_path / "absent.npz", tmp_path, __file__):
        with pytest.raises(SkelActionError, match="model"):
            open_model(path)


def test_the_method_must_be_the_models(saved):
    with pytest.raises(SkelActionError, match="uses the fused method"):
        open_model(saved, "tensor")
    for method in ("fused", "ammd", "tensor"):
        assert open_model("", method).method == method


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_an_interrupted_save_leaves_the_old_model(tmp_path, monkeypatch, fault):
    path = tmp_path / "model.npz"
    bundled().save(path)
    before = path.read_bytes()

    def fail(descriptor):
        raise fault

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises((SkelActionError, KeyboardInterrupt)):
        replace(bundled(), credits=()).save(path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]
