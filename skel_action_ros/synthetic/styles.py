"""Other usual ways of doing the bundled model's actions than the one that its dataset shows."""

from skel_action_ros.body.recording import Recording
from skel_action_ros.synthetic.acting import Act, script
from skel_action_ros.synthetic.figure import Part, pose
from skel_action_ros.synthetic.moves import Move, both

_RISING = (0.3, 0.14, -0.18, 20)


def _to_and_fro(one: Part, other: Part, seconds: float, times: int, arms: int = 1) -> Move:
    posed = both if arms == 2 else pose
    strokes = ((seconds, posed(other)), (seconds, posed(one)))
    return Move(
        ((0.3, posed(_RISING)), (0.3, posed(one))), strokes, times, ((0.3, posed(_RISING)),)
    )


def _stroke(*keys: tuple[float, Part]) -> Move:
    return Move(((0.3, pose(_RISING)), *((seconds, pose(arm)) for seconds, arm in keys)))


def _cross(first: int, low: float) -> Move:
    """An X whose first stroke starts on the outer (1) or inner (-1) side, and ends at `low`."""
    corners = ((first, 0.28), (-first, low), (-first, 0.28), (first, low))
    return _stroke(*((0.35, (0.44, 0.17 * side - 0.02, up, 40)) for side, up in corners))


def _stoop(degrees: float, knees: float) -> Move:
    low = both((0.05, 0.05, -0.57, 20), (degrees, 0, 0, 5), (10 + knees / 2, 2, knees, 8))
    return Move(((0.7, low),), ((0.25, low),), 1, settle=0.7)


STYLES = (
    # Hello, from the elbow: beside the head, and higher.
    ("high_arm_wave", _to_and_fro((0.2, 0.34, 0.16, 35), (0.2, 0.1, 0.24, 60), 0.26, 3)),
    ("high_arm_wave", _to_and_fro((0.16, 0.36, 0.36, 55), (0.16, 0.06, 0.45, 75), 0.3, 3)),
    ("high_arm_wave", _to_and_fro((0.25, 0.35, 0.36, 50), (0.25, -0.15, 0.46, 75), 0.5, 1)),
    ("high_arm_wave", _to_and_fro((0.3, 0.26, 0.34, 40), (0.3, 0.0, 0.4, 60), 0.35, 2)),
    ("two_hand_wave", _to_and_fro((0.16, 0.38, 0.25, 45), (0.16, 0.06, 0.36, 70), 0.35, 3, 2)),
    ("horizontal_arm_wave", _to_and_fro((0.3, 0.46, 0.02, 30), (0.45, -0.28, 0.0, 60), 0.6, 1)),
    ("horizontal_arm_wave", _to_and_fro((0.42, 0.34, 0.0, 30), (0.5, -0.16, 0.0, 55), 0.45, 2)),
    ("hand_clap", _to_and_fro((0.3, 0.02, -0.08, 25), (0.32, -0.14, -0.06, 35), 0.17, 5, 2)),
    ("hand_clap", _to_and_fro((0.4, 0.2, -0.03, 25), (0.47, -0.14, 0.0, 40), 0.3, 2, 2)),
    *(("draw_x", _cross(first, low)) for first in (-1, 1) for low in (-0.05, -0.22)),
    (
        "draw_tick",
        _stroke(
            (0.35, (0.48, -0.16, 0.08, 45)),
            (0.3, (0.5, -0.02, -0.16, 35)),
            (0.45, (0.38, 0.28, 0.3, 40)),
        ),
    ),
    (
        "high_throw",
        _stroke(
            (0.4, (-0.1, 0.16, 0.28, 70)),
            (0.18, (0.3, 0.08, 0.42, 60)),
            (0.16, (0.55, -0.05, 0.0, 40)),
        ),
    ),
    ("bend", _stoop(85, 10)),
    ("bend", _stoop(40, 5)),
    ("bend", _stoop(115, 15)),  # to the toes
)


def in_every_style(person: int) -> list[Recording]:
    """One synthetic person's performance of each style."""
    acts = (Act(label, move=move) for label, move in STYLES)
    return [script([act], seed, person=person, pause=1.2) for seed, act in enumerate(acts)]
