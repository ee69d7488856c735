#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Checks the layout of scripts. With no arguments, it checks every one under tapset/ and examples/.

- The first line, or the second after a "#!" line, is an SPDX line.
- No line is wider than 100 columns, with a tab as 8.
- Each definition and each statement begins a line, with one tab for each level of nesting. That includes the body of
  an `if`, an `else` or a loop. Only a macro that is one expression or simple statement may be all on one line.
- The braces of a function or a probe, and the one that closes any block, begin a line too, unless the block is empty.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from script_syntax import ScriptError, outline_of

TOP = Path(__file__).resolve().parent.parent
MAX_COLUMNS = 100
SPDX_LINE = re.compile(r"(#!.*\n)?(#|//) SPDX-License-Identifier: \S")

Offence = tuple[int, str]


def scripts_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".stp", ".stpm"))


def layout_offences(text: str) -> Iterator[Offence]:
    for number, line in enumerate(text.split("\n"), 1):
        if (width := len(line.expandtabs(8))) > MAX_COLUMNS:
            yield number, f"the line has {width} columns, and the limit is {MAX_COLUMNS}"
    try:
        line_starts = outline_of(text).line_starts
    except ScriptError as error:
        yield error.line, str(error)
        return
    for start in line_starts:
        margin = text[text.rfind("\n", 0, start.token.offset) + 1:start.token.offset]
        if margin.strip():
            yield start.token.line, f"{start.what} must begin a line"
        elif margin != "\t" * start.depth:
            yield start.token.line, f"{start.what} must be indented by {start.depth} tab(s)"


def offences(text: str) -> list[Offence]:
    """Each offence is a line's number and a message."""
    missing = [] if SPDX_LINE.match(text) else [(1, "the file must start with an SPDX line, after any '#!' line")]
    return sorted([*missing, *layout_offences(text)])


def main(arguments: list[str]) -> int:
    paths = [Path(name) for name in arguments] or scripts_under(TOP / "tapset") + scripts_under(TOP / "examples")
    messages = [f"{path}:{line}: {message}\n" for path in paths for line, message in offences(path.read_text())]
    sys.stderr.writelines(messages)
    return 1 if messages else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
