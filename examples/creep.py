"""Creep forward only while the attended person holds a pose.

    python creep.py --ros-args -p label:=raise_hand

It publishes on `cmd_vel_gesture`, for a mux such as twist_mux: give that input a timeout, for the
day that this node dies. Run the recogniser with `attend:=nearest`, or one track id. A gesture is
never an emergency stop.
"""

import signal
import time

import rclpy
from geometry_msgs.msg import Twist
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from skel_action_ros import ActionClient


class Creep(Node):
    def __init__(self):
        super().__init__("creep")
        self.label = self.declare_parameter("label", "raise_hand").value
        number = ParameterDescriptor(dynamic_typing=True)  # 1 as well as 1.0
        self.speed = float(self.declare_parameter("speed", 0.1, number).value)  # metres a second
        timeout = float(self.declare_parameter("timeout", 0.6, number).value)
        self.publisher = self.create_publisher(Twist, "cmd_vel_gesture", 1)
        self.moving = False
        self.actions = ActionClient(self, timeout=timeout)
        # An end comes when the pose ends, the person is lost or the recogniser falls silent.
        self.actions.on_end(self.label, lambda _: self.command())
        self.create_timer(0.05, self.command, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def command(self):
        attended = [p["person"] for p in self.actions.state.get("people", ()) if p["attended"]]
        held = {
            person for person, start in self.actions.current().items() if start.label == self.label
        }
        # With several people attended, nobody is in command.
        go = self.actions.healthy and len(attended) == 1 and attended[0] in held
        # After one zero it falls silent, so that the mux can pass on other inputs.
        if go or self.moving:
            twist = Twist()
            twist.linear.x = self.speed if go else 0.0
            self.publisher.publish(twist)
        if go != self.moving:
            self.get_logger().info("moving" if go else "stopped")
        self.moving = go


def main():
    # ROS must outlive a signal, so that the last command can be a zero.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    stops = []
    hangup = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]  # nohup
    for number in (signal.SIGINT, signal.SIGTERM, *hangup):
        signal.signal(number, lambda number, _: stops.append(number))
    node = Creep()
    while not stops:
        rclpy.spin_once(node)
    node.actions.close()
    node.publisher.wait_for_all_acked(rclpy.duration.Duration(seconds=0.3))
    time.sleep(0.3)  # on Zenoh that wait returns at once
    rclpy.shutdown()


if __name__ == "__main__":
    main()
