# SPDX-License-Identifier: GPL-2.0-or-later
"""Finds SystemTap's examples, and reads from each one's .meta file how it is meant to be called."""

import getopt
import itertools
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

SHORT_OPTIONS = "gvwc:d:o:p:x:D:G:I:T:"
LONG_OPTIONS = ["all-modules", "ldd", "runtime=", "skip-badvars"]
KEPT_FOR_BUILD = {"-D", "--skip-badvars"}

# The .meta files hold lines of shell, which are never run here. These values stand in for their substitutions.
STAND_INS = {
    r"`[^`]*/proc/kallsyms[^`]*`": "ffffffff83000000",
    r"`[^`]*`": "unused",
    r"\$\$(?!\w)": "1",
}


@dataclass(frozen=True)
class Example:
    name: str  # its path below the folder of examples
    path: Path
    build_arguments: list[str]  # for either translator
    run_options: list[str]
    command: str | None  # the program that it probes, if it needs one of its own

    @property
    def module(self) -> str:
        return "x_" + re.sub(r"\W", "_", self.path.stem)


def read_call(meta: str, key: str) -> tuple[list[tuple[str, str]], list[str]] | None:
    """Returns the options and the script's arguments with which the line `key` calls stap."""
    line = re.search(rf"^{key}:.*?\bstap (.*)", meta, re.MULTILINE)
    if not line:
        return None
    text = line[1]
    for pattern, value in STAND_INS.items():
        text = re.sub(pattern, value, text)
    words = list(itertools.takewhile(lambda word: word != "||", shlex.split(text)))
    options, operands = getopt.gnu_getopt(words, SHORT_OPTIONS, LONG_OPTIONS)
    return options, operands[1:]


def read_example(folder: Path, path: Path) -> Example:
    meta_file = path.with_suffix(".meta")
    meta = meta_file.read_text(errors="replace") if meta_file.exists() else ""
    to_build = read_call(meta, "test_check") or ([], [])
    options, arguments = read_call(meta, "test_installcheck") or to_build
    # A command that only the run names is a mere load, and the check has its own.
    command = dict(to_build[0]).get("-c")
    return Example(
        name=str(path.relative_to(folder)), path=path, command=command,
        build_arguments=["-g", "-w", *(option + value for option, value in options if option in KEPT_FOR_BUILD),
                         *(f"-I{path.parent / value}" for option, value in options if option == "-I"),
                         *(["-c", command] if command else []), str(path), *arguments],
        run_options=[option + value for option, value in options if option == "-G"])


def find_examples(folder: Path) -> list[Example]:
    return [read_example(folder, path) for path in sorted(folder.rglob("*.stp"))]
