# SPDX-License-Identifier: GPL-2.0-or-later
"""What the translator says when it cannot see each call of a function once. testsuite/counts/ has the counts."""

from pathlib import Path

import pytest

from harness.kernels import MAIN
from harness.sites import offsets_of
from harness.support import TESTSUITE, shell, succeed

pytestmark = pytest.mark.usefixtures("runtimes")

TWINS = """
#include <stdio.h>
%(kind)s __attribute__((noinline)) int first(int n) { return printf("%%d", n * 5) + 1; }
%(kind)s __attribute__((noinline)) int second(int n) { return printf("%%d", n * 5) + 1; }
__attribute__((noinline)) int single(int n) { return printf("%%d", n * 7) + 1; }
int alias(int n) __attribute__((alias("single")));
int main(int count, char **words) { return first(count) + second(count + 1) + alias(count); }
"""


def warnings_for(point, body="println(1)"):
    return succeed("spile", "-r", MAIN, "-p2", "-e", f"probe {point} {{ {body} }}").stderr


def build_calls(flags, source="calls.c"):
    """Links one file of the counting program, without its counters. It is never run."""
    shell(f"gcc -O2 {flags} -fPIE -pie -nostartfiles {TESTSUITE}/counts/{source} -o calls "
          "-fuse-ld=lld -Wl,--noinhibit-exec")


@pytest.mark.parametrize("kind, build", [
    ("static", "gcc -O2"), ("", "clang -O2 -ffunction-sections -fuse-ld=lld -Wl,--icf=all"),
    ("", "gcc -O2 -ffunction-sections -fuse-ld=mold -Wl,--icf=all")], ids=["gcc", "lld", "mold"])
def test_folded_functions_are_told_from_aliases(kind, build):
    Path("twins.c").write_text(TWINS % {"kind": kind})
    shell(f"{build} -g twins.c -o twins")
    assert ("the count of 'first' may be wrong: 'first' and 'second' had the same code and were merged"
            in warnings_for('process("./twins").function("first")'))
    assert warnings_for('process("./twins").function("alias")') == ""


def test_function_of_which_only_a_part_is_called():
    build_calls("-g")
    assert warnings_for('process("./calls").function("split_and_private")') == ""
    assert ("the count of 'split_and_private' may be wrong: the compiler has split it and inlined its start"
            in warnings_for('process("./calls").function("split_and_private").return'))
    assert offsets_of("./calls", ["split_and_priv*"], ".call") == {"split_and_priv*": []}


def test_split_function_without_dwarf():
    build_calls("")
    whole, part = offsets_of("./calls", ["split_and_shared", "split_and_shared.part.0"]).values()
    assert len(whole) == len(part) == 1 and whole != part
    assert "calls that are inlined need DWARF" in warnings_for('process("./calls").function("split_and_shared")')
    assert warnings_for('process("./calls").function("split_and_shared").call') == ""


def test_copy_that_lacks_a_variable_is_left_out_with_a_warning():
    build_calls("-g -fno-rtti", "classes.cc")
    point = 'process("./calls").function("called_Both::through_thunk").call'
    assert warnings_for(point) == ""
    assert "a copy of its entry is left out, since $n cannot be read there" in warnings_for(point, "println($n)")


def test_inlined_copy_in_code_that_the_kernel_forbids():
    assert "a copy of 'get_current' in " in warnings_for('kernel.function("get_current")')
    assert warnings_for('kernel.function("get_curren[t]")') == ""
