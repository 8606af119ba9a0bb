"""How a setting is declared, parsed and checked.

A group of settings is a frozen dataclass whose fields come from `setting`. Node parameters,
launch arguments, command-line flags and the reference page are all made from `describe`.
"""

import csv
import dataclasses
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from skel_action_ros.errors import SkelActionError

Value = bool | int | float | str | tuple[str, ...]
V = TypeVar("V", bound=Value)
G = TypeVar("G", bound="Group")

_WORDS = {"true": True, "yes": True, "on": True, "1": True}
_WORDS |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Setting:
    """One setting. Its type is that of its default.

    A tuple is a list of names, or with `limits` a list of `NAME=NUMBER`. That is kept as text,
    because a ROS parameter cannot hold a mapping.
    """

    name: str
    default: Value
    help: str
    unit: str = ""
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    live: bool = False  # may change while a node runs

    def parse(self, given: object) -> Value:
        """Turn text or a plain value into this setting's type, or say what would be right."""
        try:
            value = self._convert(given)
        except (ValueError, KeyError, TypeError, OverflowError, csv.Error):
            value = None
        if value is None or not self._allows(value):
            raise SkelActionError(f"{self.name} cannot be {given!r}: give {self.expects}")
        return value

    @property
    def expects(self) -> str:
        """The allowed values, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.limits and isinstance(self.default, tuple):
            low, high = self.limits
            return (
                f"name=number pairs separated by commas, each name once, from {low:g} to {high:g}"
            )
        if self.limits:
            kind = "a whole number" if isinstance(self.default, int) else "a number"
            return f"{kind} from {self.limits[0]:g} to {self.limits[1]:g} {self.unit}".rstrip()
        kinds = {bool: "true or false", tuple: "names separated by commas", str: "text"}
        return kinds[type(self.default)]

    @property
    def summary(self) -> str:
        """The help, the allowed values and the default."""
        default = "" if self.default in ("", ()) else f" Default: {self.default}."
        return f"{self.help} {self.expects.capitalize()}.{default}"

    def _convert(self, given: Any) -> Value | None:
        if given is None:
            return None
        if isinstance(self.default, bool):
            return _WORDS[str(given).strip().lower()]
        if isinstance(self.default, tuple) and self.limits:
            return tuple(f"{name}={number}" for name, number in _pairs(given))
        if isinstance(self.default, tuple):
            if isinstance(given, str):
                given = _names(given.strip())
            return tuple(str(name) for name in given if name != "")
        if isinstance(given, list | dict | bool):
            return None
        if isinstance(self.default, str):
            return str(given).strip().lower() if self.choices else str(given)
        number = float(given)
        if isinstance(self.default, int):
            return int(number) if number.is_integer() else None
        return number

    def _allows(self, value: Value) -> bool:
        if self.limits and isinstance(value, tuple):
            numbers = numbers_by_name(value).values()
            return len(numbers) == len(value) and all(map(self._allows, numbers))
        if self.limits:
            return self.limits[0] <= cast(float, value) <= self.limits[1]
        return not self.choices or value in self.choices


def _names(text: str) -> list[str]:
    """`a, b` or `[a, b]`. A name that holds a comma or a bracket goes in quotes."""
    inside = text[1:-1].strip() if text[:1] + text[-1:] == "[]" else text
    quote = "'" if inside.startswith("'") else '"'
    return [n.strip() for n in next(csv.reader([inside], quotechar=quote, skipinitialspace=True))]


def numbers_by_name(pairs: Iterable[str]) -> dict[str, float]:
    """The value of a `NAME=NUMBER` setting as a mapping."""
    return dict(_pairs(pairs))


def _pairs(given: Any) -> list[tuple[str, float]]:
    """From a mapping, a list, `a=1, b=2`, or YAML's `{a: 1, b: 2}` as text."""
    if isinstance(given, str):
        given = _names(re.sub(r"^\{(.*)\}$", r"\1", given.strip()))
    pairs = []
    for entry in [given] if isinstance(given, Mapping) else given:
        if isinstance(entry, Mapping):
            pairs += [(str(name), float(str(number))) for name, number in entry.items()]
        elif found := re.fullmatch(r"(.+)[=:]([^=:]+)", entry):
            pairs.append((found[1].strip(), float(found[2])))
        elif entry:
            raise ValueError(entry)
    return pairs


def setting(
    default: V,
    help: str,
    *,
    unit: str = "",
    limits: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
    live: bool = False,
) -> V:
    """Declare a field of a `Group`. Numbers must state their limits."""
    facts = {"help": help, "unit": unit, "limits": limits, "choices": choices, "live": live}
    return dataclasses.field(default=default, metadata=facts)


@dataclass(frozen=True)
class Group:
    """Settings that belong together. Values are parsed and checked on construction."""

    def __post_init__(self) -> None:
        for name, declared in self.describe().items():
            object.__setattr__(self, name, declared.parse(getattr(self, name)))

    @classmethod
    def describe(cls) -> dict[str, Setting]:
        """The group's declarations, by name."""
        return {
            field.name: Setting(field.name, cast(Value, field.default), **field.metadata)
            for field in dataclasses.fields(cls)
        }

    @classmethod
    def pick(cls: type[G], values: Mapping[str, Any]) -> G:
        """Build the group from those of `values` that belong to it and are not None."""
        return cls(**{n: values[n] for n in cls.describe() if values.get(n) is not None})

    def changed(self: G, **values: Any) -> G:
        """A copy with other values. An unknown name is refused."""
        known = self.describe()
        for name in values.keys() - known.keys():
            raise SkelActionError(f"there is no setting {name!r}: choose from {', '.join(known)}")
        return dataclasses.replace(self, **values)
