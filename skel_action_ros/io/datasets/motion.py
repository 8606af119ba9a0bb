"""Public motion recordings that were converted to our skeleton, one `NAME.npz` a set.

A file holds all its recordings end to end: `joints` (frames, 15, 3), upright, in millimetres as
int16, and `time` in seconds from each one's start. Recording i begins at frame `first[i]`, and has
a `name`, a `person` and a `label`, of which the last two may be empty.
"""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from skel_action_ros.body.recording import Dataset, Recording, Span
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.datasets.published import corrupt, one_person

# The credit and the licence of each set.
SETS = {
    "accad": (
        "Advanced Computing Center for the Arts and Design, The Ohio State University",
        "CC BY 3.0",
    ),
    "bandai": (
        "Bandai Namco Research Inc.; Kobayashi, Liao, Inoue, Yojima and Takahashi",
        "CC BY-NC 4.0",
    ),
    "cdta": ("Abdou Menouer", "not stated"),
    "handover": ("Kim, Kim, Pan, Lee and Choi, ICRA 2025", "not stated"),
    "hdm05": ("HDM05: Müller, Röder, Clausen, Eberhardt, Krüger and Weber", "CC BY-SA 3.0"),
    "kinder_gator": ("Aloba, Anthony and colleagues, Kinder-Gator, 2018", "not stated"),
    "mhad": ("Berkeley MHAD: Ofli, Chaudhry, Kurillo, Vidal and Bajcsy", "BSD 2-Clause"),
    "reactidle": (
        "ReActIdle: Atxa Landa, Lazkano, Rodriguez, Rodríguez-Moreno and Irigoien, "
        "copyright 2025 RSAIT",
        "MIT",
    ),
    "ui_prmd": ("UI-PRMD: Vakanski, Jun, Paul and Baker", "PDDL 1.0"),
    "webcam_commands": ("RamonRL, GESTURE-PROJECT", "not stated"),
}

_ARRAYS = ("joints", "time", "first", "name", "person", "label")
_MISSING = -32768


def load_motion(path: Path) -> Dataset:
    """One of `SETS`, by its file. A labelled recording is a trimmed clip with one span."""
    if path.stem not in SETS or not path.is_file():
        raise SkelActionError(f"{path} is no motion set: give the .npz of {', '.join(SETS)}")
    try:
        with np.load(path) as arrays:
            millimetres, times, first, *texts = (arrays[name] for name in _ARRAYS)
    except (BadZipFile, EOFError, KeyError, ValueError) as error:
        raise corrupt(path, f"it cannot be read ({error})") from error
    joints = millimetres / np.float32(1000)
    joints[(millimetres == _MISSING).any(axis=2)] = np.nan
    recordings = []
    for start, end, name, person, label in zip(
        first[:-1], first[1:], *(text.tolist() for text in texts), strict=True
    ):
        stamps = times[start:end].astype(np.float64)
        spans = (Span(float(stamps[0]), float(stamps[-1]), label),) if label else ()
        frames = one_person(stamps, joints[start:end])
        recordings.append(Recording(name, frames, spans, person, trimmed=bool(label)))
    return Dataset(path.stem, tuple(recordings), *SETS[path.stem])
