"""A case is a script with what it must print in its comments. docs/testing.md has the format."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from support import KERNELS, TESTSUITE

DIRECTIVE = re.compile(r"#(kernel:|build:|options:|run:|status:|\$|2?[>~])(?: (.*))?$")


@dataclass
class Case:
    path: Path
    kernels: list = field(default_factory=lambda: KERNELS)
    build: list = field(default_factory=list)
    options: list = field(default_factory=list)
    run: str = ""
    shell: list = field(default_factory=list)
    status: int = 0
    stdout: list = field(default_factory=list)
    stderr: list = field(default_factory=list)
    text: str = ""  # of a generated case, which has no file

    @property
    def name(self):
        return self.path.stem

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


def read_case(path):
    case = Case(path)
    for line in path.read_text().split("\n"):
        if not (found := DIRECTIVE.match(line)):
            continue
        key, value = found[1], found[2] or ""
        if key == "options:":
            case.options += shlex.split(value)
        elif key == "kernel:":
            case.kernels = [value]
        elif key == "build:":
            case.build.append(value)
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
