"""The manual says what the product does: its commands parse, its code runs, its links lead on."""

import ast
import re
import shlex
import textwrap
from pathlib import Path

import pytest
import yaml

import skel_action_ros
from docs import make_reference
from skel_action_ros.settings.graph import GRAPH_GROUPS
from skel_action_ros.settings.nodes import NODE_GROUPS, declarations

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
SHELLS = ("sh", "bash", "console", "dockerfile")
LAUNCH = ["ros2", "launch", "skel_action_ros", "recognize.launch.py"]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = FENCE.findall(page.read_text(encoding="utf-8"))
    return [textwrap.dedent(code) for language, code in found if language in languages]


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def commands(page):
    """The words of each simple command in the page's shell blocks."""
    for block in blocks(page, *SHELLS):
        for line in block.replace("\\\n", " ").splitlines():
            if re.search(r"skel.action|^(make|python3?) ", line):
                words = shlex.join(shlex.split(line.removeprefix("$ "), comments=True))
                for part in re.split(r" '(?:&&|&|\||>|;)'(?: |$)", words):
                    yield shlex.split(part)


def check_setting(name, value):
    declared = declarations(*GRAPH_GROUPS)[name]
    if value and not re.fullmatch(r"[A-Z_]+|.*[$…].*", value):  # not a placeholder
        declared.parse(value)


def check_command(words):
    if "skel-action" in words[:4] and (words := words[words.index("skel-action") + 1 :]):
        if not {"--help", "--version"} & set(words):
            make_reference.command_parser(words[0]).parse_args(words[1:])
    elif words[:4] == LAUNCH:
        for word in set(words[4:]) - {"--show-args"}:
            check_setting(*word.split(":=", 1))
    elif words[:1] == ["make"]:
        targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
        assert {word for word in words[1:] if word.isalpha()} <= set(targets)
    elif len(words) > 2 and words[0].startswith("python") and words[2].startswith("benchmarks."):
        assert (ROOT / (words[2].replace(".", "/") + ".py")).is_file()


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_reference_is_current():
    written = make_reference.PAGE.read_text(encoding="utf-8")
    assert written == make_reference.page(), "run `make reference`"


@each_page
def test_commands_parse(page):
    for words in commands(page):
        print(*words)
        check_command(words)


@pytest.mark.parametrize(
    "line",
    [
        "skel-action recognize bag --no-such-flag",
        "ros2 run skel_action_ros skel-action train data",
        "ros2 launch skel_action_ros recognize.launch.py no_such:=1",
        "ros2 launch skel_action_ros recognize.launch.py sensitivity:=7",
        "make nothing",
    ],
)
def test_a_wrong_command_would_be_noticed(line, tmp_path):
    (tmp_path / "page.md").write_text(f"```sh\ncd here && {line}  # why\n{line}\n```\n")
    with pytest.raises((SystemExit, KeyError, AssertionError, skel_action_ros.SkelActionError)):
        for words in commands(tmp_path / "page.md"):
            check_command(words)


@each_page
def test_commands_in_prose_name_real_flags(page):
    for name, rest in re.findall(r"`skel-action ([a-z]+)([^`]*)`", prose(page)):
        known = make_reference.command_parser(name)._option_string_actions
        assert set(re.findall(r"(?<= )--?[a-z][\w-]*", rest)) <= set(known), (name, rest)


@each_page
def test_python_blocks_compile_and_import_real_names(page):
    for block in blocks(page, "python"):
        for node in ast.walk(ast.parse(block)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("skel_action_ros"):
                if any("Client" in alias.name for alias in node.names) or ".ros" in node.module:
                    pytest.importorskip("rclpy")
                exec(ast.unparse(node), {})


@each_page
def test_python_blocks_that_make_their_own_data_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "python"):
        if "body.synthetic" in block:
            exec(block, {})


@each_page
def test_parameter_files_hold_real_parameters(page):
    for block in blocks(page, "yaml"):
        for section, content in yaml.safe_load(block).items():
            if groups := NODE_GROUPS.get(section.rpartition("/")[2]):
                for name, value in content["ros__parameters"].items():
                    declarations(*groups)[name].parse(value)


@each_page
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
