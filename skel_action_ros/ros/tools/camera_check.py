"""Check the camera: its topic, quality of service, rate, units, axes and sides."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from skel_action_ros.body import joints
from skel_action_ros.body.frames import Frames
from skel_action_ros.errors import SkelActionError
from skel_action_ros.io.survey import survey
from skel_action_ros.ros.inputs.listening import Collector, find_feed, listen
from skel_action_ros.ros.inputs.subscription import Feed
from skel_action_ros.ros.session import tool_node
from skel_action_ros.ros.tools.install_check import Check
from skel_action_ros.settings.input import InputSettings

_RAISED = 0.1  # share of the bodies in which one hand alone must be above the neck


def check_camera(
    settings: InputSettings, namespace: str, seconds: float, ask: Callable[[str], None]
) -> Iterator[Check]:
    """Look for the topic for `seconds`, then `ask` the user to pose, and watch as long again."""
    with tool_node("doctor", namespace) as node:
        try:
            feed = find_feed(node, settings, max(seconds, 3.0))
        except SkelActionError as error:
            yield Check(False, "topic", str(error))
            return
        yield Check(True, "topic", f"{feed.topic} ({feed.type_name})")
        yield _publishers(node, feed)
        ask(f"Face the camera, and hold your RIGHT hand above your head for {seconds:g} seconds.")
        collector = Collector(feed.decoder)
        listen(node, feed, collector.add, seconds, lambda: False)
    if collector.refused:
        yield Check(False, "messages", f"{collector.refused} were dropped: {collector.refusal}")
    if (frames := collector.frames()) is None:
        remedy = "check that its tracker runs, and that no firewall blocks UDP"
        yield Check(False, "rate", f"{feed.topic} sent no frames: {remedy}")
        return
    summary = survey(frames)
    yield from (Check(False, "camera", finding) for finding in summary.findings)
    if summary.most_at_once:
        layout = feed.decoder.layout.name if feed.decoder.layout else "unknown"
        facts = f"{summary.rate or 0:.1f} Hz, layout {layout}, unit {summary.unit}"
        yield Check(True, "input", f"{facts}, {summary.frame_id} has axes {summary.axes}")
    if summary.upright and not summary.mirrored:
        yield _sides(frames, settings)


def _publishers(node: Any, feed: Feed) -> Check:
    publishers = node.get_publishers_info_by_topic(feed.topic)
    names = ", ".join(sorted(publisher.node_name for publisher in publishers))
    if len(publishers) > 1 and not feed.shared:
        return Check(False, "qos", f"{names} all publish it: give each camera its own topic")
    offered = {publisher.qos_profile.reliability.name.lower() for publisher in publishers}
    note = "; leave `reliable` false" if "best_effort" in offered else ""
    return Check(True, "qos", f"{' and '.join(sorted(offered))}, from {names}{note}")


def _sides(frames: Frames, settings: InputSettings) -> Check:
    """A mirror image is as good a body as any, so only a known pose can show one."""
    heights = frames.joints[..., 2]
    left, right = (heights[:, [joints.LEFT_HAND, joints.RIGHT_HAND]] > heights[:, [joints.NECK]]).T
    left_alone, right_alone = np.mean(left & ~right), np.mean(right & ~left)
    if max(left_alone, right_alone) < _RAISED:
        return Check(True, "sides", "not checked for a mirror image, as no hand was raised")
    if right_alone > left_alone:
        return Check(True, "sides", "the right hand was raised")
    mend = f"set `mirrored` to {str(not settings.mirrored).lower()}"
    return Check(False, "sides", f"the left hand was raised: if it was your right, {mend}")
