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


def each(name, find, pages=PAGES):
    """One case for each thing that `find` gives for a page. pytest refuses to find none."""
    found = [(page, index, thing) for page in pages for index, thing in enumerate(find(page))]
    cases = [pytest.param(thing, id=f"{page.name}-{index}") for page, index, thing in found]
    return pytest.mark.parametrize(name, cases)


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


def commands_in_prose(page):
    return re.findall(r"`skel-action ([a-z]+)([^`]*)`", prose(page))


def our_imports(page):
    """The import statements of the page's Python blocks, all of which must parse."""
    nodes = (node for block in blocks(page, "python") for node in ast.walk(ast.parse(block)))
    statements = (ast.unparse(node) for node in nodes if isinstance(node, ast.ImportFrom))
    return [line for line in statements if line.startswith("from skel_action_ros")]


def programs_with_their_own_data(page):
    return [block for block in blocks(page, "python") if "skel_action_ros.synthetic" in block]


def node_parameters(file):
    """Each of our nodes' settings groups and values, in a parameter file or a page's blocks."""
    texts = [file.read_text(encoding="utf-8")] if file.suffix == ".yaml" else blocks(file, "yaml")
    for text in texts:
        for section, content in yaml.safe_load(text).items():
            if groups := NODE_GROUPS.get(section.rpartition("/")[2]):
                yield groups, content["ros__parameters"]


def links(page):
    return [(page, link) for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))]


def skip_without_ros(code):
    if re.search(r"Client|\.ros\b|rclpy", code):
        pytest.importorskip("rclpy")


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


def test_commands_parse():
    found = [(page, words) for page in PAGES for words in commands(page)]
    assert {"skel-action", "ros2", "make"} <= {words[0] for _, words in found if words}
    for page, words in found:
        print(page.name, *words)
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


@each("command", commands_in_prose)
def test_commands_in_prose_name_real_flags(command):
    name, rest = command
    known = make_reference.command_parser(name)._option_string_actions
    assert set(re.findall(r"(?<= )--?[a-z][\w-]*", rest)) <= set(known)


@each("statement", our_imports)
def test_python_blocks_import_real_names(statement):
    skip_without_ros(statement)
    exec(statement, {})


@each("program", programs_with_their_own_data)
def test_python_blocks_that_make_their_own_data_run(program, tmp_path, monkeypatch, capsys):
    skip_without_ros(program)
    monkeypatch.chdir(tmp_path)
    exec(program, {})
    assert capsys.readouterr().out or "print(" not in program


@each("node", node_parameters, [*PAGES, *ROOT.glob("config/*.yaml")])
def test_parameter_files_hold_real_parameters(node):
    groups, values = node
    assert values
    for name, value in values.items():
        declarations(*groups)[name].parse(value)


@each("found", links)
def test_links_resolve(found):
    page, link = found
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    assert target.exists(), link
    assert not anchor or anchor in anchors(target), link
