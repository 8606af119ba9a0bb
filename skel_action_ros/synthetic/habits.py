"""What people do when they are commanding nobody. `figure` says what the numbers mean."""

from typing import NamedTuple

from skel_action_ros.arrays import F64
from skel_action_ros.synthetic.figure import HANGING, Part, pose


class Habit(NamedTuple):
    """Something that the hands do for a while."""

    arm: Part
    other: Part | None = None  # None leaves the other arm to rest
    scatter: float = 0.04  # metres between one time and the next
    stroke: float = 0.0  # metres each way, of a repeated movement
    hertz: float = 1.0
    roam: float = 0.005  # metres of aimless movement
    seconds: float = 4.0  # the median


class Kind(NamedTuple):
    """A person holds stances from one pool, and takes up habits in turn."""

    stances: tuple[tuple[F64, ...], ...]  # the pools, of which each visit has one
    habits: tuple[Habit, ...]
    share: float  # of the time, relative to the other kinds
    walks: bool = False
    restless: float = 6.0  # median seconds in one stance


def _both(
    arm: Part,
    scatter: float = 0.04,
    stroke: float = 0.0,
    hertz: float = 1.0,
    roam: float = 0.005,
    seconds: float = 4.0,
) -> Habit:
    return Habit(arm, arm, scatter, stroke, hertz, roam, seconds)


def _stance(trunk: Part, leg: Part, other_leg: Part | None = None) -> F64:
    return pose(trunk=trunk, leg=leg, other_leg=other_leg or leg)


STANDING = (
    _stance((0, 0, 0, 0), (2, 2, 6, 8)),
    _stance((-2, 0, 0, 0), (0, -2, 3, 5)),  # feet together
    _stance((0, 0, 0, 3), (1, 8, 5, 15)),  # feet apart
    _stance((0, -4, 3, 0), (10, 9, 18, 20), (0, -4, 2, 8)),  # weight on one leg
    _stance((2, 0, 6, 4), (13, 3, 10, 12), (-6, 2, 5, 10)),  # one foot ahead
    _stance((0, 4, 0, 0), (14, -13, 22, 20), (0, -2, 3, 8)),  # ankles crossed
    _stance((6, 0, 0, 14), (5, 2, 12, 8)),  # slumped
    _stance((-6, 0, 0, 8), (10, 2, 4, 10)),  # back against a wall
)
AT_A_COUNTER = (
    *STANDING[:5],
    _stance((10, 0, 0, 22), (3, 3, 7, 8)),
    _stance((16, 3, 8, 20), (9, 5, 14, 12), (0, 0, 4, 8)),
    _stance((5, -3, -15, 15), (2, 4, 6, 10)),
)
SEATED = (
    _stance((0, 0, 0, 3), (84, 8, 88, 0)),  # upright
    _stance((-14, 0, 0, 12), (82, 14, 75, 5)),  # leaning back
    _stance((-32, 0, 0, 22), (78, 14, 45, 10)),  # slouched
    _stance((18, 0, 0, 8), (82, 10, 100, 5)),  # at a desk
    _stance((32, 0, 0, -5), (86, 18, 92, 0)),  # elbows on the knees
    _stance((-10, 4, 5, 6), (106, -20, 82, 15), (86, -3, 90, 0)),  # knees crossed
    _stance((-16, 0, 0, 10), (104, 26, 105, 72), (86, 5, 88, 0)),  # ankle on the knee
    _stance((-20, 0, 0, 14), (70, -5, 15, 10)),  # legs stretched out
    _stance((-18, 14, 12, 10), (96, 16, 92, 5), (92, 2, 75, 0)),  # in a sofa's corner
)
ON_A_STOOL = (
    _stance((4, 0, 0, 5), (60, 14, 72, 5)),
    _stance((14, 0, 0, 12), (66, 8, 90, 5), (54, 10, 40, 8)),
)
STOOPED = (
    _stance((35, 0, 0, 15), (10, 4, 14, 8)),  # over a table or a sink
    _stance((70, 4, 10, 5), (38, 8, 50, 10), (20, 4, 35, 8)),  # to the floor
    _stance((35, 0, 0, 10), (100, 16, 135, 5)),  # crouched
    _stance((45, -14, -15, 10), (25, 8, 35, 12)),  # to a bag at one's side
)

RESTING = (
    _both(HANGING, 0.015),
    _both((0.02, 0.04, -0.58, 10), 0.015),
    _both((0.12, 0.08, -0.54, 25), 0.025),
    _both((0.08, 0.0, -0.49, 45), 0.015),  # in pockets
    _both((0.14, -0.03, -0.38, 45), 0.02),  # in a jacket's pockets
    _both((0.03, 0.02, -0.38, 70), 0.015),  # on the hips
    _both((-0.16, -0.12, -0.47, 50), 0.02),  # behind the back
    _both((0.17, -0.14, -0.47, 40), 0.02),  # clasped in front
    Habit((0.17, -0.29, -0.17, 62), (0.19, -0.27, -0.22, 55), 0.015),  # crossed
    Habit((0.14, -0.3, -0.3, 55), HANGING, 0.02),  # holding the other arm
    Habit((0.03, 0.02, -0.38, 70), scatter=0.02),  # one on the hip
    Habit((0.27, -0.06, -0.24, 20)),  # holding a cup
    Habit((0.2, 0.28, -0.38, 20), scatter=0.06),  # leaning on something
)
LOUNGING = (
    _both((0.3, -0.04, -0.42, 25)),  # on the thighs
    _both((0.22, -0.14, -0.41, 40)),  # in the lap
    _both((0.3, 0.12, -0.3, 20)),  # on armrests
    _both((0.4, -0.1, -0.22, 40), 0.05),  # on a desk
    _both((0.03, 0.16, -0.5, 25)),  # on the seat
    Habit((0.05, 0.48, -0.17, 30), scatter=0.05),  # along a sofa's back
    *RESTING[8:10],
)
FIDGETING = (
    Habit((0.08, 0.0, -0.47, 45), None, 0.04, 0.02, 2.0, 0.02, 2.0),  # searching a pocket
    Habit((-0.13, -0.03, -0.42, 60), None, 0.04, 0.02, 2.0, 0.02, 1.5),  # a back pocket
    Habit((0.16, -0.3, -0.15, 55), None, 0.05, 0.03, 3.0, 0.01, 1.5),  # scratching an arm
    Habit((0.15, -0.17, -0.1, 35), None, 0.05, 0.02, 2.0, 0.02, 1.5),  # a collar or a zip
    Habit((0.28, -0.18, -0.12, 65), seconds=1.2),  # a look at the watch
    _both((0.13, -0.07, -0.42, 50), 0.04, 0.025, 1.5, 0.02, 1.5),  # straightening clothes
    _both((0.15, -0.14, -0.18, 40), 0.06, 0.01, 2.0, 0.02, 2.5),  # buttons
    _both(HANGING, 0.03, 0.06, 0.8, 0.02, 2.5),  # swinging the arms
)
TALKING = (
    Habit((0.3, 0.04, -0.22, 20), None, 0.08, 0.03, 2.0, 0.05, 1.5),
    Habit((0.28, 0.0, -0.08, 20), None, 0.07, 0.03, 2.2, 0.04, 1.2),
    Habit((0.25, 0.2, -0.28, 10), None, 0.07, 0.02, 1.5, 0.05, 1.0),
    Habit((0.16, -0.14, -0.12, 35), seconds=0.8),  # "me"
    _both((0.28, -0.02, -0.26, 25), 0.06, 0.02, 1.8, 0.04, 1.5),
    _both((0.22, 0.18, -0.28, 5), 0.05, 0.0, 1.0, 0.03, 0.7),  # a shrug
    _both((0.24, -0.13, -0.3, 35), 0.04, 0.0, 1.0, 0.015, 2.0),
)
HANDLING = (
    Habit((0.28, -0.11, -0.13, 20), None, 0.05, seconds=7),  # reading a phone
    _both((0.27, -0.14, -0.16, 25), 0.05, 0.004, 3.0, 0.006, 7),  # typing on it
    _both((0.32, -0.02, -0.17, 20), 0.05, seconds=6),  # a book
    Habit((0.27, -0.13, -0.13, 50), (0.27, -0.15, -0.22, 25), 0.05, 0.02, 2.0, 0.015),  # a lid
    Habit((0.3, -0.1, -0.08, 60), (0.3, -0.13, -0.25, 25), 0.05, 0.0, 1.0, 0.02, 2.5),  # pouring
    _both((0.28, -0.1, -0.22, 35), 0.07, 0.015, 1.5, 0.035),  # turning something over
    _both((0.33, 0.03, -0.33, 20), 0.05),  # a box or a tray
    _both((0.24, -0.11, -0.02, 25), 0.04, 0.005, 2.0, 0.015, 3),  # a close look
)
_STEADYING = (0.33, -0.08, -0.33, 30)
WORKING = (
    Habit((0.33, -0.06, -0.3, 40), _STEADYING, 0.06, 0.035, 2.5, 0.015),  # cutting
    Habit((0.32, -0.08, -0.2, 60), _STEADYING, 0.06, 0.045, 1.8, 0.015),  # mixing
    Habit((0.38, 0.0, -0.35, 35), None, 0.07, 0.1, 1.3, 0.05),  # wiping
    Habit((0.33, -0.08, -0.3, 45), _STEADYING, 0.04, 0.008, 3.5, 0.012, 6),  # writing
    Habit((0.36, 0.1, -0.28, 25), _STEADYING, 0.04, 0.0, 1.0, 0.015),  # a mouse
    Habit((0.46, 0.05, -0.26, 30), None, 0.13, seconds=0.7),  # fetching or putting down
    Habit((0.28, 0.33, -0.3, 25), None, 0.1, seconds=0.7),  # the same, at one's side
    Habit((0.36, -0.04, -0.12, 75), None, 0.06, roam=0.015, seconds=2),  # a kettle
    _both((0.36, -0.06, -0.28, 30), 0.05, 0.005, 4.0, 0.012, 7),  # a keyboard
    _both((0.35, -0.1, -0.35, 35), 0.06, 0.03, 2.0, 0.03),  # washing up
    _both((0.36, 0.02, -0.3, 30), 0.08, 0.0, 1.0, 0.08, 3),  # sorting or folding
)
REACHING = (
    Habit((0.4, 0.0, 0.05, 25), None, 0.1, 0.015, 3.0, 0.03, 5),  # writing on a wall
    Habit((0.32, 0.04, 0.2, 30), None, 0.08, 0.015, 3.0, 0.03),  # the same, high up
    Habit((0.4, 0.02, 0.05, 35), None, 0.1, 0.09, 1.5, 0.05, 3),  # wiping it
    Habit((0.4, 0.03, 0.33, 25), None, 0.08, roam=0.02, seconds=1),  # a high shelf
    Habit((0.48, 0.05, -0.1, 25), None, 0.1, roam=0.02, seconds=1),  # a handle or a switch
    _both((0.38, -0.03, 0.15, 25), 0.08, roam=0.03, seconds=1.5),  # lifting something down
)
AT_THE_HEAD = (
    Habit((0.05, -0.06, 0.14, 25), None, 0.025, seconds=9),  # a phone at the ear
    Habit((0.06, -0.05, 0.15, 60), None, 0.025, seconds=7),  # the same, elbow out
    Habit((0.17, -0.14, 0.11, 25), None, 0.03, seconds=1.2),  # a bite
    Habit((0.19, -0.12, 0.16, 50), None, 0.035, seconds=2),  # a sip
    Habit((0.16, -0.1, 0.12, 55), None, 0.035, 0.018, 3.5, 0.012, 7),  # brushing or shaving
    Habit((0.14, -0.15, 0.07, 20), (0.19, -0.25, -0.24, 50), 0.02),  # chin in hand
    Habit((0.14, -0.13, 0.2, 30), None, 0.03, 0.01, 2.5, 0.01, 1.5),  # nose, eyes or glasses
    Habit((0.04, -0.09, 0.3, 65), None, 0.035, 0.03, 2.0, 0.02, 1.8),  # hair
    Habit((-0.02, -0.1, 0.17, 50), None, 0.02, 0.015, 2.5, 0.01, 2),  # the neck
    _both((0.16, -0.12, 0.17, 25), 0.03, 0.012, 2.0, 0.015, 3),  # both at the face
    _both((0.14, -0.08, 0.2, 50), 0.04, 0.006, 2.0, 0.01, 2.5),  # rubbing the eyes, or glasses
    _both((0.06, -0.05, 0.27, 60), 0.04, 0.02, 1.5, 0.02, 2.5),  # tying the hair, or a hat
    _both((0.0, -0.09, 0.26, 80), 0.02, 0.008, 1.5, 0.01, 3),  # behind the head
)
_BETWEEN = (*HANDLING[:5], *(habit._replace(seconds=1.5) for habit in RESTING[:3] * 2))

KINDS = {
    "standing": Kind((STANDING,), RESTING * 2 + FIDGETING, 3),
    "talking": Kind((STANDING, STANDING, SEATED), TALKING * 3 + RESTING[:9], 2),
    "handling": Kind((STANDING, AT_A_COUNTER, SEATED), HANDLING + FIDGETING[:2], 2),
    "working": Kind((AT_A_COUNTER, AT_A_COUNTER, SEATED[:4:3]), WORKING + HANDLING[3:6], 3),
    "reaching": Kind((STANDING[:5],), REACHING * 2 + RESTING[:3] + WORKING[5:7], 1.5),
    "seated": Kind((SEATED,) * 4 + (ON_A_STOOL,), LOUNGING * 2 + TALKING + HANDLING[:3], 2.5),
    "hand_to_head": Kind((STANDING, AT_A_COUNTER, SEATED), AT_THE_HEAD + _BETWEEN, 3),
    "walking": Kind((STANDING[:2],), RESTING[:3] * 4 + RESTING[3:7] + HANDLING[::3], 2, walks=True),
    "sitting_down": Kind((STANDING + SEATED[:5],), RESTING[:3] + LOUNGING[:3], 0.7, restless=3),
    "stooping": Kind((STANDING[:4] + STOOPED,), RESTING[:3] + WORKING[5:], 0.7, restless=2),
}
