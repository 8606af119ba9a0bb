"""Imports point one way, and the heavy libraries load only where they are needed."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import skel_action_ros
from skel_action_ros.cli.main import COMMANDS

PACKAGE = Path(skel_action_ros.__file__).parent
LAYERS = (
    "settings", "body", "synthetic", "features", "recognize", "io", "learn", "review",
    "plots", "ros", "cli",
)  # fmt: skip
ONLY_IN = {"rclpy": "ros", "sklearn": "learn", "matplotlib": "plots", "rosbags": "io"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    above = LAYERS[LAYERS.index(layer) + 1 :]
    assert (PACKAGE / layer).is_dir()
    for path in (PACKAGE / layer).rglob("*.py"):
        for top, *rest in imports(path):
            assert not (top == "skel_action_ros" and rest[0] in above), path
            assert ONLY_IN.get(top, layer) == layer, path
            assert layer != "settings" or top in {*sys.stdlib_module_names, "skel_action_ros"}, path


def run(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_help_imports_nothing_heavy():
    loaded = run(
        "import contextlib, io, sys\n"
        "from skel_action_ros.cli.main import COMMANDS, main\n"
        "for name in COMMANDS:\n"
        "    with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):\n"
        "        main([name, '--help'])\n"
        "print(*sys.modules)"
    ).split()
    assert {f"skel_action_ros.cli.commands.{name}" for name in COMMANDS} <= set(loaded)
    assert not {"numpy", "numba", "rclpy", "sklearn"} & set(loaded)


def test_recognition_needs_no_training_library():
    code = "import sys, skel_action_ros as s; s.Recognizer.load(); print(*sys.modules)"
    assert not {"sklearn", "matplotlib", "rosbags", "rclpy"} & set(run(code).split())


def test_teaching_training_and_review_start_without_the_slowest_libraries():
    modules = "cli.teaching.teach_run", "cli.reviewing.review_run", "learn.train"
    code = "".join(f"import skel_action_ros.{name}; " for name in modules)
    assert not {"sklearn", "matplotlib"} & set(
        run(code + "import sys; print(*sys.modules)").split()
    )


def test_the_flight_recorder_needs_none_either():
    code = "import sys, skel_action_ros.review.flight_recorder; print(*sys.modules)"
    assert not {"sklearn", "matplotlib", "rosbags", "skel_action_ros.learn"} & set(
        run(code).split()
    )


def test_the_cache_is_private_even_where_the_home_is_unusable(tmp_path):
    (tmp_path / "file").touch()
    shared = tmp_path / "shared" / "skel_action_ros"
    shared.mkdir(parents=True)
    shared.chmod(0o777)
    code = "from skel_action_ros.jit import cache_folder; print(cache_folder())"
    for home in (tmp_path / "file", shared.parent):
        places = {"XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": "", "TMPDIR": str(tmp_path)}
        folder = Path(run(code, **places).strip())
        assert folder.parent == tmp_path and folder.stat().st_mode & 0o777 == 0o700


def test_a_cache_that_is_torn_or_on_a_full_disk_stops_nothing(tmp_path):
    code = "from skel_action_ros.io.drivers.decoded import DecodedDecoder; DecodedDecoder()"
    full = "import os, errno\ndef full(*_): raise OSError(errno.ENOSPC, '')\nos.replace = full\n"
    run(full + code, NUMBA_CACHE_DIR=str(tmp_path))
    run(code, NUMBA_CACHE_DIR=str(tmp_path))
    for kind in ("nbi", "nbc"):
        (file,) = tmp_path.rglob(f"*.{kind}")
        file.write_bytes(b"")
        run(code, NUMBA_CACHE_DIR=str(tmp_path))
        assert file.stat().st_size
