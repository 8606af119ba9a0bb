"""Train a model of any method on a dataset."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from importlib import import_module

from skel_action_ros.body.recording import Dataset, Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.archive import recordings_of, with_recordings
from skel_action_ros.learn.fused import everyday, fused_model
from skel_action_ros.learn.teaching import lineage
from skel_action_ros.recognize.model import Model
from skel_action_ros.settings.recognition import check_method
from skel_action_ros.text import listed

_FEW_TAKES = 3


def train(
    dataset: Dataset,
    method: str = "fused",
    background: Sequence[Recording] = (),
    sided: Collection[str] = (),
    keep: bool = False,
) -> Model:
    """Fit `method` to the dataset. `background` holds none of its actions.

    With `keep`, the model holds all these recordings, so that `refit` can use them.
    """
    background = [replace(recording, spans=(), trimmed=False) for recording in background]
    recordings = [*dataset.recordings, *background]
    model = _fit(method, recordings, sided)
    source = {"name": dataset.name, "credit": dataset.credit, "licence": dataset.licence}
    model = replace(model, info=model.info | {"data": [*model.info.get("data", []), source]})
    return with_recordings(model, recordings) if keep else model


def refit(
    model: Model,
    method: str | None = None,
    background: Sequence[Recording] = (),
    sided: Collection[str] = (),
) -> Model:
    """Fit a model again from its recordings, on the bundled one if it grew from that."""
    if not model.has_skeletons:
        raise SkelActionError(f"{model.source} keeps no skeletons: train on its data instead")
    method, recordings = method or model.method, [*recordings_of(model), *background]
    if method == model.method == "fused":
        return lineage.refit(model, recordings, sided)
    if model.info.get("base"):
        raise SkelActionError(f"{model.source} builds on another model, so it must stay fused")
    fitted = _fit(method, recordings, sided)
    kept = {key: model.info[key] for key in ("data", "taught") if key in model.info}
    return with_recordings(replace(fitted, info=fitted.info | kept), recordings)


def _fit(method: str, recordings: list[Recording], sided: Collection[str]) -> Model:
    if method == "fused":
        return fused_model.fit(everyday.blank(), recordings, sided)
    check_method(method)
    if sided:
        raise SkelActionError(f"the {method} method has no sided actions: use fused")
    module = import_module(f"skel_action_ros.learn.papers.{method}_model")
    # Labelled ones first, so that their random draws do not depend on where background is listed.
    model: Model = module.fit(sorted(recordings, key=lambda recording: not recording.spans))
    return model


def warnings_about(model: Model, dataset: Dataset) -> list[str]:
    """The actions that there is too little of, and those that the model confuses."""
    takes = Counter(span.label for recording in dataset.recordings for span in recording.spans)
    few = [f"{label} ({count})" for label, count in sorted(takes.items()) if count < _FEW_TAKES]
    found = [f"few takes of {listed(few)}: {_FEW_TAKES} or more work better"] if few else []
    return found + [
        f"{performed} can be taken for {heard} in {share:.0%} of held-out takes: "
        "add takes, or make the two differ more"
        for performed, heard, share in model.info.get("confusions", [])
    ]
