"""Keep DDS on this machine, in a domain of its own. A demo must never move a real robot."""

import os
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

from skel_action_ros.errors import SkelActionError

_DOMAINS = range(1, 102)  # their ports lie below Linux's ephemeral range
_PROFILE = str(Path(__file__).with_name("loopback.xml"))
_CYCLONE = (
    "<General><Interfaces><NetworkInterface address='127.0.0.1'/></Interfaces>"
    "<AllowMulticast>false</AllowMulticast></General>"
    "<Discovery><ParticipantIndex>auto</ParticipantIndex>"
    "<MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>"
    "<Peers><Peer address='127.0.0.1'/></Peers></Discovery>"
)
_WAYS_OUT = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_SUPER_CLIENT", "ROS_LOCALHOST_ONLY")


@contextmanager
def loopback() -> Iterator[None]:
    """Set the environment for the ROS contexts and the processes that start inside the block."""
    before = dict(os.environ)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as claim:
        domain = _claim_domain(claim)
        for name in _WAYS_OUT:
            os.environ.pop(name, None)
        os.environ.update(
            ROS_DOMAIN_ID=str(domain),
            ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
            FASTDDS_DEFAULT_PROFILES_FILE=_PROFILE,
        )
        if _has_fast_dds_3():
            os.environ.pop("FASTRTPS_DEFAULT_PROFILES_FILE", None)  # it only earns a warning
        else:
            os.environ.update(FASTRTPS_DEFAULT_PROFILES_FILE=_PROFILE)
        if "zenoh" in os.environ.get("RMW_IMPLEMENTATION", ""):
            del os.environ["RMW_IMPLEMENTATION"]  # its router may lead anywhere
        if os.environ.get("ROS_DISTRO") == "humble":
            os.environ.update(ROS_LOCALHOST_ONLY="1", CYCLONEDDS_URI="")
        else:
            os.environ.update(CYCLONEDDS_URI=_CYCLONE)
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(before)


def _has_fast_dds_3() -> bool:
    """True from Kilted on, whose rclpy is 9. Wheels set no ROS_DISTRO to tell by."""
    try:
        return int(metadata.version("rclpy").partition(".")[0]) >= 9
    except metadata.PackageNotFoundError:
        return False


def _claim_domain(claim: socket.socket) -> int:
    """Find a domain whose first participant's port is free, and hold its last port as a claim."""
    for domain in random.SystemRandom().sample(_DOMAINS, len(_DOMAINS)):
        ports = 7400 + 250 * domain
        try:
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
                probe.bind(("127.0.0.1", ports + 10))
            claim.bind(("127.0.0.1", ports + 249))
        except OSError:
            continue
        return domain
    raise SkelActionError("no ROS domain is free on 127.0.0.1: is the loopback interface up?")
