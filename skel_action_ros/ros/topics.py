"""The names and the quality of service of the topics."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

ACTION = "action"
EVENTS = "action/events"
STATE = "action/state"
POINTING = "action/pointing"
MUTE = "action/mute"
MARKERS = "action/markers"
DETECTIONS = "action/detections"
FEATURES = "skeleton/features"
DIAGNOSTICS = "/diagnostics"
HISTORY = "action/history"  # a service

# All are volatile, and keep only the newest messages: a stalled subscriber holds nobody up.
RELIABLE = QoSProfile(depth=256)
NEWEST = QoSProfile(depth=1)

# It matches any publisher. The queue outlasts a burst, or the loading of a model.
BEST_EFFORT = QoSProfile(depth=128, reliability=ReliabilityPolicy.BEST_EFFORT)

# For /tf_static alone.
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
