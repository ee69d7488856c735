# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests the sites of marks and PLT stubs, and what is said where they would miscount. No module is run."""

import pytest

from harness.kernels import MAIN
from harness.support import refuse, shell, succeed

pytestmark = pytest.mark.usefixtures("runtimes")


def translating(point):
    return "spile", "-r", MAIN, "-p3", "-e", f"probe {point} {{ println(1) }}"


def count_sites(point):
    return succeed(*translating(point)).stdout.count(".details = &details")


def warnings_of(point):
    return succeed(*translating(point)).stderr


@pytest.mark.parametrize("linker", ["lld", "mold"])
def test_marks_that_the_linker_folds_or_discards(linker):
    shell("c++ -O2 -ffunction-sections $FIXTURES/linked_marks.cc -o linked "
          f"-fuse-ld={linker} -Wl,--gc-sections,--icf=all")
    assert count_sites('process("./linked").mark("twin")') == 1
    assert warnings_of('process("./linked").mark("twin")') == ""
    assert "also fires for 'linked:right'" in warnings_of('process("./linked").mark("left")')
    refuse("is in code that the linker discarded", *translating('process("./linked").mark("dropped")'))


def test_semaphore_that_cannot_be_raised_is_reported():
    shell("cc -O2 $FIXTURES/gated.c -DPLACE=used -Wl,-z,norelro -o gated")
    assert "its semaphore cannot be raised: it is in .bss" in warnings_of('process("./gated").mark("hit")')


def test_semaphore_that_the_program_interposes_is_reported():
    shell("cc -O2 -fPIC -DPLACE=used -c $FIXTURES/gated.c; cc -shared gated.o -o libgated.so;"
          "cc gated.o -o gated -Wl,--no-as-needed -L. -lgated -Wl,-rpath,$PWD")
    assert "variable of the same name takes its place" in warnings_of(
        'process("./gated").library("libgated.so").mark("hit")')
    assert warnings_of('process("./gated").mark("hit")') == ""


@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_calls_that_bypass_the_plt_are_named(compiler):
    shell(f"{compiler} -O2 -fno-plt $FIXTURES/imports.c -o bypass; {compiler} -O2 $FIXTURES/imports.c -o plain")
    refuse("calls 'getppid' without its PLT", *translating('process("./bypass").plt("getppid")'))
    everything = warnings_of('process("./bypass").plt')
    assert "'getppid'" in everything and "'getuid'" in everything and "misses those calls" in everything
    assert warnings_of('process("./plain").plt') == ""


def test_function_that_is_called_both_ways_gets_a_warning():
    shell("echo 'int getppid(void); int other(void) { return getppid(); }' | cc -O2 -fno-plt -c -xc - -o other.o;"
          "cc -O2 $FIXTURES/imports.c other.o -o mixed")
    assert "calls 'getppid' without its PLT" in warnings_of('process("./mixed").plt("getppid")')
    assert warnings_of('process("./mixed").plt("getuid")') == ""


@pytest.mark.parametrize("linker", ["bfd", "lld", "mold"])
def test_ifunc_of_a_static_program_answers_to_each_alias_once(linker):
    shell(f"cc -O2 -static -fuse-ld={linker} $FIXTURES/imports.c -o static")
    assert count_sites('process("./static").plt("strchr")') == 1
    assert count_sites('process("./static").plt("chosen")') == 1


def test_site_that_overlapping_points_match_counts_once():
    shell("cc -O2 $FIXTURES/marks.c -o marks; ln marks marks_again")
    assert count_sites('process("./marks").mark("s*"), process("./marks").provider("shop").mark("*ale")') == 1
    assert count_sites('process("./marks").plt("puts"), process("./marks").plt("p*")') == 1
    assert count_sites('process("./marks").plt("puts"), process("./marks").plt("puts").return') == 2
    assert count_sites('process("./marks*").end, process("./marks").end') == 1
