"""Send Nav2 to the spot on the floor that somebody points at.

    python go_there.py --ros-args -p hold:=1.0 -p radius:=0.3

Run the recogniser with `target_frame:=map`. The goal goes out on `goal_pose`, where Nav2's
bt_navigator listens, once the spot has stayed within `radius` metres for `hold` seconds. One point
gives one goal: to choose another spot, lower the arm and point again.
"""

import math
from contextlib import suppress
from statistics import median

import rclpy
from geometry_msgs.msg import PoseStamped
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

from skel_action_ros import ActionClient


class GoThere(Node):
    def __init__(self):
        super().__init__("go_there")
        number = ParameterDescriptor(dynamic_typing=True)  # 1 as well as 1.0
        self.hold = float(self.declare_parameter("hold", 1.0, number).value)
        self.radius = float(self.declare_parameter("radius", 0.3, number).value)
        self.publisher = self.create_publisher(PoseStamped, "goal_pose", 1)
        self.pointer = None  # who points, until their goal is sent
        self.spots = {}  # by stamp, since the point was last unsteady
        self.actions = ActionClient(self)
        self.actions.on_start("point", self.begin)
        self.create_timer(0.05, self.follow, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def begin(self, event):
        self.pointer, self.spots = event.person, {}
        if event.pointing and not event.pointing.floor:
            self.get_logger().info("no spot on the floor: point lower, or set target_frame:=map")

    def follow(self):
        state, rays = self.actions.state, self.actions.pointing()
        ray = rays.get(self.pointer)
        # With several people pointing, nobody is in command.
        if not (self.actions.healthy and len(rays) == 1 and ray and ray.floor):
            self.spots = {}
            return
        if any(math.dist(ray.floor, spot) > self.radius for spot in self.spots.values()):
            self.spots = {}
        self.spots[state["stamp"]] = ray.floor
        if state["stamp"] - min(self.spots) >= self.hold:
            self.send(state["frame_id"], ray.direction)
            self.pointer = None

    def send(self, frame_id, direction):
        """The robot ends up on the spot, facing the way that the person pointed."""
        goal = PoseStamped()  # with no stamp, so that Nav2 takes the latest transform
        goal.header.frame_id = frame_id
        x, y, _ = map(median, zip(*self.spots.values(), strict=True))
        goal.pose.position.x, goal.pose.position.y = x, y
        yaw = math.atan2(direction[1], direction[0])
        goal.pose.orientation.z, goal.pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
        self.publisher.publish(goal)
        self.get_logger().info(f"going to {x:.2f}, {y:.2f} in {frame_id}")


def main():
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(GoThere())
    rclpy.try_shutdown()


if __name__ == "__main__":
    main()
