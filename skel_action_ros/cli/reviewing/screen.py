"""One episode in a terminal, and the question about it."""

import shutil
from itertools import cycle

import numpy as np

from skel_action_ros.body.recording import NOTHING
from skel_action_ros.cli.terminal import Terminal
from skel_action_ros.plots.moving_person import RATE
from skel_action_ros.plots.review_page import person_in
from skel_action_ros.review.episodes import Episode
from skel_action_ros.review.explanation import Explained
from skel_action_ros.review.verdicts import verdict_of
from skel_action_ros.text import listed, printable

SKIP, BACK, QUIT = "\0skip", "\0back", "\0quit"  # no label is like these

_KEYS = {"": SKIP, "s": SKIP, "b": BACK, "q": QUIT, "n": NOTHING}
_BARS = " ▁▂▃▄▅▆▇█"
_CHART, _STAGE = 26, 44  # columns
_TEXT_ROWS = 12  # that the picture leaves free


def card(place: str, explained: Explained, verdict: str | None) -> str:
    """All but the pictures."""
    details = [explained.why, *(caption for caption, _ in explained.matches())]
    details += [explained.episode.recording, explained.note, f"Verdict: {verdict}" * bool(verdict)]
    lines = [f"{place} {explained.title}", *(f"  {line}" for line in details if line)]
    return "\n".join(map(printable, lines))


def ask_verdict(terminal: Terminal, episode: Episode, labels: tuple[str, ...]) -> str:
    """Play the episode until a verdict is typed: a label, NOTHING, SKIP, BACK or QUIT."""
    choices = {str(number): label for number, label in enumerate(labels, 1)}
    keys = _KEYS | ({"r": episode.label} if episode.scored and episode.label in labels else {})
    pictures = cycle(_pictures(episode))
    while True:
        right = f"r: it was {printable(episode.label)}   " * ("r" in keys)
        terminal.say(f"{right}n: nothing   ?: other actions   Enter: skip   b: back   q: quit")
        answer = terminal.ask("Verdict:", pictures=pictures, period=1 / RATE)
        if answer is None:
            return QUIT
        meant = keys.get(answer.lower()) or verdict_of(answer, labels) or choices.get(answer)
        if meant:
            return meant
        terminal.say(printable(listed(f"{number}: {label}" for number, label in choices.items())))


def _pictures(episode: Episode) -> list[list[str]]:
    """The person beside the label's score, which grows as they move."""
    size = shutil.get_terminal_size()
    rows, stage = min(max(size.lines - _TEXT_ROWS, 5), 16), min(_STAGE, size.columns * 5 // 9)
    person = person_in(episode)
    times = np.linspace(person.times[0], person.times[-1], _CHART)
    heights = rows * np.interp(times, episode.frames.stamps, episode.scores[episode.label])
    level = min(int(rows * episode.threshold), rows - 1)
    pictures = []
    for now, lines in zip(person.times, person.text(stage, rows), strict=True):
        shown, picture = np.where(times <= now + 1e-3, heights, 0), []
        for height, line in zip(range(rows - 1, -1, -1), lines, strict=True):
            bars = "".join(_BARS[n] for n in (8 * (shown - height).clip(0, 1)).astype(int))
            mark = f"{episode.threshold:.2f}" if height == level else ""
            chart = f"{mark:>5}│{bars.replace(' ', '╌') if mark else bars}"
            picture.append(f"{line:{stage}}{chart}"[: size.columns - 1])
        names = f"{'from the camera':^{stage // 2}}{'from its right':^{stage // 2}}"
        pictures.append([*picture, f"{names:{stage}}      score ╌ threshold"[: size.columns - 1]])
    return pictures
