"""Accuracy beside aeon's MiniRocket and DTW, on one thread, as Markdown tables.

    python -m benchmarks.accuracy [ROW ...]

A row is named in full, as `clips/kard`, or by its table, as `clips`. The peers' figures do not
depend on our model, so they are kept in the cache folder and reused.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

from benchmarks import accuracy_rows as measure
from benchmarks import running
from benchmarks.contenders import DTW, KARD, MINIROCKET, OURS
from benchmarks.disturbances import DISTURBANCES


@dataclass(frozen=True)
class Row:
    name: str  # TABLE/CASE
    title: str
    target: str
    measure: Callable[[str], dict]
    contenders: tuple[str, ...] = (OURS, MINIROCKET)


_CLIPS = (
    ("kard", "kard", "new-person", "KARD, new-person", "99.6"),
    ("cad60", "cad60", "by-room", "CAD-60, new-person in each room", "99.6"),
    ("msrc12", "msrc12", "cross-subject", "MSRC-12, odd people train", "98"),
    ("msrc12-37", "msrc12", "37-percent", "MSRC-12, 37% train", "99.5"),
    ("msrc12-modality", "msrc12", "by-modality", "MSRC-12, persons out by modality", "97.2"),
    ("msr_action3d", "msr_action3d", "cross-subject", "MSR Action3D, odd people train", "93.5"),
    ("utkinect", "utkinect", "new-person", "UTKinect, new-person", "99"),
    ("g3d", "g3d", "first-take", "G3D, one take trains", "98.7"),
)
_NAMES = {
    KARD: "KARD", "msrc12": "MSRC-12", "msr_action3d": "MSR Action3D", "precog": "PRECOG",
    "utkinect": "UTKinect",
}  # fmt: skip


def _rows() -> Iterator[Row]:
    for case, name, protocol, title, target in _CLIPS:
        who = (OURS, MINIROCKET, *([DTW] if case in ("kard", "msr_action3d", "utkinect") else []))
        yield Row(f"clips/{case}", title, target, partial(measure.clips, name, protocol), who)
    for case, name, protocol, title, _ in _CLIPS:
        if case in ("kard", "msrc12", "msr_action3d", "utkinect"):
            streamed = partial(measure.streamed_clips, name, protocol)
            yield Row(f"streamed/{case}", title, "above MiniRocket", streamed, (OURS,))
    msrc12, precog = partial(measure.uncut, "msrc12", False), partial(measure.uncut, "precog", True)
    yield Row("uncut/msrc12", "MSRC-12, odd people train", "0.956; 90% early", msrc12)
    yield Row("uncut/precog", "PRECOG, odd and even people train in turn", "0.965", precog)
    for model in (KARD, "msrc12", "precog"):
        false = partial(measure.false_events, model)
        yield Row(f"false/{model}", f"{_NAMES[model]}'s model", "under 2", false)
    yield Row("unknown/kard", "KARD's model on MSRC-12", "10%", measure.unknown_gestures)
    for name in ("msrc12", "precog"):
        yield Row(f"scores/{name}", _NAMES[name], "90%", partial(measure.scores, name), (OURS,))
    for name in ("msr_action3d", "utkinect"):
        yield Row(f"shared/{name}", _NAMES[name], "", partial(measure.shared_classes, name))
    for case in DISTURBANCES:
        target = {"as recorded": "", "5 Hz": "within 0.06"}.get(case, "within 0.02")
        yield Row(f"robustness/{case}", case, target, partial(measure.robustness, case))


_ACCURACY = "{accuracy:.1%} ({wrong} of {clips} wrong)"
_COUNTS = "({hits} hit, {missed} missed, {false} false)"

# Each table's heading, and how it writes a contender's figures.
TABLES = {
    "clips": ("Trimmed clips: accuracy", _ACCURACY),
    "streamed": ("Trimmed clips through the streaming recogniser: accuracy", _ACCURACY),
    "uncut": (
        "Uncut streams: event F1, and the hits that fire before the action ends",
        "{f1:.3f} " + _COUNTS + "; {early_share:.0%} early, a median {median_lead:.1f} s",
    ),
    "false": (
        "False events an hour in natural movement",
        "{false_per_hour:.1f} ({false} in {hours:.2f} h; 95% bound {bound:.1f})",
    ),
    "unknown": ("Unknown gestures that fire", "{share:.1%} ({fired} of {performances})"),
    "scores": ("Events that are right: from 0.9; from 0.7; below", "{high}; {middle}; {low}"),
    "shared": ("KARD's model on other datasets: performances hit", "{recall:.1%} " + _COUNTS),
    "robustness": ("MSRC-12 streams, disturbed: event F1", "{f1:.3f}"),
}


def _figures(row: Row, who: str, rerun_peers: bool) -> dict | None:
    if who == OURS:
        return row.measure(who)
    return running.kept(who, row.name, partial(_peers_figures, row, who), rerun_peers)


def _peers_figures(row: Row, who: str) -> dict | None:
    if find_spec("aeon") is None:
        print(f"{row.name}: {who} needs benchmarks/requirements.txt installed", file=sys.stderr)
        return None
    return row.measure(who)


def print_table(table: str, rows: list[Row], only: str | None, rerun_peers: bool) -> None:
    heading, form = TABLES[table]
    everyone = dict.fromkeys(who for row in rows for who in row.contenders)
    columns = [who for who in everyone if only in (None, OURS if who == OURS else "peers")]
    print(f"\n### {heading}\n\n| | {' | '.join([*columns, 'target'])} |")
    print("|---" * (len(columns) + 2) + "|")
    for row in rows:
        found = (
            _figures(row, who, rerun_peers) if who in row.contenders else None for who in columns
        )
        cells = [form.format(**figures) if figures else "" for figures in found]
        print(f"| {' | '.join([row.title, *cells, row.target])} |", flush=True)


def main() -> None:
    rows = list(_rows())
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.accuracy",
        description=__doc__,
        epilog="rows:\n  " + "\n  ".join(row.name for row in rows).replace("%", "%%"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help="Default: all of them.")
    parser.add_argument("--only", choices=(OURS, "peers"), help="Leave out the other side.")
    parser.add_argument("--rerun-peers", action="store_true", help="Measure the peers again.")
    arguments = parser.parse_args()
    for name in set(arguments.rows) - {*TABLES, *(row.name for row in rows)}:
        parser.error(f"there is no row {name!r}: --help lists them")
    wanted = set(arguments.rows or TABLES)
    for table in TABLES:
        chosen = [r for r in rows if r.name.startswith(f"{table}/") and wanted & {table, r.name}]
        if chosen:
            print_table(table, chosen, arguments.only, arguments.rerun_peers)


if __name__ == "__main__":
    running.run(main)
