"""Four cameras on one robot, each with its own recogniser under a namespace."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from rig import KICK, WAVE, Camera, new_rig

pytest_plugins = ["rig"]


def test_four_cameras_at_once_each_give_their_own_actions(domain):
    shown = [[KICK], [WAVE], [KICK, WAVE], [WAVE, KICK]]
    with ExitStack() as cleanup:
        rigs = [cleanup.enter_context(new_rig()) for _ in shown]
        cameras = [Camera(rig, speed=4.0) for rig in rigs]
        for rig in rigs:
            rig.command("run", "--single-process", "--reliable", "--max-age", 60)
        for rig in rigs:
            rig.ready()
        with ThreadPoolExecutor(len(rigs)) as pool:
            acts = zip(rigs, cameras, shown, strict=True)
            heard = list(pool.map(lambda act: act[0].perform(act[1], *act[2]), acts))
        assert heard == [rig.actions for rig in rigs] == shown
