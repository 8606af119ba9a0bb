"""Decompress a bag's chunks, messages and files. Each library is imported when a bag needs it."""

import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

MAX_CHUNK = 2**30  # bytes, decompressed
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def decompress(data: bytes, method: bytes, limit: int = MAX_CHUNK) -> bytes:
    """As much as `data` holds, up to `limit` bytes. Raises ValueError if it is damaged."""
    if method in (b"", b"none"):
        return data
    call, damage = _decompressor(method)
    try:
        return call(data, limit)
    except damage as error:
        raise ValueError(f"its {method.decode()} data is damaged") from error


def decompress_file(source: Path, target: Path) -> bool:
    """Write as much of a zstd file as is sound, and return whether that was all of it."""
    zstd = _zstd()
    with zstd.open(source) as packed, target.open("wb") as plain:
        try:
            while block := packed.read1(2**16):
                plain.write(block)
        except (EOFError, zstd.ZstdError):
            return False
    return True


def _decompressor(method: bytes) -> tuple[Callable[[bytes, int], bytes], type[Exception]]:
    """A function of the data and the limit, and the error that it raises on damage."""
    if method == b"zstd":
        return _zstd().ZstdDecompressor().decompress, _zstd().ZstdError
    if method == b"bz2":
        import bz2

        return bz2.BZ2Decompressor().decompress, OSError
    if method != b"lz4":
        raise ValueError(f"its compression, {method[:16]!r}, is unknown")
    if not find_spec("lz4"):  # it has no wheel for Python 3.15
        from safelz4.error import LZ4Exception  # type: ignore[import-not-found]
        from safelz4.frame import decompress as whole  # type: ignore[import-not-found]

        return lambda data, limit: whole(data)[:limit], LZ4Exception
    import lz4.frame  # type: ignore[import-untyped]

    return lz4.frame.LZ4FrameDecompressor().decompress, RuntimeError


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd
