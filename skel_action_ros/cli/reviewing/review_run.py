"""One run of `skel-action review`, from the episodes to a model that is saved and live."""

import argparse
import json
import shlex
from functools import cache
from pathlib import Path

from skel_action_ros.cli.model_output import Output
from skel_action_ros.cli.picture_output import check_picture
from skel_action_ros.cli.reviewing import screen
from skel_action_ros.cli.reviewing.material import SETTINGS, Material, gather
from skel_action_ros.cli.teaching import delivery
from skel_action_ros.cli.terminal import Terminal
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.teaching.teach import open_base
from skel_action_ros.plots.markup import is_ours
from skel_action_ros.plots.review_page import counted, write_review
from skel_action_ros.review.correction import corrected
from skel_action_ros.review.explanation import Explained, Explainer
from skel_action_ros.review.verdicts import Verdicts, check_table
from skel_action_ros.settings.recognition import SpottingSettings
from skel_action_ros.text import printable


def review(arguments: argparse.Namespace) -> None:
    """Everything that can be refused is refused before any verdict is typed."""
    terminal, page, path, model = Terminal(), arguments.html, arguments.output, arguments.model
    if page:
        check_picture(page, ".html", arguments.force or (page.is_file() and is_ours(page)))
    if path:
        model = delivery.choose_base(model, path, arguments.force, [arguments.source])
    output, material = path and Output(path), gather(arguments, model)
    if output:
        material.model = open_base(material.model)
    verdicts = Verdicts(material.episodes, material.model.labels, material.frames)
    if arguments.verdicts or material.table.exists():
        verdicts.read(arguments.verdicts or material.table)

    review = _Review(material, verdicts, arguments.events_only)
    if arguments.json:
        for explained in review.explained():
            print(json.dumps(explained.to_dict() | {"verdict": verdicts.of(explained.episode)}))
    elif terminal.attended and not (page or arguments.verdicts):
        review.ask(terminal)
    elif not (page or output):
        review.list_all(terminal)
    if page:
        shown = review.explained()
        title = "The last half minute" if arguments.last else f"Review of {material.place}"
        write_review(page, title, shown, [verdicts.of(each.episode) for each in shown])
        if not arguments.json:
            terminal.say(printable(f"Wrote {page}: {counted([each.episode for each in shown])}"))
    if output:
        _correct(arguments, material, verdicts, output, terminal)
    elif verdicts.rows and not (arguments.json or page):
        terminal.say(printable(f"To correct the model: {_next_step(arguments, material)}"))


class _Review:
    """The episodes that are shown, by their index in the material."""

    def __init__(self, material: Material, verdicts: Verdicts, events_only: bool) -> None:
        self._material, self._verdicts, episodes = material, verdicts, material.episodes
        self._shown = [n for n, episode in enumerate(episodes) if episode.event or not events_only]
        self._explain = cache(Explainer(material.model).explain)

    def explained(self) -> list[Explained]:
        return [self._explain(self._material.episodes[n]) for n in self._shown]

    def list_all(self, terminal: Terminal) -> None:
        for number, explained in enumerate(shown := self.explained(), 1):
            terminal.say(screen.card(f"{number}.", explained, self._verdicts.of(explained.episode)))
        terminal.say(counted([explained.episode for explained in shown]))

    def ask(self, terminal: Terminal) -> None:
        """Go through those that have no verdict. Each is saved as soon as it is typed."""
        material, verdicts, episodes = self._material, self._verdicts, self._material.episodes
        waiting = [n for n in self._shown if verdicts.of(episodes[n]) is None]
        done = len(self._shown) - len(waiting)
        summary = counted([episodes[n] for n in self._shown])
        terminal.say(
            summary + printable(f"; {done} judged already, in {material.table}") * (done > 0)
        )
        if waiting:
            check_table(material.table)
        at = 0
        while at < len(waiting):
            episode, place = episodes[waiting[at]], f"[{at + 1}/{len(waiting)}]"
            terminal.say("\n" + screen.card(place, self._explain(episode), verdicts.of(episode)))
            answer = screen.ask_verdict(terminal, episode, material.model.labels)
            if answer == screen.QUIT:
                return
            if answer not in (screen.SKIP, screen.BACK):
                if not material.saved:
                    material.save()
                    terminal.say(f"These events are now saved in {material.place}")
                verdicts.give(episodes[waiting[at]], answer)
                verdicts.write(material.table)
            at = max(at - 1, 0) if answer == screen.BACK else at + 1


def _correct(
    arguments: argparse.Namespace,
    material: Material,
    verdicts: Verdicts,
    output: Output,
    terminal: Terminal,
) -> None:
    if not (clips := verdicts.clips(SpottingSettings.pick(vars(arguments)))):
        raise SkelActionError(
            "there is no verdict to learn from: give some in a terminal, or as --verdicts TABLE"
        )
    terminal.status("Fitting")
    model, report, troubles = corrected(material.model, clips)
    for line in report.splitlines():
        terminal.say(printable(line))
    for trouble in troubles:
        terminal.warn(printable(trouble))
    delivery.deliver(model, troubles, [], output, arguments, terminal)


def _next_step(arguments: argparse.Namespace, material: Material) -> str:
    """The same command with an output: the user's own model, or else a new name."""
    model, bundled = Path(material.model.source), not material.model.has_skeletons
    words = ["skel-action", "review", str(material.place)]
    words += ["--model", arguments.model] * (bundled and bool(arguments.model))
    for name in (*SETTINGS, "verdicts", "namespace"):
        if value := vars(arguments)[name]:
            words += [f"--{name.replace('_', '-')}", str(value)]
    output = delivery.unused(Path("my.npz")).path if bundled else model
    return shlex.join([*words, "-o", str(output), "--live"])
