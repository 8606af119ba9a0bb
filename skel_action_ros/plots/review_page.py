"""Episodes as one page: for each, the person, the scores, the nearest takes and the reason."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

import numpy as np

from skel_action_ros.learn.evaluation.cutting import timed_track
from skel_action_ros.plots.markup import captioned, row, tag, write_page
from skel_action_ros.plots.moving_person import MovingPerson
from skel_action_ros.review.episodes import Episode
from skel_action_ros.review.explanation import Explained

MOST = 200  # episodes on a page

_MARGIN = 1.5  # seconds shown on either side of a performance
_STYLE = """
section { border-top: 1px solid #ccd3dc; margin-top: 1.5rem }
h2 { font-size: 1.1rem; border: 0; margin: .8rem 0 .2rem }
.miss h2 { color: #6b7585 }
p { margin: .2rem 0 }
small { color: #4a5565 }
.row figure { width: 14.8rem }
polyline { fill: none }
.row svg text { font-size: 13px }
"""
_OWN, _OTHERS = "#00796b", ("#8e24aa", "#ef8f00", "#90a4ae")


def person_in(episode: Episode) -> MovingPerson:
    """The seconds of an episode that are shown."""
    stamps = episode.frames.stamps
    first, last = max(episode.start - _MARGIN, stamps[0]), min(episode.end + _MARGIN, stamps[-1])
    return MovingPerson(stamps, episode.frames.joints, first, last)


def write_review(
    page: Path, title: str, shown: Sequence[Explained], verdicts: Sequence[str | None]
) -> None:
    """Write the page, with the first `MOST`. Only its owner can read it, since it shows people."""
    opening = (
        f"{counted([each.episode for each in shown])}. Left limbs are blue, right limbs orange. "
        "The smaller a take's distance, the more like it the movement was."
        + f" Only the first {MOST} are shown."
        * (len(shown) > MOST)
    )
    cards = (
        "\n".join(_card(*each)) for each in zip(range(1, MOST + 1), shown, verdicts, strict=False)
    )
    write_page(page, title, _STYLE, [tag("p", opening), *cards], private=True)


def counted(episodes: Sequence[Episode]) -> str:
    """How many events and near misses there are, in words."""
    events = sum(bool(episode.event) for episode in episodes)
    misses = len(episodes) - events
    return f"{events} event{'s' * (events != 1)} and {misses} near miss{'es' * (misses != 1)}"


def _card(number: int, explained: Explained, verdict: str | None) -> Iterator[str]:
    episode = explained.episode
    person = person_in(episode)
    yield "<section>" if episode.event else '<section class="miss">'
    yield tag("h2", f"{number}. {explained.title}")
    yield tag("p", explained.why)
    if verdict:
        yield f"<p>Verdict: {tag('strong', verdict)}</p>"
    figures = [captioned(person.svg(), "The person"), _scores(episode, person)]
    for caption, match in explained.matches():
        picture = ""
        if match.take:
            start, end, _, who = match.take.spans[0]
            picture = MovingPerson(*timed_track(match.take.frames, who), start, end).svg()
        figures.append(captioned(picture, caption))
    yield row(figures)
    for line in filter(None, (episode.recording, explained.note)):
        yield f"<p>{tag('small', line)}</p>"
    yield "</section>"


def _scores(episode: Episode, person: MovingPerson) -> str:
    """The curves, under a line that moves with the person."""
    left, right, top, bottom = 34, 296, 10, 166
    first = float(person.times[0])

    def x(time: float) -> float:
        return round(left + (right - left) * (time - first) / person.seconds, 1)

    def y(score: float) -> float:
        return round(bottom + (top - bottom) * score, 1)

    stamps, level, colours = episode.frames.stamps, y(episode.threshold), (_OWN, *_OTHERS)
    inside = (stamps >= first) & (stamps <= first + person.seconds)
    parts = [
        f'<path d="M{x(episode.start)} {top}H{x(episode.end)}V{bottom}H{x(episode.start)}z" '
        'fill="#e3e9f1"/>',
        f'<path d="M{left} {top}V{bottom}H{right}" fill="none" stroke="#90a4ae"/>',
        f'<path d="M{left} {level}H{right}" stroke="{_OWN}" stroke-dasharray="5 4"/>',
    ]
    for scores, colour in reversed([*zip(episode.scores.values(), colours, strict=False)]):
        curve = np.transpose([stamps, scores])[inside].tolist()
        points = " ".join(f"{x(time)},{y(score)}" for time, score in curve)
        weight = 2.5 if colour == _OWN else 1.2
        parts.append(f'<polyline points="{points}" stroke="{colour}" stroke-width="{weight}"/>')
    parts += [
        f'<circle cx="{x(episode.stamp)}" cy="{y(episode.score)}" r="5" stroke="{_OWN}" '
        f'stroke-width="2" fill="{_OWN if episode.event else "white"}"/>',
        f'<path d="M{left} {top}V{bottom}" stroke="#263238"><animateTransform '
        f'attributeName="transform" type="translate" from="0" to="{right - left}" '
        f'dur="{person.seconds:.3f}s" repeatCount="indefinite"/></path>',
        f'<text x="{left - 3}" y="{top + 5}" text-anchor="end">1</text>',
        f'<text x="{left - 3}" y="{level + 4}" text-anchor="end">{episode.threshold:.2f}</text>',
        f'<text x="{left}" y="184">0</text>',
        f'<text x="{right}" y="184" text-anchor="end">{person.seconds:.1f} s</text>',
    ]
    names = ", ".join(
        f'<bdi style="color:{colour}">{escape(label)}</bdi>'
        for label, colour in zip(episode.scores, colours, strict=False)
    )
    chart = f'<svg viewBox="0 0 304 190">{"".join(parts)}</svg>'
    return f"<figure>{chart}<figcaption>Score of {names}. Dashed: threshold</figcaption></figure>"
