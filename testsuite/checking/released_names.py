#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Prints tapset/released-names.txt, which translator/driver/released.h describes.

Usage: released_names.py SOURCE SPILE KERNEL_BUILD_TREE
SOURCE is the tree of the first release, and SPILE is the translator that was built from it.
"""

import re
import subprocess
import sys
from pathlib import Path

HEADING = """\
# SPDX-License-Identifier: GPL-2.0-or-later
# The names that the first release, 5ee2b34, had. A script's own definition wins over any other name of Spile's.
# A function has its number of parameters after it, and a probe point has the variables that it set.
# testsuite/checking/released_names.py wrote this from that commit, and `make check-released` compares the two.
"""
SYSCALL_FAMILIES = ("syscall", "nd_syscall", "tp_syscall")


def defined_names(tapset: Path) -> set[str]:
    """Returns the lines for the public functions, globals and macros. The translator defines argc and argv itself."""
    scripts = "".join(path.read_text() for path in tapset.glob("*.stp"))
    macros = "".join(path.read_text() for path in tapset.glob("*.stpm"))
    lines = {f"macro {name}" for name in re.findall(r"^@define (\w+)", macros, re.M)} | {"global argc", "global argv"}
    for name, parameters in re.findall(r"^function (\w+)[^(]*\(([^)]*)\)", scripts, re.M):
        lines.add(f"function {name}/{len(parameters.split(',')) if parameters else 0}")
    for declaration in re.findall(r"^global (.*)", scripts, re.M):
        lines |= {f"global {name}" for name in re.findall(r"(?:^|, )(\w+)", declaration)}
    return lines


def point_names(tapset: Path, spile: list[str]) -> set[str]:
    """Returns a line for each form and alias. The other families of system calls go by the lines of `syscall`."""
    def listing(*options: str) -> list[str]:
        return subprocess.run([*spile, *options], check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()

    aliases = {name for path in tapset.glob("*.stp")
               for name in re.findall(r"^probe ([\w.]+) \+?=", path.read_text(), re.M)}
    forms = {re.sub(r"\(\w+\)", "", form) for form in listing("--dump-probe-types")}
    variables: dict[str, set[str]] = {
        name: set() for name in aliases | forms if not name.startswith(SYSCALL_FAMILIES[1:])}
    for family in sorted({name.split(".")[0] for name in aliases} | {"syscall"}):
        for line in listing("-L", f"{family} ?, {family}.** ?"):
            point, _, described = line.partition(" ")
            if point in variables:
                variables[point] |= set(re.findall(r"(?<!\S)(\w+):", described))
    return {" ".join(["probe", name, *sorted(names)]) for name, names in variables.items()}


def main() -> None:
    source, spile, kernel = sys.argv[1:]
    tapset = Path(source, "tapset")
    print(HEADING + "\n".join(sorted(defined_names(tapset) | point_names(tapset, [spile, "-r", kernel]))))


if __name__ == "__main__":
    main()
