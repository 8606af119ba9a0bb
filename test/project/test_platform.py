"""What differs between versions of numba, rclpy and Fast DDS. `make test-oldest` runs this too."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from skel_action_ros import numba_private
from skel_action_ros.jit import inner, kernel
from skel_action_ros.lookup import find, missing
from skel_action_ros.numba_private import numba
from skel_action_ros.ros.launching.loopback import loopback

ROOT = Path(__file__).parents[2]

JOINTS = """
import numpy
from skel_action_ros.body.layouts import find_layout
print(find_layout("skeleton").to_joints(numpy.ones((15, 3))).sum())
"""

# The local addresses of a node's UDP sockets, as /proc writes them.
SOCKETS = """
import json, os, pathlib
from skel_action_ros.ros.session import tool_node
with tool_node("probe"):
    mine = {os.path.basename(fd.resolve()) for fd in pathlib.Path("/proc/self/fd").iterdir()}
    rows = [line.split() for line in open("/proc/net/udp")][1:]
    print(json.dumps([row[1] for row in rows if f"socket:[{row[9]}]" in mine]))
"""


def python(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=ROOT,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done


@inner
def scaled(value, factor):
    return value * factor


@kernel
def five_times(values):
    return scaled(values[0], 2) + scaled(values[0], 3)


def test_numba_has_the_private_names_that_we_use():
    assert find(numba_private.RUNTIME_OPTION)
    assert missing(five_times.entry, numba_private.CACHE_NAMES) == []
    codegen = five_times.entry.targetctx.codegen()
    library = find(numba_private.LIBRARY_CLASS)(codegen, "probe")
    assert missing(library, numba_private.LIBRARY_NAMES) == []


def test_a_part_compiles_once_for_all_constants_and_to_no_machine_code_of_its_own():
    uncached = numba.njit(pipeline_class=numba_private.KernelCompiler)(five_times.__wrapped__)
    assert uncached(np.full(1, 2.0)) == 10.0
    (part,) = scaled.part.overloads.values()
    assert part.library.get_pointer_to_function(part.fndesc.llvm_func_name) == 0


def test_kernels_work_where_numba_lacks_those_names(tmp_path):
    renamed = """
from skel_action_ros import numba_private as private
private.OPTIONS.clear()
private.CACHE_NAMES += ("_cache._renamed",)
private.LIBRARY_CLASS = "numba.core.renamed:Library"
"""
    assert python("-c", renamed + JOINTS, NUMBA_CACHE_DIR=str(tmp_path)).stdout == "45.0\n"


def test_rclpy_has_the_private_names_that_we_use():
    pytest.importorskip("rclpy")
    from skel_action_ros.ros.nodes.wait_set import missing_names

    assert missing_names() == []


@pytest.mark.parametrize("renamed", [False, True])
def test_the_loop_delivers_with_or_without_those_names(renamed, monkeypatch):
    pytest.importorskip("rclpy")
    from std_msgs.msg import String

    from skel_action_ros.ros.nodes import wait_set
    from skel_action_ros.ros.nodes.loop import Loop
    from skel_action_ros.ros.session import tool_node

    if renamed:
        monkeypatch.setattr(wait_set, "NAMES", (*wait_set.NAMES, "WaitSet.renamed"))
    heard = []
    with loopback(), tool_node("probe") as node:
        node.create_subscription(String, "t", lambda data, _: heard.append(data), 1, raw=True)
        publisher = node.create_publisher(String, "t", 1)
        loop = Loop([node], lambda: publisher.publish(String(data="wave")))
        assert loop.run_until(lambda: heard, 60)
        assert b"wave" in heard[0] and (node.executor is not None) == renamed


def test_fast_dds_listens_on_loopback_alone_and_gives_no_warning():
    utilities = pytest.importorskip("rclpy.utilities")
    if "fastrtps" not in utilities.get_rmw_implementation_identifier():
        pytest.skip("this is about Fast DDS's profile")
    with loopback():
        done = python("-c", SOCKETS)
        first = 7400 + 250 * int(os.environ["ROS_DOMAIN_ID"])  # DDS only sends from other ports
    sockets = [address.split(":") for address in json.loads(done.stdout)]
    assert {host for host, port in sockets if 0 <= int(port, 16) - first < 100} == {"0100007F"}
    assert not done.stderr


def test_the_demo_plays_a_bag_to_the_action_topic():
    pytest.importorskip("rclpy")
    done = python("examples/demo.py")
    performed = re.search(r"performs: (.+)\.", done.stdout)[1].split(", ")
    assert re.findall(r"^/action: (\w+)", done.stdout, re.MULTILINE) == performed
    assert done.stdout.count("ray from") == 1
    assert [line for line in done.stderr.splitlines() if "compiling kernels" not in line] == []
