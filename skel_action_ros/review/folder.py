"""A folder of episodes. Each is skeleton CSV, with what was decided as JSON in `NAME.event`."""

import io
import json
import os
import re
import secrets
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from skel_action_ros.atomic import replacing
from skel_action_ros.body.recording import Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.files.csv_writer import write_csv
from skel_action_ros.review.episodes import Episode

SUFFIX = ".event"
VERSION = 1

# A serial number orders them, since a robot's clock may start afresh at each boot.
_OURS = re.compile(
    r"\.?((\d{6,})_\d{8}-\d{6}_\w*_[0-9a-f]{4})\.(?:csv|event)(?:\.[0-9a-f]+\.partial)?", re.ASCII
)


class EventFolder:
    """Only its owner can read what it writes. It deletes nothing but episodes."""

    def __init__(self, path: Path, budget: float = float("inf")) -> None:
        self.path, self._budget = path, budget
        self._sizes: dict[str, int] = {}

    def save(self, episode: Episode) -> Path:
        """Write an episode, once the oldest have made room for it. Gives its CSV."""
        skeletons = io.BytesIO()
        write_csv(skeletons, [Recording("", episode.frames)], [], several=False)
        contents = {".csv": skeletons.getvalue(), SUFFIX: _described(episode).encode()}
        room = self._budget - sum(map(len, contents.values()))
        if room < 0:
            raise SkelActionError("one event is larger than `keep_events_mb`: raise it")
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            serial = self._shrink_to(room) + 1
        except OSError as error:
            raise SkelActionError(f"cannot write in {self.path}: {error.strerror}") from error
        label = re.sub(r"\W+", "_", episode.label, flags=re.ASCII).strip("_")[:40]
        stem = f"{serial:06}_{time.strftime('%Y%m%d-%H%M%S')}_{label}_{secrets.token_hex(2)}"
        for suffix, content in contents.items():
            with replacing(self.path / (stem + suffix), private=True) as file:
                file.write(content)
        return self.path / f"{stem}.csv"

    def _shrink_to(self, room: float) -> int:
        """Gives the last serial number. The folder is listed anew, since nodes may share it."""
        known, self._sizes, episodes = self._sizes, {}, defaultdict(list)
        for name in os.listdir(self.path):
            if found := _OURS.fullmatch(name):
                with suppress(FileNotFoundError):
                    self._sizes[name] = known.get(name) or (self.path / name).stat().st_size
                    episodes[int(found[2]), found[1]].append(name)
        used = sum(self._sizes.values())
        for _, names in sorted(episodes.items()):
            if used <= room:
                break
            for name in names:
                (self.path / name).unlink(missing_ok=True)
                used -= self._sizes[name]
        return max(episodes, default=(0,))[0]


def _described(episode: Episode) -> str:
    setup, scores = episode.setup, episode.scores
    thresholds, holds = ({n: own[n] for n in scores} for own in (setup.thresholds, setup.holds))
    named = ("label", "stamp", "start", "end", "event", "obstacle")
    return json.dumps(
        {
            "version": VERSION,
            **{name: getattr(episode, name) for name in named},
            **setup._replace(thresholds=thresholds, holds=holds).to_dict(),
            "others": [span[:3] for span in episode.others],
            "scores": {n: own.astype(float).round(4).tolist() for n, own in scores.items()},
        }
    )
