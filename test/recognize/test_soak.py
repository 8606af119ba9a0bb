"""A day of stream time, with people coming and going under ever new ids."""

import resource
from dataclasses import replace

import numpy as np
from stream_helpers import ACTS, bundled, heard, scene

from skel_action_ros import Recognizer
from skel_action_ros.body.frames import Frames

RATE = 10.0
PERIOD = 120.0  # seconds in which six people visit, often two at once


def period():
    ticks, people, joints = [], [], []
    for visit in range(6):
        bodies = scene(seed=visit, rate=RATE)[1] + np.array([0, 2 * (visit % 3), 0], np.float32)
        ticks.append(round(visit * 15 * RATE) + np.arange(len(bodies)))
        people.append(np.full(len(bodies), visit))
        joints.append(bodies)
    order = np.argsort(np.concatenate(ticks), kind="stable")
    counts = np.bincount(np.concatenate(ticks), minlength=round(PERIOD * RATE))
    stamps = 1.8e9 + np.arange(len(counts)) / RATE
    return Frames(stamps, stamps, counts, *(np.concatenate(a)[order] for a in (people, joints)))


def resident_bytes():
    with open("/proc/self/statm") as statm:
        return int(statm.read().split()[1]) * resource.getpagesize()


def test_a_day_leaves_memory_flat_and_accuracy_unchanged():
    frames, recognizer = period(), Recognizer(bundled(), max_people=3)
    for index in range(round(24 * 3600 / PERIOD)):
        later = replace(frames, stamps=frames.stamps + index * PERIOD, ids=frames.ids + 6 * index)
        events = recognizer.run(later)
        assert sorted(heard(events)) == sorted(ACTS * 6) and len(events) == 48
        if index == 30:
            after_an_hour = resident_bytes()
    assert resident_bytes() - after_an_hour < 2**20
    assert recognizer.stream.counts()["over_limit"] == 0
