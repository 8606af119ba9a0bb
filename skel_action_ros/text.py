"""Text that people have typed, or that comes from a file or the network."""

import re
import unicodedata
from collections.abc import Iterable


def printable(text: str) -> str:
    """`text` with nothing left in it that could steer a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def plain_text(text: str) -> str:
    """A name from a file on one line, less colour codes and all else that cannot be printed."""
    spaced = re.sub(r"\s", " ", re.sub(r"\x1b\[[0-?]*[@-~]", "", text))
    return unicodedata.normalize("NFC", "".join(filter(str.isprintable, spaced)).strip())


def listed(labels: Iterable[str]) -> str:
    """Labels as the `actions` setting takes them: one that holds a comma is in double quotes."""
    return ", ".join('"' + n.replace('"', '""') + '"' if "," in n else n for n in labels)


def folded(text: str) -> str:
    """One spelling for names that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class Spellings:
    """Gives names that `folded` makes alike one spelling: a `known` one, or else the first met."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._exact = {name: name for name in known}
        self._first = {folded(name): name for name in self._exact}

    def of(self, name: str) -> str:
        return self._exact.get(name) or self._first.setdefault(folded(name), name)
