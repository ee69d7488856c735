# SPDX-License-Identifier: GPL-2.0-or-later
"""Keeps the cases readable: each says what it tests, labels what it expects, and has little shell in its comments."""

import re

import pytest

from harness.cases import DIRECTIVE, cases_in
from harness.support import TESTSUITE

KERNEL_CASES = cases_in("kernel")
CASES = KERNEL_CASES + cases_in("translate")
MOST_SHELL_LINES = 2
MOST_SHELL_COLUMNS = 100

# A line with no word in it, a truth value, three numbers in a row, or truth values run together after a label.
NUMBER = r"-?(?:0x[0-9a-f]+|\d+)"
UNLABELLED = re.compile(rf"^[\W_]*(?:0x[0-9a-f]+\W*|\d\W*)+$|^(?:True|False)$"
                        rf"|(?:^|[ |]){NUMBER}(?:[ |]+{NUMBER}){{2}}(?:$|[ |])|: (?!1?0+$)[01]{{2,}}$")
# In these cases the printed text is itself what is tested.
TEXT_IS_THE_SUBJECT = {
    "formats": "printf's conversions",
    "histogram_elision": "the layout of a histogram",
    "histograms": "the layout of a histogram",
    "inert_text": "how bytes are escaped",
    "large_record": "where a long output is cut",
    "profile_parts": "the layout of a table",
    "syscall_32_bit": "argstr and retstr",
}


def directives_of(case):
    """Gives each directive's name, value and whole line, whichever kernels it holds for."""
    found = map(DIRECTIVE.match, case.path.read_text().split("\n"))
    return [(match[1], match[3] or "", match[0]) for match in found if match]


@pytest.mark.parametrize("line", ["111110", "1", "1 -3 0", "[23]", "0x10e1", "98|1|0", "True", "read: 8000 4907 0",
                                  "kprocess.create: 11"])
def test_unlabelled_values_are_recognised(line):
    assert UNLABELLED.search(line)


def test_no_case_expects_unlabelled_values():
    """The translator's cases are left out: all that they expect is a message or a printed script."""
    found = [(case.name, line) for case in KERNEL_CASES for name, value, line in directives_of(case)
             if name[-1] in ">~" and UNLABELLED.search(value)]
    assert [each for each in found if each[0] not in TEXT_IS_THE_SUBJECT] == [], "use check(), or print a label"
    assert {name for name, _ in found} == set(TEXT_IS_THE_SUBJECT), "an exemption is no longer needed"


@pytest.mark.parametrize("directive, ending", [("$", ".sh"), ("build:", ".build.sh")])
def test_long_shell_is_in_a_file(directive, ending):
    shell = {case.name: [line for name, _, line in directives_of(case) if name == directive] for case in CASES}
    too_long = [name for name, lines in shell.items()
                if len(lines) > MOST_SHELL_LINES or any(len(line) > MOST_SHELL_COLUMNS for line in lines)]
    assert too_long == [], f"move their shell to NAME{ending}"


def test_each_shell_file_has_its_case():
    stems = {path.name.partition(".")[0] for path in (TESTSUITE / "kernel").glob("*.sh")}
    assert stems - {case.name for case in CASES} == set()


def test_each_case_opens_with_its_licence_and_a_sentence():
    opening = re.compile(r"// SPDX-License-Identifier: .*\n(// .*\n)*// .*\.\n")
    assert [case.name for case in CASES if not opening.match(case.path.read_text())] == []
