"""The episodes of everyday movement that a taught action is tried on."""

import numpy as np
import pytest
from teach_helpers import shown

from skel_action_ros import teach
from skel_action_ros.learn.fused import blank, everyday
from skel_action_ros.synthetic import KINDS


@pytest.fixture
def few_episodes(monkeypatch, tmp_path):
    monkeypatch.setattr(everyday, "_MINUTES", dict.fromkeys(KINDS, 2))
    monkeypatch.setattr(everyday, "_EPISODES", 30)
    monkeypatch.setattr(everyday, "PATH", tmp_path / "episodes.npz")
    np.savez(everyday.PATH, **everyday.build(blank.load()))
    everyday._episodes.cache_clear()
    yield
    everyday._episodes.cache_clear()


def test_each_built_episode_is_one_person_whom_the_stream_follows_whole(few_episodes):
    rows, starts, kinds = everyday._episodes(blank.load().features)
    assert len(kinds) == 30
    assert not rows["flags"].any()
    born, first, frames = np.unique(rows["born"], return_index=True, return_counts=True)
    np.testing.assert_array_equal(first, starts)
    assert frames.tolist() == [45] * len(born)


def test_an_action_is_named_for_the_everyday_movement_that_it_is_like():
    model = teach("bend", shown("bend"), teach("wave", shown("two_hand_wave")))
    usual, kinds = everyday.scores(model)
    assert kinds[1] in ("stooping", "sitting_down")
    assert usual[0] < 0.03 < 0.12 < usual[1]
