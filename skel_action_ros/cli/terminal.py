"""Talk to somebody who may be across the room, or to a script, which is asked nothing."""

import select
import shutil
import sys
import termios
from collections.abc import Iterator, Sequence

_CLEAR = "\r\033[K"


class Terminal:
    """Lines that stay, one status line that changes in place, and questions."""

    def __init__(self) -> None:
        self.attended = bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())
        self._status = ""

    def say(self, text: str) -> None:
        """Print a line that stays."""
        self.status("")
        print(text, flush=True)

    def warn(self, text: str) -> None:
        """Print a warning on standard error."""
        self.status("")
        print(f"skel-action: warning: {text}", file=sys.stderr, flush=True)

    def status(self, text: str, cue: bool = False) -> None:
        """Replace the status line. A `cue` rings and is shown in reverse, to be seen from afar."""
        if text == self._status:
            return
        self._status = text
        if sys.stdout.isatty():
            width = shutil.get_terminal_size().columns - 1
            shown = f"\a\033[7m{text:{width}.{width}}\033[0m" if cue else text[:width]
            print(_CLEAR + shown, end="", flush=True)
        elif text:
            print(text, flush=True)

    def ask(
        self,
        question: str,
        patience: float | None = None,
        pictures: Iterator[Sequence[str]] | None = None,
        period: float = 0.1,
    ) -> str | None:
        """The answer; None where nobody can give one, or does within `patience` seconds.

        Endless `pictures`, all of one height, play above the question until it is answered.
        """
        if not self.attended:
            return None
        self.status("")
        termios.tcflush(
            sys.stdin, termios.TCIFLUSH
        )  # a late answer to the last one is none to this
        print(*next(pictures) if pictures else (), question, sep="\n", end=" ", flush=True)
        while pictures and not select.select([sys.stdin], [], [], period)[0]:
            lines = next(pictures)
            drawn = "".join(f"\r{line}\033[K\033[B" for line in lines)
            print(f"\0337\033[{len(lines)}A{drawn}\0338", end="", flush=True)
        if select.select([sys.stdin], [], [], patience)[0] and (line := sys.stdin.readline()):
            return line.strip()
        print()
        return None

    def agrees(self, question: str, default: bool, patience: float | None = None) -> bool:
        """Yes or no. Enter, or no answer, gives `default`."""
        while answer := self.ask(f"{question} [{'Y/n' if default else 'y/N'}]", patience):
            if answer.lower() in ("y", "yes", "n", "no"):
                return answer.lower().startswith("y")
        return default
