"""Settings of tracking and spotting, the same live and offline."""

from dataclasses import dataclass

from skel_action_ros.errors import SkelActionError
from skel_action_ros.settings.declare import Group, numbers_by_name, setting
from skel_action_ros.settings.limits import MAX_PEOPLE

BUNDLED_NAMES = ("bundled", "kard")  # stand for the package's own models
METHODS = ("fused", "ammd", "tensor")

# Seconds without a person, or without any frame, after which their action ends as `lost`.
LOST_AFTER = 0.7


def check_method(method: str) -> None:
    """Refuse a name that is none of `METHODS`."""
    if method not in METHODS:
        raise SkelActionError(f"unknown method {method!r}: use {', '.join(METHODS)}")


@dataclass(frozen=True)
class TrackingSettings(Group):
    """Who and what the feature stream follows."""

    max_people: int = setting(
        32, "People tracked at once. Later arrivals are counted.", limits=(1, MAX_PEOPLE)
    )
    ignore_legs: bool = setting(
        False, "Treat knees and feet as missing, for a camera that never sees them."
    )


@dataclass(frozen=True)
class SpottingSettings(Group):
    """Which performances become events."""

    sensitivity: float = setting(
        0.5,
        "Higher misses fewer actions and risks more false ones. 0.5 is the model's threshold.",
        limits=(0, 1),
        live=True,
    )
    sensitivities: tuple[str, ...] = setting(
        (),
        "The `sensitivity` of single actions, such as `wave=0.7, point=0.3`.",
        limits=(0, 1),
        live=True,
    )
    actions: tuple[str, ...] = setting(
        (), "The only labels to publish. Empty means all of the model's.", live=True
    )
    max_range: float = setting(
        0.0,
        "Ignore people further than this from the origin of the input's frame. 0 is no limit.",
        unit="m",
        limits=(0, 100),
        live=True,
    )
    max_facing_angle: float = setting(
        180.0,
        "Ignore people turned further than this from the camera.",
        unit="degrees",
        limits=(0, 180),
        live=True,
    )
    attend: str = setting(
        "all", "Whose actions count: `all`, `nearest` or one track id.", live=True
    )

    @property
    def sensitivity_by_label(self) -> dict[str, float]:
        """`sensitivities` as a mapping."""
        return numbers_by_name(self.sensitivities)
