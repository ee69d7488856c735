# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs unwind_check.c, which tests the kernel's unwinder in user space."""

import re

import pytest

from harness.support import BIN, run, succeed

LIBC = "/lib/x86_64-linux-gnu/libc.so.6"
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}


@pytest.mark.parametrize("path, fewest", [(LIBC, 3000), ("/lib64/ld-linux-x86-64.so.2", 200), ("/bin/dash", 200)])
def test_unwind_rules_agree_with_libdw_at_every_address(path, fewest):
    output = succeed(BIN / "unwind-check", "compare", path, env=NO_LEAK_CHECK).stdout
    functions, places, differences = map(int, re.findall(r"\d+", output))
    assert differences == 0
    assert functions > fewest
    assert places > 100 * fewest


def test_function_with_another_return_column_is_left_out_of_the_index():
    def indexed(directive):
        source = f".text\n.cfi_startproc\nret\n.cfi_endproc\n.cfi_startproc\n{directive}\nret\n.cfi_endproc\n"
        succeed("cc", "-shared", "-nostdlib", "-x", "assembler", "-", "-o", "two.so", stdin=source)
        # libdw reads such a function, so the comparison itself fails.
        output = run(BIN / "unwind-check", "compare", "two.so", env=NO_LEAK_CHECK).stdout
        return int(re.search(r"(\d+) functions", output)[1])

    assert indexed("") == 2
    assert indexed(".cfi_return_column rdi") == 1


def test_damaged_frame_data_only_costs_stacks():
    result = succeed(BIN / "unwind-check", "fuzz", LIBC, env=NO_LEAK_CHECK)
    assert result.stderr == ""
    assert all(int(count) > 0 for count in re.findall(r"\d+", result.stdout)), result.stdout
