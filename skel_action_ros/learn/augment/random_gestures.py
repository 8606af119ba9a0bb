"""Large movement that means nothing.

Everyday movement is mostly calm. Without these examples as well, a model could take any
vigorous gesture that it has never seen for the nearest one that it has.
"""

import numpy as np

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import JOINT_COUNT, LOWER_LEGS
from skel_action_ros.learn.augment.bones import REST_DIRECTIONS, assembled, drift

_RATE = 20.0  # Hz
_VISIT = 8.0  # seconds for each person
# How far each joint's bone strays, and the middle of where a busy one points.
_FREEDOM = np.array([0.2, 0.2, 0, 0.15, 0.6, 0.8, 0.15, 0.6, 0.8, 0, 0.4, 0.3, 0, 0.4, 0.3])
_BUSY = REST_DIRECTIONS.copy()
_BUSY[[4, 5, 7, 8]] = (0.4, 0.35, -0.3), (0.6, 0, 0.3), (0.4, -0.35, -0.3), (0.6, 0, 0.3)
_SHARES = np.array([0.3, 0.6, 0.8, 0.1, 0.15])  # of the visits in which each part takes part


def random_gestures(seconds: float, seed: int) -> Frames:
    """People who throw their limbs about in bouts, one person after another."""
    rng = np.random.default_rng([7, seed])
    times = np.arange(0, _VISIT, 1 / _RATE)
    runs = []
    for visit in range(max(round(seconds / _VISIT), 1)):
        bout = np.clip(0.6 + 1.2 * drift(rng, times, rng.uniform(1, 2.5), 1, 1), 0, 1)
        busy = bout * np.repeat(rng.random(5) < _SHARES, 3)[:, None]
        slow = drift(rng, times, rng.uniform(1, 4), JOINT_COUNT, 3)
        quick = drift(rng, times, rng.uniform(0.25, 0.8), JOINT_COUNT, 3) * rng.uniform(-0.3, 1)
        stray = _FREEDOM[:, None] * (0.8 * slow + quick)
        if rng.random() < 0.3:  # both arms alike
            stray[:, 3:6], busy[:, 3:6] = stray[:, 6:9] * (1, -1, 1), busy[:, 6:9]
        bones = REST_DIRECTIONS + busy * (_BUSY - REST_DIRECTIONS + stray) + 0.04 * slow
        joints = assembled(bones, np.array([2.0 + visit % 2, 0.0, 0.0]))
        joints += rng.normal(0, rng.uniform(0.001, 0.006), joints.shape).astype(np.float32)
        if rng.random() < 0.15:  # legs that the tracker guesses anew in every frame
            joints[:, LOWER_LEGS] += rng.normal(0, rng.uniform(0.02, 0.15), (len(times), 4, 3))
        runs.append(Frames.of_person(times + visit * (_VISIT + 0.8), joints, visit + 1))
    return Frames.joined(runs)
