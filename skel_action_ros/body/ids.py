"""Track ids as the 64-bit codes that kernels and feature messages carry.

A whole number is its own code. Text of up to 7 bytes, such as a ROS4HRI id, is packed into
the code, so another process can read it back. Longer text is hashed, and the process that
made the code remembers the most recent names. A message takes them to another process, where
encoding them makes them known.
"""

import hashlib
from numbers import Integral

from skel_action_ros.arrays import I64

Person = int | str

NO_ID = -1  # the driver gives no ids: people are matched by position, and numbered from 1

_PACKED = 1 << 61
_HASHED = 1 << 62
_REMEMBERED = 4096
MAX_SENT = 256  # characters of a name that a message carries
_names: dict[int, str] = {}


def encode(person: object) -> int:
    """The code of a track id. Decimal text is the same person as its number."""
    if isinstance(person, (int, Integral)) and abs(int(person)) < _PACKED:
        return int(person)
    text = str(person)
    if text.isascii() and text.isdigit() and len(text) < 19:
        return int(text)
    packed = text.encode(errors="replace")
    if len(packed) <= 7:
        return _PACKED | int.from_bytes(packed, "little") if packed else NO_ID
    code = _HASHED | int.from_bytes(hashlib.sha256(packed).digest()[:7], "little")
    _names.pop(code, None)
    _names[code] = text
    if len(_names) > _REMEMBERED:
        del _names[next(iter(_names))]
    return code


def decode(code: int) -> Person:
    """The track id that `code` stands for."""
    if code < _PACKED:
        return code
    if code < _HASHED:
        return (code - _PACKED).to_bytes(8, "little").rstrip(b"\0").decode(errors="replace")
    return _names.get(code, f"{code - _HASHED:x}")


def long_names(codes: I64) -> tuple[str, ...]:
    """The ids among `codes` that another process cannot read back from the code alone."""
    if not _names:
        return ()
    held = {code for code in codes.tolist() if code in _names}
    _names.update({code: _names.pop(code) for code in held})  # whoever stays is not forgotten
    return tuple(sorted(_names[code] for code in held if len(_names[code]) <= MAX_SENT))
