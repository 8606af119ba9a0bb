"""Where `teach`, `review` and `forget` put a model: its file, and the running recogniser."""

import argparse
import shlex
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from skel_action_ros.cli.model_output import Output, check_output
from skel_action_ros.cli.terminal import Terminal
from skel_action_ros.errors import SkelActionError
from skel_action_ros.paths import expanded
from skel_action_ros.recognize.model import Model, model_path, read_description
from skel_action_ros.ros.installed import require_ros
from skel_action_ros.settings.nodes import CLASSIFIER_NODE
from skel_action_ros.settings.recognition import BUNDLED_NAMES
from skel_action_ros.text import listed

if TYPE_CHECKING:
    from skel_action_ros.ros.tools.teaching_link import TeachingLink


def choose_base(
    base: str | None, output: Path, force: bool, inputs: Sequence[str] = ()
) -> str | Path | None:
    """The base that the command line means, once it is sure that nothing is lost at `output`."""
    check_output(output, True, inputs)
    if not output.exists() or not output.stat().st_size:
        return base
    try:
        read_description(output)
    except SkelActionError as error:
        if force:
            return base
        raise SkelActionError(f"{error}; or add --force to replace it") from None
    if base is None or model_path(base).resolve() == output.resolve():
        return output.absolute() if str(output) in BUNDLED_NAMES else output
    if not force:
        raise SkelActionError(
            f"{output} exists, and would be replaced by a model built on {base}: "
            "add --force for that, or leave out --base to add to the file"
        )
    return base


def connect(namespace: str) -> AbstractContextManager["TeachingLink"]:
    """The running recogniser, which is muted inside the block."""
    require_ros()
    from skel_action_ros.ros.tools.teaching_link import TeachingLink

    return TeachingLink(namespace)


def save(model: Model, output: Output, terminal: Terminal) -> Path:
    """Write the model. If that fails, somebody at the terminal can try again, or elsewhere."""
    while True:
        try:
            output.save(model)
        except SkelActionError as error:
            answer = terminal.ask(f"{error}. Press Enter to try again, or type another path:")
            if answer is None:
                raise
            output = unused(expanded(answer)) if answer else output
        else:
            return output.path


def deliver(
    model: Model,
    troubles: Sequence[str],
    labels: list[str],
    output: Output,
    arguments: argparse.Namespace,
    terminal: Terminal,
) -> None:
    """Save a model that has learnt `labels` from files, and with --live swap it in."""
    if not arguments.live and not output.path.exists():
        save(model, output, terminal)
        return
    path, agreed = save_if_agreed(model, troubles, output, arguments.accept_collisions, terminal)
    if not agreed and arguments.live:
        raise held_back(path, arguments.namespace)
    if not agreed:
        raise SkelActionError(
            f"{output.path} is left as it was, and the new model is {path}; "
            "to replace it anyway, add --accept-collisions"
        )
    if arguments.live:
        with connect(arguments.namespace) as link:
            check_actions(link, model.labels, arguments.namespace)
            go_live(link, path, labels, terminal)


def save_if_agreed(
    model: Model, troubles: Sequence[str], output: Output, accepted: bool, terminal: Terminal
) -> tuple[Path, bool]:
    """Where the model is saved, and whether it may be used.

    One that is held back spares the output too, which the next launch may load.
    """
    agreed = not troubles or accepted or terminal.agrees("Use it in spite of that?", False)
    if not agreed and output.path.exists():
        output = unused(output.path.with_stem(f"{output.path.stem}_colliding"))
    return save(model, output, terminal), agreed


def held_back(path: Path, namespace: str) -> SkelActionError:
    """The error for a model that was saved, and is not to go live."""
    return SkelActionError(
        f"{path} is held back, and the recogniser keeps its model; to use it anyway: "
        + swap_command(path, namespace)
    )


def unused(path: Path) -> Output:
    """`path`, or else the first numbered name beside it that is free."""
    numbered = (path.with_name(f"{path.stem}_{n}{path.suffix}") for n in count(2))
    return Output(next(name for name in chain([path], numbered) if not name.exists()))


def check_actions(link: "TeachingLink", labels: Collection[str], namespace: str) -> None:
    """Refuse a model with these labels if the recogniser's `actions` setting names another."""
    allowed = link.state["actions"]
    if lacking := [label for label in allowed if label not in labels]:
        rest = listed(label for label in allowed if label in labels)
        command = setting_command("actions", rest, namespace)
        raise SkelActionError(
            f"the recogniser's `actions` setting names {listed(lacking)}, which the model would "
            f"lack: change it in your launch, and with {command}"
        )


def go_live(link: "TeachingLink", path: Path, labels: list[str], terminal: Terminal) -> None:
    """Swap the saved model in, and say what would still keep `labels` off `action`."""
    link.swap(path)
    state = link.state
    terminal.say(
        f"The recogniser on {state['host']} now uses it. To keep it after a restart, "
        f"launch with model:={shlex.quote(str(path.absolute()))}"
    )
    allowed = state["actions"]
    if left_out := [label for label in labels if allowed and label not in allowed]:
        terminal.warn(f"its `actions` setting leaves out {listed(left_out)}")
    if not state["active"]:
        terminal.warn("it is paused, and publishes nothing until it is activated")


def swap_command(path: Path, namespace: str) -> str:
    """What a user types to put a model live by hand."""
    return setting_command("model", str(path.absolute()), namespace)


def setting_command(name: str, value: str, namespace: str) -> str:
    """What a user types to change a setting of the running classifier."""
    node = f"/{namespace.strip('/')}/{CLASSIFIER_NODE}".replace("//", "/")
    return shlex.join(["ros2", "param", "set", node, name, value])
