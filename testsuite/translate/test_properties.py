# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests the parser and the printer on seeded random scripts."""

import re

import pytest

from generators.trees import Trees
from harness.support import succeed


def printed(script, *options):
    return succeed("spile", "-g", "-w", *options, "-", stdin=script).stdout


@pytest.mark.parametrize("seed", range(5))
def test_printing_a_tree_and_parsing_it_again_changes_nothing(seed):
    first = printed(Trees(seed).script(200), "-p1")
    assert first.count("function f") == 200
    assert printed(first, "-p1") == first


@pytest.mark.parametrize("seed", range(3))
def test_printed_arithmetic_keeps_its_value(seed):
    """A printer that dropped needed parentheses would still give a fixed point, but not the same numbers."""
    trees = Trees(seed)
    forms = [f"( E {op} E )" for op in "|| && | ^ & == < << >> >>> + - *".split()]
    forms += ["(- E )", "(! E )", "( E ? E : E )"]
    trees.expression = lambda depth: trees.fill(forms, depth) if depth > 0 else str(trees.random.randrange(-9, 9))
    script = "probe begin {" + "".join(f"println({trees.expression(4)});" for _ in range(300)) + "}"
    values = printed(script, "-p2")
    assert len(re.findall(r"println\(-?\d+\)", values)) == 300
    assert printed(printed(script, "-p1"), "-p2") == values
