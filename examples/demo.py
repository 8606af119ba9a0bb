"""Play a bag through both nodes, on loopback only, and print what a subscriber hears on /action.

python demo.py [BAG]
"""

import subprocess
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

from skel_action_ros import Event, SkelActionError
from skel_action_ros.io.drivers.catalog import open_decoder
from skel_action_ros.io.recordings import write_recordings
from skel_action_ros.recognize.model import read_description
from skel_action_ros.ros.installed import require_ros
from skel_action_ros.ros.launching.loopback import loopback
from skel_action_ros.settings.input import InputSettings
from skel_action_ros.synthetic import script

SCRIPT = ("wave", "point", "raise_hand", "hands_up", "hand_clap")


class Listener:
    """An ordinary subscriber of `action`. To time it, it also notes when each frame was sent."""

    def __init__(self, node):
        from std_msgs.msg import String

        self.node, self.count, self.decoder, self.tap = node, 0, None, None
        self.heard, self.starts, self.frames = deque(), deque(), deque(maxlen=1000)
        node.create_subscription(String, "action", self.on_action, 10)
        node.create_subscription(String, "action/events", self.on_event, 10)

    def on_action(self, message):
        self.heard.append((time.time(), message.data))

    def on_event(self, message):
        if (event := Event.from_json(message.data)).phase == "start":
            self.starts.append(event)

    def on_frame(self, data, info):
        self.frames.append((self.stamp(data), info["source_timestamp"] * 1e-9))

    def tick(self):
        from skel_action_ros.ros.inputs import replay

        for topic, _ in () if self.tap else self.node.get_topic_names_and_types():
            if topic.endswith(f"/{replay.SKELETONS}"):
                subscribe = self.node.create_subscription
                self.tap = subscribe(replay.ENVELOPE, topic, self.on_frame, 100, raw=True)
        while self.heard and self.starts:
            (heard, label), event = self.heard.popleft(), self.starts.popleft()
            sent = (at for stamp, at in self.frames if stamp == event.stamp)
            latency = "".join(
                f"{1e3 * (heard - at):6.2f} ms after its frame was sent" for at in sent
            )
            print(f"/action: {label:14} score {event.score:.2f} {latency}", flush=True)
            if event.pointing:
                ray = event.pointing.origin, event.pointing.direction
                hand, along = (", ".join(f"{x:.2f}" for x in each) for each in ray)
                print(f"         ray from ({hand}) m along ({along}) in {event.frame_id}")
            self.count += 1

    def stamp(self, envelope):
        from skel_action_ros.ros.inputs.replay import unwrap

        _, type_name, data = unwrap(envelope)
        self.decoder = self.decoder or open_decoder(type_name, InputSettings())
        try:
            self.decoder.decode(data)
        except SkelActionError:
            return None
        return self.decoder.stamp


def play(bag):
    from skel_action_ros.ros.nodes.loop import Loop
    from skel_action_ros.ros.session import tool_node

    command = [sys.executable, "-m", "skel_action_ros", "run", "--log-level=error", f"--bag={bag}"]
    with loopback(), tool_node("listener") as node, subprocess.Popen(command) as graph:
        listener = Listener(node)
        try:
            Loop([node], listener.tick).run_until(lambda: graph.poll() is not None)
        finally:
            graph.terminate()
        listener.tick()
    if graph.returncode == 0:
        print(f"{listener.count} actions heard.")
        if not listener.count:
            print(f"The bundled model knows: {', '.join(read_description('bundled').labels)}.")
            print("`skel-action inspect` checks a recording, and `skel-action teach` adds actions.")
    return graph.returncode


def main(bag=None):
    require_ros()
    if bag:
        print(f"Playing {bag} in real time, to its end or Ctrl-C.", flush=True)
        return play(bag)
    print(f"A synthetic person, not a recording, performs: {', '.join(SCRIPT)}.", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        write_recordings([script(SCRIPT, pause=1.5)], Path(folder, "synthetic"))
        return play(Path(folder, "synthetic"))


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:2]))
    except SkelActionError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
