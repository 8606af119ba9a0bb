"""A fixed clock for the tensor and CMLP features, so that neither depends on the frame rate.

Postures are interpolated linearly onto ticks 1/30 s apart, counted from a person's first frame.
"""

import numpy as np

from skel_action_ros.arrays import F32, Record
from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.jit import inner

TICK_RATE = 30.0  # Hz, the rate of both papers' data
_SLACK = 1e-3  # s: a frame this near a tick is taken as it is
_LONGEST_GAP = 1.0  # s: a longer one is skipped, which bounds the work of one frame

# The fields that `next_tick` needs in a state.
CLOCK = [
    ("ticks", "i8"),  # given so far; 0 restarts the clock
    ("due", "f8"),  # seconds after `last_stamp`: adding a tick may leave a huge stamp unchanged
    ("last_stamp", "f8"),
    ("last", "f4", (JOINT_COUNT, 3)),
    ("sample", "f4", (JOINT_COUNT, 3)),
]


@inner
def next_tick(state: Record, stamp: float, posture: F32) -> bool:
    """Put the next tick's posture in `state.sample`. Call with each frame until it gives False."""
    if state.ticks == 0 or not 0 <= stamp - state.last_stamp <= _LONGEST_GAP:
        state.due, state.last_stamp = 0.0, stamp
    elapsed = stamp - state.last_stamp
    ahead = elapsed - state.due
    if ahead > _SLACK:
        back = np.float32(ahead / elapsed)
        for joint in range(JOINT_COUNT):
            for axis in range(3):
                now = posture[joint, axis]
                state.sample[joint, axis] = now + back * (state.last[joint, axis] - now)
    elif ahead >= -_SLACK:
        _copy(posture, state.sample)
    else:
        _copy(posture, state.last)
        state.due, state.last_stamp = -ahead, stamp
        return False
    state.ticks += 1
    state.due += 1 / TICK_RATE
    return True


@inner
def _copy(source: F32, target: F32) -> None:
    for joint in range(JOINT_COUNT):
        for axis in range(3):
            target[joint, axis] = source[joint, axis]
