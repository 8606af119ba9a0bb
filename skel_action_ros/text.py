"""Text that people have typed, or that comes from a file or the network."""

import unicodedata
from collections.abc import Iterable


def printable(text: str) -> str:
    """`text` with nothing left in it that could steer a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def listed(labels: Iterable[str]) -> str:
    """Labels as the `actions` setting takes them: one that holds a comma is in double quotes."""
    return ", ".join('"' + n.replace('"', '""') + '"' if "," in n else n for n in labels)


def folded(text: str) -> str:
    """One spelling for names that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
