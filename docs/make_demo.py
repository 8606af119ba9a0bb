"""Draw the README's picture, images/demo.gif: `python docs/make_demo.py`."""

from pathlib import Path

from skel_action_ros import Recognizer
from skel_action_ros.plots.render import render
from skel_action_ros.synthetic import script

PICTURE = Path(__file__).with_name("images") / "demo.gif"
SCRIPT = ("wave", "point", "raise_hand", "hand_clap")

if __name__ == "__main__":
    frames, caption = script(SCRIPT, pause=0.8).frames, "A synthetic person, not a recording"
    events = render(frames, Recognizer.load(), PICTURE, caption)
    heard = ", ".join(event.label for event in events if event.phase == "start")
    print(f"{PICTURE}: {PICTURE.stat().st_size // 1000} kB, with {heard}")
