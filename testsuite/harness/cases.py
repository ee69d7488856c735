# SPDX-License-Identifier: GPL-2.0-or-later
"""Reads and judges cases. A case is a script whose comments say how to run it and what it must print.

docs/testing.md describes the format.
"""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from harness.kernels import MAIN, RUNS_EVERYTHING, WITH_DWARF, config_of, version_of
from harness.support import TESTSUITE

# The groups are the directive's name, the condition on the kernel, and the value.
DIRECTIVE = re.compile(r"#(kernel:|build:|options:|run:|status:|refused:|\$|2?[>~])(?:\[(.*?)\])?(?: (.*))?$")
COMMENT_LINE = re.compile(r"^\s*(#|//).*\n", re.M)
# A call of library/check.stp, and the two kinds of line that it prints.
CHECK_CALL = re.compile(r'\bcheck(?:_\w+)?\(\s*(?:"([^"\\]+)",)?')
CHECK_PASSED = re.compile(r"^ok: (.*)\n", re.M)
CHECK_FAILED = re.compile(r"^FAILED: .*", re.M)


@dataclass
class Case:
    path: Path
    kernel: str = "each"  # which kernels run the case: "each", "any", "slow" or "dwarf"
    build: list = field(default_factory=list)  # shell scripts to run on the host, before the module is built
    options: list = field(default_factory=list)  # for spile
    run: str = ""  # options for spile-run
    shell: list = field(default_factory=list)  # lines of shell to run in the guest, in place of spile-run
    status: int = 0
    stdout: list = field(default_factory=list)  # the expected lines, each as (is_pattern, text)
    stderr: list = field(default_factory=list)
    checks: list = field(default_factory=list)  # the labels of the checks, in the order of the source
    refusal: str = ""  # the error that the translator must give, on a kernel for which the case cannot be built
    text: str = ""  # the script of a generated case, which has no file

    @property
    def name(self):
        return self.path.stem

    def runs_on(self, kernel):
        if self.kernel == "dwarf":
            return kernel in WITH_DWARF
        return {"each": True, "any": kernel in RUNS_EVERYTHING, "slow": kernel in RUNS_EVERYTHING}[self.kernel]

    def on(self, kernel):
        """Returns the case with only those directives that hold for the kernel."""
        return self if self.text or not self.path.exists() else read_case(self.path, kernel)

    def complete(self, folder):
        """Lets a generated case write its script once the programs that it probes have been built in the folder."""

    def check(self, status, stdout, stderr):
        """Raises AssertionError unless a run with this status and output is what the case expects."""
        assert agreeing(self.stderr, stderr) == stderr
        passed = CHECK_PASSED.findall(stdout)
        if faults := faults_in_checks(self.checks, passed, CHECK_FAILED.findall(stdout)):
            raise AssertionError("\n".join(faults))
        assert passed == self.checks, "each check must pass once, in the order in which the checks are written"
        stdout = CHECK_PASSED.sub("", stdout)
        assert agreeing(self.stdout, stdout) == stdout
        assert status == self.status


def faults_in_checks(labels, passed, failures):
    """Returns the lines of the checks that failed, and a line for each check that printed nothing."""
    return failures + [f"NEVER RAN: {label}" for label in labels
                       if label not in passed and not any(line.startswith(f"FAILED: {label}: ") for line in failures)]


def agreeing(expected, text):
    """Returns the expected text, in which each pattern that matches its line of `text` is replaced by that line.

    Comparing the result with `text` makes pytest show a diff of only the lines that are wrong.
    """
    lines = text.split("\n") + [""] * len(expected)
    return "".join(
        (line if is_pattern and re.fullmatch(wanted, line) else wanted) + "\n"
        for (is_pattern, wanted), line in zip(expected, lines)
    )


def holds(condition, kernel):
    """Tests a condition such as "<6.1", "PREEMPT_RT", "dwarf" or "module-types". "!" negates, and "," means "and"."""
    if "," in condition:
        return all(holds(part, kernel) for part in condition.split(","))
    if condition.startswith("!"):
        return not holds(condition[1:], kernel)
    if version := re.fullmatch(r"(<|>=)(\d+)\.(\d+)", condition):
        return (version_of(kernel) < (int(version[2]), int(version[3]))) == (version[1] == "<")
    if condition == "dwarf":
        return kernel in WITH_DWARF
    if condition == "module-types":
        return kernel in WITH_DWARF or holds("DEBUG_INFO_BTF_MODULES", kernel)
    assert condition.isupper(), f"unknown condition {condition}"
    return re.search(f"^CONFIG_{condition}=[ym]$", config_of(kernel), re.M) is not None


def add_shell_files(case):
    """Adds NAME.build.sh and NAME.sh, where they exist. Their comments are dropped, since tests search the shell."""
    for ending, inline in (".build.sh", case.build), (".sh", case.shell):
        if (path := case.path.with_suffix(ending)).exists():
            assert not inline, f"{case.path} has lines of shell that belong in {path.name}"
            inline.append(re.sub(r"(?m)^\s*#.*\n", "", path.read_text()))


def read_case(path, kernel=MAIN):
    source = path.read_text()
    case = Case(path, checks=CHECK_CALL.findall(COMMENT_LINE.sub("", source)))
    assert all(case.checks), f"{path} has a check whose label is not a literal string without escapes"
    for line in source.split("\n"):
        if not (found := DIRECTIVE.match(line)) or (found[2] and not holds(found[2], kernel)):
            continue
        key, value = found[1], found[3] or ""
        if key == "options:":
            case.options += shlex.split(value)
        elif key == "kernel:":
            case.kernel = value
        elif key == "build:":
            case.build.append(value)
        elif key == "refused:":
            case.refusal = value
        elif key == "run:":
            case.run = value
        elif key == "status:":
            case.status = int(value)
        elif key == "$":
            case.shell.append(value)
        else:
            (case.stderr if key[0] == "2" else case.stdout).append((key[-1] == "~", value))
    add_shell_files(case)
    assert case.stdout or case.stderr or case.checks, f"{path} expects nothing"
    return case


def cases_in(folder):
    return [read_case(path) for path in sorted((TESTSUITE / folder).glob("*.stp"))]
