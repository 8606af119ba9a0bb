"""Fit a fused model again from the recordings that it keeps, on the base that it grew from."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from skel_action_ros.body.recording import NOTHING, Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.archive import with_recordings
from skel_action_ros.learn.fused import blank
from skel_action_ros.learn.fused.fit import fit, only
from skel_action_ros.learn.hearing import mended
from skel_action_ros.learn.teaching.silencing import silenced
from skel_action_ros.recognize.model import STRIPPED, Model, model_path


def refit(model: Model, recordings: Sequence[Recording], sided: Collection[str] = ()) -> Model:
    """A model of `recordings`, which it keeps, and of the labels that `model` has from its base."""
    if model.base == STRIPPED:
        raise SkelActionError(
            f"{model.source} keeps the skeletons of only some actions: train on its data instead"
        )
    base = Model.load(model_path(model.base)) if model.base else None
    if base and (inherited := tuple(n for n in base.labels if n in model.inherited)):
        base = replace(only(base, inherited), base=model.base, inherited=inherited)
    else:
        base = blank.load()
    # False events are silenced last, as they were at first: only as far as silence needs.
    false = [r for r in recordings if {span.label for span in r.spans} == {NOTHING}]
    if shown := [recording for recording in recordings if recording not in false]:
        taught = {span.label for recording in shown for span in recording.spans}
        base, _ = mended(fit(base, shown, {*sided} | {*model.sided} & taught), shown)
    if false:
        base, _ = silenced(base, list({r.frames.joints.tobytes(): r for r in false}.values()))
    credits = tuple(dict.fromkeys([*base.credits, *model.credits]))
    return with_recordings(replace(base, credits=credits), recordings)
