"""The episodes of everyday movement that set a taught action's threshold."""

import numpy as np
import pytest
from teach_helpers import shown

from skel_action_ros import forget, teach
from skel_action_ros.learn.fused import everyday, lookalikes
from skel_action_ros.synthetic import KINDS


@pytest.fixture
def few_episodes(monkeypatch, tmp_path):
    monkeypatch.setattr(lookalikes, "_MINUTES", dict.fromkeys(KINDS, 2))
    monkeypatch.setattr(lookalikes, "_EPISODES", 30)
    monkeypatch.setattr(lookalikes, "PATH", tmp_path / "episodes.npz")
    np.savez(lookalikes.PATH, **lookalikes.build(everyday.blank()))
    lookalikes._episodes.cache_clear()
    yield
    lookalikes._episodes.cache_clear()


def test_each_built_episode_is_one_person_whom_the_stream_follows_whole(few_episodes):
    rows, starts, kinds = lookalikes._episodes(everyday.blank().features)
    assert len(kinds) == 30
    assert not rows["flags"].any()
    born, first, frames = np.unique(rows["born"], return_index=True, return_counts=True)
    np.testing.assert_array_equal(first, starts)
    assert frames.tolist() == [45] * len(born)


def test_a_forgotten_action_leaves_no_likeness_behind():
    model = teach("hello", shown("two_hand_wave"), teach("secret", shown("salute"), "bundled"))
    listed = [entry["label"] for entry in forget(model, "secret", "walk").info["likeness"]]
    assert listed == [*(label for label in model.labels[:-2] if label != "walk"), "hello"]
