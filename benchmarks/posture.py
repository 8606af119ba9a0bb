"""The pointing ray and posture, on people who took no part in choosing their thresholds.

    python -m benchmarks.posture [--people test|development] [--by-label]

The first, third, … person of each set is for development, and the others for the test.

Posture is scored frame by frame. None of the sets has frame labels, so these are model-labelled,
by rules that use clip names and heights above the floor, neither of which the product sees:

    CAD-60   sitting: the two couch activities, and the computer. Standing: all others but `random`.
    accad    standing: walking, running, standing, waiting, looking and talking, with no crouch,
             bow, box or jump in the name.
    hdm05    standing: all but `deposit_floor`, `squat` and `lie_down_floor`.
    both     lying: frames of the clips named for lying in which head and hips are under 0.35 m.

Other frames are between postures, or too near to count: accad crawls on the belly, and its crouches
begin and end standing.

The ray is scored on Kinder-Gator's `point_at_the_camera`, against the line
from the hand to the camera, in the frames where a hand is within 5 cm of its furthest reach.
"""

import argparse
import re
from collections import defaultdict

import numpy as np

from benchmarks.data import dataset
from skel_action_ros.body import joints as j
from skel_action_ros.body.posture import LYING, POSTURES, SITTING, STANDING, UNKNOWN
from skel_action_ros.features.ray import DIRECTION, ORIGIN
from skel_action_ros.features.row import NEVER_UPRIGHT
from skel_action_ros.features.stream import extract
from skel_action_ros.settings.features import FeatureSettings

_SITTING = re.compile(r"couch|computer")
_STANDING = {
    "cad60": re.compile(r"(?!random)"),
    "accad": re.compile(r"(?!.*(crouch|bow|box|jump|hop|leap))(walk|run|stand|wait|look|conv)"),
    "hdm05": re.compile(r"(?!deposit|squat|lie)"),
}
_LYING = re.compile(r"(^|_)lie(_|$)")
_ON_THE_FLOOR = 0.35  # metres
_UNSCORED = -1


def clips(name, half):
    """The label and the frames of each recording of one half of the people."""
    recordings = dataset(name).recordings
    people = sorted({recording.subject for recording in recordings})[half::2]
    for recording in recordings:
        if recording.subject in people:
            yield recording.tags.get("activity") or recording.spans[0].label, recording.frames


def truth(name, label, rows):
    """Each row's posture."""
    if _LYING.search(label):
        heights = rows["joints"][:, [j.HEAD, j.LEFT_HIP, j.RIGHT_HIP], 2]
        return np.where(heights.max(axis=1) < _ON_THE_FLOOR, LYING, _UNSCORED)
    if _SITTING.search(label):
        return np.full(len(rows), SITTING)
    return np.full(len(rows), STANDING if _STANDING[name].match(label) else _UNSCORED)


def postures(half, by_label):
    """Print the share of frames that are given a posture, and the share of those that are right."""
    print("| Set | Truth | Frames | Unknown, % | Right where known, % | Camera blamed, % |")
    print("|---|---|---|---|---|---|")
    for name in _STANDING:
        groups = defaultdict(list)
        for label, frames in clips(name, half):
            rows = extract(frames, FeatureSettings())
            table = np.c_[truth(name, label, rows), rows["posture_class"], rows["flags"]]
            for posture in set(table[:, 0].tolist()) - {_UNSCORED}:
                part = table[table[:, 0] == posture]
                groups[POSTURES[posture] + f": {label}" * by_label].append(part)
                groups["all three"].append(part)
        for group, parts in sorted(groups.items()):
            wanted, given, flags = np.concatenate(parts).T
            known = given != UNKNOWN
            right = f"{100 * np.mean(wanted[known] == given[known]):.1f}" if known.any() else ""
            blamed = 100 * np.mean(flags & NEVER_UPRIGHT > 0)
            print(
                f"| {name} | {group} | {len(given)} | {100 * np.mean(~known):.1f} | {right} "
                f"| {blamed:.1f} |"
            )


def ray_error(frames):
    """The median angle, in degrees, by which one point misses the camera."""
    rows = extract(frames, FeatureSettings())
    ranges = np.linalg.norm(rows["joints"], axis=2)
    reach = np.nanmax(ranges[:, [j.TORSO]] - ranges[:, [j.LEFT_HAND, j.RIGHT_HAND]], axis=1)
    rays = rows["rays"][reach > np.nanmax(reach) - 0.05]
    towards = -rays[:, ORIGIN] / np.linalg.norm(rays[:, ORIGIN], axis=1, keepdims=True)
    return np.degrees(np.arccos(np.median((towards * rays[:, DIRECTION]).sum(axis=1))))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", choices=("development", "test"), default="test")
    parser.add_argument("--by-label", action="store_true", help="a row for each kind of clip")
    arguments = parser.parse_args()
    half = int(arguments.people == "test")
    postures(half, arguments.by_label)
    points = (f for label, f in clips("kinder_gator", half) if label == "point_at_the_camera")
    errors = sorted(map(ray_error, points))
    each = ", ".join(f"{error:.0f}" for error in errors)
    print(f"\nThe pointing ray: a median of {np.median(errors):.1f}° off. By person: {each}.")


if __name__ == "__main__":
    main()
