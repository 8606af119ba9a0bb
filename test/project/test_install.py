"""What is shipped is whole, says what it needs, and runs away from the checkout."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from email import message_from_bytes
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from test_layers import imports

from skel_action_ros import __version__
from skel_action_ros.cli.main import main
from skel_action_ros.io.recordings import write_recordings
from skel_action_ros.synthetic import script

ROOT = Path(__file__).parents[2]
NAME = "skel_action_ros"
SHARE = f"{NAME}-{__version__}.data/data/share"

# A module's name for pip and its rosdep key. A library without a key comes with another's.
LIBRARIES = {
    "PIL": ("pillow", "python3-pil"),
    "backports": ("backports.zstd", "python3-rosbags-pip"),
    "lz4": ("lz4", "python3-rosbags-pip"),
    "rosbags": ("rosbags", "python3-rosbags-pip"),
    "safelz4": ("safelz4", "python3-rosbags-pip"),
    "sklearn": ("scikit-learn", "python3-sklearn"),
    "threadpoolctl": ("threadpoolctl", "python3-sklearn"),
    "yaml": ("pyyaml", "python3-yaml"),
}

# Runs the wheel's command, with the modules named in HIDE absent.
COMMAND = """
import os, sys
from importlib.metadata import Distribution
from pathlib import Path
sys.modules.update(dict.fromkeys(os.environ["HIDE"].split()))
site = Path(os.environ["SITE"])
sys.path.insert(0, str(site))
points = Distribution.at(next(site.glob("*.dist-info"))).entry_points
main = points["skel-action"].load()
assert sys.modules[main.__module__].__file__.startswith(str(site))
sys.exit(main())
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the checkout, so that building leaves nothing in it."""
    litter = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "install", "log")
    return shutil.copytree(ROOT, tmp_path_factory.mktemp("source") / NAME, ignore=litter)


@pytest.fixture(scope="module")
def wheel(source):
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as archive:
        yield archive


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    wheel.extractall(site)

    def run(*words, hide="rclpy", **environment):
        environment = os.environ | {"SITE": str(site), "HIDE": hide} | environment
        command = [sys.executable, "-c", COMMAND, *map(str, words)]
        return subprocess.run(command, cwd=site, env=environment, capture_output=True, text=True)

    return run


def test_the_wheel_holds_every_file_of_the_package(wheel, source):
    files = {str(path.relative_to(source)) for path in source.glob(f"{NAME}/**/*.*")}
    files |= {f"{SHARE}/{NAME}/{path.relative_to(source)}" for path in source.glob("launch/*")}
    files |= {f"{SHARE}/{NAME}/config/recognize.yaml", f"{SHARE}/{NAME}/package.xml"}
    files |= {f"{SHARE}/ament_index/resource_index/packages/{NAME}", f"{NAME}/models/signals.npz"}
    assert files - set(wheel.namelist()) == set()


def test_every_import_is_declared_to_pip_and_to_rosdep(wheel):
    metadata = message_from_bytes(wheel.read(f"{NAME}-{__version__}.dist-info/METADATA"))
    required = [line for line in metadata.get_all("Requires-Dist") if "extra ==" not in line]
    for_pip = {re.match(r"[\w.-]+", line)[0] for line in required}
    keys = {entry.text for entry in ElementTree.parse(ROOT / "package.xml").iter("exec_depend")}
    paths = [*ROOT.glob(f"{NAME}/**/*.py"), *ROOT.glob("launch/*.py")]
    modules = {top for path in paths for top, *_ in imports(path)}
    for module in modules - {*sys.stdlib_module_names, "compression", NAME} - keys:
        name, key = LIBRARIES.get(module, (module, f"python3-{module}"))
        assert name in for_pip and key in keys, module


def test_the_wheel_recognises_without_ros_on_the_checkouts_kernels(installed, tmp_path):
    write_recordings([script(["hand_clap"], person=0)], tmp_path / "bag")
    assert main(["recognize", str(tmp_path / "bag")]) == 0
    done = installed("recognize", tmp_path / "bag", "--json", NUMBA_DEBUG_CACHE="1")
    assert done.returncode == 0, done.stderr
    events = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    assert [event["label"] for event in events] == ["hand_clap"] * 2
    assert "data loaded" in done.stdout and "data saved" not in done.stdout


@pytest.mark.parametrize("command", ["run", "watch", "record -o bag", "teach wave -o model.npz"])
def test_live_commands_say_what_to_install(installed, command):
    done = installed(*command.split())
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "needs ROS 2" in done.stderr


def test_numba_loads_beside_an_old_coverage(tmp_path):
    (tmp_path / "coverage.py").write_text("__version__ = '7.4.4'  # has no types.Tracer")
    code = f"import sys; sys.path[:0] = {[str(tmp_path), str(ROOT)]}; import {NAME}.jit, coverage"
    environment = {name: value for name, value in os.environ.items() if "COV" not in name}
    subprocess.run([sys.executable, "-c", code], check=True, env=environment)


@pytest.mark.parametrize("distribution, own", [("jazzy", True), ("humble", False)])
def test_colcons_programs_use_the_environment_made_for_its_ros(source, tmp_path, distribution, own):
    (source / ".venv").mkdir(exist_ok=True)
    (source / ".venv/ready-jazzy").touch()
    command = [sys.executable, "setup.py", "-q", "install_scripts", "--install-dir", tmp_path]
    environment = os.environ | {"ROS_DISTRO": distribution}
    subprocess.run(command, cwd=source, env=environment, check=True)
    assert (tmp_path / "skel-action").read_text().startswith(f"#!{source}/.venv/bin/python") == own


def test_colcons_build_leaves_the_libraries_to_rosdep(source, tmp_path):
    command = [sys.executable, "setup.py", "-q", "egg_info", "--egg-base", tmp_path, "install"]
    subprocess.run([*command, "--root", tmp_path / "root"], cwd=source, check=True)
    required = (tmp_path / f"{NAME}.egg-info/requires.txt").read_text()
    assert "rclpy" in required and "numba" not in required


def test_no_annotation_needs_a_newer_numpy_than_humbles():
    """Before numpy 1.22 its classes take no subscript, unless the annotation is in quotes."""
    for path in ROOT.glob(f"{NAME}/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Subscript) and (name := ast.unparse(node.value))[:3] == "np.":
                assert not isinstance(getattr(np, name[3:], None), type), f"{path}:{node.lineno}"


def test_the_release_has_one_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == __version__
    assert f"\n## {__version__}" in (ROOT / "CHANGELOG.md").read_text()
