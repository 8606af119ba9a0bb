"""Compile kernels with numba, and cache them where only this user can write.

numba's own cache misses edits to a callee or constant in another file. Each module therefore
gets a cache folder named after its source and every package source that it imports.
"""

import atexit
import hashlib
import inspect
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

from skel_action_ros.numba_private import (
    OPTIONS,
    KernelCompiler,
    adapt_cache,
    numba,
    part_of_kernels,
    typeof_impl,
)

Function = TypeVar("Function", bound=Callable[..., Any])

# Missing joints are NaN, so `nnan` and `ninf` stay off.
FASTMATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
_OPTIONS = {"fastmath": FASTMATH, "error_model": "numpy", "no_cfunc_wrapper": True, **OPTIONS}

_COMPILING = (
    "skel-action: compiling kernels, which may take a minute; they are kept for the next start"
)
_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from skel_action_ros([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_entries: dict[tuple[Any, ...], Callable[..., Any]] = {}


def kernel(function: Function) -> Function:
    """Compile `function` on first use.

    Kernels run without numba's runtime: they cannot allocate, and pay for no reference counts.
    They write into arrays that the caller owns, and copy with loops instead of slices.
    """
    return cast(Function, _Kernel(inspect.unwrap(function)))


def inner(function: Function) -> Function:
    """A part of a kernel. Called from Python, it stays plain Python."""
    return cast(Function, _Inner(function))


def bind(compiled: Any, state: tuple[Any, ...], like: tuple[Any, ...]) -> Callable[..., Any]:
    """Compile a kernel now, and fix its first arguments. The others are of the types in `like`.

    Calls skip numba's dispatch, which takes longer than most kernels do. Nothing checks the types
    again, so the caller must: an array has its example's dtype and dimensions, and is contiguous.
    """
    examples = (*state, *like)
    kinds = (compiled, *((e.dtype, e.ndim) if hasattr(e, "dtype") else type(e) for e in examples))
    if kinds not in _entries:  # numba takes milliseconds to work out a structured type
        _entries[kinds] = compiled.entry.compile(tuple(map(numba.typeof, examples)))
    return partial(_entries[kinds], *state)


class _Inner:
    """numba's dispatchers are made on demand, since a start from the cache needs few of them."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._function(*arguments, **named)

    @cached_property
    def part(self) -> Any:
        """What a kernel calls."""
        return part_of_kernels(self._function, **_OPTIONS)


class _Kernel(_Inner):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._key = _source_key(Path(function.__code__.co_filename))  # of the source as imported

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.entry(*arguments, **named)

    @cached_property
    def entry(self) -> Any:
        """What Python calls."""
        folder = cache_folder() / numba.__version__ / self._key
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compile_ = numba.njit(cache=True, pipeline_class=KernelCompiler, **_OPTIONS)
            dispatcher = compile_(self._function)
        finally:
            numba.config.CACHE_DIR = users_folder
        adapt_cache(dispatcher, folder, _announce_compiling)
        return dispatcher


typeof_impl.register(_Inner, lambda function, _: numba.typeof(function.part))


@cache
def _announce_compiling() -> None:
    """Explain the wait, at a process's first miss of the cache."""
    with suppress(OSError):
        print(_COMPILING, file=sys.stderr, flush=True)


@cache
def cache_folder() -> Path:
    """The first usable cache folder. The cache holds pickles, so nobody else may write to it."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for folder in (
        Path(os.environ.get("NUMBA_CACHE_DIR") or home) / "skel_action_ros",
        Path(tempfile.gettempdir()) / f"skel_action_ros-{os.getuid()}",
    ):
        if _is_private(folder):
            return folder
    folder = Path(tempfile.mkdtemp(prefix="skel_action_ros-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _is_private(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return False
    mine = stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid()
    return mine and not status.st_mode & 0o077 and os.access(folder, os.W_OK)


@cache
def _source_key(source: Path) -> str:
    text = source.read_text(encoding="utf-8")
    digest = hashlib.sha256(text.encode())
    for module, names in _IMPORT.findall(text):
        base = _PACKAGE.joinpath(*module.split("."))
        for imported in (base, *(base / name for name in re.findall(r"\w+", names))):
            if imported.with_suffix(".py").is_file():
                digest.update(_source_key(imported.with_suffix(".py")).encode())
    return f"{source.stem}-{digest.hexdigest()[:12]}"
