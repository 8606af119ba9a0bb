"""A py_trees condition that succeeds while somebody performs an action.

python behaviour_tree.py raise_hand
"""

import sys
from contextlib import suppress

import py_trees
from py_trees.common import Status

from skel_action_ros import ActionClient


class IsPerforming(py_trees.behaviour.Behaviour):
    """It never blocks. With the recogniser dead or paused, it fails."""

    def __init__(self, actions, label):
        super().__init__(f"{label}?")
        self.actions, self.label = actions, label

    def update(self):
        labels = {start.label for start in self.actions.current().values()}
        return Status.SUCCESS if self.label in labels else Status.FAILURE


class Activity(py_trees.behaviour.Behaviour):
    """Stands in for something that the robot does."""

    def initialise(self):
        print(self.name, flush=True)

    def update(self):
        return Status.RUNNING


def main(label="raise_hand"):
    with suppress(KeyboardInterrupt), ActionClient() as actions:
        respond = [IsPerforming(actions, label), Activity("attending")]
        choices = [py_trees.composites.Sequence("respond", False, respond), Activity("patrolling")]
        tree = py_trees.trees.BehaviourTree(py_trees.composites.Selector("robot", False, choices))
        actions.wait_until_ready()
        tree.tick_tock(period_ms=100)


if __name__ == "__main__":
    main(*sys.argv[1:2])
