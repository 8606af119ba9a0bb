"""Fixtures for every test. Those on public data skip where `../shared` is absent."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from skel_action_ros.threads import use_one_thread

use_one_thread()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ARCHIVES = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "public_data" in item.fixturenames:
            item.add_marker("public_data")


@pytest.fixture(scope="session")
def public_data(tmp_path_factory):
    """A function from a dataset's name to its folder.

    SKEL_ACTION_DATA names a folder where they already lie unpacked.
    """
    root = Path(os.environ.get("SKEL_ACTION_DATA") or tmp_path_factory.mktemp("data"))

    def folder(name):
        if (ARCHIVES / name).is_dir():
            return ARCHIVES / name
        if not (root / name).is_dir():
            archive = ARCHIVES / f"{name}.tar.xz"
            if not archive.is_file():
                pytest.skip(f"{name} is not beside this checkout")
            with tempfile.TemporaryDirectory(dir=root) as unpacked:
                subprocess.run(["tar", "-xJf", archive, "-C", unpacked], check=True)
                (Path(unpacked) / name).rename(root / name)
        return root / name

    return folder
