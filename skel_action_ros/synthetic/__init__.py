"""A procedural person, for the demo, for tests, and as the background that keeps models quiet.

Nothing here comes from a dataset. The same seed gives the same frames.
"""

from skel_action_ros.synthetic.acting import ACTIONS, Act, perform, script
from skel_action_ros.synthetic.living import KINDS, everyday

__all__ = ["ACTIONS", "KINDS", "Act", "everyday", "perform", "script"]
