# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests that input which is too large or too deep is refused by name, and that no input reaches a shell."""

import os
import sys
from pathlib import Path

import pytest

from harness.kernels import MAIN, headers_of
from harness.support import confined, refuse, succeed, tree_like

ATTACK = "a\"b'c\\ */ $(touch owned) `touch owned`; touch owned\n#error owned ??/"
DOUBLING = "".join(f"@define m{i + 1} %( @m{i} + @m{i} %)\n" for i in range(40))
ALIASES = "".join(f"probe a{i + 1} = a{i}, a{i} {{}}\n" for i in range(40))


def numbered(text, count):
    """Repeats the text, with each "#" replaced by the number of the repeat and each "^" by the next number."""
    return "".join(text.replace("#", str(number)).replace("^", str(number + 1)) for number in range(count))


@pytest.mark.parametrize("limit, write", [
    ("may have 4 MB", lambda: "probe begin { " + "x++ " * (2 << 20) + "}"),
    ("10000 open symbols", lambda: "probe begin { x = " + "(" * 100000),
    ("10000 open symbols", lambda: "probe begin " + "{" * 100000),
    ("nested 2000 deep", lambda: "probe begin { x = 1" + " + 1" * 100000 + " }"),
    ("nest 1000 deep", lambda: "%( 1 == 1 %? " * 5000 + "%) " * 5000),
    ("macros may nest 200 deep", lambda: "@define m0 %( 1 %)\n" + DOUBLING + "probe begin { x = @m40 }"),
    ("aliases may nest 200 deep", lambda: "probe a0 = begin {}\n" + ALIASES + "probe a40 {}"),
    ("100000", lambda: "probe " + ".".join(["{a,b}"] * 40) + " {}"),
    ("1000000 tokens", lambda: "global x probe begin { " + "x++ " * 900000 + "}"),
    ("1000000 statements and expressions", lambda: "global x probe a0 = begin { " + "x++; " * 2000 + "}\n"
     + numbered("probe a^ = a#, a# {}\n", 13) + "probe a13 {}"),
    ("900 MB to compile", lambda: numbered("global a# probe begin { a#[1] = 1 }\n", 5000)),
    ("4096 functions may share a name", lambda: "function f() { next }\n" * 10000 + "probe begin { f() }"),
    ("4096 steps", lambda: 'probe begin { println("a" =~ "((a{999}){999}){999}") }'),
], ids=lambda value: value if isinstance(value, str) else "")
def test_limit_is_named_within_a_second_and_a_gigabyte(limit, write):
    Path("large.stp").write_text(write())
    refuse(limit, "spile", "-r", MAIN, "-p3", "large.stp", preexec_fn=confined(seconds=1))


# These scripts expand up to their limit before they are refused, which can take a slow machine over a second.
@pytest.mark.usefixtures("runtimes")
@pytest.mark.parametrize("limit, write", [
    ("1000000 tokens", lambda: "@define m %( " + "x++; " * 1000 + "%) probe begin { " + "@m " * 1000 + "}"),
    ("1000000 statements and expressions",
     lambda: "probe begin { " + 'println(@cast(task_current(), "task_struct")$$);' * 5000 + "}"),
    ("1000000 statements and expressions",
     lambda: "probe begin { " + numbered('println(execname() =~ "(a{60}){60}#");', 2000) + "}"),
    ("320 MB to translate", lambda: ("probe " + ".".join(["{a,b}"] * 16) + "? {}\n") * 100),
    ("a stack of", lambda: numbered("function f#() { f^() }\n", 60000) + "function f60000() {} probe begin { f0() }"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_limit_on_expansion_is_named_within_a_gigabyte(limit, write):
    Path("large.stp").write_text(write())
    refuse(limit, "spile", "-r", MAIN, "-p3", "large.stp", preexec_fn=confined())


def test_memory_limit_can_be_raised():
    Path("large.stp").write_text(numbered("global a# probe begin { a#[1] = 1 }\n", 5000))
    succeed("spile", "-r", MAIN, "-p3", "large.stp", env={"SPILE_MEMORY_GB": "2"})
    refuse("SPILE_MEMORY_GB needs a whole number from 1 to 1024, not '2G'", "spile", "-r", MAIN, "-p3", "large.stp",
           env={"SPILE_MEMORY_GB": "2G"})


@pytest.mark.usefixtures("runtimes")
def test_many_globals_are_built_in_a_gigabyte():
    Path("large.stp").write_text(numbered("global g#\n", 100000) + "probe begin {}")
    module = succeed("spile", "-r", MAIN, "-p4", "large.stp", preexec_fn=confined(seconds=60)).stdout.strip()
    assert b"g99999\0" in Path(module).read_bytes()


@pytest.mark.usefixtures("runtimes")
def test_compiler_is_held_to_the_memory_limit():
    Path("tools").mkdir()
    Path("tools/as").write_text(f"#!{sys.executable}\ntry:\n    bytes(1 << 30)\n"
                                "except MemoryError:\n    exit('as: out of memory allocating 1 GB')\n")
    Path("tools/as").chmod(0o755)
    refuse("a script may take 1 GB to compile", "spile", "-r", MAIN, "-p4", "-e", "probe begin { println(1020) }",
           env={"PATH": f"{Path('tools').resolve()}:{os.environ['PATH']}"})


def test_endless_script_is_refused():
    refuse("may have 4 MB", "spile", "-r", MAIN, "-p3", "/dev/zero", preexec_fn=confined(seconds=1))


@pytest.mark.usefixtures("runtimes")
@pytest.mark.parametrize("embedded", ["", "probe begin { println(%{ 1 %}) }"])
def test_strings_paths_and_values_stay_text(embedded):
    literal = ATTACK.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    folder = Path(ATTACK.replace("/", "_")).resolve()
    folder.mkdir()
    (folder / folder.name).write_text(
        f'global setting = "{literal}" probe begin {{ printf("{literal}"); println(@1, setting, pp()) }} {embedded}\n'
        f'probe procfs("a\'b$(touch owned)`\\"").read, process("{literal}").function("{literal}")? {{ println(pp()) }}')
    result = succeed("spile", "-r", MAIN, "-g", "-p4", "-I", folder, f"--stop-on=exec:{folder.name[:15]}",
                     folder.name, ATTACK, cwd=folder, env={"TMPDIR": str(folder)})
    assert ATTACK.encode() in Path(result.stdout.strip()).read_bytes()
    assert not [*Path().rglob("owned"), *headers_of(MAIN).glob("owned")]


@pytest.mark.parametrize("option, message", [
    ("-BKCFLAGS=$(shell touch owned)", "-B takes only letters"), ("-BKCFLAGS=; touch owned", "-B takes only letters"),
    ("-DX=1\n#error", "-D needs a value of one line"), ("-mx;y", "-m needs a name")])
def test_option_that_would_reach_a_tool_is_refused(option, message):
    refuse(message, "spile", "-p4", option, "-e", "probe begin {}")


def test_build_tree_that_make_would_misread_is_refused():
    tree = tree_like(MAIN, Path("$(touch owned)").resolve(), {})
    refuse("cannot be run safely in", "spile", "-r", tree, "-p4", "-e", "probe begin {}")
