"""What an evaluation found, clip by clip and stream by stream."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from skel_action_ros.body.recording import Dataset, Recording
from skel_action_ros.learn.evaluation.cutting import Clip
from skel_action_ros.learn.evaluation.metrics import Score, covers, total
from skel_action_ros.recognize.events import Event
from skel_action_ros.text import listed

NOTHING = ""  # in place of a label: no action, or no event

Confusion = Counter[tuple[str, str]]  # by (truth, answer)


class Answer(NamedTuple):
    """The label given to one test clip."""

    clip: Clip
    label: str

    @property
    def right(self) -> bool:
        """Whether it is the clip's own."""
        return self.label == self.clip.label


class Heard(NamedTuple):
    """The events of one test stream."""

    recording: Recording
    events: list[Event]
    score: Score


@dataclass(frozen=True)
class ClipOutcome:
    """The answers in each fold."""

    folds: dict[str, list[Answer]]

    @property
    def answers(self) -> list[Answer]:
        """Those of all folds."""
        return [answer for answers in self.folds.values() for answer in answers]

    @property
    def by_fold(self) -> dict[str, float]:
        """Each fold's accuracy."""
        return {name: fmean(a.right for a in answers) for name, answers in self.folds.items()}

    @property
    def accuracy(self) -> float:
        """The mean over folds, as the papers give it."""
        return fmean(self.by_fold.values())

    def confusion(self) -> Confusion:
        """How often each action got each label."""
        return Counter((answer.clip.label, answer.label) for answer in self.answers)

    def by_label(self) -> dict[str, dict[str, float]]:
        """Each action's precision, recall and F1."""
        true = Counter(answer.clip.label for answer in self.answers)
        given = Counter(answer.label for answer in self.answers)
        confusion = self.confusion()
        return {
            label: {
                "clips": count,
                "precision": confusion[label, label] / max(given[label], 1),
                "recall": confusion[label, label] / count,
                "f1": 2 * confusion[label, label] / (count + given[label]),
            }
            for label, count in sorted(true.items())
        }

    def summary(self) -> dict[str, Any]:
        """The figures, ready for JSON."""
        return {
            "accuracy": self.accuracy,
            "clips": len(self.answers),
            "wrong": sum(not answer.right for answer in self.answers),
            "accuracy_by_fold": self.by_fold,
            "clips_by_label": self.by_label(),
        }

    def sentence(self) -> str:
        """The main figures in words."""
        figures = self.summary()
        return f"accuracy {self.accuracy:.2%}: {figures['wrong']} of {figures['clips']} clips wrong"


@dataclass(frozen=True)
class StreamOutcome:
    """The streams of each fold."""

    folds: dict[str, list[Heard]]

    @property
    def streams(self) -> list[Heard]:
        """Those of all folds."""
        return [heard for streams in self.folds.values() for heard in streams]

    @property
    def score(self) -> Score:
        """Of all streams together."""
        return total([heard.score for heard in self.streams])

    def confusion(self) -> Confusion:
        """Events by what was being done. A repeat, like an event between actions, has `NOTHING`."""
        counts: Confusion = Counter()
        for recording, _, score in self.streams:
            counts.update((span.label, span.label) for _, span in score.hits)
            unanswered = list(score.missed)
            for event in score.false:
                others = (s for s in recording.spans if s.label != event.label and covers(s, event))
                span = next(others, None)
                counts[span.label if span else NOTHING, event.label] += 1
                if span in unanswered:
                    unanswered.remove(span)
            counts.update((span.label, NOTHING) for span in unanswered)
        return counts

    def by_label(self) -> dict[str, dict[str, float]]:
        """Each action's counts, precision, recall and F1."""
        score = self.score
        labels = {hit.span.label for hit in score.hits} | {span.label for span in score.missed}
        labels |= {event.label for event in score.false}
        figures = {label: score.of_label(label).summary() for label in sorted(labels)}
        names = ("hits", "false", "missed", "precision", "recall", "f1")
        return {label: {name: own[name] for name in names} for label, own in figures.items()}

    def summary(self) -> dict[str, Any]:
        """The figures, ready for JSON."""
        folds = {name: total([h.score for h in own]).f1 for name, own in self.folds.items()}
        return self.score.summary() | {"f1_by_fold": folds, "events_by_label": self.by_label()}

    def sentence(self) -> str:
        """The main figures in words."""
        score = self.score
        false = (
            f"{len(score.false)} false in {score.seconds / 60:.1f} person-minutes "
            f"({score.false_per_minute:.2f} a minute, at most "
            f"{score.false_per_hour_bound / 60:.2f} with 95% confidence)"
        )
        if not score.hits and not score.missed:
            return f"none of the actions is performed: {false}"
        return (
            f"event F1 {score.f1:.3f}: {len(score.hits)} hit, {len(score.missed)} missed, {false}; "
            f"{score.early_share:.0%} of hits fire before the action ends"
        )


@dataclass(frozen=True)
class Evaluation:
    """One method under a protocol, or one model, on one dataset."""

    dataset: Dataset
    method: str
    protocol: str | None = None
    model: str | None = None
    clips: ClipOutcome | None = None
    streams: StreamOutcome | None = None
    unknown: tuple[str, ...] = ()  # labels in the data that the model or `actions` lacks
    trained_on: bool = False  # the model names this data among its training data

    @property
    def title(self) -> str:
        """What was tested on what."""
        return f"{self.dataset.name}: {self.method}, {self.protocol or self.model}"

    def summary(self) -> dict[str, Any]:
        """Everything that `--json` prints."""
        figures = {
            "dataset": self.dataset.name,
            "method": self.method,
            "protocol": self.protocol,
            "model": self.model,
            "unknown_labels": self.unknown,
            "trained_on_this_data": self.trained_on,
        }
        for outcome in (self.clips, self.streams):
            figures |= outcome.summary() if outcome else {}
        return figures

    def sentences(self) -> list[str]:
        """The main figures in words."""
        lines = [outcome.sentence() for outcome in (self.clips, self.streams) if outcome]
        if self.unknown:
            treated = "taken as background" if self.streams else "left out"
            lines.append(f"not in the model or `actions`, and so {treated}: {listed(self.unknown)}")
        if self.trained_on:
            lines.append(
                f"the model was trained on {self.dataset.name}, so this flatters it: "
                "for a fair figure, give --protocol instead of --model"
            )
        return lines
