# SPDX-License-Identifier: GPL-2.0-or-later
"""examples/questions.txt, and the two things that follow it: `spile --examples` and docs/tools.md."""

import re
import shutil
from pathlib import Path

from harness.support import BIN, TOP, succeed

SCRIPTS = sorted(path.stem for path in (TOP / "examples").rglob("*.stp"))


def groups_in(text):
    """Maps each line that starts in the first column to the indented lines below it."""
    return dict(re.findall(r"^([^#\s].*)\n((?:[ \t].*\n)*)", text, re.M))


def listing_of(spile):
    return [(question, [line.split()[0] for line in lines.splitlines()])
            for question, lines in groups_in(succeed(spile, "--examples").stdout).items()]


QUESTIONS = {question: names.split()
             for question, names in groups_in((TOP / "examples/questions.txt").read_text()).items()}
NAMED = [name for names in QUESTIONS.values() for name in names]


def test_every_script_answers_one_question():
    assert [name for name in SCRIPTS if NAMED.count(name) != 1] == []


def test_every_name_is_a_script():
    assert [name for name in NAMED if name not in SCRIPTS] == []


def test_listing_follows_the_file():
    present = {question: [name for name in names if name in SCRIPTS] for question, names in QUESTIONS.items()}
    assert listing_of("spile") == [(question, names) for question, names in present.items() if names]


def test_listing_keeps_a_script_that_the_file_lacks_and_drops_a_name_with_no_script():
    examples = Path("prefix/share/spile/examples")
    examples.mkdir(parents=True)
    Path("prefix/bin").mkdir()
    shutil.copy(BIN / "spile", "prefix/bin")
    for name in ("one", "two", "stray"):
        (examples / f"{name}.stp").write_text(f"# The script {name}.\n")
    (examples / "questions.txt").write_text("# A comment.\nNothing?\n\tgone\n\nBoth?\n\ttwo gone\n\tone\n")
    assert succeed("prefix/bin/spile", "--examples").stdout == (
        "Both?\n  two            The script two.\n  one            The script one.\n\n"
        "Other scripts\n  stray          The script stray.\n")


def test_page_of_tools_has_each_question_with_its_tools():
    sections = dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", (TOP / "docs/tools.md").read_text(), re.M))
    assert [question for question in QUESTIONS if question not in sections] == []
    assert [(question, name) for question, names in QUESTIONS.items() for name in names
            if f"`{name}`" not in sections[question]] == []
