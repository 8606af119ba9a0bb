"""Look for a library's private names, which any release may change."""

from contextlib import suppress
from pkgutil import resolve_name
from typing import Any


def find(name: str) -> Any:
    """What `module:attribute` names, or None."""
    with suppress(ImportError, AttributeError):
        return resolve_name(name)
    return None


def missing(owner: Any, names: tuple[str, ...]) -> list[str]:
    """Those of the dotted `names` that `owner` lacks."""

    def has(found: Any, name: str, *rest: str) -> bool:
        return hasattr(found, name) and (not rest or has(getattr(found, name), *rest))

    return [name for name in names if not has(owner, *name.split("."))]
