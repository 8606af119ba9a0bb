"""The tutorial, as it is written, over real DDS."""

import re
import shlex

from rig import ROOT, domain, new_rig, until  # noqa: F401

from skel_action_ros.ros import topics


def test_the_tutorial_ends_with_a_robot_that_obeys(domain, tmp_path, monkeypatch):  # noqa: F811
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "tutorial").mkdir()
    monkeypatch.chdir(tmp_path / "tutorial")
    blocks = re.findall(r"```(\w+)\n(.*?)```", page[page.index("## 2.") :], re.DOTALL)
    with new_rig("") as rig:
        for language, line in ((kind, n) for kind, text in blocks for n in text.splitlines()):
            if language == "text":
                assert re.search(".+".join(map(re.escape, line.split("…"))), program.output)  # noqa: F821
                continue
            name, *words = shlex.split(line)
            program = rig.python(
                *{"python": [], "skel-action": ["-m", "skel_action_ros"]}[name], *words
            )
            if "creep.py" in line:
                robot = program
                until(lambda: rig.node.count_subscribers(topics.STATE) > 1)
            else:
                assert program.finish() == 0
        until(lambda: "stopped" in robot.output)
        assert re.findall("moving|stopped", robot.output) == ["moving", "stopped"]
        assert rig.actions == ["come_here", "two_hand_wave"]
