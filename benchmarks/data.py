"""The public datasets by name.

SKEL_ACTION_DATA names a folder that holds them unpacked, or as `NAME.tar.xz`. Without it they
are sought in `../shared/data` beside the checkout. Archives are unpacked into the cache.
The converted motion sets lie in the same folder, as `motion/NAME.npz`.
"""

import os
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from skel_action_ros.arrays import F32
from skel_action_ros.body.recording import Dataset, Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.datasets import load_dataset
from skel_action_ros.io.datasets.motion import SETS, load_motion
from skel_action_ros.learn.evaluation.cutting import cut_clips
from skel_action_ros.learn.evaluation.splice import idle_stretches, splice

NAMES = ("kard", "cad60", "msrc12", "g3d", "utkinect", "msr_action3d", "precog", *SETS)

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "skel_action_benchmarks"
_BESIDE = Path(__file__).resolve().parents[2] / "shared" / "data"


def folder(name: str) -> Path:
    """Where a dataset lies unpacked."""
    source = Path(os.environ.get("SKEL_ACTION_DATA") or _BESIDE)
    for place in (source / name, CACHE / name):
        if place.is_dir():
            return place
    archive = source / f"{name}.tar.xz"
    if not archive.is_file():
        raise SkelActionError(f"{name} is not in {source}: set SKEL_ACTION_DATA to its parent")
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as unpacked:
        subprocess.run(["tar", "-xJf", archive, "-C", unpacked], check=True)
        return (Path(unpacked) / name).rename(CACHE / name)


@cache
def dataset(name: str) -> Dataset:
    """One of `NAMES`, read once."""
    if name in SETS:
        return load_motion(folder("motion") / f"{name}.npz")
    return load_dataset(folder(name))


@cache
def idle() -> list[F32]:
    """Real idle movement for the pauses of spliced streams: CAD-60's people standing still."""
    return idle_stretches(r for r in dataset("cad60").recordings if r.tags["activity"] == "still")


def spliced(name: str, labels: Collection[str] = (), pauses: Sequence[F32] = ()) -> list[Recording]:
    """Each person's clips, or those of `labels`, as one stream. `pauses` replace `idle`."""
    people = defaultdict(list)
    for clip in cut_clips(dataset(name).recordings):
        if not labels or clip.label in labels:
            people[clip.subject].append(clip)
    return [splice(clips, pauses or idle(), seed) for seed, clips in enumerate(people.values())]
