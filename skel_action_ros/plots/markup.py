"""What the HTML pages share. Each needs no other file and runs no script."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from skel_action_ros.atomic import replacing

_OPENING = (
    '<!DOCTYPE html>\n<meta charset="utf-8">\n<meta name="generator" content="skel-action">\n'
)
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: white;
       max-width: 64rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccd3dc }
figure { margin: 1rem 0 }
.row { display: flex; flex-wrap: wrap; gap: 0 1.5rem; content-visibility: auto;
       contain-intrinsic-size: auto 14rem }
.row figure { width: 19rem; max-width: 100%; margin: .5rem 0 }
.row figcaption { font-size: 13px; color: #4a5565 }
.row svg { display: block; width: 100%; background: #f5f7fa; border-radius: 4px }
.person path { fill: none; stroke-width: 3; stroke-linecap: round }
svg text { font-size: 11px; fill: #4a5565 }
"""


def tag(name: str, text: object) -> str:
    """An element that holds `text` as text."""
    return f"<{name}>{escape(f'{text:.3f}' if isinstance(text, float) else str(text))}</{name}>"


def captioned(picture: str, *lines: str) -> str:
    """A figure, for a `row`."""
    return f"<figure>{picture}<figcaption>{'<br>'.join(map(escape, lines))}</figcaption></figure>"


def row(figures: Iterable[str]) -> str:
    """Figures side by side, as far as the window allows."""
    return f'<div class="row">{"".join(figures)}</div>'


def is_ours(page: Path) -> bool:
    """Whether `write_page` wrote this file."""
    with page.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING.encode()


def write_page(
    page: Path, title: str, style: str, parts: Iterable[str], private: bool = False
) -> None:
    """Write it, whole or not at all."""
    head = _OPENING + '<meta name="viewport" content="width=device-width">', tag("title", title)
    text = "\n".join([*head, f"<style>{_STYLE}{style}</style>", tag("h1", title), *parts])
    with replacing(page, private) as file:
        file.write(text.encode(errors="replace"))
