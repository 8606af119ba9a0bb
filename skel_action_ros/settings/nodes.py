"""Settings of the two live nodes."""

from dataclasses import dataclass

from skel_action_ros.settings.declare import Group, Setting, setting
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.settings.recognition import METHODS, SpottingSettings, TrackingSettings

FEATURE_NODE = "skeleton_features"
CLASSIFIER_NODE = "action_classifier"


@dataclass(frozen=True)
class NodeSettings(Group):
    """Both nodes take these, and must be given the same model."""

    model: str = setting(
        "bundled",
        "A model file, `bundled` or `kard`. Setting it again reloads it.",
        live=True,
    )
    method: str = setting(
        "auto",
        "The recogniser. `auto` is the model's own, which is `fused` for the bundled one.",
        choices=("auto", *METHODS),
    )
    autostart: bool = setting(True, "Start active, without waiting for a lifecycle manager.")
    max_age: float = setting(
        0.5,
        "A live frame delayed by this much more than usual starts no action.",
        unit="s",
        limits=(0.01, 60),
    )

    @property
    def required_method(self) -> str | None:
        """The method that the model must have, if any."""
        return None if self.method == "auto" else self.method


@dataclass(frozen=True)
class SubscriberSettings(Group):
    """How the feature node listens."""

    reliable: bool = setting(
        False, "Have lost skeletons sent again. Only a reliable publisher then matches."
    )
    target_frame: str = setting(
        "", "A TF frame with z up, such as base_link, for gravity and positions."
    )


@dataclass(frozen=True)
class RecorderSettings(Group):
    """The flight recorder, whose folder `skel-action review` shows."""

    keep_events: str = setting(
        "", "A folder for the skeleton and scores around each event. Empty records nobody."
    )
    keep_events_mb: float = setting(
        100.0, "The most that those may take. The oldest go first.", unit="MB", limits=(1, 10000)
    )


NODE_GROUPS: dict[str, tuple[type[Group], ...]] = {
    FEATURE_NODE: (NodeSettings, InputSettings, SubscriberSettings, TrackingSettings),
    CLASSIFIER_NODE: (NodeSettings, SpottingSettings, RecorderSettings),
}


def declarations(*groups: type[Group]) -> dict[str, Setting]:
    """The settings of several groups, by name."""
    return {name: declared for group in groups for name, declared in group.describe().items()}
