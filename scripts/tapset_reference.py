#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Writes docs/tapset.md and the pages under docs/tapset/, from the comments that tapset_comments.py describes."""

import re
import sys
from pathlib import Path

from tapset_comments import DocumentationError, Entry, Family, read_families

TOP = Path(__file__).resolve().parent.parent

# Each page's title and its families, in order. A family is named by its file, in whichever folder that is.
PAGES = {
    "basics": ("Basics", "control.stp context.stp string.stp time.stp stopwatch.stp units.stp floating_point.stp "
                         "this.stpm errors.stpm input.stp guru.stp"),
    "processes": ("Processes", "process.stp task.stp namespaces.stp usage.stp target_set.stp kprocess.stp signal.stp "
                               "cgroups.stp syscall.stp syscall_log.stp followed.stp error_chain.stp constants.stp "
                               "capability.stp"),
    "memory": ("Reading memory and registers", "kernel_memory.stp user_memory.stp wide_strings.stp c_data.stpm "
                                               "null.stp registers.stp"),
    "stacks": ("Stacks and profiles", "stack.stp kernel_stack.stp user_stack.stp python.stp profile.stp "
                                      "waits.stp wake_causes.stp lock_holders.stp holds.stp timeline.stp"),
    "kernel": ("The kernel's own events", "scheduler.stp vm.stp oom.stp irq.stp irq_latency.stp perf.stp tty.stp"),
    "files": ("Files and disks", "vfs.stp file_io.stp files.stp page_cache.stp page_cache_reads.stp devices.stp "
                                 "block.stp ioblock.stp io_owner.stp disk_latency.stp scsi.stp"),
    "network": ("Networking", "tcp_connections.stp packet_drops.stp socket_owner.stp socket_age.stp socket.stp "
                              "tcp_udp.stp network.stp inet.stp netdev.stp netfilter.stp ipmib.stp "
                              "tcpmib.stp"),
    "nfs": ("NFS", "nfs.stp nfs_proc.stp nfsd.stp nfsd_proc.stp sunrpc.stp"),
    "reports": ("Reports and output", "report.stp partial.stp summary.stp latency.stp queue_stats.stp indent.stp "
                                      "unowned_events.stp event_log.stp event_log.stpm printing.stp printing.stpm "
                                      "speculation.stp ansi.stp json.stp json.stpm prometheus.stp prometheus.stpm "
                                      "livepatch.stp"),
}
ORIGIN = "<!-- scripts/tapset_reference.py writes this page from the comments in tapset/. -->\n"
PREFACE = """# The tapset

The tapset is Spile's library of functions, probe aliases and macros. It is written in [the language](language.md)
itself, and a script uses it without importing anything. None of it needs a debug package, unless its entry says so.

The library is divided into families, each of which is one file under `tapset/`. A family opens with an example, which
you can save in a file and run with `spile FILE`. An example that does not end by itself runs until you press Ctrl-C,
or until the command that you give with `-c` ends.

## How to read an entry

| An entry such as | Is |
|---|---|
| `substr:string(text:string, start:long, length:long)` | A function. The type after its name is that of its result, and a function with no type there returns nothing. `long` is a signed 64-bit number, which also holds an address or a truth value. |
| `probe vfs.read` | A probe alias: a name for one or more probe points, which sets variables before your handler runs. A variable is a number unless it is marked `:string`. The family's list of variables says what each means. |
| `@offsetof(type, member)` | A macro, which the translator replaces by script text. |
| `global BIO_READ = 0` | A global that a script can use without declaring it. |

A function that "raises an error" stops the handler. Unless a `try` catches the error, it ends the run with a failing
status. "Tested only as far as" marks what the test suite can build or arm, but cannot make happen.

`spile -L ALIAS` lists an alias's variables on your kernel, together with the kernel's own `$variables` at that point.
Printing is built into [the language](language.md#printing), and [probes.md](probes.md) has the probe points that
aliases are made of.
"""  # noqa: E501


def with_links(text: str) -> str:
    """A comment names another page by its path, such as docs/stacks.md."""
    return re.sub(r"\bdocs/([\w-]+\.md)", r"[\1](../\1)", text)


def anchor_of(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def code_list(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))


def entry_text(entry: Entry) -> str:
    variables = f"\nVariables: {code_list(entry.variables)}.\n" if entry.variables else ""
    return f"\n### `{entry.signature}`\n\n{entry.text}\n{variables}"


def family_text(family: Family) -> str:
    glossary = f"\nThe variables of this family's aliases:\n\n{family.glossary}\n" if family.glossary else ""
    return (f"\n## {family.title}\n\n{family.introduction}\n\nThe source is `{family.path.relative_to(TOP)}`.\n\n"
            f"{family.purpose}\n\n```\n{family.example}```\n{glossary}" + "".join(map(entry_text, family.entries)))


def page_text(title: str, families: list[Family]) -> str:
    contents = "".join(f"- [{family.title}](#{anchor_of(family.title)})\n" for family in families)
    return (f"{ORIGIN}# Tapset: {title}\n\n[The index](../tapset.md) lists every name, and says how to read an entry."
            f"\n\n{contents}" + with_links("".join(map(family_text, families))))


def index_section(page: str, title: str, families: list[Family]) -> str:
    text = f"\n## [{title}](tapset/{page}.md)\n\n| Family | Names |\n|---|---|\n"
    for family in families:
        names = [("@" if entry.kind == "@define" else "") + entry.name for entry in family.entries]
        text += f"| [{family.title}](tapset/{page}.md#{anchor_of(family.title)}) | {code_list(names)} |\n"
    return text


def reference(families: list[Family]) -> dict[Path, str]:
    """Returns the text of each page, by its path."""
    listed = [name for _, names in PAGES.values() for name in names.split()]
    if strays := set(listed) ^ {family.path.name for family in families}:
        raise DocumentationError(f"PAGES in {Path(__file__).name} and tapset/ differ in: {', '.join(sorted(strays))}")
    pages, index = {}, ORIGIN + PREFACE
    for page, (title, names) in PAGES.items():
        chosen = [family for name in names.split() for family in families if family.path.name == name]
        pages[TOP / f"docs/tapset/{page}.md"] = page_text(title, chosen)
        index += index_section(page, title, chosen)
    return {TOP / "docs/tapset.md": index, **pages}


def main() -> None:
    try:
        pages = reference(read_families(TOP / "tapset"))
    except DocumentationError as error:
        sys.exit(str(error))
    for path, text in pages.items():
        path.write_text(text)


if __name__ == "__main__":
    main()
