"""Run a graph's processes as `ros2 launch` would: respawn them, and leave none behind."""

import subprocess
import sys
import time
from contextlib import ExitStack, closing

from skel_action_ros.ros.launching.graph import RESPAWN_DELAY, Graph, Next, Process
from skel_action_ros.ros.stops import catching_stops

_POLL = 0.1  # seconds
_GRACE = 5.0  # seconds to end open actions, before a process is killed


def supervise(graph: Graph) -> None:
    """Return when the bag ends or a signal says so. Raise if a process fails for good."""
    children: dict[str, subprocess.Popen[bytes]] = {}
    due = {process.name: 0.0 for process in graph.processes}
    with closing(graph), catching_stops() as stops, ExitStack() as cleanup:
        cleanup.callback(_stop, children)
        while not stops:
            for process in graph.processes:
                if process.name in due and time.monotonic() >= due[process.name]:
                    del due[process.name]
                    children[process.name] = _start(process, graph.namespace)
                child = children.get(process.name)
                if child is None or child.poll() is None or stops:
                    continue
                del children[process.name]
                following = process.after(child.returncode)
                if following is Next.FINISH:
                    return
                if following is Next.FAIL:
                    raise graph.failure(process, child.returncode)
                if following is Next.RESPAWN:
                    ended = f"{process.name} ended with status {child.returncode}"
                    print(f"skel-action: {ended}; starting it again", file=sys.stderr)
                    due[process.name] = time.monotonic() + RESPAWN_DELAY
            time.sleep(_POLL)


def _start(process: Process, namespace: str) -> subprocess.Popen[bytes]:
    command = [*process.command, "--ros-args", "-r", f"__ns:={namespace}"]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL)


def _stop(children: dict[str, subprocess.Popen[bytes]]) -> None:
    for child in children.values():
        child.terminate()
    for child in children.values():
        try:
            child.wait(_GRACE)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
