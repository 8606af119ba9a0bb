"""A mute is a lease: it lapses unless its holder renews it, so a dead holder mutes nobody."""

import json
import time
from typing import Any

from std_msgs.msg import String

LEASE = 3.0  # seconds
_MAX_HOLDERS = 64


def request(holder: str, muted: bool) -> Any:
    """The message for `action/mute` that takes or renews a lease, or gives it up."""
    return String(data=json.dumps({"holder": holder, "muted": muted}))


class Leases:
    """The classifier's side. It is muted until `until`, on the steady clock."""

    def __init__(self) -> None:
        self.until = 0.0
        self._ends: dict[str, float] = {}

    def take(self, text: str) -> None:
        """Apply a request. Raises ValueError if `text` is none."""
        try:
            asked = json.loads(text[:1024])
            holder, muted = str(asked["holder"]), asked["muted"]
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise ValueError('a mute is {"holder": "name", "muted": true}') from error
        now = time.monotonic()
        self._ends = {name: end for name, end in self._ends.items() if end > now and name != holder}
        if muted:
            self._ends[holder if len(self._ends) < _MAX_HOLDERS else ""] = now + LEASE
        self.until = max(self._ends.values(), default=0.0)

    def holders(self) -> list[str]:
        """Who holds a lease now."""
        return [name for name, end in self._ends.items() if end > time.monotonic()]
