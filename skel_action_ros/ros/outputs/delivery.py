"""Wait for a process's last messages: once it has ended, it cannot send them again."""

import time
from collections.abc import Sequence
from typing import Any

from rclpy.duration import Duration
from rclpy.utilities import get_rmw_implementation_identifier

_ZENOH_GRACE = 0.5  # seconds


def await_delivery(publishers: Sequence[Any], seconds: float) -> None:
    """Return when subscribers have acknowledged all messages, or after about `seconds`."""
    deadline = time.monotonic() + seconds
    for publisher in publishers:
        publisher.wait_for_all_acked(Duration(seconds=max(deadline - time.monotonic(), 0.1)))
    # Zenoh keeps no count of acknowledgements, and says at once that all have come.
    heard = any(publisher.get_subscription_count() for publisher in publishers)
    if heard and "zenoh" in get_rmw_implementation_identifier():
        time.sleep(min(seconds, _ZENOH_GRACE))
