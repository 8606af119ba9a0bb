"""What a fused model grew from, and what it has forgotten.

`info["base"]` is absent where the kept recordings are all of a model's examples, BUNDLED where
they were added to the bundled model, and STRIPPED where they were added to one without skeletons.

The examples of a base cannot be taken out of its statistics, where they count against any new
action that is like them. So a forgotten action's row is set aside, out of the recogniser's sight,
and passes to the next action that is taught with the same movement, under whatever name.
"""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from skel_action_ros.arrays import Array
from skel_action_ros.body.recording import Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.archive import with_recordings
from skel_action_ros.learn.fused import everyday, fused_model
from skel_action_ros.learn.fused.fused_model import PER_LABEL, TAKES, only
from skel_action_ros.learn.teaching.trial import peaks_on
from skel_action_ros.recognize.model import TRAINING, Model, model_path

BUNDLED, STRIPPED = "bundled", "stripped"
OWN_TAKES = {"name": "taught takes", "credit": "", "licence": ""}  # an entry of `info["data"]`

_ASIDE = TRAINING + "forgotten_"
_INHERITED = ("data", "base", "taught", "forgotten")
_SAME_MOVEMENT = 0.5  # of the forgotten action's threshold


def fit(base: Model, recordings: Sequence[Recording], sided: Collection[str] = ()) -> Model:
    """As `fused_model.fit`, for a base that may have forgotten actions."""
    whole = _with_forgotten(base)
    forgotten = list(whole.labels[len(base.labels) :])
    for label in sorted({s.label for r in recordings for s in r.spans} - set(base.labels)):
        if forgotten and (former := _answering(only(whole, forgotten), recordings, label)):
            forgotten.remove(former)
            whole = replace(whole, labels=tuple(label if n == former else n for n in whole.labels))
    return _set_aside(fused_model.fit(whole, recordings, sided), forgotten)


def without(model: Model, labels: Collection[str]) -> Model:
    """The model with the rows of `labels` set aside. The others answer exactly as before."""
    whole = _with_forgotten(model)
    return _set_aside(whole, [*labels, *whole.labels[len(model.labels) :]])


def refit(model: Model, recordings: Sequence[Recording], sided: Collection[str] = ()) -> Model:
    """Fit `recordings`, and keep them, on what the model grew from."""
    if model.info.get("base") == STRIPPED:
        raise SkelActionError(
            f"{model.source} keeps the skeletons of only some actions: train on its data instead"
        )
    base = everyday.blank()
    if model.info.get("base") == BUNDLED:
        base = Model.load(model_path(BUNDLED))
        gone = {*model.info.get("forgotten", ())} | {*base.labels} - {*model.labels}
        base = _set_aside(base, gone) if {*base.labels} - gone else everyday.blank()
    taught = {span.label for recording in recordings for span in recording.spans}
    sided = {*sided} | {*model.info.get("sided", ())} & taught
    inherited = {key: model.info[key] for key in _INHERITED if key in model.info}
    base = replace(base, info=base.info | inherited)
    return with_recordings(fit(base, recordings, sided) if recordings else base, recordings)


def _answering(forgotten: Model, recordings: Sequence[Recording], label: str) -> str | None:
    """The forgotten action that takes the performances of `label` for its own."""
    peaks = np.median(peaks_on(forgotten, recordings, label), axis=0)
    shares = peaks / forgotten.arrays["thresholds"]
    return forgotten.labels[shares.argmax()] if shares.max() > _SAME_MOVEMENT else None


def _with_forgotten(model: Model) -> Model:
    """The model with the rows that were set aside after its own, under labels that nobody has."""
    if _ASIDE + "head" not in model.arrays:
        return model
    count = len(model.arrays[_ASIDE + "head"])
    arrays = dict(model.arrays)
    for name, (dtype, shape) in PER_LABEL.items():
        own = model.array(name, dtype, (len(model.labels), *shape))
        arrays[name] = np.concatenate([own, model.array(_ASIDE + name, dtype, (count, *shape))])
    labels = (*model.labels, *(secrets.token_hex(8) for _ in range(count)))
    return replace(model, labels=labels, arrays=arrays)


def _set_aside(model: Model, labels: Collection[str]) -> Model:
    if not {*labels} & {*model.labels}:
        return model
    gone, kept = only(model, labels), only(model, {*model.labels} - {*labels})
    rows: dict[str, Array] = {name: gone.arrays[name] for name in PER_LABEL}
    # An heir starts with no takes and no side, unless its mirror image is another action.
    twinned = {label for pair in model.info.get("twins", ()) for label in pair}
    rows["gates"][[label not in twinned for label in gone.labels]] = 0
    rows[TAKES][:] = rows["hold"][:] = rows["linger"][:] = 0
    return replace(kept, arrays=kept.arrays | {_ASIDE + name: a for name, a in rows.items()})
