"""Fit a model for streams from a dataset, or again from the recordings that a model keeps."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from skel_action_ros.body.recording import Dataset, Recording
from skel_action_ros.errors import SkelActionError
from skel_action_ros.learn.archive import recordings_of, with_recordings
from skel_action_ros.learn.fused import blank
from skel_action_ros.learn.fused.fit import fit
from skel_action_ros.learn.hearing import Hearing, mended, takes_of
from skel_action_ros.learn.teaching import refit as teaching
from skel_action_ros.recognize.model import Credit, Model
from skel_action_ros.settings.recognition import check_method
from skel_action_ros.text import listed

_FEW_TAKES = 3


def train(
    dataset: Dataset,
    method: str = "fused",
    background: Sequence[Recording] = (),
    sided: Collection[str] = (),
    keep: bool = False,
    rivals: Collection[str] = (),
) -> Model:
    """Fit `method` to the dataset. `background` holds none of its actions.

    Labels in `rivals` are fitted against, and never published. With `keep`, the model holds all
    these recordings, so that `refit` can use them.
    """
    background = [replace(recording, spans=(), trimmed=False) for recording in background]
    recordings = [*dataset.recordings, *background]
    model = _fit(method, recordings, sided, rivals)
    credit = Credit(dataset.name, dataset.credit, dataset.licence)
    model = replace(model, credits=(*model.credits, credit))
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
        return teaching.refit(model, recordings, sided)
    if model.base:
        raise SkelActionError(f"{model.source} builds on another model, so it must stay fused")
    fitted = _fit(method, recordings, sided, ())
    credits = tuple(dict.fromkeys([*fitted.credits, *model.credits]))
    return with_recordings(replace(fitted, credits=credits), recordings)


def _fit(
    method: str, recordings: list[Recording], sided: Collection[str], rivals: Collection[str]
) -> Model:
    check_method(method)
    if method == "fused":
        model = fit(blank.load(), recordings, sided, rivals)
    elif sided:
        raise SkelActionError(f"the {method} method has no sided actions: use fused")
    else:
        from skel_action_ros.learn.papers import readout  # scikit-learn takes a second to load

        # Labelled ones first, so that their random draws do not depend on where background is.
        model = readout.fit(method, sorted(recordings, key=lambda r: not r.spans), rivals)
    return mended(model, recordings)[0]


def warnings_about(model: Model, dataset: Dataset) -> list[str]:
    """The actions that there is too little of, and those whose takes are heard wrongly."""
    takes = Counter(span.label for recording in dataset.recordings for span in recording.spans)
    few = [f"{label} ({count})" for label, count in sorted(takes.items()) if count < _FEW_TAKES]
    found = [f"few takes of {listed(few)}: {_FEW_TAKES} or more work better"] if few else []
    return [*found, *map(str, Hearing(model, takes_of(model, dataset.recordings)).faults(model))]
