"""What a second's counts say about the input, and the setting that mends it."""

from collections.abc import Mapping

from skel_action_ros.ros.outputs.diagnostics import ERROR, WARN, Finding
from skel_action_ros.settings.limits import MAX_RATE

# Counts of messages, frames or bodies that were thrown away.
_DROPS = {"bad", "foreign", "transport", "overload", "late", "time_jump", "too_fast"}
_DROPS |= {"over_limit", "unusable"}

NOT_UPRIGHT = "people are never upright: set `camera_roll` (180 if upside down) or `axes`"
STALE = "frames are delayed by more than `max_age`, and start no action"
FROZEN = "the tracker repeats one skeleton: it may have frozen"

# A count, what it is a share of, the share above which it is reported, and the finding.
_SYMPTOMS = (
    ("stale", "frames", 0.0, WARN, STALE),
    ("overload", "frames", 0.0, WARN, "falling behind: the oldest frames are dropped"),
    ("transport", "frames", 0.1, WARN, "frames are lost on the way: check the link and the load"),
    ("late", "frames", 0.1, WARN, "frames with repeated or out-of-order stamps are dropped"),
    ("time_jump", "frames", 0.0, WARN, "the stamps jumped by more than a second"),
    ("too_fast", "frames", 0.0, WARN, f"frames beyond {MAX_RATE:g} Hz are dropped"),
    ("over_limit", "bodies", 0.0, WARN, "more people than `max_people`: the newest are ignored"),
    ("unusable", "bodies", 0.5, WARN, "most bodies have too few joints: are the shoulders seen?"),
    ("frozen", "bodies", 0.5, WARN, FROZEN),
    ("not_upright", "bodies", 0.9, ERROR, NOT_UPRIGHT),
)


def input_findings(rises: Mapping[str, int], refusal: str = "") -> list[Finding]:
    """`rises` are the counts since the last report, and `refusal` is the last bad message's."""
    findings = [
        Finding(level, text)
        for name, whole, share, level, text in _SYMPTOMS
        if rises.get(name, 0) > share * rises.get(whole, 0)
    ]
    if rises.get("bad"):
        level = WARN if rises["frames"] else ERROR
        findings.append(Finding(level, f"messages are dropped: {refusal}"))
    return findings


def named(totals: Mapping[str, int]) -> dict[str, int]:
    """Totals under their names in diagnostics."""
    return {f"dropped_{n}" if n in _DROPS else n: total for n, total in totals.items()}
