"""What the two nodes share: parameters, lifecycle, memory across respawns, and reports."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.parameter import Parameter

from skel_action_ros.errors import SkelActionError
from skel_action_ros.ros.inputs.replay import Progress
from skel_action_ros.ros.launching.graph import Orders
from skel_action_ros.ros.nodes.loop import TICK
from skel_action_ros.ros.nodes.respawn_state import Memory
from skel_action_ros.ros.outputs.diagnostics import ERROR, OK, WARN, Diagnostics, Finding
from skel_action_ros.settings.declare import Setting
from skel_action_ros.settings.nodes import NODE_GROUPS, NodeSettings, declarations

_TICKS_PER_REPORT = round(1 / TICK)


class ManagedNode(LifecycleNode):
    """A subclass fills in the hooks: load, unload, resume, pause, change, tick and report."""

    def __init__(self, name: str, orders: Orders, context: Any) -> None:
        self.memory = Memory("" if orders.replay else orders.folder, name)
        self._declared = declarations(*NODE_GROUPS[name])
        given = {**orders.values, **self.memory.values}
        names = given.keys() & {*self._declared, "use_sim_time"}
        overrides = [Parameter(name, value=_plain(given[name])) for name in names]
        super().__init__(name, context=context, parameter_overrides=overrides)
        self.values = {name: self._declare(declared) for name, declared in self._declared.items()}
        self.settings = NodeSettings.pick(self.values)
        self.state = "unconfigured"
        # Until a bag plays, a live recogniser may own the namespace, so nothing is published.
        self.unheard = bool(orders.replay)
        self.progress = Progress(self, orders.replay) if orders.replay else None
        self._failure: Exception | None = None
        self._diagnostics = Diagnostics(self)
        self._ticks = 0
        self._clock_was = 0.0
        self.add_on_set_parameters_callback(self._on_parameters)
        self._choose_clock(self.get_parameter("use_sim_time").value)

    def start(self) -> None:
        """Go to the state that a respawn interrupted, or else the one that `autostart` asks."""
        wanted = self.memory.state or ("active" if self.settings.autostart else "unconfigured")
        if wanted in ("inactive", "active"):
            self.trigger_configure()
        if wanted == "active" and not self._failure:
            self.trigger_activate()
        if wanted == "finalized":
            self.trigger_shutdown()
        if self._failure:
            raise self._failure
        self.memory.state = None
        self.remember()

    def stop(self) -> None:
        """The process is about to end."""
        if self.state == "active":
            self._publish_report()
            self.pause()
            self._diagnostics.drain()

    def on_tick(self) -> None:
        """Called five times a second, on the steady clock."""
        self.tick()
        if self.progress:
            self.progress.report()
        self._ticks += 1
        if self._ticks % _TICKS_PER_REPORT == 0:
            self._publish_report()

    @property
    def loaded(self) -> bool:
        """Whether the node is configured."""
        return self.state in ("inactive", "active")

    def remember(self) -> None:
        """Keep the state and `values` for a respawn."""
        self.memory.keep(self.state, self.values)

    def load(self) -> None:
        """Read the model and warm the kernels."""

    def unload(self) -> None:
        """Release what `load` took."""

    def resume(self) -> None:
        """Begin to work."""

    def pause(self) -> None:
        """Stop working."""

    def change(self, changed: Mapping[str, Any]) -> None:
        """Apply new values to a loaded node, all or none, or raise SkelActionError."""

    def tick(self) -> None:
        """Work that need not be done for every frame."""

    def report(self) -> tuple[list[Finding], dict[str, object]]:
        """The findings and the values for /diagnostics."""
        raise NotImplementedError

    def on_configure(self, _: Any) -> Any:
        return self._enter("inactive", self.load)

    def on_activate(self, _: Any) -> Any:
        return self._enter("active", self.resume)

    def on_deactivate(self, _: Any) -> Any:
        return self._enter("inactive", self.pause)

    def on_cleanup(self, _: Any) -> Any:
        return self._enter("unconfigured", self.unload)

    def on_shutdown(self, _: Any) -> Any:
        steps = {"active": (self.pause, self.unload), "inactive": (self.unload,)}
        return self._enter("finalized", *steps.get(self.state, ()))

    def _enter(self, state: str, *steps: Callable[[], None]) -> Any:
        try:
            for step in steps:
                step()
        except Exception as error:  # rclpy would swallow it
            self._failure = error
            return TransitionCallbackReturn.FAILURE
        self.state, self._failure = state, None
        if self.memory.state is None:  # a restoration that is cut short must not spoil the record
            self.remember()
        return TransitionCallbackReturn.SUCCESS

    def _declare(self, declared: Setting) -> Any:
        # Dynamic typing lets `3` stand for 3.0, and text for a list.
        descriptor = ParameterDescriptor(
            description=declared.summary, read_only=not declared.live, dynamic_typing=True
        )
        parameter = self.declare_parameter(declared.name, _plain(declared.default), descriptor)
        return declared.parse(parameter.value)

    def _on_parameters(self, parameters: Sequence[Any]) -> Any:
        given = {parameter.name: parameter.value for parameter in parameters}
        try:
            changed = {n: self._declared[n].parse(given[n]) for n in given if n in self._declared}
            if changed and self.loaded:
                self.change(changed)
        except SkelActionError as error:
            self.get_logger().warning(f"refused: {error}")
            return SetParametersResult(successful=False, reason=str(error))
        if isinstance(given.get("use_sim_time"), bool):
            self._choose_clock(given["use_sim_time"])
        self.values |= changed
        self.settings = NodeSettings.pick(self.values)
        self.remember()
        return SetParametersResult(successful=True)

    def _choose_clock(self, simulated: bool) -> None:
        """`now` gives seconds on the clock that cameras stamp with."""
        clock = self.get_clock()
        self._simulated = simulated
        self.now: Callable[[], float] = (
            (lambda: clock.now().nanoseconds * 1e-9) if simulated else time.time
        )

    def _publish_report(self) -> None:
        if self.unheard:
            return
        findings, values = self.report() if self.loaded else ([], {})
        if self._failure:
            findings.append(Finding(ERROR, str(self._failure)))
        if self.state != "active":
            findings.append(Finding(OK, "paused" if self.loaded else self.state))
        before, self._clock_was = self._clock_was, self.now()
        if self._simulated and before == self._clock_was:
            cause = "is paused" if before else "has not been published"
            findings.append(Finding(WARN, f"use_sim_time is set, and /clock {cause}"))
        self._diagnostics.publish(findings, {"state": self.state} | values)


def _plain(value: Any) -> Any:
    """A setting as a parameter's value. ROS cannot tell the type of an empty list."""
    return (list(value) or "") if isinstance(value, tuple | list) else value
