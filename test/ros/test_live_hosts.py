"""The two nodes on two hosts: network namespaces joined only to each other, by a poor link."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack

import interfaces
import numpy as np
import pytest
from rig import CLASSIFIER, FEATURES, KICK, ROOT, WAVE, Rig, acted, until

pytest_plugins = ["rig"]

LOSS = 3  # percent of the packets, each way
DELAY = "20+5"  # milliseconds each way, and the jitter

LOSING = f"""
table inet poor {{
  counter lost {{}}
  chain arriving {{
    type filter hook prerouting priority -450
    iifname "wire" numgen random mod 100 < {LOSS} counter name lost drop
  }}
}}
"""


def ip(words, check=True, **options):
    return subprocess.run(["ip", *words.split()], capture_output=True, check=check, **options)


def within(name):
    return "ip", "netns", "exec", name


def namespace(cleanup, role):
    name = f"skel{os.getpid()}{role}"
    if ip(f"netns add {name}", check=False).returncode:
        pytest.skip("network namespaces need root")
    cleanup.callback(ip, f"netns delete {name}")
    return name


def delay(cleanup, middle, folder):
    """Join the taps `tap1` and `tap2` through vde's wirefilter, as not every kernel has netem."""

    def start(*command):
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        process = subprocess.Popen([*within(middle), *command], stdin=pipe, stdout=quiet)
        cleanup.enter_context(process)
        cleanup.callback(process.terminate)

    start("vde_switch", "--hub", "--tap", "tap1", "--sock", folder)
    until((folder / "ctl").exists)
    start("wirefilter", "-v", f"{folder}:tap://tap2", "-d", DELAY)


@pytest.fixture
def hosts(tmp_path_factory):
    if not all(map(shutil.which, ("ip", "nft", "vde_switch", "wirefilter"))):
        pytest.skip("a poor link needs iproute2, nftables, vde-switch and vde-wirefilter")
    with ExitStack() as cleanup:
        middle, *names = (namespace(cleanup, role) for role in ("link", "camera", "robot"))
        for n, name in enumerate(names, 1):
            if ip(f"-n {middle} tuntap add tap{n} mode tap", check=False).returncode:
                pytest.skip("a delayed link needs tap devices")
            ip(f"-n {middle} link add end{n} type veth peer name wire netns {name}")
            ip(f"-n {middle} link add bridge{n} up type bridge mcast_snooping 0")
            ip(f"-n {middle} link set end{n} master bridge{n} up")
            ip(f"-n {middle} link set tap{n} master bridge{n} up")
            ip(f"-n {name} address add 192.0.2.{n}/24 dev wire")
            ip(f"-n {name} link set lo up")
            ip(f"-n {name} link set wire up")
            ip(f"-n {name} route add default dev wire")
            ip(f"netns exec {name} nft -f -", input=LOSING.encode())
        delay(cleanup, middle, tmp_path_factory.mktemp("vde") / "hub")
        yield names


def packets_lost(name):
    listed = json.loads(ip(f"netns exec {name} nft -j list counters").stdout)["nftables"]
    return listed[-1]["counter"]["packets"]


def test_features_cross_a_link_to_a_classifier_on_another_host(domain, hosts, tmp_path):
    np.save(tmp_path / "joints.npy", np.concatenate([acted(KICK), acted(WAVE)]))
    camera_host, robot = map(within, hosts)
    with ExitStack() as cleanup:
        rig = Rig(cleanup)
        # Inside the namespaces DDS may use the link, which leads nowhere else. Shared memory
        # would bypass it.
        loopback = ("_PROFILES_FILE", "_DISCOVERY_RANGE", "ROS_LOCALHOST_ONLY", "CYCLONEDDS_URI")
        rig.environment = {k: v for k, v in rig.environment.items() if not k.endswith(loopback)}
        rig.environment |= interfaces.environment() | {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
        driver = (
            ROOT / "test/helpers/typed_publisher.py",
            "zed",
            rig.namespace,
            tmp_path / "joints.npy",
        )
        rig.python(*driver, prefix=camera_host)
        rig.by_hand(FEATURES, "camera_roll:=180", "max_age:=60", prefix=camera_host)
        rig.by_hand(CLASSIFIER, "max_age:=60", prefix=robot)
        watch = rig.python(
            "-m", "skel_action_ros", "watch", "--namespace", rig.namespace, prefix=robot
        )
        until(lambda: KICK in watch.output and WAVE in watch.output)
        assert {line.split()[1] for line in watch.output.splitlines()} == {KICK, WAVE}
        assert packets_lost(hosts[1]) > 0
