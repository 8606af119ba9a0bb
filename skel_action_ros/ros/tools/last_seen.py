"""Fetch what the running classifier has seen in the last half minute."""

import threading

from std_srvs.srv import Trigger

from skel_action_ros.errors import SkelActionError
from skel_action_ros.review.history import Stretch, unpacked
from skel_action_ros.ros import topics
from skel_action_ros.ros.session import spinning, tool_node

_TRIES = 3  # DDS may lose an answer to a client that it has only just found


def last_seen(namespace: str = "", patience: float = 10.0) -> list[Stretch]:
    """Raises SkelActionError if no recogniser in `namespace` is found within `patience` seconds."""
    with tool_node("review", namespace) as node:
        client, answered = node.create_client(Trigger, topics.HISTORY), threading.Event()
        with spinning(node):
            calls = []
            for _ in range(_TRIES if client.wait_for_service(patience) else 0):
                calls.append(client.call_async(Trigger.Request()))
                calls[-1].add_done_callback(lambda _: answered.set())
                if answered.wait(patience / 2):
                    break
        answer = next((call.result() for call in calls if call.done()), None)
        if not (answer and answer.success):
            raise SkelActionError(
                f"no recogniser answers in the namespace {node.get_namespace()}: "
                "start `skel-action run` or the launch file, or review a recording"
            )
    return unpacked(answer.message)
