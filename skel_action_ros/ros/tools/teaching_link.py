"""What `teach` needs of a running recogniser: its silence, its skeletons, and a model swap."""

import os
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from skel_action_ros.body.frames import Frames
from skel_action_ros.body.joints import JOINT_COUNT
from skel_action_ros.errors import SkelActionError
from skel_action_ros.recognize.fingerprint import fingerprint
from skel_action_ros.recognize.model import open_model
from skel_action_ros.ros import topics
from skel_action_ros.ros.client import ActionClient
from skel_action_ros.ros.nodes import mute
from skel_action_ros.ros.nodes.feature_message import FeatureReader, ForeignFeatures
from skel_action_ros.ros.session import spinning, tool_node
from skel_action_ros.settings.nodes import CLASSIFIER_NODE

_RENEW_EVERY = 0.2  # seconds
_UNREAD = 3000  # frames kept between calls of `frames`
_SWAP_PATIENCE = 60.0  # seconds: another method's kernels may have to compile


class TeachingLink:
    """Inside its `with` block `action` is muted, however long a prompt or a fit takes.

    Entering raises SkelActionError if no recogniser in `namespace` confirms within `patience` s.
    """

    def __init__(self, namespace: str = "", patience: float = 10.0) -> None:
        self._namespace, self._patience = namespace, patience
        self._holder = f"teach {os.getpid()} on {socket.gethostname()}"
        self._reader = FeatureReader()
        self._frames: deque[Frames] = deque(maxlen=_UNREAD)

    def __enter__(self) -> "TeachingLink":
        with ExitStack() as cleanup:
            self._node = node = cleanup.enter_context(tool_node("teach", self._namespace))
            self._client = ActionClient(node)
            self._setter = node.create_client(SetParameters, f"{CLASSIFIER_NODE}/set_parameters")
            qos = topics.BEST_EFFORT
            node.create_subscription(PointCloud2, topics.FEATURES, self._on_features, qos, raw=True)
            leases = node.create_publisher(String, topics.MUTE, 10)
            node.create_timer(
                _RENEW_EVERY, lambda: leases.publish(mute.request(self._holder, True))
            )

            @cleanup.push
            def release(cause: object, *_: object) -> None:
                """After Ctrl-C the mute is left to lapse, since a take may be under way."""
                if cause is not KeyboardInterrupt:
                    leases.publish(mute.request(self._holder, False))
                    time.sleep(0.05)  # for it to leave

            cleanup.enter_context(spinning(node))
            if not _until(lambda: self._holder in self.state.get("muted_by", ()), self._patience):
                raise SkelActionError(
                    f"no recogniser answers in the namespace {node.get_namespace()}: "
                    "start `skel-action run` or the launch file, or teach --from recordings"
                )
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *cause: Any) -> None:
        self._cleanup.__exit__(*cause)

    @property
    def state(self) -> dict[str, Any]:
        """The latest `action/state`, with `people`, `trouble`, `model`, `actions` and `host`."""
        return self._client.state

    def frames(self, timeout: float = 0.5) -> Frames:
        """The upright frames since the last call. It waits `timeout` s for one, then gives none."""
        _until(lambda: self._frames, timeout)
        runs = [self._frames.popleft() for _ in range(len(self._frames))]
        nothing = Frames.of_person(np.zeros(0), np.zeros((0, JOINT_COUNT, 3)))
        return Frames.joined(runs or [nothing])

    def swap(self, path: Path) -> None:
        """Make the recogniser use the model file at `path`, and see that it does.

        Raises SkelActionError, naming the host and the path, if it keeps its present model.
        """
        path, before = path.absolute(), self.state
        expected, host = fingerprint(open_model(path)), before.get("host", "its host")
        self._set_model(str(path), host)
        if not _until(lambda: self.state.get("fingerprint") == expected, self._patience):
            if before.get("model"):
                self._set_model(before["model"], host)
            raise SkelActionError(
                f"{path} on {host} is not the file that was saved here: copy it there, then run "
                f"`ros2 param set {CLASSIFIER_NODE} model PATH`"
            )

    def _set_model(self, path: str, host: str) -> None:
        request = SetParameters.Request(
            parameters=[Parameter("model", value=path).to_parameter_msg()]
        )
        matched = self._setter.wait_for_service(self._patience)
        future = self._setter.call_async(request)
        if not (matched and _until(future.done, _SWAP_PATIENCE)):
            raise SkelActionError(f"the recogniser on {host} did not answer when given {path}")
        if not (result := future.result().results[0]).successful:
            raise SkelActionError(f"the recogniser keeps its model: {result.reason}")

    def _on_features(self, data: bytes) -> None:
        with suppress(ForeignFeatures):
            stamp, origin, rows = self._reader.read(data)
            axes = np.reshape(origin.axes, (3, 3))
            self._frames.append(
                Frames(
                    stamps=np.array([stamp]),
                    arrivals=np.array([time.monotonic()]),
                    counts=np.array([len(rows)]),
                    ids=rows["person"].copy(),
                    joints=(rows["joints"] @ axes.T).astype(np.float32),
                    frame_id=origin.frame_id,
                    axes=axes,
                )
            )


def _until(done: Callable[[], object], timeout: float) -> bool:
    deadline = time.monotonic() + timeout
    while not done() and time.monotonic() < deadline:
        time.sleep(0.005)
    return bool(done())
