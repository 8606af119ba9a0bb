"""One run of `skel-action teach`, from the takes to a model that is saved and live."""

import argparse
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from skel_action_ros.body import ids
from skel_action_ros.cli.model_output import Output
from skel_action_ros.cli.teaching import delivery
from skel_action_ros.cli.teaching.live_takes import LiveTakes
from skel_action_ros.cli.teaching.take_backup import TakeBackup
from skel_action_ros.cli.terminal import Terminal
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.fused.fit import labels_of
from skel_action_ros.learn.teaching import teach
from skel_action_ros.learn.teaching.sources import recordings_in, takes_in
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.text import listed

_TAKES = 3


class TeachRun:
    """Everything that can be refused is refused on construction, before anybody performs."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments, self._terminal = arguments, Terminal()
        path = arguments.output
        self._person = None if arguments.person is None else ids.encode(arguments.person)
        inputs = arguments.recordings or ()
        base = delivery.choose_base(arguments.base, path, arguments.force, inputs)
        self._output, self._model = Output(path), teach.open_base(base)
        known = labels_of(self._model)
        self._labels = teach.clean_labels(arguments.labels, known) if arguments.labels else []
        self._troubles: list[str] = []
        self._backup = TakeBackup(path, self._terminal.warn)
        self._sided = teach.clean_labels(arguments.sided, self._labels) if arguments.sided else []
        for label in sorted({*self._sided} - {*self._labels}):
            raise SkelActionError(f"--sided names {label!r}, which is not being taught")
        if arguments.nothing:
            teach.check_has_actions(self._model)
        else:
            teach.clean_labels([*known, *self._labels], known)  # not too many
        for label in self._model.sided:
            if arguments.either_side and label in self._labels:
                self._terminal.warn(f"{label} stays sided: to change that, forget it first")

    def from_recordings(self) -> None:
        """Teach from files. The running recogniser is left alone, unless --live is given."""
        arguments = self._arguments
        recordings = recordings_in(arguments.recordings, InputSettings.pick(vars(arguments)))
        if arguments.nothing:
            self._adopt(teach.add_nothing(self._model, recordings))
        else:
            for label, takes in takes_in(recordings, self._labels, self._person).items():
                self._adopt(teach.add_takes(self._model, takes, self._ask_sided(label)))
        delivery.deliver(
            self._model, self._troubles, self._labels, self._output, arguments, self._terminal
        )

    def live(self) -> None:
        """Prompt for takes while `action` is muted."""
        arguments, terminal = self._arguments, self._terminal
        terminal.status("Looking for the recogniser")
        with self._losing_no_take(), delivery.connect(arguments.namespace) as link:
            host = link.state["host"]  # the heartbeat may lapse while kernels compile
            known = labels_of(self._model)
            delivery.check_actions(link, [*known, *self._labels], arguments.namespace)
            terminal.status("Getting ready")
            teach.rehearse()
            start = listed(known) or "no actions (--base bundled keeps ours)"
            terminal.say(f"The recogniser on {host} is muted until this ends.")
            terminal.say(f"It will then use {self._output.path}, which starts from {start}.")
            self._sided = list(filter(self._ask_sided, self._labels))
            prompts = LiveTakes(link, terminal, self._backup, self._person, arguments.countdown)
            if arguments.nothing:
                self._adopt(teach.add_nothing(self._model, prompts.nothing(arguments.takes or 1)))
            for label in self._labels:
                terminal.say("")
                takes = prompts.takes(label, arguments.takes or _TAKES)
                self._adopt(teach.add_takes(self._model, takes, label in self._sided))
            path, agreed = delivery.save_if_agreed(
                self._model, self._troubles, self._output, arguments.accept_collisions, terminal
            )
            self._backup.release()
            if not agreed:
                raise delivery.held_back(path, arguments.namespace)
            delivery.go_live(link, path, self._labels, terminal)

    def _ask_sided(self, label: str) -> bool:
        if self._arguments.sided is not None:
            return label in (self._sided or self._labels)
        if self._arguments.either_side or label in labels_of(self._model):
            return False
        question = f"Is {label} sided, so that doing it with the other side must not count?"
        return self._terminal.agrees(question, teach.names_a_side(label, self._model))

    def _adopt(self, taught: teach.Taught) -> None:
        self._model = taught.model
        self._troubles += taught.troubles
        self._terminal.say(taught.report)
        for trouble in taught.troubles:
            self._terminal.warn(trouble)

    @contextmanager
    def _losing_no_take(self) -> Iterator[None]:
        """However the block ends, say how to finish from the takes that no model holds."""
        try:
            yield
        finally:
            self._backup.tidy()
            self._terminal.status("")
            if self._backup.folders:
                self._terminal.say(f"Your takes are kept. To use them: {self._resumption()}")

    def _resumption(self) -> str:
        arguments, labels = self._arguments, self._backup.labels
        sided = [label for label in labels if label in self._sided]
        words = ["skel-action", "teach", *(labels or ["--nothing"])]
        words += ["--from", *map(str, self._backup.folders), "-o", str(self._output.path), "--live"]
        words += ["--sided", *sided] if sided else ["--either-side"] if labels else []
        words += ["--base", arguments.base] if arguments.base else []
        words += ["--namespace", arguments.namespace] if arguments.namespace else []
        return shlex.join(words + ["--force"] * arguments.force)
