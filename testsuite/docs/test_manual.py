# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs each command that the manual shows with its output, and checks the manual's links and paths.

Such a command is a block marked `sh`, followed at once by a block marked `text`, which holds its stdout and then its
stderr. A line of three dots stands for lines that are left out. A comment `<!-- varies: PATTERN -->` between the two
blocks names what changes from run to run. All the rest must be the same.
"""

import re
import shlex
from pathlib import Path

import pytest

from harness.support import IN_GUEST, TOP, succeed

PAGES = sorted([*TOP.glob("*.md"), *(TOP / "docs").rglob("*.md")])
BLOCK = r"\n((?:(?!```).*\n)+)```\n"
EXAMPLE = re.compile(f"^```sh{BLOCK}(?:<!-- varies: (.*) -->\n)?```text{BLOCK}", re.M)
SOURCE_PATH = re.compile(r"`((?:lib|translator|runtime|tapset|examples|testsuite|scripts|bench)/[\w/.-]*)`")


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```$|^(    |\t).*?$", "", page.read_text())


def examples():
    for page in PAGES:
        for number, (command, varies, shown) in enumerate(EXAMPLE.findall(page.read_text()), 1):
            marks = [pytest.mark.guest] if "--vm" in command else []
            yield pytest.param(command, varies, shown, id=f"{page.stem}-{number}", marks=marks)


def agrees(shown, printed, varies=""):
    if varies:
        shown, printed = (re.sub(varies, "<varies>\n", text, flags=re.M) for text in (shown, printed))
    parts = re.split(r"(?m)^\s*\.\.\.\n", shown)
    return re.fullmatch(r"(?:.*\n)*".join(map(re.escape, parts)), printed) is not None


@pytest.mark.usefixtures("runtimes")
@pytest.mark.parametrize("command, varies, shown", examples())
def test_command_prints_what_is_shown(command, varies, shown):
    Path("docs").symlink_to(TOP / "docs")
    # A command that only translates boots no guest, and would warn of the time limit.
    guest = IN_GUEST[:1] if re.search(r"--vm (-p[1-4]|-[lL]) ", command) else IN_GUEST
    result = succeed("sh", "-ec", command.replace("--vm ", shlex.join(guest) + " "))
    printed = result.stdout + result.stderr
    assert agrees(shown, printed, varies), printed
    for picture in re.findall(r"--report (\S+\.svg)", command):
        assert "execute_command" in Path(picture).read_text()


def test_every_command_of_the_tutorial_is_run():
    text = (TOP / "docs/tutorial.md").read_text()
    assert len(EXAMPLE.findall(text)) == text.count("```sh\n") == 12


@pytest.mark.parametrize("shown, printed, varies, wanted", [
    ("a\n", "a\nb\n", "", False), ("a\n...\nc\n", "a\nb\nc\n", "", True), ("a\n...\nc\n", "a\nb\n", "", False),
    ("1 of 5\n", "2 of 5\n", r"^\d", True), ("1 of 5\n", "1 of 6\n", r"^\d", False), ("1\n", "", r"\d\n", False)])
def test_only_what_is_said_to_vary_may_differ(shown, printed, varies, wanted):
    assert agrees(shown, printed, varies) == wanted


def anchors_of(page):
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", prose_of(page))}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TOP)))
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", prose_of(page))):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TOP)))
def test_files_of_the_source_that_are_named_exist(page):
    named = SOURCE_PATH.findall(prose_of(page))
    assert [path for path in named if not (TOP / path).exists() and not re.search("[A-Z]{4}", path)] == []
