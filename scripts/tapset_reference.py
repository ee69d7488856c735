#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Writes docs/tapset.md from the comments in tapset/.

A file starts with a comment on the whole of it. After that, each comment describes the definitions that follow it.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
PREFACE = """# The tapset

The library's functions, probe aliases and macros. `scripts/tapset_reference.py` writes this page from the comments
in `tapset/`. `spile -L ALIAS` lists an alias's variables, with the kernel's own `$variables` there. None of it needs a
debug package, unless it says so. A parameter or a result is a number unless it is marked as a string.
"""
DEFINITION = re.compile(r"(function|probe|global|@define) ([\w.]+)(.*)")


@dataclass
class Entry:
    kind: str
    name: str
    shown: str


@dataclass
class Group:
    comment: str
    entries: list[Entry] = field(default_factory=list)


@dataclass
class File:
    name: str
    comment: str
    groups: list[Group]


def entry_of(line: str, holds_macros: bool) -> Entry | None:
    found = DEFINITION.match(line)
    if not found:
        return None
    kind, name, rest = found.groups()
    if kind == "function":
        result, parameters = re.split(r"[()]", rest.replace(":long", ""))[:2]
        return Entry(kind, name, f"{name}({parameters}){result}")
    if kind == "@define" and holds_macros:
        return Entry(kind, name, f"@{name}{rest.partition(' %(')[0]}")
    if kind == "global":
        return Entry(kind, name, re.sub(r" = \w+", "", name + rest))
    return Entry(kind, name, name) if kind == "probe" and re.match(r" \+?=", rest) else None


def is_public(entry: Entry, comment: str) -> bool:
    """A name that starts with two underscores is for scripts only in the families that SystemTap's users reach into."""
    is_public = not entry.name.startswith("__") or re.match(r"__(ip|tcp|get|file|bio)_", entry.name)
    return bool(comment and is_public)


def read_file(path: Path) -> File:
    head, _, body = path.read_text().partition("\n")[2].partition("\n\n")
    groups = [Group("")]
    follows_comment = False
    for line in re.sub(r",\n\s+", ", ", body).splitlines():
        is_comment = line.startswith("//")
        if is_comment and follows_comment:
            groups[-1].comment += line[2:]
        elif is_comment:
            groups.append(Group(line[3:]))
        elif (entry := entry_of(line, path.suffix == ".stpm")) and is_public(entry, groups[-1].comment):
            groups[-1].entries.append(entry)
        follows_comment = is_comment
    return File(path.name, re.sub(r"(?m)^// ?", "", head), [group for group in groups if group.entries])


def read_files() -> list[File]:
    return [file for file in map(read_file, sorted((TOP / "tapset").glob("*.*"))) if file.groups]


def reference() -> str:
    text = PREFACE
    for file in read_files():
        text += f"\n## {file.name}\n\n{file.comment}\n\n| Names | Meaning |\n|---|---|\n"
        for group in file.groups:
            names = "<br>".join(f"`{entry.shown}`" for entry in group.entries)
            text += f"| {names} | " + group.comment.replace("|", r"\|") + " |\n"
    return text


if __name__ == "__main__":
    (TOP / "docs/tapset.md").write_text(reference())
