"""Launch, wave, point: the default settings, with a live camera."""

import math

from pointers import LEVEL, degrees_between, pointing, true_ray
from rig import Camera, acted, until

pytest_plugins = ["rig"]


def test_the_bare_launch_hears_a_wave_and_a_point_with_its_ray(rig):
    from geometry_msgs.msg import PoseStamped

    camera, poses = Camera(rig, speed=None), rig.collect(PoseStamped, "action/pointing")
    rig.command("run", model=None)
    rig.ready()
    camera.play(acted("wave", 5.0))
    camera.play(pointing(LEVEL))
    until(lambda: len(rig.events) >= 4 and len(rig.actions) >= 2 and poses)
    assert rig.actions == ["wave", "point"]
    assert [event["phase"] for event in rig.events] == ["start", "end"] * 2
    wave, _, point, _ = rig.events
    assert wave["pointing"] is None
    # The camera reports optical axes: x right, y down, z ahead.
    hand, direction = ((-y, -z, x) for x, y, z in true_ray(pointing(LEVEL)))
    assert degrees_between(point["pointing"]["direction"], direction) < 15
    assert math.dist(point["pointing"]["origin"], hand) < 0.1
    assert poses[-1].header.frame_id == point["frame_id"]
