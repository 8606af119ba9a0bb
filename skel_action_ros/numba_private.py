"""All that the package uses of numba's private parts, and what each gains.

| Use | Gain |
|---|---|
| `OPTIONS`: no runtime | Calls count no references, and a cache hit needs no compiler |
| `adapt_cache` | A start saves 48 MB, and the cache outlives a rebuild or a power cut |
| `part_of_kernels`, `KernelCompiler` | LLVM optimises a kernel once, not again at each call depth |

Each use first looks for the names that it needs. Without one, numba goes its own, slower way.
"""

import copy
import gc
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

from skel_action_ros.lookup import find, missing

# numba fails to import beside an old `coverage`, such as Ubuntu's, and works well without any.
_coverage = sys.modules.get("coverage")
sys.modules["coverage"] = cast(Any, None)
try:
    import numba
    from numba.core.compiler import Compiler
    from numba.extending import typeof_impl
finally:
    del sys.modules["coverage"]
    if _coverage:
        sys.modules["coverage"] = _coverage

__all__ = ["OPTIONS", "KernelCompiler", "adapt_cache", "numba", "part_of_kernels", "typeof_impl"]

RUNTIME_OPTION = "numba.core.cpu:CPUTargetOptions._nrt"
LIBRARY_CLASS = "numba.core.codegen:JITCodeLibrary"
CACHE_NAMES = (
    "_cache._cache_file", "_cache._impl.filename_base", "_cache._load_overload",
    "_cache.load_overload", "_cache.save_overload", "_cache.flush",
)  # fmt: skip
LIBRARY_NAMES = (
    "_codegen._data_layout", "_codegen._module_pass_manager", "_codegen.set_env", "_final_module",
    "_finalized", "_get_module_for_linking", "_linking_libraries", "_optimize_final_module",
    "_optimize_functions", "get_pointer_to_function",
)  # fmt: skip

# numba does not sync its files, so a power cut can leave them empty or cut short.
_TORN = (EOFError, pickle.UnpicklingError)

OPTIONS = {"_nrt": False} if find(RUNTIME_OPTION) else {}


def adapt_cache(dispatcher: Any, folder: Path, on_miss: Callable[[], None]) -> None:
    """Change how numba finds, loads and saves one kernel in `folder`."""
    if missing(dispatcher, CACHE_NAMES):
        return
    store = dispatcher._cache
    # numba also goes by the source's path and time, which a colcon build or an image's layer
    # changes. The folder's name says all that matters.
    store._cache_file = type(store._cache_file)(str(folder), store._impl.filename_base, 0)
    # Before a cache hit numba loads its whole compiler, SciPy and its runtime.
    # A kernel without the runtime needs none of them, and a miss loads them by itself.
    load, save = store._load_overload if OPTIONS else store.load_overload, store.save_overload

    def load_or_miss(*key: Any) -> Any:
        try:
            found = load(*key)
        except _TORN:
            found = None
            with suppress(OSError):
                store.flush()
        if not found:
            on_miss()
        return found

    def save_if_possible(*entry: Any) -> None:
        with suppress(OSError, *_TORN):
            save(*entry)

    store.load_overload, store.save_overload = load_or_miss, save_if_possible


def part_of_kernels(function: Callable[..., Any], **options: Any) -> Any:
    """A dispatcher for kernels to call. Each of them turns it into machine code of its own."""
    part = numba.njit(pipeline_class=_PartCompiler, no_cpython_wrapper=True, **options)(function)
    if resolve := getattr(part, "get_call_template", None):
        part.get_call_template = lambda kinds, named: resolve(tuple(map(_general, kinds)), named)
    return part


def _general(kind: Any) -> Any:
    """numba would compile a part again for each constant that it is called with."""
    is_constant = isinstance(kind, numba.types.IntegerLiteral | numba.types.BooleanLiteral)
    return kind.literal_type if is_constant else kind


class KernelCompiler(Compiler):  # type: ignore[misc]
    """numba's pipeline, writing to one of our libraries."""

    is_part = False

    def compile_extra(self, function: Any) -> Any:
        if not missing(self, ("state.targetctx.codegen",)):
            codegen = self.state.targetctx.codegen()
            if library_class := _library_class(codegen, self.is_part):
                self.state.library = library_class(codegen, function.__qualname__)
                self.state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # it would walk through millions of live objects again and again
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class _PartCompiler(KernelCompiler):
    is_part = True


@cache
def _library_class(codegen: Any, is_part: bool) -> Any:
    base = find(LIBRARY_CLASS)
    if base is None or missing(base(codegen, "probe"), LIBRARY_NAMES):
        return None
    # An LLVM from before the pass builder counts on the passes that numba runs first.
    one_pass = [_OnePass] if hasattr(codegen, "_pass_builder") else []
    return type("Library", (*([_Part] if is_part else []), *one_pass, base), {})


class _OnePass:
    """One run of LLVM's full pipeline, where numba has three."""

    def _optimize_functions(self: Any, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self: Any) -> None:
        manager, builder = self._codegen._module_pass_manager()
        manager.run(self._final_module, builder)


class _Part:
    """LLVM code that is neither optimised nor run, only linked into its callers."""

    _finalized: bool

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self: Any) -> Any:
        """There is no machine code to hand a Python environment to."""
        codegen = copy.copy(self._codegen)
        codegen.set_env = lambda *_: None
        return codegen

    def _get_module_for_linking(self: Any) -> Any:
        """The part with all that it calls, in a form that may be linked more than once."""
        parts = [self]
        others: list[Any] = []
        for part in parts:
            for callee in part._linking_libraries:
                found = parts if isinstance(callee, _Part) else others
                if callee not in found:
                    found.append(callee)
        module = self._final_module.clone()
        for part in parts[1:]:
            module.link_in(part._final_module, preserve=True)
        for other in others:
            module.link_in(other._get_module_for_linking(), preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.linkage.name == "external":
                function.linkage = "linkonce_odr"
        return module
