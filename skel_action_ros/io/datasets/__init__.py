"""Labelled data: the public datasets, and a user's own recordings."""

from skel_action_ros.io.datasets.loading import load_background, load_dataset, own_dataset

__all__ = ["load_background", "load_dataset", "own_dataset"]
