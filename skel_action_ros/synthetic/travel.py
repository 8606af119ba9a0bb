"""Getting about: where a person is, and the steps that take them there.

A place is x, y and a heading in degrees.
"""

import numpy as np
from numpy.random import Generator

from skel_action_ros.arrays import F64
from skel_action_ros.synthetic import figure
from skel_action_ros.synthetic.curves import cycles, through

_ROOM = ((1.5, -1.8), (4.5, 1.8))


def stay(rng: Generator, times: F64, shuffles: bool) -> F64:
    """Places (T, 3) around one spot, with a turn or a step now and then if `shuffles`."""
    spot = np.array([rng.uniform(2, 3), rng.uniform(-0.7, 0.7), rng.normal(180, 35)])
    moments, places = [0.0, rng.exponential(8) + 0.1], [spot, spot]
    while shuffles and moments[-1] < times[-1]:
        arrival = moments[-1] + rng.uniform(0.9, 1.8)
        moments += [arrival, arrival + rng.exponential(8) + 0.1]
        places += [spot + rng.normal(0, (0.12, 0.12, 22))] * 2
    return through(np.array(moments), np.array(places), times)


def walk(rng: Generator, times: F64) -> F64:
    """Places (T, 3) of somebody who crosses a room this way and that, and sometimes stops."""
    here, heading, pace = rng.uniform(*_ROOM), rng.uniform(0, 360), rng.uniform(0.3, 1.4)
    moments, places = [0.0], [(*here, heading)]
    while moments[-1] <= times[-1]:
        there = max(rng.uniform(*_ROOM, (3, 2)), key=lambda spot: float(np.hypot(*(spot - here))))
        way = there - here
        turn = (np.degrees(np.arctan2(way[1], way[0])) - heading + 180) % 360 - 180
        heading += turn
        seconds = np.hypot(*way) / (pace * rng.uniform(0.8, 1.2))
        set_off = moments[-1] + 0.4 + abs(turn) / 200 + 0.2 * seconds
        moments += [set_off, set_off + 0.7 * seconds, set_off + 1.05 * seconds]
        places += [(*(here + share * way), heading) for share in (0.12, 0.85, 1)]
        here = there
        if rng.random() < 0.3:
            moments.append(moments[-1] + rng.uniform(0.5, 3))
            places.append(places[-1])
    return through(np.array(moments), np.array(places), times)


def gait(rng: Generator, times: F64, places: F64, poses: F64) -> F64:
    """What stepping from place to place adds to `poses` (T, 5, 4). Only a hanging arm swings."""
    change = np.diff(places, axis=0, prepend=places[:1]) / np.diff(times, prepend=-1)[:, None]
    ahead, aside, turning = figure.turned(change, figure.Z, -places[:, 2]).T
    effort = np.hypot(ahead, aside) + np.abs(turning) / 300
    hertz = rng.uniform(0.3, 0.7) + 0.3 * effort
    phase = cycles(times, hertz)[:, None] + (0, np.pi)
    stride = np.sin(phase) * (15 / hertz)[:, None]  # degrees of thigh for each m/s
    lift = np.maximum(np.cos(phase + 0.45), 0) ** 2 * np.tanh(1.8 * effort)[:, None]
    steps = np.zeros_like(poses)
    steps[:, figure.LEGS, 0] = stride * ahead[:, None] + 20 * lift
    steps[:, figure.LEGS, 1] = stride * aside[:, None] * (0.7, -0.7)
    steps[:, figure.LEGS, 2] = rng.uniform(45, 60) * lift
    hanging = np.clip((-poses[:, figure.ARMS, 2] - 0.46) / 0.08, 0, 1)
    steps[:, figure.ARMS, 0] = -rng.uniform(0.003, 0.012) * hanging * stride * ahead[:, None]
    steps[:, figure.TRUNK, 0] = 3 * ahead
    steps[:, figure.TRUNK, 2] = 0.25 * stride[:, 0] * ahead + 0.05 * turning
    return steps
