# SPDX-License-Identifier: GPL-2.0-or-later
"""How a provider's details become C, and which mistakes in a layout the compiler refuses."""

import pytest

from harness.support import BIN, TOP, run


def test_each_kind_of_member_is_written():
    assert run(BIN / "print-details").stdout.replace("&(const struct spile_", "(").splitlines() == [
        "(netfilter_details){ }",
        "(netfilter_details){ .hook = 255, .priority = -2147483648 }",
        r'(procfs_details){ .path = "a\"b\\c\n", .size = 4294967295, .mode = 65535, .on_write = 1 }',
        "(watchpoint_details){ .address = { .anchor = -2, .offset = -9223372036854775807 - 1 } }",
        "(uprobe_details){ .watch = { }, .offset = 0xffffffffffffffff, .address = 0x100000000, .returns = "
        "(return_details){ .exits = { .items = (const uint64_t[]){ 0x10, 0x20, }, .count = 2 }, .is_go = 1 } }",
    ]


def compile_layout(members, names):
    flags = run("pkg-config", "--cflags", "glib-2.0").stdout.split()
    source = f'#include "translator/providers/details.h"\nstruct trial {{ {members} }};\nDEFINE_LAYOUT(trial, {names});'
    return run("gcc", "-fsyntax-only", f"-I{TOP}", *flags, "-xc", "-", stdin=source)


def test_a_complete_layout_compiles():
    result = compile_layout("int32_t first; bool second;", "first, second")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("members, names, message", [
    pytest.param("int32_t first; bool second;", "first", "missing initializer for field", id="left-out"),
    pytest.param("int32_t first; bool second;", "first, secnod", "has no member named", id="misspelt"),
    pytest.param("int32_t first; double second;", "first, second", "not compatible with any", id="unknown-type"),
])
def test_a_wrong_layout_does_not_compile(members, names, message):
    result = compile_layout(members, names)
    assert result.returncode and message in result.stderr, result.stderr
