# SPDX-License-Identifier: GPL-2.0-or-later
"""A case is a script with what it must print in its comments. docs/testing.md has the format."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from harness.kernels import MAIN, RUNS_EVERYTHING, WITH_DWARF, config_of, version_of
from harness.support import TESTSUITE

DIRECTIVE = re.compile(r"#(kernel:|build:|options:|run:|status:|refused:|\$|2?[>~])(?:\[(.*?)\])?(?: (.*))?$")


@dataclass
class Case:
    path: Path
    kernel: str = "each"
    build: list = field(default_factory=list)
    options: list = field(default_factory=list)
    run: str = ""
    shell: list = field(default_factory=list)
    status: int = 0
    stdout: list = field(default_factory=list)
    stderr: list = field(default_factory=list)
    refusal: str = ""  # what the translator must say in place of building it
    text: str = ""  # of a generated case, which has no file

    @property
    def name(self):
        return self.path.stem

    def runs_on(self, kernel):
        if self.kernel == "dwarf":
            return kernel in WITH_DWARF
        return {"each": True, "any": kernel in RUNS_EVERYTHING, "slow": kernel in RUNS_EVERYTHING}[self.kernel]

    def on(self, kernel):
        """The case with the lines that hold for that kernel."""
        return self if self.text or not self.path.exists() else read_case(self.path, kernel)

    def complete(self, folder):
        """Called once its programs are built, for a generated case that depends on them."""

    def check(self, status, stdout, stderr):
        assert agreeing(self.stderr, stderr) == stderr
        assert agreeing(self.stdout, stdout) == stdout
        assert status == self.status


def agreeing(expected, text):
    """The expected text, with each pattern that matches its line replaced by that line."""
    lines = text.split("\n") + [""] * len(expected)
    return "".join(
        (line if is_pattern and re.fullmatch(wanted, line) else wanted) + "\n"
        for (is_pattern, wanted), line in zip(expected, lines)
    )


def holds(condition, kernel):
    """A condition is such as "<6.1", ">=7.0", "PREEMPT_RT" or "module-types". "!" negates, and "," joins."""
    if "," in condition:
        return all(holds(part, kernel) for part in condition.split(","))
    if condition.startswith("!"):
        return not holds(condition[1:], kernel)
    if version := re.fullmatch(r"(<|>=)(\d+)\.(\d+)", condition):
        return (version_of(kernel) < (int(version[2]), int(version[3]))) == (version[1] == "<")
    if condition == "module-types":
        return kernel in WITH_DWARF or holds("DEBUG_INFO_BTF_MODULES", kernel)
    assert condition.isupper(), f"unknown condition {condition}"
    return re.search(f"^CONFIG_{condition}=[ym]$", config_of(kernel), re.M) is not None


def read_case(path, kernel=MAIN):
    case = Case(path)
    for line in path.read_text().split("\n"):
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
    assert case.stdout or case.stderr, f"{path} expects nothing"
    return case


def cases_in(folder):
    return [read_case(path) for path in sorted((TESTSUITE / folder).glob("*.stp"))]
