"""Small bags in the shape of real ones, where those lie beside the checkout."""

from pathlib import Path

import pytest

from skel_action_ros.body.joints import HEAD, LEFT_FOOT
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.bags.reader import open_bag
from skel_action_ros.io.recordings import read_frames

CASES = Path(__file__).parents[3] / "shared" / "cases"

pytestmark = pytest.mark.skipif(not CASES.is_dir(), reason="the sample bags are not here")


@pytest.mark.parametrize(
    "name",
    ["no_message_index", "channels_not_repeated", "unchunked_out_of_order", "unknown_schema"],
)
def test_valid_files_lose_nothing_and_claim_no_loss(name):
    with open_bag(CASES / f"{name}.mcap") as bag:
        assert len(list(bag.messages(["/a", "/b"]))) == 200 and not bag.lost.told


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty_topic", "no messages on /body_tracking_data"),
        ("hri_no_tf_static", "/tf_static, which was not recorded"),
    ],
)
def test_the_cause_is_named(name, cause):
    with pytest.raises(SkelActionError, match=cause):
        list(read_frames(CASES / f"{name}.mcap"))


def test_frames_named_by_a_path():
    (frames,) = read_frames(CASES / "tf_user_path.mcap")
    assert frames.ids.tolist() == [1, 1, 1]
    assert (frames.joints[:, HEAD, 2] > frames.joints[:, LEFT_FOOT, 2] + 1).all()
